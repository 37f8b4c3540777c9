//! Messages and files.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use image::{RgbaImage, codecs::png::PngEncoder};
use indicatif::{ProgressBar, ProgressStyle};
use motes::{Diagnostic, LoadError};

use crate::args::Usage;

/// Like `eprintln!`, but a closed stderr is no reason to panic.
pub fn say(message: impl Display) {
    let _ = writeln!(io::stderr().lock(), "{message}");
}

pub fn diagnostics(all: &[Diagnostic]) {
    all.iter().for_each(|diagnostic| say(format!("{diagnostic}\n")));
}

pub fn describe(error: &anyhow::Error) -> String {
    match error.downcast_ref() {
        // These begin with `error:` already.
        Some(LoadError::Invalid(_)) => error.to_string(),
        Some(LoadError::NoSuchSystem { wanted: None, names, .. }) if !names.is_empty() => {
            format!("error: {error}\nChoose one with --system NAME.")
        }
        _ => format!("error: {error:#}"),
    }
}

pub fn complain(error: &anyhow::Error) {
    say(describe(error));
}

/// A bar that shows only on a terminal, and goes when it is dropped.
pub fn progress(count: usize, unit: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} {msg}, {eta} left");
    let bar = ProgressBar::new(count as u64).with_message(unit);
    bar.with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}

pub fn print_json(value: &serde_json::Value) -> Result<()> {
    Ok(writeln!(io::stdout().lock(), "{value:#}")?)
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// Refuses a file of another kind, and a link to one.
pub fn expect_extension(path: &Path, extension: &str) -> Result<(), Usage> {
    if has_extension(path, extension) && has_extension(&destination(path), extension) {
        return Ok(());
    }
    Err(Usage(format!("{}: the output must be a .{extension}", path.display())))
}

pub fn is_same_file(a: &Path, b: &Path) -> bool {
    destination(a) == destination(b)
}

pub fn folder_of(path: &Path) -> PathBuf {
    Path::new(".").join(path.parent().unwrap_or(Path::new("")))
}

/// A link is written through, and stays a link.
fn destination(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// Puts a file at `path` only once `write` has finished it, so a failure spoils no earlier one. A path that
/// cannot be written is refused before `write` is called.
pub fn write_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let cannot = || format!("cannot write {}", path.display());
    let (path, old) = (destination(path), path.metadata().ok());
    // A device or a pipe must not be replaced.
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return write(&mut File::create(&path).with_context(cannot)?);
    } else if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(anyhow::anyhow!("it is read-only").context(cannot()));
    }
    // The slow part goes to a file with no name, so that a run that is killed leaves nothing behind.
    let folder = folder_of(&path);
    folder.read_dir().with_context(cannot)?;
    let mut spool = BufWriter::new(tempfile::tempfile_in(&folder).with_context(cannot)?);
    write(&mut spool)?;

    let publish = || -> io::Result<()> {
        let mut spool = spool.into_inner()?;
        spool.rewind()?;
        // Opened here because a temporary file's own permissions would be private.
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

pub fn write_png(path: &Path, picture: impl FnOnce() -> Result<RgbaImage>) -> Result<()> {
    write_file(path, |file| Ok(picture()?.write_with_encoder(PngEncoder::new(file))?))
}
