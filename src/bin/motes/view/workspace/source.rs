//! A file or a folder that is open, and whether it has changed since.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use motes::{Library, LoadError, Loaded};
use web_time::SystemTime;

use crate::platform::disk::{self, stamp};
use crate::{args::LoadArgs, files};

/// A file's modification time and length, or `None` if it does not exist.
type Stamp = Option<(SystemTime, u64)>;

#[derive(Clone)]
pub struct OpenLibrary {
    /// The file or folder, or `None` for the built-in effects.
    pub path: Option<PathBuf>,
    pub library: Arc<Library>,
    /// For a new `.ron` file that does not exist yet, the text that its effect starts from.
    pub draft: Option<String>,
    /// A stamp for each file that the library has read, and for its folder, where a missing file may appear.
    stamps: HashMap<PathBuf, Stamp>,
}

impl OpenLibrary {
    pub fn open(loading: &LoadArgs, path: Option<&Path>) -> Result<Self> {
        let stamps = path.iter().map(|path| (path.to_path_buf(), stamp(path))).collect();
        Ok(Self {
            path: path.map(Path::to_owned),
            library: loading.open(path)?.into(),
            draft: None,
            stamps,
        })
    }

    /// Opens a file that is yet to be saved, as if it held `text`.
    pub fn create(loading: &LoadArgs, path: &Path, text: &str) -> Result<Self> {
        files::expect_extension(path, "ron")?;
        let library = disk::open_empty_library(&files::folder_of(path), &loading.options())?.into();
        let stamps = [path.to_owned(), files::folder_of(path)]
            .map(|path| (path.clone(), stamp(&path)))
            .into();
        Ok(Self { path: Some(path.into()), library, draft: Some(text.into()), stamps })
    }

    pub fn names(&self) -> Vec<&str> {
        let stem = self
            .path
            .as_deref()
            .filter(|_| self.draft.is_some())
            .and_then(|path| path.file_stem()?.to_str());
        stem.map_or_else(|| self.library.names(), |stem| vec![stem])
    }

    pub fn load(&self, name: Option<&str>) -> Result<Loaded, LoadError> {
        match self.path.as_ref().zip(self.draft.as_ref()) {
            Some((path, text)) => self.library.load_ron(path, text),
            None => self.library.load(name),
        }
    }

    pub fn title(&self) -> String {
        let Some(path) = &self.path else { return "Gallery".into() };
        path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into()
    }

    pub fn is_at(&self, path: &Path) -> bool {
        self.path.as_deref().is_some_and(|opened| files::is_same_path(opened, path))
    }

    /// The first system that loads, or else the first.
    pub fn first(&self) -> Option<&str> {
        let names = self.names();
        names.iter().find(|name| self.load(Some(name)).is_ok()).or(names.first()).copied()
    }

    /// Starts to watch the files that the library has read since the last call.
    pub fn watch_new_files(&mut self) {
        for file in self.path.iter().flat_map(|_| self.library.files_read()) {
            for path in [files::folder_of(&file), file] {
                self.stamps.entry(path).or_insert_with_key(|path| stamp(path));
            }
        }
    }

    /// Whether any watched file has changed. Stamps are taken before the files are read again, so a save that is
    /// under way is seen twice, and never missed.
    pub fn has_changed(&mut self) -> bool {
        let differs =
            |(path, old): (&PathBuf, &mut Stamp)| std::mem::replace(old, stamp(path)) != *old;
        self.stamps.iter_mut().map(differs).filter(|differs| *differs).count() > 0
    }

    pub fn reopened(&self, loading: &LoadArgs) -> Result<Self> {
        match self
            .path
            .as_deref()
            .zip(self.draft.as_deref())
            .filter(|(path, _)| !files::exists(path))
        {
            Some((path, draft)) => Self::create(loading, path, draft),
            None => Self::open(loading, self.path.as_deref()),
        }
    }

    /// Takes on a newer version. The stamps stay, so that a file that changed while it was read is read once more.
    pub fn update(&mut self, newer: Self) {
        (self.library, self.draft) = (newer.library, newer.draft);
    }
}
