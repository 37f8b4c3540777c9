//! Hands out runs of a pool's pages, or of a table's rows.

use std::ops::Range;

use range_alloc::RangeAllocator;

#[derive(Default)]
pub(super) struct Runs(Option<RangeAllocator<u32>>);

impl Clone for Runs {
    fn clone(&self) -> Self {
        self.with_room(self.room())
    }
}

impl Runs {
    /// How many there are, once the next update has run.
    pub fn room(&self) -> u32 {
        self.0.as_ref().map_or(0, |runs| runs.initial_range().end)
    }

    /// Of the last run that is taken.
    pub fn end(&self) -> u32 {
        self.0.as_ref().and_then(|runs| runs.allocated_ranges().last()).map_or(0, |run| run.end)
    }

    /// One with the same runs taken, which all end within `room`.
    pub fn with_room(&self, room: u32) -> Self {
        let mut copy = Self((room > 0).then(|| RangeAllocator::new(0..room)));
        copy.take(room);
        let mut start = 0;
        for taken in self
            .0
            .iter()
            .flat_map(|runs| runs.allocated_ranges())
            .chain(std::iter::once(room..room))
        {
            copy.give_back(std::mem::replace(&mut start, taken.end)..taken.start);
        }
        copy
    }

    pub fn take(&mut self, count: u32) -> Option<Range<u32>> {
        if count == 0 { Some(0..0) } else { self.0.as_mut()?.allocate_range(count).ok() }
    }

    pub fn grow_to(&mut self, room: u32) {
        match &mut self.0 {
            Some(runs) => runs.grow_to(room),
            None => self.0 = Some(RangeAllocator::new(0..room)),
        }
    }

    pub fn give_back(&mut self, run: Range<u32>) {
        if let Some(runs) = self.0.as_mut().filter(|_| !run.is_empty()) {
            runs.free_range(run);
        }
    }
}
