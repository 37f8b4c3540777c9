//! Allocates ranges of a pool's pages, or of a table's rows.

use std::ops::Range;

use range_alloc::RangeAllocator;

/// A [`RangeAllocator`] that can be empty, cloned and shrunk.
#[derive(Default)]
pub(super) struct Arena(Option<RangeAllocator<u32>>);

impl Clone for Arena {
    fn clone(&self) -> Self {
        self.with_capacity(self.capacity())
    }
}

impl Arena {
    /// How many pages or rows the GPU will have after the next update.
    pub fn capacity(&self) -> u32 {
        self.0.as_ref().map_or(0, |ranges| ranges.initial_range().end)
    }

    fn allocated(&self) -> impl Iterator<Item = Range<u32>> {
        self.0.iter().flat_map(|ranges| ranges.allocated_ranges())
    }

    /// The end of the last allocated range.
    pub fn end(&self) -> u32 {
        self.allocated().last().map_or(0, |range| range.end)
    }

    /// A copy with the same ranges allocated. They must all end within `capacity`.
    fn with_capacity(&self, capacity: u32) -> Self {
        let mut copy = Self((capacity > 0).then(|| RangeAllocator::new(0..capacity)));
        copy.allocate(capacity);
        let mut gap_start = 0;
        for range in self.allocated().chain(std::iter::once(capacity..capacity)) {
            copy.free(std::mem::replace(&mut gap_start, range.end)..range.start);
        }
        copy
    }

    /// Shrinks to the last allocated range, but not below `least`. Returns whether it shrank.
    pub fn trim(&mut self, least: u32) -> bool {
        let capacity = self.end().max(least);
        let shrinks = capacity < self.capacity();
        if shrinks {
            *self = self.with_capacity(capacity);
        }
        shrinks
    }

    pub fn allocate(&mut self, count: u32) -> Option<Range<u32>> {
        if count == 0 { Some(0..0) } else { self.0.as_mut()?.allocate_range(count).ok() }
    }

    pub fn grow_to(&mut self, capacity: u32) {
        match &mut self.0 {
            Some(ranges) => ranges.grow_to(capacity),
            None => self.0 = Some(RangeAllocator::new(0..capacity)),
        }
    }

    pub fn free(&mut self, range: Range<u32>) {
        if let Some(ranges) = self.0.as_mut().filter(|_| !range.is_empty()) {
            ranges.free_range(range);
        }
    }
}
