//! Reads files on another thread, one request at a time.
//!
//! A library keeps the textures, meshes and volumes that it has decoded. So that thread loads the effect once and throws it
//! away, and the window's own load then finds everything ready.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{OpenLibrary, Workspace};
use crate::{output, platform::Job};

#[derive(Clone, PartialEq)]
pub enum Request {
    /// Adds a file or a folder to the list, and plays its first system.
    Open(PathBuf),
    /// Switches to a system of the library with this index.
    Select(usize, String),
    /// Reads a library again. Unless that `is_forced`, a version that has lost a material or a texture counts as broken.
    Reload { source: usize, is_forced: bool },
}

#[derive(Default)]
pub struct Reading {
    queued: VecDeque<Request>,
    current: Option<Request>,
    job: Job<Result<OpenLibrary>>,
    /// Whether an effect has been saved since the current request began, so that what it read may be out of date.
    pub(super) is_stale: bool,
}

impl Reading {
    pub fn is_busy(&self) -> bool {
        self.current.is_some()
    }

    /// The library's index and the name of the system that was last asked for, until that is loaded.
    pub fn selection(&self) -> Option<(usize, &str)> {
        self.current.iter().chain(&self.queued).rev().find_map(|request| match request {
            Request::Select(source, name) => Some((*source, &name[..])),
            _ => None,
        })
    }
}

impl Workspace<'_> {
    pub fn request(&mut self, request: Request) {
        let is_outdated = |queued: &Request| match (queued, &request) {
            (Request::Select(..), Request::Select(..)) => true,
            _ => *queued == request,
        };
        self.reading.queued.retain(|queued| !is_outdated(queued));
        self.reading.queued.push_back(request);
        self.continue_reading();
    }

    /// Finishes the requests whose files have been read, and begins the next.
    pub(super) fn continue_reading(&mut self) {
        loop {
            if !self.reading.is_busy() {
                let Some(request) = self.reading.queued.pop_front() else { return };
                self.begin_reading(request);
            }
            let Some(read) = self.reading.job.take(self.waits) else { return };
            match self.reading.current.take() {
                Some(request) if self.reading.is_stale => self.reading.queued.push_front(request),
                Some(Request::Open(path)) => match read {
                    Ok(read) => {
                        let source = self.add_source(&path, read);
                        self.select(source, None);
                    }
                    Err(error) => self.notices.set_status(output::describe(&error)),
                },
                Some(Request::Select(source, name)) => self.select(source, Some(&name)),
                Some(Request::Reload { source, is_forced }) => self.reload(source, read, is_forced),
                None => {}
            }
        }
    }

    fn begin_reading(&mut self, request: Request) {
        let (source, name) = match &request {
            Request::Open(path) => (self.source_at(path), None),
            Request::Select(source, name) => (Some(*source), Some(name.clone())),
            Request::Reload { source, .. } => (
                Some(*source),
                (*source == self.document.source).then(|| self.document.name.clone()),
            ),
        };
        let (known, loading) = (source.map(|at| self.sources[at].clone()), self.loading.clone());
        (self.reading.current, self.reading.is_stale) = (Some(request.clone()), false);
        self.reading.job = Job::start(move || {
            let read = match (known, &request) {
                (Some(known), Request::Select(..)) => known,
                (Some(known), _) => known.reopened(&loading)?,
                (None, Request::Open(path)) => OpenLibrary::open(&loading, Some(path))?,
                (None, _) => unreachable!("the other requests name a library"),
            };
            _ = read.load(name.as_deref().or_else(|| read.first()));
            Ok(read)
        });
    }

    fn source_at(&self, path: &Path) -> Option<usize> {
        self.sources.iter().position(|source| source.is_at(path))
    }

    /// Lists the library that was read from `path`, in place of any earlier version, and returns its index.
    pub(super) fn add_source(&mut self, path: &Path, read: OpenLibrary) -> usize {
        let Some(known) = self.source_at(path) else {
            self.sources.push(read);
            return self.sources.len() - 1;
        };
        self.sources[known].update(read);
        known
    }
}
