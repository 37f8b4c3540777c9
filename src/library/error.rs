//! Why an effect could not be loaded.

use std::fmt;
use std::path::PathBuf;

use crate::diagnostics::{Diagnostic, Severity, suggestion};

/// Why a [`Library`](crate::Library) could not be opened, or an effect not loaded from it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// The file or folder cannot be read.
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable {
        /// The file or folder.
        path: PathBuf,
        /// The operating system's error.
        cause: std::io::Error,
    },
    /// The file's extension is not that of a script.
    #[error("{} is not a script: expected .ron, .particle, .pu or .material", .0.display())]
    UnknownFormat(PathBuf),
    /// No system has the name, or no name was given and there is not exactly one system.
    #[error("{origin} {}", SystemList(wanted.as_deref(), names))]
    NoSuchSystem {
        /// The file or folder.
        origin: String,
        /// The name that was asked for.
        wanted: Option<String>,
        /// The names of the library's systems.
        names: Vec<String>,
    },
    /// The system's script has errors.
    #[error("{}", .0.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n\n"))]
    Invalid(Vec<Diagnostic>),
}

impl LoadError {
    /// Keeps only the errors, since the warnings that come with an error mostly follow from it.
    pub(super) fn invalid(mut diagnostics: Vec<Diagnostic>) -> Self {
        diagnostics.retain(|diagnostic| diagnostic.severity == Severity::Error);
        Self::Invalid(diagnostics)
    }
}

struct SystemList<'a>(Option<&'a str>, &'a [String]);

impl fmt::Display for SystemList<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MOST: usize = 500;
        let Self(wanted, names) = *self;
        match wanted {
            _ if names.is_empty() => return f.write_str("has no particle system"),
            Some(wanted) => {
                let hint = suggestion(wanted, names.iter().map(String::as_str));
                let end = if hint.is_empty() { "." } else { &hint };
                write!(f, "has no system named `{wanted}`{end} It has:")?;
            }
            None => write!(f, "has {} systems, so one must be named:", names.len())?,
        }
        for name in names.iter().take(MOST) {
            write!(f, "\n    {}", name.replace(char::is_control, " "))?;
        }
        if names.len() > MOST { write!(f, "\n    and {} more", names.len() - MOST) } else { Ok(()) }
    }
}
