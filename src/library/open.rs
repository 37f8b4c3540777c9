//! Opens a library from a file, a folder or memory.

use std::path::{Component, Path, PathBuf};

use super::file::{LibraryFile, holds_systems};
use super::{Library, LoadError};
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
    /// More folders to search for materials, textures, meshes, aliases and imports. Not used with
    /// [`Resources`] of your own.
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
    /// `options.resources`.
    ///
    /// # Errors
    /// [`LoadError::Unreadable`] or [`LoadError::UnknownFormat`].
    pub fn open_with(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Self, LoadError> {
        let path = path.as_ref();
        let unreadable = |path: &Path, cause| LoadError::Unreadable { path: path.into(), cause };
        for folder in &options.resources {
            folder.read_dir().map_err(|cause| unreadable(folder, cause))?;
        }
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
        let usual = [folder.to_owned(), parent_of(folder)].map(|at| asset_folders(&at)).concat();
        usual.iter().chain(&options.resources).for_each(|more| folders.add(more, usize::MAX));
        if !is_folder {
            // The depth is limited, since the script may be in a folder as large as the user's home.
            folders.add(folder, 3);
        }

        let mut index = FileIndex::new(Box::new(folders), is_folder.then(|| path.to_owned()));
        index.on_disk = true;
        Ok(Self::read(path.display().to_string(), scripts, index, options))
    }

    /// Opens every script in `resources`. The files that scripts name are looked for there too.
    pub fn from_resources(resources: impl Resources + 'static, options: &LoadOptions) -> Self {
        let index = FileIndex::new(Box::new(resources), None);
        let mut scripts: Vec<_> =
            index.paths.iter().filter(|p| holds_systems(p)).cloned().collect();
        scripts.sort_by_key(|path| path.components().count());
        Self::read("the library".into(), scripts, index, options)
    }

    fn read(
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

fn is_known(path: &Path) -> bool {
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

/// The parent folder, written without `..` where possible so that messages are readable.
fn parent_of(folder: &Path) -> PathBuf {
    match (folder.components().next_back(), folder.parent()) {
        (Some(Component::Normal(_)), Some(parent)) => parent.to_owned(),
        _ => folder.join(".."),
    }
}

/// `materials`, `textures` and `models` in `folder`, whatever their letter case.
fn asset_folders(folder: &Path) -> Vec<PathBuf> {
    let entries = Path::new(".").join(folder).read_dir().into_iter().flatten().flatten();
    let mut names: Vec<_> = entries.map(|entry| entry.file_name()).collect();
    names.retain(|name| {
        ["materials", "textures", "models"].iter().any(|usual| name.eq_ignore_ascii_case(usual))
    });
    names.sort();
    names.into_iter().map(|name| folder.join(name)).collect()
}
