//! Messages about a place in a file, in a compiler's style, and spelling suggestions for them.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use codespan_reporting::{diagnostic as codespan, files, term};

/// How much a [`Diagnostic`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    /// Nothing is wrong, but the file is read in a way that its author should know about.
    Note,
    /// Something was ignored or replaced. The system still plays.
    Warning,
    /// The system cannot be played.
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        })
    }
}

/// A message about a place in a file. `Display` shows it with the source line.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether this is a note, a warning or an error.
    pub severity: Severity,
    /// The file that the message is about.
    pub path: PathBuf,
    /// The line, counted from 1. A message about the file as a whole has line 1.
    pub line: usize,
    /// The column, counted from 1 in characters.
    pub column: usize,
    /// The cause, and a suggestion if there is one.
    pub message: String,
    /// The source line, and the byte range to underline in it.
    excerpt: Option<(String, Range<usize>)>,
}

impl Diagnostic {
    /// Longer lines are not quoted, and their columns are counted in bytes.
    const LONGEST_LINE: usize = 500;

    /// A message about the bytes `marked` of `text`, which is line number `line` of the file at `path`.
    pub(crate) fn in_line(
        severity: Severity,
        path: &Path,
        (line, text): (usize, &str),
        marked: Range<usize>,
        message: &str,
    ) -> Self {
        let text = Some(text).filter(|text| text.len() <= Self::LONGEST_LINE);
        Self {
            line,
            column: 1 + text.map_or(marked.start, |text| text[..marked.start].chars().count()),
            excerpt: text.map(|text| (printable(text), marked)),
            ..Self::about_file(severity, path, message)
        }
    }

    pub(crate) fn about_file(severity: Severity, path: &Path, message: &str) -> Self {
        let (path, message) = (path.to_owned(), printable(message));
        Self { severity, path, line: 1, column: 1, message, excerpt: None }
    }

    /// Another message about the same place.
    pub(crate) fn reworded(&self, severity: Severity, message: String) -> Self {
        Self { severity, message, ..self.clone() }
    }
}

/// Replaces control characters with spaces, so that a script cannot drive the terminal. Byte offsets stay the same.
fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        match c.is_control() && c != '\t' {
            true => safe.extend(std::iter::repeat_n(' ', c.len_utf8())),
            false => safe.push(c),
        }
    }
    safe
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { severity, line, column, message, .. } = self;
        let Some((text, marked)) = &self.excerpt else {
            return write!(f, "{severity}: {}:{line}:{column}: {message}", self.path.display());
        };
        let diagnostic = match severity {
            Severity::Note => codespan::Diagnostic::note(),
            Severity::Warning => codespan::Diagnostic::warning(),
            Severity::Error => codespan::Diagnostic::error(),
        };
        let label = codespan::Label::primary((), marked.clone());
        let diagnostic = diagnostic.with_message(message).with_label(label);
        let config = term::Config { chars: term::Chars::ascii(), ..Default::default() };
        let text = term::emit_into_string(&config, &Excerpt(self, text), &diagnostic);
        f.write_str(text.map_err(|_| fmt::Error)?.trim_end())
    }
}

/// Presents one source line to `codespan_reporting` as if it were the whole file.
struct Excerpt<'a>(&'a Diagnostic, &'a str);

impl<'a> files::Files<'a> for Excerpt<'a> {
    type FileId = ();
    type Name = std::path::Display<'a>;
    type Source = &'a str;

    fn name(&'a self, (): ()) -> Result<Self::Name, files::Error> {
        Ok(self.0.path.display())
    }

    fn source(&'a self, (): ()) -> Result<&'a str, files::Error> {
        Ok(self.1)
    }

    fn line_index(&'a self, (): (), _: usize) -> Result<usize, files::Error> {
        Ok(0)
    }

    fn line_number(&'a self, (): (), _: usize) -> Result<usize, files::Error> {
        Ok(self.0.line)
    }

    fn line_range(&'a self, (): (), _: usize) -> Result<Range<usize>, files::Error> {
        Ok(0..self.1.len())
    }
}

/// The candidate that `word` is most likely a misspelling of.
pub(crate) fn closest<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    if !(3..=100).contains(&word.len()) {
        return None;
    }
    let (lower, tolerated) = (word.to_lowercase(), (word.len() / 4).clamp(1, 3));
    // An edit changes the set of letters by at most two, which is far quicker to test for.
    let letters = |text: &str| text.bytes().fold(0u64, |set, byte| set | 1 << ((byte | 32) % 64));
    let word_letters = letters(word);
    let plausible = |candidate: &&str| {
        candidate.len().abs_diff(word.len()) <= tolerated
            && (letters(candidate) ^ word_letters).count_ones() as usize <= 2 * tolerated
            && *candidate != word
    };
    // The bounds keep a file with many misspellings from loading slowly.
    let similar = candidates.into_iter().take(1000).filter(plausible).take(32);
    let distances = similar.map(|c| (strsim::osa_distance(&lower, &c.to_lowercase()), c));
    distances.filter(|(distance, _)| *distance <= tolerated).min().map(|(_, candidate)| candidate)
}

/// "; did you mean ...?" to end a message with, or an empty string if no candidate is close.
pub(crate) fn suggestion<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    closest(word, candidates).map_or(String::new(), |best| format!("; did you mean `{best}`?"))
}
