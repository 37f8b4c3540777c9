//! Messages and JSON on the terminal.

use std::fmt::Display;
use std::io::{self, Write};

use anyhow::Result;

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

pub fn print_json(value: &serde_json::Value) -> Result<()> {
    Ok(writeln!(io::stdout().lock(), "{value:#}")?)
}
