//! The table of numbers that a generated shader reads with `constant(at)`.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec4;

/// Rows at fixed places come first, and the segments of curves follow them. Generated code names only
/// fixed rows, so editing a number or adding a key leaves its text as it was.
#[derive(Clone, Debug, Default)]
pub(crate) struct Constants {
    fixed: Vec<Vec4>,
    segments: Vec<Vec4>,
    /// The fixed rows whose `x` is a place among the segments.
    headers: Vec<usize>,
    /// Whether switches and the choice between a fixed and a random value are data too. The shader
    /// then does a little more work, and serves more templates.
    pub generic: bool,
    /// The functions of the expressions that the generated code calls, by name.
    pub functions: BTreeMap<String, Arc<str>>,
}

impl Constants {
    /// Adds fixed rows, and returns the place of the first.
    pub fn push(&mut self, rows: impl IntoIterator<Item = Vec4>) -> u32 {
        let at = self.fixed.len() as u32;
        self.fixed.extend(rows);
        at
    }

    /// Adds a curve, and returns the place of its header. The header's `x` becomes the place of `rows`.
    pub fn push_curve(&mut self, header: Vec4, rows: &[Vec4]) -> u32 {
        self.headers.push(self.fixed.len());
        let at = self.push([header.with_x(self.segments.len() as f32)]);
        self.segments.extend(rows);
        at
    }

    /// The whole table.
    pub fn rows(&self) -> Vec<Vec4> {
        let mut rows = [&self.fixed[..], &self.segments].concat();
        self.headers.iter().for_each(|&header| rows[header].x += self.fixed.len() as f32);
        rows
    }

    /// The rows that count towards [`CONSTANTS`](crate::limits::CONSTANTS), which are all but the headers.
    pub fn count(&self) -> usize {
        self.fixed.len() - self.headers.len() + self.segments.len()
    }
}
