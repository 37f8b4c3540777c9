//! Saves the document, after warning of whatever that would destroy.

use std::path::Path;

use anyhow::Result;

use super::{OpenLibrary, Workspace};
use crate::view::editing::Document;
use crate::{files, platform::disk};

const SHARED_CODE: &str = "Other effects that use that file will need the new name.";

impl Workspace<'_> {
    /// What saving to `path` would destroy, for the user to agree to first.
    pub fn overwrite_warning(&self, path: &Path) -> Option<String> {
        let saved = self.document.saved_as(path, self.library()).ok();
        let replaced =
            saved.into_iter().flat_map(|saved| saved.code).filter(|(file, _)| files::exists(file));
        let for_code = replaced.map(|(file, _)| {
            let name = file.file_name().unwrap_or_default().display();
            format!("Saving rewrites {name} for a renamed attribute. {SHARED_CODE}")
        });
        let warnings: Vec<_> =
            self.ron_warning(path).map(str::to_owned).into_iter().chain(for_code).collect();
        (!warnings.is_empty()).then(|| warnings.join("\n"))
    }

    fn ron_warning(&self, path: &Path) -> Option<&'static str> {
        if self.unsaved.iter().any(|other| other.is_at(path) && other.is_edited()) {
            Some("That file is open, with edits that are not saved. Saving drops them.")
        } else if files::expect_extension(path, "ron").is_err() || !disk::is_file(path) {
            None
        } else if !self.document.is_at(path) {
            Some("There is such a file already. Saving replaces it.")
        } else if self.notices.load_error.is_some() && self.pending.is_none() {
            Some("The file has changes that do not load. Saving drops them.")
        } else {
            let Ok(text) = String::from_utf8(disk::read(path).ok()?) else {
                return Some(
                    "The file is not UTF-8. Saving converts it, and may change letters in its comments.",
                );
            };
            let loaded = self.document.text.as_deref().unwrap_or_default().split_whitespace();
            let is_loaded = text.trim_start_matches('\u{feff}').split_whitespace().eq(loaded);
            (!is_loaded).then_some("The file has changes that are not loaded. Saving drops them.")
        }
    }

    /// Saves the document to `path`, which then becomes its file. The effect keeps playing.
    pub fn save(&mut self, path: &Path) -> Result<()> {
        let in_place = self.document.is_at(path);
        // An effect may be saved over itself, or over another once the user has accepted the `overwrite_warning`.
        let mut inputs = self.inputs();
        inputs.0.retain(|file| !files::has_extension(file, "ron"));
        self.document.save(path, &inputs, &self.sources[self.document.source].library)?;
        self.reading.is_stale = true;
        if !in_place {
            let source = self.add_source(path, OpenLibrary::open(self.loading, Some(path))?);
            let copy = Document::load(&self.sources, source, None)?;
            let original = std::mem::replace(&mut self.document, copy);
            self.document.continue_from(original);
            self.unsaved.retain(|replaced| !replaced.is_at(path));
            (self.pending, self.notices.load_error) = (None, None);
        }
        self.notices.set_status(format!("Saved {}", path.display()));
        Ok(())
    }
}
