//! Allocates ranges of a pool's pages, or of a table's rows.

use std::ops::Range;

use range_alloc::RangeAllocator;

/// A [`RangeAllocator`] that can be empty, cloned and shrunk.
#[derive(Default)]
pub(super) struct Arena {
    ranges: Option<RangeAllocator<u32>>,
    /// If this is given, no range crosses a multiple of it.
    pub boundary: Option<u32>,
}

impl Clone for Arena {
    fn clone(&self) -> Self {
        self.with_capacity(self.capacity())
    }
}

impl Arena {
    pub fn new(boundary: Option<u32>) -> Self {
        Self { ranges: None, boundary }
    }

    /// Where a range of `count` that cannot start before `start` would end.
    pub fn end_from(&self, start: u32, count: u32) -> u64 {
        let next = self.boundary.map(|boundary| start.next_multiple_of(boundary.max(1)));
        u64::from(next.filter(|next| count > next - start).unwrap_or(start)) + u64::from(count)
    }

    /// How many pages or rows the GPU will have after the next update.
    pub fn capacity(&self) -> u32 {
        self.ranges.as_ref().map_or(0, |ranges| ranges.initial_range().end)
    }

    fn allocated(&self) -> impl Iterator<Item = Range<u32>> {
        self.ranges.iter().flat_map(|ranges| ranges.allocated_ranges())
    }

    /// The end of the last allocated range.
    pub fn end(&self) -> u32 {
        self.allocated().last().map_or(0, |range| range.end)
    }

    /// A copy with the same ranges allocated. They must all end within `capacity`.
    fn with_capacity(&self, capacity: u32) -> Self {
        let mut copy = Self {
            ranges: (capacity > 0).then(|| RangeAllocator::new(0..capacity)),
            boundary: None,
        };
        copy.allocate(capacity);
        let mut gap_start = 0;
        for range in self.allocated().chain(std::iter::once(capacity..capacity)) {
            copy.free(std::mem::replace(&mut gap_start, range.end)..range.start);
        }
        Self { boundary: self.boundary, ..copy }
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
        if count == 0 {
            return Some(0..0);
        }
        // A range that crosses a boundary is held up to there, so that the next try starts beyond.
        let mut held = Vec::new();
        let found = loop {
            let Ok(range) = self.ranges.as_mut()?.allocate_range(count) else { break None };
            let Some(boundary) = self
                .boundary
                .map(|boundary| (range.start + 1).next_multiple_of(boundary))
                .filter(|boundary| *boundary < range.end)
            else {
                break Some(range);
            };
            self.free(boundary..range.end);
            held.push(range.start..boundary);
        };
        held.into_iter().for_each(|range| self.free(range));
        found
    }

    pub fn grow_to(&mut self, capacity: u32) {
        match &mut self.ranges {
            Some(ranges) => ranges.grow_to(capacity),
            None => self.ranges = Some(RangeAllocator::new(0..capacity)),
        }
    }

    pub fn free(&mut self, range: Range<u32>) {
        if let Some(ranges) = self.ranges.as_mut().filter(|_| !range.is_empty()) {
            ranges.free_range(range);
        }
    }
}
