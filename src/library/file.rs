//! One of the files that a library was opened on.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::shelf::Shelf;
use crate::script::{Format, Kind, Script, Word};
use crate::{Diagnostic, native::Native};

pub(super) struct File {
    pub path: PathBuf,
    pub contents: Contents,
}

pub(super) enum Contents {
    Script(Arc<Script>),
    Native(Box<Native>),
    Unreadable(Diagnostic),
}

pub(super) struct System<'a> {
    /// Among a script's objects.
    pub at: usize,
    pub name: String,
    /// What messages about it as a whole point at.
    pub place: &'a Word,
}

pub(super) fn is_native(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ron"))
}

pub(super) fn holds_systems(path: &Path) -> bool {
    is_native(path) || matches!(Format::of(path), Some(Format::Particle | Format::Universe))
}

impl File {
    pub fn read(path: PathBuf, shelf: &Shelf) -> Self {
        let contents = match is_native(&path) {
            true => shelf.source(&path).map(|file| Contents::Native(Native::read(file).into())),
            false => shelf.script(&path).map(Contents::Script),
        };
        Self { path, contents: contents.unwrap_or_else(Contents::Unreadable) }
    }

    pub fn systems(&self) -> Vec<System<'_>> {
        match &self.contents {
            Contents::Script(script) => (script.objects.iter().enumerate())
                .filter(|(_, object)| object.kind == Kind::System)
                .map(|(at, object)| System { at, name: object.name.name(), place: &object.name })
                .collect(),
            Contents::Native(native) => {
                vec![System { at: 0, name: native.name.clone(), place: &native.start }]
            }
            Contents::Unreadable(_) => Vec::new(),
        }
    }

    /// What a message about its `at`-th object points at.
    pub fn place(&self, at: usize) -> Option<&Word> {
        match &self.contents {
            Contents::Script(script) => Some(&script.objects[at].name),
            Contents::Native(native) => Some(&native.start),
            Contents::Unreadable(_) => None,
        }
    }

    /// What may be hiding a system in it.
    pub fn faults(&self) -> Vec<Diagnostic> {
        match &self.contents {
            Contents::Script(script) => script.faults(),
            Contents::Native(_) => Vec::new(),
            Contents::Unreadable(unreadable) => vec![unreadable.clone()],
        }
    }
}
