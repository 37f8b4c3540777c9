//! The open files, the system that is being edited, and its errors and warnings.

mod checking;
mod notices;
mod reading;
mod recovery;
mod saving;
mod source;
mod storage;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail};
use motes::{Diagnostic, Effect, Library, LoadError, Loaded};
use web_time::Instant;

use super::editing::{Document, Mutes};

use crate::files::{self, InputFiles};
use crate::platform::Job;
use crate::{args::LoadArgs, output};
pub use checking::EffectUpdate;
pub use notices::Notices;
use reading::Reading;
pub use reading::Request;
pub use recovery::Recovery;
pub use source::OpenLibrary;
pub use storage::load_as_saved;

/// The interval between checks for changed files.
const WATCH_INTERVAL: Duration = Duration::from_millis(90);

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
}
