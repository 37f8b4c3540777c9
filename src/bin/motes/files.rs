//! Writes output files. Every command writes through [`write`], which never replaces a file that was read.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use image::{RgbaImage, codecs::png::PngEncoder};
use motes::Library;

use crate::args::UsageError;

/// The files that a command has read, and so must not replace.
#[derive(Default)]
pub struct InputFiles(pub Vec<PathBuf>);

impl InputFiles {
    /// What `library` has read so far. `path` is what it was opened on: the built-in effects have none, and
    /// their file names mean nothing on disk.
    pub fn of(library: &Library, path: Option<&Path>) -> Self {
        Self(path.map_or_else(Vec::new, |_| library.files_read()))
    }

    /// Fails if `output` is one of the inputs, however its path is spelt.
    pub fn refuse_to_replace(&self, output: &Path) -> Result<(), UsageError> {
        if !output.is_file() {
            return Ok(());
        }
        // Comparing identities finds hard links, but it opens both files. That would block on a pipe, and
        // fails without permission to read.
        let is_output = |input: &&PathBuf| {
            is_same_path(input, output)
                || input.is_file() && same_file::is_same_file(input, output).unwrap_or(false)
        };
        self.0.iter().find(is_output).map_or(Ok(()), |input| {
            let (output, input) = (output.display(), input.display());
            Err(UsageError(format!(
                "cannot write {output}: that would replace the input {input}; choose another name"
            )))
        })
    }
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// Refuses a path with another extension, and a symbolic link to one.
pub fn expect_extension(path: &Path, extension: &str) -> Result<(), UsageError> {
    if has_extension(path, extension) && has_extension(&resolve(path), extension) {
        return Ok(());
    }
    Err(UsageError(format!("{}: the output must be a .{extension}", path.display())))
}

/// Whether writing to either path changes the other. Hard links differ, since [`write`] replaces only one of them.
pub fn is_same_path(a: &Path, b: &Path) -> bool {
    resolve(a) == resolve(b)
}

pub fn folder_of(path: &Path) -> PathBuf {
    Path::new(".").join(path.parent().unwrap_or(Path::new("")))
}

/// Follows symbolic links, so that writing replaces a link's target and leaves the link.
fn resolve(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// Fails if `path` is an input, is read-only, or has no folder. [`write`] checks this too: call it first to fail
/// before any slow work.
pub fn check_output(path: &Path, inputs: &InputFiles) -> Result<()> {
    inputs.refuse_to_replace(path)?;
    match path.metadata() {
        Ok(old) if old.is_file() && old.permissions().readonly() => Err(anyhow!("it is read-only")),
        Ok(_) => Ok(()),
        Err(_) => folder_of(path).read_dir().map(drop).map_err(Into::into),
    }
    .with_context(|| cannot_write(path))
}

/// Puts a file at `path` only once `contents` has finished it, so that a failure leaves an older file intact.
/// A path that cannot be written is refused before `contents` is called.
pub fn write(
    path: &Path,
    inputs: &InputFiles,
    contents: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    check_output(path, inputs)?;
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

pub fn write_png(
    path: &Path,
    inputs: &InputFiles,
    picture: impl FnOnce() -> Result<RgbaImage>,
) -> Result<()> {
    write(path, inputs, |file| Ok(picture()?.write_with_encoder(PngEncoder::new(file))?))
}
