//! A file or a folder that is open, and whether it has changed since.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use motes::Library;

use crate::{args::Loading, files};

/// `None` for a file that is not there.
type Stamp = Option<(SystemTime, u64)>;

pub struct Source {
    /// `None` for the gallery.
    pub path: Option<PathBuf>,
    pub library: Library,
    /// Of each file that the library has read, and of its folder, where a missing one may turn up.
    stamps: HashMap<PathBuf, Stamp>,
}

fn stamp(path: &Path) -> Stamp {
    path.metadata().and_then(|about| Ok((about.modified()?, about.len()))).ok()
}

impl Source {
    pub fn open(loading: &Loading, path: Option<&Path>) -> Result<Self> {
        let stamps = path.iter().map(|path| (path.to_path_buf(), stamp(path))).collect();
        Ok(Self { path: path.map(Path::to_owned), library: loading.open(path)?, stamps })
    }

    pub fn title(&self) -> String {
        let Some(path) = &self.path else { return "Gallery".into() };
        path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into()
    }

    pub fn is_at(&self, path: &Path) -> bool {
        self.path.as_deref().is_some_and(|own| files::is_same_path(own, path))
    }

    /// The first system that loads, or else the first.
    pub fn first(&self) -> Option<&str> {
        let names = self.library.names();
        names.iter().find(|name| self.library.load(Some(name)).is_ok()).or(names.first()).copied()
    }

    /// Starts to watch the files that the library has read since the last call.
    pub fn watch_more(&mut self) {
        for file in self.path.iter().flat_map(|_| self.library.files_read()) {
            for path in [files::folder_of(&file), file] {
                self.stamps.entry(path).or_insert_with_key(|path| stamp(path));
            }
        }
    }

    /// Files are stamped before they are read again, so a save that is under way is seen twice, and never missed.
    pub fn has_changed(&mut self) -> bool {
        let differs =
            |(path, old): (&PathBuf, &mut Stamp)| std::mem::replace(old, stamp(path)) != *old;
        self.stamps.iter_mut().map(differs).filter(|differs| *differs).count() > 0
    }

    pub fn reopen(&mut self, loading: &Loading) -> Result<()> {
        self.library = loading.open(self.path.as_deref())?;
        Ok(())
    }
}
