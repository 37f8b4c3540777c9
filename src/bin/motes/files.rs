//! Writes output files. Every command writes through [`write`], which never replaces a file that was read.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use image::{RgbaImage, codecs::png::PngEncoder};
use motes::Library;

use crate::args::UsageError;
use crate::platform::disk;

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
        if !disk::is_file(output) {
            return Ok(());
        }
        let is_output =
            |input: &&PathBuf| is_same_path(input, output) || disk::is_same_file(input, output);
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

#[cfg(feature = "viewer")]
pub fn exists(path: &Path) -> bool {
    disk::stamp(path).is_some()
}

pub fn folder_of(path: &Path) -> PathBuf {
    Path::new(".").join(path.parent().unwrap_or(Path::new("")))
}

/// Follows symbolic links, so that writing replaces a link's target and leaves the link.
pub fn resolve(path: &Path) -> PathBuf {
    disk::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

pub fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// Fails if `path` is an input, is read-only, or has no folder. [`write`] checks this too: call it first to fail
/// before any slow work.
pub fn check_output(path: &Path, inputs: &InputFiles) -> Result<()> {
    inputs.refuse_to_replace(path)?;
    disk::check_writable(path).with_context(|| cannot_write(path))
}

/// Writes a whole file or none of it. A path that cannot be written is refused before `contents` is called.
pub fn write(
    path: &Path,
    inputs: &InputFiles,
    contents: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    check_output(path, inputs)?;
    disk::write(path, contents)
}

pub fn write_png(
    path: &Path,
    inputs: &InputFiles,
    picture: impl FnOnce() -> Result<RgbaImage>,
) -> Result<()> {
    write(path, inputs, |file| Ok(picture()?.write_with_encoder(PngEncoder::new(file))?))
}
