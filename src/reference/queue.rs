//! A population's particles, oldest first.

use std::ops::{Deref, DerefMut, Range};

use crate::abi::Particle;

/// The oldest particles usually die first, so the queue drops them from its front without moving the rest.
#[derive(Clone, Default)]
pub(crate) struct Queue {
    all: Vec<Particle>,
    /// The number of particles at the front of `all` that have been removed.
    removed: usize,
}

impl Queue {
    pub fn extend(&mut self, newborns: impl Iterator<Item = Particle>) {
        self.all.extend(newborns);
    }

    /// Removes the particles outside `range`.
    pub fn keep(&mut self, range: Range<usize>) {
        self.all.truncate(self.removed + range.end);
        self.removed += range.start;
        if self.removed > range.len() / 4 {
            self.all.drain(..std::mem::take(&mut self.removed));
        }
    }
}

impl Deref for Queue {
    type Target = [Particle];

    fn deref(&self) -> &[Particle] {
        &self.all[self.removed..]
    }
}

impl DerefMut for Queue {
    fn deref_mut(&mut self) -> &mut [Particle] {
        &mut self.all[self.removed..]
    }
}
