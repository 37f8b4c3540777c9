//! One of the files that a library was opened on.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::diagnostics::Diagnostic;
use crate::formats::cache::AssetCache;
use crate::formats::ron::{RonFile, is_ron};
use crate::formats::script::{Format, ObjectKind, Script};
use crate::formats::source::Word;

pub(super) struct LibraryFile {
    pub path: PathBuf,
    pub contents: FileContents,
}

pub(super) enum FileContents {
    Script(Arc<Script>),
    Ron(Box<RonFile>),
    Unreadable(Diagnostic),
}

pub(super) struct SystemEntry<'a> {
    /// The index among the script's objects.
    pub at: usize,
    pub name: String,
    /// Where messages about the whole system point.
    pub place: &'a Word,
}

pub(super) fn holds_systems(path: &Path) -> bool {
    is_ron(path) || matches!(Format::of(path), Some(Format::Particle | Format::Universe))
}

impl LibraryFile {
    pub fn read(path: PathBuf, cache: &AssetCache) -> Self {
        let contents = match is_ron(&path) {
            true => cache.source(&path).map(|file| FileContents::Ron(RonFile::read(file).into())),
            false => cache.script(&path).map(FileContents::Script),
        };
        Self { path, contents: contents.unwrap_or_else(FileContents::Unreadable) }
    }

    pub fn systems(&self) -> Vec<SystemEntry<'_>> {
        match &self.contents {
            FileContents::Script(script) => (script.objects.iter().enumerate())
                .filter(|(_, object)| object.kind == ObjectKind::System)
                .map(|(at, object)| SystemEntry {
                    at,
                    name: object.name.name(),
                    place: &object.name,
                })
                .collect(),
            FileContents::Ron(ron) => {
                vec![SystemEntry { at: 0, name: ron.name.clone(), place: &ron.start }]
            }
            FileContents::Unreadable(_) => Vec::new(),
        }
    }

    /// Where a message about the object with index `at` points.
    pub fn place(&self, at: usize) -> Option<&Word> {
        match &self.contents {
            FileContents::Script(script) => Some(&script.objects[at].name),
            FileContents::Ron(ron) => Some(&ron.start),
            FileContents::Unreadable(_) => None,
        }
    }

    /// Syntax and read errors, which may be why a system was not found.
    pub fn syntax_diagnostics(&self) -> Vec<Diagnostic> {
        match &self.contents {
            FileContents::Script(script) => script.syntax_diagnostics(),
            FileContents::Ron(_) => Vec::new(),
            FileContents::Unreadable(unreadable) => vec![unreadable.clone()],
        }
    }
}
