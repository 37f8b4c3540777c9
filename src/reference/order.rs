//! Puts all that a view draws in one order. Twin of `shaders/render/order/entries.wgsl` and `keys.wgsl`.

use std::collections::HashMap;

use super::Expansion;
use crate::abi::{Placing, ViewUniform};
use crate::compile::{CompiledRenderer, Rank};
use crate::math::{inverse_root, reciprocal};

/// One particle, as one renderer draws it.
pub(crate) struct OrderEntry<'a> {
    pub renderer: &'a CompiledRenderer,
    /// The renderer's place among those of the view.
    pub batch: usize,
    pub rank: Rank,
    pub instance: usize,
    /// The depth of the instance's origin.
    pub origin: f32,
    pub record: Expansion,
}

/// A range of values, as `[far, near]`.
type DepthRange = [f32; 2];

const NO_RANGE: DepthRange = [-1e37, 1e37];
/// The particles of a rank that are moved keep their order, within this share of their range.
const SQUEEZE: f32 = 0.25;

fn range_length([far, near]: DepthRange) -> f32 {
    (far - near).max(0.0)
}

/// For each instance and rank, the range of its depths and the range of its squared distances.
#[derive(Default)]
struct RankRanges(HashMap<(usize, u32), [DepthRange; 2]>);

impl RankRanges {
    fn add(&mut self, entry: &OrderEntry, which: usize, value: f32) {
        let [far, near] =
            &mut self.0.entry((entry.instance, entry.rank.index)).or_insert([NO_RANGE; 2])[which];
        (*far, *near) = (far.max(value), near.min(value));
    }

    fn get(&self, entry: &OrderEntry, rank: u32) -> [DepthRange; 2] {
        self.0.get(&(entry.instance, rank)).copied().unwrap_or([NO_RANGE; 2])
    }

    /// The depths that a rank's keys have before they are pulled or pushed.
    fn key_range(&self, entry: &OrderEntry, rank: u32) -> DepthRange {
        let [depths @ [far, near], squares] = self.get(entry, rank);
        if far < near {
            NO_RANGE
        } else if (Rank { index: rank, ..entry.rank }).is_together() {
            let margin = range_length(depths) * 0.25;
            [entry.origin.clamp(near - margin, far + margin); 2]
        } else {
            let least = range_length(squares) * inverse_root(squares[0].clamp(1e-24, 1e36)) / 128.0;
            [far, near.min(far - least)]
        }
    }

    fn view_depth(&self, entry: &OrderEntry) -> f32 {
        let (Rank { index, count, anchor, .. }, own) = (entry.rank, entry.record.sort_distance);
        let keys = self.key_range(entry, index);
        let share_of = |range: DepthRange| {
            ((range[0] - own) * reciprocal(range_length(range).clamp(1e-12, 1e18))).clamp(0.0, 1.0)
        };
        let (share, depth) = if entry.rank.is_together() {
            (0.5, keys[0])
        } else if entry.renderer.placing() == Placing::ByDistance {
            let share = share_of(self.get(entry, index)[1]);
            (share, keys[0] - share * range_length(keys))
        } else {
            (share_of(keys), own)
        };
        // An anchor with no particles hands over to the next rank.
        let anchor =
            (anchor..count).find(|&rank| self.get(entry, rank)[0] != NO_RANGE).unwrap_or(count - 1);
        let squeeze = |range| range_length(range) * SQUEEZE;
        if index > anchor {
            let passed = (anchor..index).map(|rank| self.key_range(entry, rank));
            let limit =
                passed.fold(NO_RANGE[1], |limit, range| range[1].min(limit - squeeze(range)));
            depth.min(limit - squeeze(keys) * share)
        } else {
            let passed = (index + 1..=anchor).rev().map(|rank| self.key_range(entry, rank));
            let limit =
                passed.fold(NO_RANGE[0], |limit, range| range[0].max(limit + squeeze(range)));
            depth.max(limit + squeeze(keys) * (1.0 - share))
        }
    }
}

/// Sorts entries from far to near. They must start in the order of their batches, which decides ties.
pub(crate) fn far_to_near<'a>(
    entries: Vec<OrderEntry<'a>>,
    view: &ViewUniform,
) -> Vec<OrderEntry<'a>> {
    let mut ranges = RankRanges::default();
    for entry @ OrderEntry { record, .. } in entries.iter().filter(|entry| entry.record.is_shown) {
        // A perspective camera sees nothing behind itself, so that part of an instance must not count.
        ranges.add(
            entry,
            0,
            if view.orthographic != 0 { record.depth } else { record.depth.max(0.0) },
        );
        if entry.renderer.placing() == Placing::ByDistance {
            ranges.add(entry, 1, record.sort_distance);
        }
    }
    // Adding zero turns −0 into 0.
    let mut keyed: Vec<_> =
        entries.into_iter().map(|entry| (ranges.view_depth(&entry) + 0.0, entry)).collect();
    keyed.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    keyed.into_iter().map(|(_, entry)| entry).collect()
}
