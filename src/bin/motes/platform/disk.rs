//! The file system.

use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, bail};
use motes::{Library, LoadError, LoadOptions};

use crate::files::{cannot_write, folder_of, resolve};

pub fn open_library(path: &Path, options: &LoadOptions) -> Result<Library, LoadError> {
    Library::open_with(path, options)
}

pub fn open_empty_library(folder: &Path, options: &LoadOptions) -> Result<Library, LoadError> {
    Library::open_empty(folder, options)
}

pub fn canonicalize(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize()
}

pub fn is_file(path: &Path) -> bool {
    path.is_file()
}

pub fn is_folder(path: &Path) -> bool {
    path.is_dir()
}

/// When a file or a folder was last changed, and its length. It is `None` if there is nothing at `path`.
pub fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    path.metadata().and_then(|about| Ok((about.modified()?, about.len()))).ok()
}

/// Whether two paths are links to one file. This opens both, which would block on a pipe, and fails without permission to read.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    a.is_file() && b.is_file() && same_file::is_same_file(a, b).unwrap_or(false)
}

/// The files and folders that are directly in `folder`.
pub fn list(folder: &Path) -> Vec<PathBuf> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    fs::read(path)
}

/// Fails if `path` is read-only, or has no folder.
pub fn check_writable(path: &Path) -> Result<()> {
    match path.metadata() {
        Ok(old) if old.is_file() && old.permissions().readonly() => bail!("it is read-only"),
        Ok(_) => Ok(()),
        Err(_) => Ok(folder_of(path).read_dir().map(drop)?),
    }
}

/// Puts a file at `path` only once `contents` has finished it, so that a failure leaves an older file intact.
pub fn write(path: &Path, contents: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let cannot = || cannot_write(path);
    let (path, old) = (resolve(path), path.metadata().ok());
    // A device or a pipe is written to, and never replaced.
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return contents(&mut File::create(&path).with_context(cannot)?);
    }
    // The slow part goes to a file with no name, so that a run that is killed leaves nothing behind.
    let folder = folder_of(&path);
    let mut spool = BufWriter::new(tempfile::tempfile_in(&folder).with_context(cannot)?);
    contents(&mut spool)?;

    let publish = || -> io::Result<()> {
        let mut spool = spool.into_inner()?;
        spool.rewind()?;
        // `tempfile` would make the file private to this user, so it is created with the usual permissions.
        let mut draft = tempfile::Builder::new()
            .prefix(".motes-")
            .make_in(folder, |at| File::create_new(at))?;
        io::copy(&mut spool, draft.as_file_mut())?;
        if let Some(old) = old {
            draft.as_file().set_permissions(old.permissions())?;
        }
        draft.as_file().sync_all()?;
        draft.persist(&path).map(drop).map_err(|failed| failed.error)
    };
    publish().with_context(cannot)
}

/// Writes a file that the editor keeps for itself, and makes its folder.
pub fn write_state(path: &Path, text: &str) -> io::Result<()> {
    let draft = path.with_extension("draft");
    fs::create_dir_all(folder_of(path))?;
    fs::write(&draft, text).and_then(|()| fs::rename(draft, path))
}

pub fn remove_state(path: &Path) -> io::Result<()> {
    fs::remove_file(path)
}
