//! Keeps copies of unsaved edits, so that they survive a crash.

use std::collections::HashMap;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use anyhow::Result;
use motes::{Effect, ron_options};

use crate::view::editing::{Document, links};
use crate::{files, platform::disk};

#[derive(Default)]
pub struct Recovery {
    /// With `None`, nothing is kept.
    folder: Option<PathBuf>,
    /// The copies that this window looks after, with what each holds.
    kept: HashMap<PathBuf, Effect>,
}

impl Recovery {
    pub fn new(folder: Option<PathBuf>) -> Self {
        Self { folder, kept: HashMap::new() }
    }

    fn path_for(&self, document: &Document) -> Option<PathBuf> {
        let mut hasher = DefaultHasher::new();
        // The file may not exist yet, but its folder does.
        let file = document
            .file
            .as_ref()
            .map(|file| (disk::canonicalize(&files::folder_of(file)).ok(), file.file_name()));
        (file, &document.name).hash(&mut hasher);
        Some(self.folder.as_ref()?.join(format!("{:016x}.ron", hasher.finish())))
    }

    /// Gives a freshly loaded document the edits that an earlier window did not save, and returns what to tell the user.
    pub fn restore(&mut self, document: &mut Document) -> Option<&'static str> {
        let path = self.path_for(document).filter(|path| !self.kept.contains_key(path))?;
        let edited: Effect = ron_options().from_bytes(&disk::read(&path).ok()?).ok()?;
        let modified = |path: &PathBuf| disk::stamp(path).map(|(time, _)| time);
        let is_stale = document.file.as_ref().and_then(modified) > modified(&path);
        self.kept.insert(path, edited.clone());
        document.attribute_names.add(links::renamed_attributes(&document.effect, &edited));
        let loaded = std::mem::replace(&mut document.effect, edited);
        document.end_edit();
        if !is_stale {
            return Some("Edits that were not saved have been restored. Undo drops them.");
        }
        document.effect = loaded;
        document.end_edit();
        Some("The file is newer than the edits that were not saved. Undo brings those back.")
    }

    /// Makes the copies match the `edited` documents, and removes those of any others.
    pub fn keep<'a>(&mut self, edited: impl Iterator<Item = &'a Document>) -> Result<()> {
        let wanted: HashMap<_, _> = edited
            .filter_map(|document| Some((self.path_for(document)?, &document.effect)))
            .collect();
        self.kept.retain(|path, _| {
            wanted.contains_key(path)
                || disk::remove_state(path).is_err_and(|_| files::exists(path))
        });
        for (path, effect) in wanted {
            // Another window with the same effect may have removed the copy.
            if self.kept.insert(path.clone(), effect.clone()).as_ref() != Some(effect)
                || !files::exists(&path)
            {
                disk::write_state(&path, &effect.to_ron()?)?;
            }
        }
        Ok(())
    }
}
