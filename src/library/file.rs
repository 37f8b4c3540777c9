//! One of the files that a library was opened on.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::diagnostics::Diagnostic;
use crate::formats::cache::AssetCache;
use crate::formats::ron::{RonFile, is_ron};
use crate::formats::script::{Format, Kind, Script};
use crate::formats::source::Word;

pub(super) struct File {
    pub path: PathBuf,
    pub contents: Contents,
}

pub(super) enum Contents {
    Script(Arc<Script>),
    Ron(Box<RonFile>),
    Unreadable(Diagnostic),
}

pub(super) struct System<'a> {
    /// Among a script's objects.
    pub at: usize,
    pub name: String,
    /// What messages about it as a whole point at.
    pub place: &'a Word,
}

pub(super) fn holds_systems(path: &Path) -> bool {
    is_ron(path) || matches!(Format::of(path), Some(Format::Particle | Format::Universe))
}

impl File {
    pub fn read(path: PathBuf, cache: &AssetCache) -> Self {
        let contents = match is_ron(&path) {
            true => cache.source(&path).map(|file| Contents::Ron(RonFile::read(file).into())),
            false => cache.script(&path).map(Contents::Script),
        };
        Self { path, contents: contents.unwrap_or_else(Contents::Unreadable) }
    }

    pub fn systems(&self) -> Vec<System<'_>> {
        match &self.contents {
            Contents::Script(script) => (script.objects.iter().enumerate())
                .filter(|(_, object)| object.kind == Kind::System)
                .map(|(at, object)| System { at, name: object.name.name(), place: &object.name })
                .collect(),
            Contents::Ron(ron) => {
                vec![System { at: 0, name: ron.name.clone(), place: &ron.start }]
            }
            Contents::Unreadable(_) => Vec::new(),
        }
    }

    /// What a message about its `at`-th object points at.
    pub fn place(&self, at: usize) -> Option<&Word> {
        match &self.contents {
            Contents::Script(script) => Some(&script.objects[at].name),
            Contents::Ron(ron) => Some(&ron.start),
            Contents::Unreadable(_) => None,
        }
    }

    /// What may be hiding a system in it.
    pub fn faults(&self) -> Vec<Diagnostic> {
        match &self.contents {
            Contents::Script(script) => script.faults(),
            Contents::Ron(_) => Vec::new(),
            Contents::Unreadable(unreadable) => vec![unreadable.clone()],
        }
    }
}
