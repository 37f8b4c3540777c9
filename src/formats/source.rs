//! The text of a file, and spans of it that diagnostics can point at.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::diagnostics::{Diagnostic, Severity};
use crate::on_demand::{CodePart, OnDemand};

/// Decodes text that is not valid UTF-8. `encoding_rs` brings the tables of every encoding, which are large.
pub(crate) const DECODE_TEXT: OnDemand<fn(&[u8]) -> String> =
    OnDemand::new(CodePart::OldFiles, "text", |bytes| encoding_rs::UTF_8.decode(bytes).0.into());

/// Text is UTF-8, unless a byte order mark says otherwise. That mark is left out.
pub(crate) fn decode_text(bytes: &[u8]) -> String {
    match str::from_utf8(bytes) {
        Ok(text) => text.strip_prefix('\u{feff}').unwrap_or(text).into(),
        Err(_) => DECODE_TEXT.get().map(|decode| decode(bytes)).unwrap_or_default(),
    }
}

#[derive(Debug)]
pub(crate) struct SourceFile {
    pub path: PathBuf,
    /// The text, with every line ending changed to `\n`.
    pub text: String,
    line_starts: Vec<usize>,
}

impl SourceFile {
    pub fn new(path: &Path, bytes: &[u8]) -> Arc<Self> {
        let text = decode_text(bytes).replace("\r\n", "\n").replace('\r', "\n");
        let breaks = text.match_indices('\n').map(|(at, _)| at + 1);
        let line_starts = std::iter::once(0).chain(breaks).collect();
        Arc::new(Self { path: path.to_owned(), text, line_starts })
    }

    /// The byte offset at which a line starts. Lines count from 1.
    pub fn line_start(&self, line: usize) -> usize {
        self.line_starts.get(line.saturating_sub(1)).copied().unwrap_or(self.text.len())
    }

    /// The number, from 1, and the byte range of the line that holds `offset`.
    pub fn line_at(&self, offset: usize) -> (usize, Range<usize>) {
        let number = self.line_starts.partition_point(|&start| start <= offset);
        let end = self.line_starts.get(number).map_or(self.text.len(), |next| next - 1);
        (number, self.line_starts[number - 1]..end)
    }
}

/// A span of a source file. For a quoted word, the span excludes the quotes.
#[derive(Clone)]
pub(crate) struct Word {
    pub file: Arc<SourceFile>,
    pub range: Range<usize>,
    pub quoted: bool,
}

impl Word {
    pub fn text(&self) -> &str {
        &self.file.text[self.range.clone()]
    }

    pub fn line(&self) -> usize {
        self.file.line_at(self.range.start).0
    }

    /// A message that points at this word.
    pub fn diagnostic(&self, severity: Severity, message: &str) -> Diagnostic {
        let (line, bytes) = self.file.line_at(self.range.start);
        let marked = self.range.start - bytes.start..self.range.end.min(bytes.end) - bytes.start;
        let line = (line, &self.file.text[bytes]);
        Diagnostic::in_line(severity, &self.file.path, line, marked, message)
    }

    /// How many words this counts as against the limits on expansion. A long word counts as several.
    pub fn weight(&self) -> usize {
        1 + self.range.len() / 32
    }

    /// The text as a name, in which `\"` stands for a quote.
    pub fn name(&self) -> String {
        self.text().replace("\\\"", "\"")
    }

    /// The text as a keyword: in lower case, and with `color` spelt `colour`.
    pub fn key(&self) -> String {
        self.text().to_lowercase().replace("color", "colour")
    }

    pub fn is(&self, keyword: &str) -> bool {
        self.text().eq_ignore_ascii_case(keyword)
    }

    /// The word for `part`, which must be a slice of this one's text.
    pub fn part(&self, part: &str) -> Self {
        let start = self.range.start + (part.as_ptr().addr() - self.text().as_ptr().addr());
        Self { file: self.file.clone(), range: start..start + part.len(), quoted: false }
    }

    /// The span from the first word to the last, if they are unquoted and on one line. Otherwise the first word.
    pub fn spanning(words: &[Word]) -> Option<Self> {
        let (first, last) = (words.first()?, words.last()?);
        let together = Arc::ptr_eq(&first.file, &last.file)
            && first.range.start <= last.range.start
            && first.line() == last.line()
            && !(first.quoted || last.quoted);
        let end = if together { last.range.end } else { first.range.end };
        Some(Self { range: first.range.start..end, ..first.clone() })
    }
}

/// Shows the word in backticks, cut short if it is too long for a message.
impl fmt::Display for Word {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.text().char_indices().nth(80) {
            Some((end, _)) => write!(f, "`{}...`", &self.text()[..end]),
            None => write!(f, "`{}`", self.text()),
        }
    }
}

impl fmt::Debug for Word {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
