//! Cuts a script into words, braces and line ends. Braces and comments need no space around them.

use std::sync::Arc;

use crate::formats::source::{SourceFile, Word};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token {
    Word,
    Open,
    Close,
    LineEnd,
    /// Text that cannot be read, and why.
    Broken(&'static str),
}

#[derive(Clone)]
pub(super) struct Lexer<'a> {
    file: &'a Arc<SourceFile>,
    at: usize,
    /// The offset of the file's last `*/`. It saves searching the rest of the file for each unclosed comment.
    last_comment_end: usize,
}

/// Byte order marks and control codes count as blanks: concatenated files have them inside and at their ends.
fn is_blank(c: char) -> bool {
    c != '\n' && (c.is_whitespace() || c.is_control() || c == '\u{feff}')
}

impl<'a> Lexer<'a> {
    pub fn new(file: &'a Arc<SourceFile>) -> Self {
        Self { file, at: 0, last_comment_end: file.text.rfind("*/").unwrap_or(0) }
    }

    fn rest(&self) -> &'a str {
        &self.file.text[self.at..]
    }

    /// Returns the next `length` bytes as a token, and advances by `skipped` bytes.
    fn take(&mut self, token: Token, length: usize, skipped: usize) -> Option<(Token, Word)> {
        let word =
            Word { file: self.file.clone(), range: self.at..self.at + length, quoted: false };
        self.at += skipped;
        Some((token, word))
    }

    fn line_length(&self) -> usize {
        self.rest().find('\n').unwrap_or(self.rest().len())
    }

    fn quoted(&mut self) -> Option<(Token, Word)> {
        let inside = &self.rest()[1..];
        let mut wrapped = false;
        for (at, c) in inside.char_indices() {
            match c {
                '"' if !inside[..at].ends_with('\\') => {
                    self.at += 1;
                    let (token, word) = self.take(Token::Word, at, at + 1)?;
                    return Some((token, Word { quoted: true, ..word }));
                }
                '\n' => wrapped = true,
                // A quote may span lines, but one that reaches a brace was left open by mistake.
                '{' | '}' if wrapped => break,
                _ => {}
            }
        }
        let line = self.line_length();
        self.take(Token::Broken("this quote is never closed"), 1, line)
    }

    fn plain(&mut self) -> Option<(Token, Word)> {
        let rest = self.rest();
        let ends = |&(at, c): &(usize, char)| {
            // A name may end in `/*`, so `/*` within a word opens a comment only if more follows on its line.
            let says_more =
                |after: &str| after.trim_start_matches(is_blank).starts_with(|c| c != '\n');
            let comment = rest[at..].starts_with("//")
                || rest[at..].strip_prefix("/*").is_some_and(says_more);
            is_blank(c) || matches!(c, '\n' | '{' | '}') || comment
        };
        let length = rest.char_indices().find(ends).map_or(rest.len(), |(at, _)| at);
        // A semicolon after a value is dropped, since programmers add them by habit. One by itself stays a word.
        let word = rest[..length].trim_end_matches(';').len();
        self.take(Token::Word, if word == 0 { length } else { word }, length)
    }
}

impl Iterator for Lexer<'_> {
    type Item = (Token, Word);

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let rest = self.rest().trim_start_matches(is_blank);
            self.at = self.file.text.len() - rest.len();
            if rest.starts_with("//") {
                self.at += self.line_length();
            } else if let Some(comment) = rest.strip_prefix("/*") {
                let closed = self.last_comment_end >= self.at + 2;
                let Some(length) = closed.then(|| comment.find("*/")).flatten() else {
                    let line = self.line_length();
                    return self.take(Token::Broken("this comment is never closed"), 2, line);
                };
                self.at += length + 4;
            } else {
                return match rest.chars().next()? {
                    '\n' => self.take(Token::LineEnd, 0, 1),
                    '{' => self.take(Token::Open, 1, 1),
                    '}' => self.take(Token::Close, 1, if rest.starts_with("};") { 2 } else { 1 }),
                    '"' => self.quoted(),
                    _ => self.plain(),
                };
            }
        }
    }
}
