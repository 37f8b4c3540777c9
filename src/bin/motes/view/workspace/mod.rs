//! What is open, which system is being edited, and what there is to say about it.

mod document;
mod mutes;
mod source;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use motes::{Diagnostic, Effect, Library, LoadError, Severity};

use crate::files::{self, Inputs};
use crate::{args::Loading, output};
pub use document::Document;
pub use mutes::{List, Mutes};
pub use source::Source;

/// Between looks at the files.
const WATCH: Duration = Duration::from_millis(90);

pub struct Workspace<'a> {
    loading: &'a Loading,
    pub sources: Vec<Source>,
    pub document: Document,
    /// Other systems with edits that are not saved.
    pub parked: Vec<Document>,
    /// A source, and perhaps a name, that was chosen but does not load. It is tried again when its files change.
    pub awaited: Option<(usize, Option<String>)>,
    pub notices: Notices,
    /// What the last change was made from. `None` asks for another.
    realised: Option<(Effect, Mutes)>,
    /// Whether the stage has yet to be given this system.
    another: bool,
    watched: Instant,
}

#[derive(Default)]
pub struct Notices {
    /// Why a file does not load.
    pub broken: Option<String>,
    /// Why the edited effect cannot be played.
    pub refused: Option<String>,
    pub warnings: Vec<String>,
    /// What has just happened.
    pub status: Option<(String, Instant)>,
}

impl Notices {
    pub fn tell(&mut self, status: impl Into<String>) {
        self.status = Some((status.into(), Instant::now()));
    }

    fn complain(&mut self, message: String) {
        if self.broken.as_ref() != Some(&message) {
            output::say(&message);
        }
        self.broken = Some(message);
    }
}

/// What the stage is to play next.
pub struct Change {
    pub effect: Effect,
    /// If not, it is a new version of what is playing.
    pub another: bool,
}

impl<'a> Workspace<'a> {
    pub fn new(loading: &'a Loading, path: Option<&Path>, system: Option<&str>) -> Result<Self> {
        let mut sources = vec![Source::open(loading, path)?];
        let document = Document::load(&sources, 0, system.or_else(|| sources[0].first()))?;
        output::diagnostics(&document.diagnostics);
        sources[0].watch_more();
        if path.is_some() {
            sources.push(Source::open(loading, None)?);
        }
        Ok(Self {
            loading,
            sources,
            document,
            parked: Vec::new(),
            awaited: None,
            notices: Notices::default(),
            realised: None,
            another: true,
            watched: Instant::now(),
        })
    }

    pub fn library(&self) -> &Library {
        &self.sources[self.document.source].library
    }

    /// The files that all the open sources have read.
    pub fn inputs(&self) -> Inputs {
        let read = |source: &Source| Inputs::of(&source.library, source.path.as_deref()).0;
        Inputs(self.sources.iter().flat_map(read).collect())
    }

    pub fn edited(&self) -> impl Iterator<Item = &Document> {
        self.parked.iter().chain([&self.document]).filter(|document| document.is_edited())
    }

    /// Adds a file or a folder to the list, and plays its first system.
    pub fn open(&mut self, path: &Path) {
        match self.source_at(path) {
            Ok(source) => self.select(source, None),
            Err(error) => self.notices.complain(output::describe(&error)),
        }
    }

    fn source_at(&mut self, path: &Path) -> Result<usize> {
        if let Some(known) = self.sources.iter().position(|source| source.is_at(path)) {
            return self.sources[known].reopen(self.loading).map(|()| known);
        }
        self.sources.push(Source::open(self.loading, Some(path))?);
        Ok(self.sources.len() - 1)
    }

    /// With no name, the first that loads.
    pub fn select(&mut self, source: usize, name: Option<&str>) {
        let mut fresh = match Document::load(
            &self.sources,
            source,
            name.or_else(|| self.sources[source].first()),
        ) {
            Ok(fresh) => fresh,
            Err(error) => {
                self.awaited = Some((source, name.map(str::to_owned)));
                return self.notices.complain(output::describe(&error));
            }
        };
        (self.awaited, self.notices.broken) = (None, None);
        let is_it = |own: &Document| own.source == source && own.name == fresh.name;
        if is_it(&self.document) {
            return self.refresh(fresh);
        } else if let Some(at) = self.parked.iter().position(is_it) {
            let mut parked = self.parked.remove(at);
            parked.refresh(fresh);
            fresh = parked;
        }
        let left = std::mem::replace(&mut self.document, fresh);
        self.parked.extend(left.is_edited().then_some(left));
        (self.realised, self.another) = (None, true);
    }

    /// Reloads whatever has been saved.
    pub fn watch(&mut self) {
        if self.watched.elapsed() < WATCH {
            return;
        }
        for source in 0..self.sources.len() {
            if self.sources[source].has_changed() {
                self.reload(source, false);
            }
        }
        self.watched = Instant::now();
    }

    /// Unless it is `forced`, a version that has lost a material or a texture counts as broken.
    pub fn reload(&mut self, source: usize, forced: bool) {
        let reopened = self.sources[source].reopen(self.loading);
        if let Some((_, name)) = self.awaited.clone().filter(|awaited| awaited.0 == source) {
            self.select(source, name.as_deref());
        } else if source == self.document.source {
            match reopened.and_then(|()| self.load_again(forced)) {
                Ok(fresh) => {
                    self.notices.broken.take_if(|_| self.awaited.is_none());
                    self.refresh(fresh);
                }
                Err(error) => self.notices.complain(output::describe(&error)),
            }
        }
        self.sources[source].watch_more();
    }

    fn load_again(&self, forced: bool) -> Result<Document> {
        let (Document { source, name, file, diagnostics, .. }, library) =
            (&self.document, self.library());
        // The only system of a file is followed through a change of its name.
        let mut names = library.names();
        names.retain(|own| library.path_of(own) == file.as_deref());
        let name = if let [only] = names[..] { only } else { name };
        let fresh = Document::load(&self.sources, *source, Some(name))?;

        let is_new = |own: &&Diagnostic| diagnostics.iter().all(|old| old.message != own.message);
        let lost = fresh
            .diagnostics
            .iter()
            .filter(|own| own.message.starts_with("cannot "))
            .filter(is_new);
        let lost: Vec<_> = lost.cloned().collect();
        if forced || lost.is_empty() { Ok(fresh) } else { Err(LoadError::Invalid(lost).into()) }
    }

    fn refresh(&mut self, fresh: Document) {
        if self.document.refresh(fresh) {
            self.notices.tell("The file has changed. Undo brings your edits back.");
        }
        self.realised = None;
    }

    /// Whether the next change is to another system.
    pub fn is_switching(&self) -> bool {
        self.another && self.realised.is_none()
    }

    /// The effect to play, if it has changed since the last call and can be played.
    pub fn take_change(&mut self) -> Option<Change> {
        let Document { effect, mutes, .. } = &mut self.document;
        mutes.keep_up_with(effect);
        if self.realised.as_ref().is_some_and(|last| last.0 == *effect && last.1 == *mutes) {
            return None;
        }
        self.realised = Some((effect.clone(), mutes.clone()));
        let heard = mutes.apply(effect.clone());
        let loaded = self.document.realise(&heard, self.library());
        self.sources[self.document.source].watch_more();

        // An edited effect is in no file, so its messages have no lines to point at.
        let brief = |own: &Diagnostic| format!("{}: {}", own.severity, own.message);
        self.notices.refused = loaded.as_ref().err().map(|error| match error.downcast_ref() {
            Some(LoadError::Invalid(all)) => all.iter().map(brief).collect::<Vec<_>>().join("\n"),
            _ => output::describe(error),
        });
        let loaded = loaded.ok()?;
        let matters = |own: &&Diagnostic| own.severity > Severity::Note;
        if !self.document.is_edited() {
            self.notices.warnings = self
                .document
                .diagnostics
                .iter()
                .filter(matters)
                .map(Diagnostic::to_string)
                .collect();
        } else if heard == self.document.effect {
            self.notices.warnings = loaded.diagnostics.iter().filter(matters).map(brief).collect();
        }
        Some(Change { effect: loaded.effect, another: std::mem::take(&mut self.another) })
    }

    /// What saving to `path` would destroy, for the user to agree to first.
    pub fn hazard(&self, path: &Path) -> Option<&'static str> {
        if files::expect_extension(path, "ron").is_err() || !path.is_file() {
            None
        } else if !self.document.is_at(path) {
            Some("There is such a file already. Saving replaces it.")
        } else if self.notices.broken.is_some() && self.awaited.is_none() {
            Some("The file has changes that do not load. Saving drops them.")
        } else {
            let text = std::fs::read(path).ok()?;
            document::has_comments(&text).then_some("The file has comments. Saving drops them.")
        }
    }

    /// The document is then that file's, and plays on.
    pub fn save(&mut self, path: &Path) -> Result<()> {
        let in_place = self.document.is_at(path);
        // An effect may be saved over itself, or over another once the user has agreed to the `hazard`.
        let mut inputs = self.inputs();
        inputs.0.retain(|file| !files::has_extension(file, "ron"));
        self.document.save(path, &inputs, &self.sources[self.document.source].library)?;
        if !in_place {
            let source = self.source_at(path)?;
            self.document = Document::load(&self.sources, source, None)?;
            self.parked.retain(|replaced| !replaced.is_at(path));
            (self.awaited, self.notices.broken) = (None, None);
        }
        self.notices.tell(format!("Saved {}", path.display()));
        Ok(())
    }
}
