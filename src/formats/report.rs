//! Collects diagnostics while a file is read.

use std::cell::RefCell;

use super::source::Word;
use crate::diagnostics::{Diagnostic, Severity};

/// Collects the diagnostics of one system, material or file.
#[derive(Debug, Default)]
pub(crate) struct Report(RefCell<Vec<Diagnostic>>);

impl Report {
    /// The most diagnostics that are kept. The first error is kept even beyond this.
    const MOST: usize = 100;

    pub fn add(&self, severity: Severity, word: &Word, message: impl Into<String>) {
        if self.has_room(severity) {
            self.push(word.diagnostic(severity, &message.into()));
        }
    }

    pub fn error(&self, word: &Word, message: impl Into<String>) {
        self.add(Severity::Error, word, message);
    }

    pub fn warn(&self, word: &Word, message: impl Into<String>) {
        self.add(Severity::Warning, word, message);
    }

    pub fn extend(&self, diagnostics: &[Diagnostic]) {
        for diagnostic in diagnostics.iter().filter(|d| self.has_room(d.severity)) {
            self.push(diagnostic.clone());
        }
    }

    fn push(&self, diagnostic: Diagnostic) {
        let mut all = self.0.borrow_mut();
        if all.contains(&diagnostic) {
            return;
        }
        all.push(diagnostic);
        if let [.., last] = &all[..]
            && all.len() == Self::MOST
        {
            let note = last.reworded(Severity::Note, "further messages are left out".into());
            all.push(note);
        }
    }

    pub fn has_room(&self, severity: Severity) -> bool {
        self.0.borrow().len() < Self::MOST || (severity == Severity::Error && !self.failed())
    }

    pub fn failed(&self) -> bool {
        self.0.borrow().iter().any(|diagnostic| diagnostic.severity == Severity::Error)
    }

    /// The diagnostics, sorted by file, line and column.
    pub fn finish(self) -> Vec<Diagnostic> {
        let mut all = self.0.into_inner();
        all.sort_by(|a, b| (&a.path, a.line, a.column).cmp(&(&b.path, b.line, b.column)));
        all
    }
}
