//! Opens a library from a file, a folder or memory.

use std::path::{Path, PathBuf};

use super::file::{LibraryFile, holds_systems};
use super::{Library, LoadError, layout};
use crate::effect::Clock;
use crate::formats::assets::FileIndex;
use crate::formats::cache::AssetCache;
use crate::formats::ron::is_ron;
use crate::formats::script::Format;
use crate::{Folders, Resources};

/// Choices for [`Library::open_with`] and [`Library::from_resources`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LoadOptions {
    /// More folders to search for materials, textures, meshes, aliases and imports. A zip archive, or one of Ogre's
    /// `resources.cfg` files, may take the place of a folder. Not used with [`Resources`] of your own.
    pub resources: Vec<PathBuf>,
    /// The clock of a `.pu` script's Colour and Scale curves. With `None` it is each particle's life, except in a
    /// technique that has a colour key beyond 1, where it is the system's time.
    pub curve_clock: Option<Clock>,
}

impl Library {
    /// Opens a script, or every script under a folder.
    ///
    /// # Errors
    /// As [`Library::open_with`].
    pub fn open(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        Self::open_with(path, &LoadOptions::default())
    }

    /// Opens a script, or every script under a folder. The files that scripts name are looked for in the scripts'
    /// folder, then in `materials`, `textures` and `models` inside and beside that folder, and then in
    /// `options.resources`. After those come the places that a nearby `resources.cfg` lists, and the usual folders
    /// further up.
    ///
    /// # Errors
    /// [`LoadError::Unreadable`] or [`LoadError::UnknownFormat`].
    pub fn open_with(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Self, LoadError> {
        let path = path.as_ref();
        check_resources(options)?;
        let is_folder = path.metadata().map_err(|cause| unreadable(path, cause))?.is_dir();
        let folder = if is_folder { path } else { path.parent().unwrap_or(Path::new("")) };

        let mut folders = Folders::default();
        let scripts = if is_folder {
            path.read_dir().map_err(|cause| unreadable(path, cause))?;
            folders.add(folder, usize::MAX);
            folder_scripts(folders.list())
        } else {
            if !is_known(path) {
                return Err(LoadError::UnknownFormat(path.into()));
            }
            folders.add(folder, 1);
            vec![path.to_owned()]
        };
        let index = disk_index(folders, folder, is_folder, options);
        Ok(Self::read(path.display().to_string(), scripts, index, options))
    }

    /// Opens a library with no systems, which finds files as a script in `folder` would. An editor can
    /// [load](Library::load_ron) an effect with it that has not been saved yet.
    ///
    /// # Errors
    /// [`LoadError::Unreadable`].
    pub fn open_empty(folder: impl AsRef<Path>, options: &LoadOptions) -> Result<Self, LoadError> {
        let (folder, mut folders) = (folder.as_ref(), Folders::default());
        check_resources(options)?;
        Path::new(".").join(folder).read_dir().map_err(|cause| unreadable(folder, cause))?;
        folders.add(folder, 1);
        let index = disk_index(folders, folder, false, options);
        Ok(Self::read(folder.display().to_string(), Vec::new(), index, options))
    }

    /// Opens every script in `resources`. The files that scripts name are looked for there too.
    pub fn from_resources(resources: impl Resources + 'static, options: &LoadOptions) -> Self {
        let index = FileIndex::new(Box::new(resources), None);
        let mut scripts: Vec<_> =
            index.paths.iter().filter(|p| holds_systems(p)).cloned().collect();
        scripts.sort_by_key(|path| path.components().count());
        Self::read("the library".into(), scripts, index, options)
    }

    /// Opens the script at `path` in `resources`, or every script under that folder. If there is none, the library has no
    /// systems. The files that scripts name are looked for in all of `resources`, nearest first.
    pub fn open_in(
        resources: impl Resources + 'static,
        path: impl AsRef<Path>,
        options: &LoadOptions,
    ) -> Self {
        let (path, index) =
            (path.as_ref(), FileIndex::new(Box::new(resources), Some(PathBuf::new())));
        let scripts = folder_scripts(
            index.paths.iter().filter(|file| file.starts_with(path)).cloned().collect(),
        );
        Self::read(path.display().to_string(), scripts, index, options)
    }

    pub(super) fn read(
        origin: String,
        scripts: Vec<PathBuf>,
        index: FileIndex,
        options: &LoadOptions,
    ) -> Self {
        let cache = AssetCache::new(index);
        let files = scripts.into_iter().map(|path| LibraryFile::read(path, &cache));
        Self::new(origin, files.collect(), cache, options)
    }
}

fn unreadable(path: &Path, cause: std::io::Error) -> LoadError {
    LoadError::Unreadable { path: path.into(), cause }
}

fn check_resources(options: &LoadOptions) -> Result<(), LoadError> {
    let mut folders = options.resources.iter().filter(|path| !layout::lists_files(path));
    folders.try_for_each(|folder| {
        folder.read_dir().map(drop).map_err(|cause| unreadable(folder, cause))
    })
}

/// An index of `folders` and the search paths around `folder`. With `is_whole`, the library is that whole folder.
fn disk_index(
    mut folders: Folders,
    folder: &Path,
    is_whole: bool,
    options: &LoadOptions,
) -> FileIndex {
    layout::add_search_paths(&mut folders, folder, &options.resources);
    let mut index = FileIndex::new(Box::new(folders), is_whole.then(|| folder.to_owned()));
    index.on_disk = true;
    index
}

pub(super) fn is_known(path: &Path) -> bool {
    is_ron(path) || Format::of(path).is_some()
}

/// The files that can hold systems. If there are none, the material files, so that they can be checked.
fn folder_scripts(mut paths: Vec<PathBuf>) -> Vec<PathBuf> {
    paths.retain(|path| is_known(path));
    if paths.iter().any(|path| holds_systems(path)) {
        paths.retain(|path| holds_systems(path));
    }
    paths
}
