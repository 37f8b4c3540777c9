//! Where scripts, materials and textures come from.

use std::borrow::Cow;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

/// A source of files. Implement it to load from an archive or from your own asset system.
///
/// Scripts name files without their folders, and often in the wrong letter case, so a
/// [`Library`](crate::Library) matches names against the whole list.
pub trait Resources: Send + Sync {
    /// Every file on offer. Of several with one name, the first is used.
    fn list(&self) -> Vec<PathBuf>;

    /// Opens one of the listed files.
    ///
    /// # Errors
    /// Whatever keeps it from being read. That is reported against the line that named it.
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>>;
}

/// Files on disk.
#[derive(Clone, Debug, Default)]
pub struct Folders {
    files: Vec<PathBuf>,
}

impl Folders {
    /// Everything under these folders: each folder in turn, and its shallowest files first.
    /// Hidden entries, and those that cannot be listed, are passed over.
    pub fn new(folders: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let mut all = Self::default();
        folders.into_iter().for_each(|folder| all.add(folder.as_ref(), usize::MAX));
        all
    }

    /// Adds the files down to `depth`, where 1 is the folder's own. An empty path is this folder.
    pub(crate) fn add(&mut self, folder: &Path, depth: usize) {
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
        Ok(Box::new(std::fs::File::open(path)?))
    }
}

/// Files in memory, such as those from `include_bytes!`.
#[derive(Clone, Debug, Default)]
pub struct Memory {
    files: Vec<(PathBuf, Cow<'static, [u8]>)>,
}

impl Memory {
    /// Adds a file. Its extension says what it is.
    #[must_use]
    pub fn with(mut self, path: impl Into<PathBuf>, bytes: impl Into<Cow<'static, [u8]>>) -> Self {
        self.files.push((path.into(), bytes.into()));
        self
    }
}

/// Files of a folder, named from the file that uses this, built into the library.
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
