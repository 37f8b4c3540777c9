//! The open files, the system that is being edited, and its errors and warnings.

mod reading;
mod recovery;
mod source;
mod storage;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail};
use motes::{Diagnostic, Effect, Library, LoadError, Loaded, Severity};
use web_time::Instant;

use super::editing::{Document, Mutes};

use crate::files::{self, InputFiles};
use crate::platform::{Job, disk};
use crate::{args::LoadArgs, output};
use reading::Reading;
pub use reading::Request;
pub use recovery::Recovery;
pub use source::OpenLibrary;
pub use storage::load_as_saved;

/// The interval between checks for changed files.
const WATCH_INTERVAL: Duration = Duration::from_millis(90);

const SHARED_CODE: &str = "Other effects that use that file will need the new name.";
const EDITS_REPLACED: &str = "The file has changed. Undo brings your edits back.";

/// The effect that a new file starts from, unless the user picks one of the gallery.
pub const EMPTY: &str = include_str!("empty.ron");

pub struct Workspace<'a> {
    pub loading: &'a LoadArgs,
    recovery: Recovery,
    /// Whether calls wait for the files that they read. A run of counted frames must not depend on how long that takes.
    pub waits: bool,
    pub reading: Reading,
    /// Loads the edited effect, with any files that it newly names. The result includes the effect without its muted parts.
    checking: Job<(Effect, Result<Loaded>)>,
    /// Counts the times that files have been read again.
    pub reloads: u32,
    pub sources: Vec<OpenLibrary>,
    pub document: Document,
    /// Other systems with edits that are not saved, or that can be undone.
    pub unsaved: Vec<Document>,
    /// The library's index, and perhaps the name, of a system that was chosen but does not load. It is tried again
    /// when its files change.
    pub pending: Option<(usize, Option<String>)>,
    pub notices: Notices,
    /// The effect and mutes that the last update was made from. `None` forces a new update.
    last_update: Option<(Effect, Mutes)>,
    /// Whether the preview has yet to be given the current system.
    is_new_system: bool,
    watched: Instant,
}

#[derive(Default)]
pub struct Notices {
    /// Why a file does not load.
    pub load_error: Option<String>,
    /// Why the edited effect cannot be played.
    pub edit_error: Option<String>,
    pub warnings: Vec<String>,
    /// The latest status message, and when it was set.
    pub status: Option<(String, Instant)>,
}

impl Notices {
    pub fn set_status(&mut self, status: impl Into<String>) {
        self.status = Some((status.into(), Instant::now()));
    }

    pub fn set_load_error(&mut self, message: String) {
        if self.load_error.as_ref() != Some(&message) {
            output::print_message(&message);
        }
        self.load_error = Some(message);
    }
}

/// The effect that the preview is to play next.
pub struct EffectUpdate {
    pub effect: Effect,
    /// Whether this is a different system, and not a new version of the one that is playing.
    pub is_new_system: bool,
}

impl<'a> Workspace<'a> {
    /// A `.ron` file that does not exist is opened as a new effect.
    pub fn new(
        loading: &'a LoadArgs,
        path: Option<&Path>,
        system: Option<&str>,
        mut recovery: Recovery,
    ) -> Result<Self> {
        let mut sources = vec![match path
            .filter(|path| files::has_extension(path, "ron") && !files::exists(path))
        {
            Some(path) => OpenLibrary::create(loading, path, EMPTY)?,
            None => OpenLibrary::open(loading, path)?,
        }];
        let mut document = Document::load(&sources, 0, system.or_else(|| sources[0].first()))?;
        output::diagnostics(&document.diagnostics);
        sources[0].watch_new_files();
        if path.is_some() {
            sources.push(OpenLibrary::open(loading, None)?);
        }
        let mut notices = Notices::default();
        recovery.restore(&mut document).into_iter().for_each(|status| notices.set_status(status));
        Ok(Self {
            loading,
            recovery,
            waits: true,
            reading: Reading::default(),
            checking: Job::default(),
            reloads: 0,
            sources,
            document,
            unsaved: Vec::new(),
            pending: None,
            notices,
            last_update: None,
            is_new_system: true,
            watched: Instant::now(),
        })
    }

    pub fn library(&self) -> &Library {
        &self.sources[self.document.source].library
    }

    /// The files that all the open libraries have read.
    pub fn inputs(&self) -> InputFiles {
        let read = |source: &OpenLibrary| InputFiles::of(&source.library, source.path.as_deref()).0;
        InputFiles(self.sources.iter().flat_map(read).collect())
    }

    pub fn edited(&self) -> impl Iterator<Item = &Document> {
        self.unsaved.iter().chain([&self.document]).filter(|document| document.is_edited())
    }

    pub fn is_loading(&self) -> bool {
        self.reading.is_busy() || self.checking.is_busy()
    }

    /// Starts a new effect from `text`, which Save will write to `path`.
    pub fn create(&mut self, path: &Path, text: &str) -> Result<()> {
        if files::exists(path) || self.sources.iter().any(|source| source.is_at(path)) {
            bail!("{} exists already; choose another name, or open it", path.display());
        }
        self.sources.push(OpenLibrary::create(self.loading, path, text)?);
        self.select(self.sources.len() - 1, None);
        Ok(())
    }

    pub fn gallery(&self) -> Option<&Library> {
        self.sources.iter().find(|source| source.path.is_none()).map(|source| &*source.library)
    }

    /// Removes the copies of unsaved edits, once the user has chosen to quit.
    pub fn close(&mut self) -> Result<()> {
        self.recovery.keep(std::iter::empty())
    }

    /// Switches to a system of a library, or with no name to its first system that loads.
    fn select(&mut self, source: usize, name: Option<&str>) {
        let mut fresh = match Document::load(
            &self.sources,
            source,
            name.or_else(|| self.sources[source].first()),
        ) {
            Ok(fresh) => fresh,
            Err(error) => {
                self.pending = Some((source, name.map(str::to_owned)));
                return self.notices.set_load_error(output::describe(&error));
            }
        };
        (self.pending, self.notices.load_error) = (None, None);
        let is_it = |document: &Document| document.source == source && document.name == fresh.name;
        if is_it(&self.document) {
            return self.refresh(fresh);
        } else if let Some(at) = self.unsaved.iter().position(is_it) {
            let mut unsaved = self.unsaved.remove(at);
            if unsaved.refresh(fresh) {
                self.notices.set_status(EDITS_REPLACED);
            }
            fresh = unsaved;
        } else if let Some(status) = self.recovery.restore(&mut fresh) {
            self.notices.set_status(status);
        }
        let left = std::mem::replace(&mut self.document, fresh);
        let is_kept = left.is_edited() || left.can_undo_and_redo().contains(&true);
        self.unsaved.extend(is_kept.then_some(left));
        (self.last_update, self.is_new_system) = (None, true);
    }

    /// Reloads each library whose files have changed, and keeps a copy of unsaved edits.
    pub fn watch(&mut self) {
        self.continue_reading();
        if self.watched.elapsed() < WATCH_INTERVAL {
            return;
        }
        for source in 0..self.sources.len() {
            if self.sources[source].has_changed() {
                self.request(Request::Reload { source, is_forced: false });
            }
        }
        let edited =
            self.unsaved.iter().chain([&self.document]).filter(|document| document.is_edited());
        if let Err(error) = self.recovery.keep(edited) {
            self.notices.set_status(format!("Edits will not survive a crash: {error}"));
        }
        self.watched = Instant::now();
    }

    fn reload(&mut self, source: usize, read: Result<OpenLibrary>, forced: bool) {
        let reopened = read.map(|read| self.sources[source].update(read));
        self.reloads += 1;
        if let Some((_, name)) = self.pending.clone().filter(|pending| pending.0 == source) {
            self.select(source, name.as_deref());
        }
        if source == self.document.source {
            match reopened.and_then(|()| self.load_again(forced)) {
                Ok(fresh) => {
                    self.notices.load_error.take_if(|_| self.pending.is_none());
                    self.refresh(fresh);
                }
                Err(error) => self.notices.set_load_error(output::describe(&error)),
            }
        }
        self.sources[source].watch_new_files();
    }

    fn load_again(&self, forced: bool) -> Result<Document> {
        let (Document { source, name, file, diagnostics, .. }, library) =
            (&self.document, self.library());
        // If the file has only one system, use it even if it has been renamed.
        let mut names = library.names();
        names.retain(|name| library.path_of(name) == file.as_deref());
        let name = if let [only] = names[..] { only } else { name };
        let fresh = Document::load(&self.sources, *source, Some(name))?;

        let is_new = |diagnostic: &&Diagnostic| {
            diagnostics.iter().all(|old| old.message != diagnostic.message)
        };
        let lost = fresh
            .diagnostics
            .iter()
            .filter(|diagnostic| diagnostic.message.starts_with("cannot "))
            .filter(is_new);
        let lost: Vec<_> = lost.cloned().collect();
        if forced || lost.is_empty() { Ok(fresh) } else { Err(LoadError::Invalid(lost).into()) }
    }

    fn refresh(&mut self, fresh: Document) {
        if self.document.refresh(fresh) {
            self.notices.set_status(EDITS_REPLACED);
        }
        self.last_update = None;
    }

    /// The effect to play, if it has changed since the last call and can be played.
    pub fn take_update(&mut self) -> Option<EffectUpdate> {
        let checked = self.finish_check();
        self.begin_check();
        checked.or_else(|| self.finish_check())
    }

    fn begin_check(&mut self) {
        let Document { effect, mutes, attribute_names, file, source, .. } = &mut self.document;
        mutes.clear_if_resized(effect);
        let is_known = |last: &(Effect, Mutes)| last.0 == *effect && last.1 == *mutes;
        if self.checking.is_busy() || self.last_update.as_ref().is_some_and(is_known) {
            return;
        }
        self.last_update = Some((effect.clone(), mutes.clone()));
        let (unmuted, file) = (mutes.apply(effect.clone()), file.clone());
        let (names, library) = (attribute_names.clone(), self.sources[*source].library.clone());
        self.checking = Job::start(move || {
            let loaded = load_as_saved(file.as_deref(), &unmuted, &names, &library);
            (unmuted, loaded)
        });
    }

    fn finish_check(&mut self) -> Option<EffectUpdate> {
        // The result is dropped if the document has been replaced since the check began.
        let (unmuted, loaded) =
            self.checking.take(self.waits).filter(|_| self.last_update.is_some())?;
        self.sources[self.document.source].watch_new_files();

        // An edited effect is in no file, so its messages have no lines to point at.
        let brief =
            |diagnostic: &Diagnostic| format!("{}: {}", diagnostic.severity, diagnostic.message);
        self.notices.edit_error = loaded.as_ref().err().map(|error| match error.downcast_ref() {
            Some(LoadError::Invalid(all)) => all.iter().map(brief).collect::<Vec<_>>().join("\n"),
            _ => output::describe(error),
        });
        let loaded = loaded.ok()?;
        let matters = |diagnostic: &&Diagnostic| diagnostic.severity > Severity::Note;
        if !self.document.is_edited() {
            self.notices.warnings = self
                .document
                .diagnostics
                .iter()
                .filter(matters)
                .map(Diagnostic::to_string)
                .collect();
        } else if unmuted == self.document.effect {
            self.notices.warnings = loaded.diagnostics.iter().filter(matters).map(brief).collect();
        }
        Some(EffectUpdate {
            effect: loaded.effect,
            is_new_system: std::mem::take(&mut self.is_new_system),
        })
    }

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
        if files::expect_extension(path, "ron").is_err() || !disk::is_file(path) {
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
            self.document = Document::load(&self.sources, source, None).map(|mut copy| {
                copy.selected = self.document.selected;
                copy
            })?;
            self.unsaved.retain(|replaced| !replaced.is_at(path));
            (self.pending, self.notices.load_error) = (None, None);
        }
        self.notices.set_status(format!("Saved {}", path.display()));
        Ok(())
    }
}
