//! A unit's particles, oldest first.

use std::ops::{Deref, DerefMut, Range};

use crate::abi::Particle;

/// The oldest mostly die first, and leave this without the others being moved.
#[derive(Clone, Default)]
pub(crate) struct Queue {
    all: Vec<Particle>,
    /// How many at the front of those have left.
    gone: usize,
}

impl Queue {
    pub fn extend(&mut self, newborns: impl Iterator<Item = Particle>) {
        self.all.extend(newborns);
    }

    /// Removes all that are outside `range`.
    pub fn keep(&mut self, range: Range<usize>) {
        self.all.truncate(self.gone + range.end);
        self.gone += range.start;
        if self.gone > range.len() / 4 {
            self.all.drain(..std::mem::take(&mut self.gone));
        }
    }
}

impl Deref for Queue {
    type Target = [Particle];

    fn deref(&self) -> &[Particle] {
        &self.all[self.gone..]
    }
}

impl DerefMut for Queue {
    fn deref_mut(&mut self) -> &mut [Particle] {
        &mut self.all[self.gone..]
    }
}
