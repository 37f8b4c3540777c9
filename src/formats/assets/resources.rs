//! Where scripts, materials and textures come from.

use std::borrow::Cow;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::archive;

/// A source of files. Implement it to load from an archive or from your own asset system.
///
/// Scripts name files without their folders, and often in the wrong letter case, so a
/// [`Library`](crate::Library) matches names against the whole list.
pub trait Resources: Send + Sync {
    /// Lists every file. If several have the same name, the first is used.
    fn list(&self) -> Vec<PathBuf>;

    /// Opens one of the listed files.
    ///
    /// # Errors
    /// Any error that prevents reading. It is reported at the line that names the file.
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>>;

    /// Whether there is a file at `path`, which a script names relative to its own folder. Implement this if
    /// [`list`](Self::list) cannot name every file.
    fn has_unlisted(&self, _path: &Path) -> bool {
        false
    }
}

/// Files on disk.
#[derive(Clone, Debug, Default)]
pub struct Folders {
    files: Vec<PathBuf>,
}

impl Folders {
    /// Lists every file under these folders, one folder after another and shallowest first. Hidden entries, and
    /// those that cannot be listed, are skipped. A zip archive may take the place of a folder.
    pub fn new(folders: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let mut all = Self::default();
        folders.into_iter().for_each(|folder| all.add(folder.as_ref(), usize::MAX));
        all
    }

    /// Adds the files down to `depth`, where 1 means those directly in `folder`. An empty path is the working
    /// folder. If `folder` is an archive, all its files are added.
    pub(crate) fn add(&mut self, folder: &Path, depth: usize) {
        if let Some(files) = archive::list(folder) {
            return self.files.extend(files);
        }
        let here = folder.as_os_str().is_empty();
        let visible = |entry: &walkdir::DirEntry| {
            entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
        };
        let walk = WalkDir::new(if here { Path::new(".") } else { folder });
        let walk = walk.max_depth(depth).follow_links(true).into_iter().filter_entry(visible);
        let files = walk.flatten().filter(|entry| entry.file_type().is_file());
        let mut files: Vec<_> = files.map(|entry| (entry.depth(), entry.into_path())).collect();
        files.sort();
        let plain = |path: PathBuf| match path.strip_prefix(".") {
            Ok(inside) if here => inside.to_owned(),
            _ => path,
        };
        self.files.extend(files.into_iter().map(|(_, path)| plain(path)));
    }
}

impl Resources for Folders {
    fn list(&self) -> Vec<PathBuf> {
        self.files.clone()
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        match archive::around(path) {
            Some(file) => Ok(Box::new(io::Cursor::new(archive::read(file, path)?))),
            None => Ok(Box::new(std::fs::File::open(path)?)),
        }
    }
}

/// Files in memory, such as those from `include_bytes!`.
#[derive(Clone, Debug, Default)]
pub struct Memory {
    files: Vec<(PathBuf, Cow<'static, [u8]>)>,
}

impl Memory {
    /// Adds a file. Its extension decides its format.
    #[must_use]
    pub fn with(mut self, path: impl Into<PathBuf>, bytes: impl Into<Cow<'static, [u8]>>) -> Self {
        self.files.push((path.into(), bytes.into()));
        self
    }
}

/// Embeds files in the library as a [`Memory`]. `$folder` is relative to the source file that uses the macro.
macro_rules! embedded {
    ($folder:literal: $($name:literal),*) => {
        $crate::Memory::default()$(.with($name, include_bytes!(concat!($folder, $name))))*
    };
}
pub(crate) use embedded;

impl Resources for Memory {
    fn list(&self) -> Vec<PathBuf> {
        self.files.iter().map(|(path, _)| path.clone()).collect()
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        let (_, bytes) =
            self.files.iter().find(|file| file.0 == path).ok_or(io::ErrorKind::NotFound)?;
        Ok(Box::new(&bytes[..]))
    }
}
