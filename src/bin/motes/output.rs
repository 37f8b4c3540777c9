//! Messages, progress bars and JSON on the terminal.

use std::fmt::Display;
use std::io::{self, Write};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use motes::{Diagnostic, LoadError};

/// Like `eprintln!`, but does not panic if stderr is closed.
pub fn print_message(message: impl Display) {
    let _ = writeln!(io::stderr().lock(), "{message}");
}

pub fn diagnostics(all: &[Diagnostic]) {
    all.iter().for_each(|diagnostic| print_message(format!("{diagnostic}\n")));
}

pub fn describe(error: &anyhow::Error) -> String {
    match error.downcast_ref() {
        // Diagnostics begin with `error:` already.
        Some(LoadError::Invalid(_)) => error.to_string(),
        Some(LoadError::NoSuchSystem { wanted: None, names, .. }) if !names.is_empty() => {
            format!("error: {error}\nChoose one with --system NAME.")
        }
        _ => format!("error: {error:#}"),
    }
}

pub fn print_error(error: &anyhow::Error) {
    print_message(describe(error));
}

/// If this variable is set, progress is also printed as lines that start with [`PROGRESS_PREFIX`] and end in a fraction. The editor
/// reads those when it exports.
pub const PROGRESS_VARIABLE: &str = "MOTES_PRINT_PROGRESS";
pub const PROGRESS_PREFIX: &str = "progress: ";

/// A progress bar that shows only on a terminal, and disappears when it is dropped.
pub fn progress(count: usize, unit: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} {msg}, {eta} left");
    let bar = ProgressBar::new(count as u64).with_message(unit);
    bar.with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}

pub fn advance(progress: &ProgressBar) {
    progress.inc(1);
    if std::env::var_os(PROGRESS_VARIABLE).is_some() {
        let share = progress.position() as f32 / progress.length().unwrap_or(1) as f32;
        print_message(format!("{PROGRESS_PREFIX}{share}"));
    }
}

pub fn print_json(value: &serde_json::Value) -> Result<()> {
    Ok(writeln!(io::stdout().lock(), "{value:#}")?)
}
