//! Reads the values of one attribute. A value that cannot be read is reported and gives `None`.

use std::ops::RangeInclusive;

use glam::{Vec3, Vec4, vec4};

use super::number;
use crate::diagnostics::{Severity, suggestion};
use crate::formats::report::Report;
use crate::formats::source::Word;

/// An attribute that has at least one value.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    /// The key that matched, out of those that the caller asked for.
    pub key: &'static str,
    pub keyword: &'a Word,
    pub values: &'a [Word],
    pub report: &'a Report,
    /// The severity with which an unreadable value is reported.
    pub severity: Severity,
}

impl<'a> Line<'a> {
    /// Reports a value that cannot be used.
    pub fn reject<T>(&self, word: &Word, message: &str) -> Option<T> {
        let outcome = if self.severity == Severity::Error { "" } else { " is ignored" };
        self.report.add(self.severity, word, format!("{}{outcome}: {message}", self.keyword));
        None
    }

    /// The same line, but a bad value leaves the default and is only a warning.
    pub fn lenient(self) -> Self {
        Self { severity: Severity::Warning, ..self }
    }

    /// The same line with only the values in `range`, or `None` if that leaves none.
    pub fn only(self, range: std::ops::Range<usize>) -> Option<Self> {
        let values = self.values.get(range.start..range.end.min(self.values.len()))?;
        (!values.is_empty()).then_some(Self { values, ..self })
    }

    /// All the values as one name, spaces included.
    pub fn text(self) -> Option<Word> {
        Word::spanning(self.values)
    }

    /// The first value. Warns if there are more.
    pub fn word(self) -> &'a Word {
        if let Some(extra) = self.values.get(1) {
            let message = format!("{extra} and anything after it is too much, and is ignored");
            self.report.warn(extra, message);
        }
        &self.values[0]
    }

    fn read(self, count: RangeInclusive<usize>) -> Option<Vec<f64>> {
        let numbers = match number::read(self.values, count) {
            Ok(numbers) => numbers,
            Err((word, message)) => return self.reject(&word, &message),
        };
        numbers.warnings.into_iter().for_each(|(word, message)| self.report.warn(&word, message));
        Some(numbers.values)
    }

    pub fn numbers<const N: usize>(self) -> Option<[f32; N]> {
        self.read(N..=N).map(|values| std::array::from_fn(|index| values[index] as f32))
    }

    pub fn number(self) -> Option<f32> {
        self.numbers().map(|[number]| number)
    }

    pub fn number_in(self, range: RangeInclusive<f32>) -> Option<f32> {
        let (number, word) = (self.number()?, &self.values[0]);
        if number > *range.end() {
            self.reject(word, &format!("{word} is too large: the limit is {}", range.end()))
        } else if number < *range.start() {
            self.reject(word, &format!("{word} is too small: the least is {}", range.start()))
        } else {
            Some(number)
        }
    }

    pub fn vector(self) -> Option<Vec3> {
        self.numbers().map(Vec3::from)
    }

    /// Reads `r g b` or `r g b a`. Alpha defaults to 1.
    pub fn colour(self) -> Option<Vec4> {
        self.read(3..=4).map(|values| colour(&values))
    }

    /// Reads a gradient's key: a time, and then a colour.
    pub fn colour_key(self) -> Option<(f32, Vec4)> {
        self.read(4..=5).map(|values| (values[0] as f32, colour(&values[1..])))
    }

    /// Whole numbers from 0 to `most`.
    pub fn counts<const N: usize>(self, most: impl Into<f64>) -> Option<[u32; N]> {
        let most = most.into();
        let (values, word) = (self.read(N..=N)?, &self.values[0]);
        if let Some(value) = values.iter().find(|value| !(0.0..=most).contains(*value)) {
            return self.reject(word, &format!("{value} is not from 0 to the limit of {most}"));
        }
        if let Some(value) = values.iter().find(|value| value.fract() != 0.0) {
            self.report
                .warn(word, format!("{} is a count, so {value} is rounded down", self.keyword));
        } else if values[0] >= 8.0 && matches!(word.text().as_bytes(), [b'0', b'0'..=b'9', ..]) {
            self.report
                .warn(word, format!("{word} is read as {}; Ogre reads it as octal", values[0]));
        }
        Some(std::array::from_fn(|index| values[index] as u32))
    }

    pub fn count(self, most: u32) -> Option<u32> {
        self.counts(most).map(|[count]| count)
    }

    /// A quota is only a ceiling, so it may be as large as any number. The limits apply to what the emitters can reach.
    pub fn quota(self) -> Option<u32> {
        self.counts(1e12).map(|[count]| count)
    }

    pub fn flag(self) -> Option<bool> {
        let (yes, no) = (["true", "on", "yes", "1"], ["false", "off", "no", "0"]);
        self.choice(&[yes.map(|word| (word, true)), no.map(|word| (word, false))].concat())
    }

    pub fn choice<T: Copy>(self, choices: &[(&str, T)]) -> Option<T> {
        let word = self.word();
        let key = word.key();
        choices.iter().find(|(name, _)| *name == key).map(|(_, value)| *value).or_else(|| {
            let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
            let hint = suggestion(&key, names.iter().copied());
            self.reject(word, &format!("{word} is not one of {}{hint}", names.join(", ")))
        })
    }
}

fn colour(values: &[f64]) -> Vec4 {
    let channel = |index: usize| values.get(index).map_or(1.0, |value| *value as f32);
    vec4(channel(0), channel(1), channel(2), channel(3))
}
