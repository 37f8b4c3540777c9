//! Messages and files.

use std::fmt::Display;
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result};
use motes::{Diagnostic, LoadError, effect::Image};

/// Like `eprintln!`, but a closed stderr is no reason to panic.
pub fn say(message: impl Display) {
    let _ = writeln!(std::io::stderr().lock(), "{message}");
}

pub fn diagnostics(all: &[Diagnostic]) {
    all.iter().for_each(|diagnostic| say(format!("{diagnostic}\n")));
}

pub fn complain(error: &anyhow::Error) {
    match error.downcast_ref() {
        // These begin with `error:` already.
        Some(LoadError::Invalid(_)) => say(error),
        Some(LoadError::NoSuchSystem { wanted: None, names, .. }) if !names.is_empty() => {
            say(format!("error: {error}\nChoose one with --system NAME."));
        }
        _ => say(format!("error: {error:#}")),
    }
}

/// Puts a file at `path` only once `write` has finished it, so a failure spoils no earlier one.
pub fn write_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let cannot = || format!("cannot write {}", path.display());
    let folder = Path::new(".").join(path.parent().unwrap_or(Path::new("")));
    folder.read_dir().with_context(cannot)?;
    // Opened here because a temporary file's own permissions would be private.
    let mut builder = tempfile::Builder::new();
    let draft = builder.prefix(".motes-").make_in(folder, |path| std::fs::File::create_new(path));
    let mut draft = BufWriter::new(draft.with_context(cannot)?);
    write(&mut draft)?;
    draft.flush().with_context(cannot)?;
    draft.into_parts().0.persist(path).map_err(|failed| failed.error).with_context(cannot)?;
    Ok(())
}

pub fn write_png(file: &mut dyn Write, image: &Image) -> Result<()> {
    use image::{ExtendedColorType, ImageEncoder, codecs::png::PngEncoder};
    let [width, height] = image.size();
    Ok(PngEncoder::new(file).write_image(image.rgba(), width, height, ExtendedColorType::Rgba8)?)
}

pub fn print_json(value: &serde_json::Value) -> Result<()> {
    Ok(writeln!(std::io::stdout().lock(), "{value:#}")?)
}
