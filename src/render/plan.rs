//! Chooses, for one frame of one view, how each renderer takes part in the order.

use super::order::{DrawOrder, OrderRequest};
use super::schedule::Schedule;
use super::{Drawable, SimulationRef, Target};
use crate::abi::{FALLBACK_BLOCK, Listing, PAGE, Placing};
use crate::compile::{CompiledRenderer, Rank};
use crate::effect::Sorting;
use crate::gpu::Device;
use crate::sim::PoolSegment;

/// The most ranks of all instances together for which a view keeps ranges. They take 16 MB.
const MOST_RANGES: u32 = 1 << 20;
/// Added light from an instance with room for this many particles takes one place in the order, where it can.
const WHOLE_BATCH_SLOTS: u32 = 4096;

/// How one renderer takes part in the order.
#[derive(Clone, Copy, Default)]
pub(super) struct OrderPart {
    pub listing: Listing,
    pub placing: Placing,
    /// Present if the renderer is ordered among other instances.
    pub rank: Option<Rank>,
}

/// The renderers that a view shows, by layer and then in the order of their effects.
pub(super) struct ShownRenderers<'a> {
    pub drawables: Vec<&'a Drawable>,
    pub target: Target,
    pub sim: SimulationRef<'a>,
    /// Whether the picture depends on the order of instances. The number of instances has no say in this, so that it
    /// never changes the dispatches and draws.
    pub shows_order: bool,
}

impl<'a> ShownRenderers<'a> {
    pub fn new(drawables: Vec<&'a Drawable>, target: Target, sim: SimulationRef<'a>) -> Self {
        let ranked = drawables.iter().filter(|drawable| drawable.rank(&target).is_some());
        let shows_order =
            CompiledRenderer::order_shows_among(ranked.map(|drawable| drawable.renderer()));
        Self { drawables, target, sim, shows_order }
    }

    /// Returns each drawable's part. `splatted` says which of them are splatted.
    pub fn parts(&self, device: &Device, splatted: &[bool]) -> Vec<OrderPart> {
        let most_ranks = (MOST_RANGES / self.instance_rows()).clamp(1, Rank::MOST);
        let mut parts = Vec::new();
        for (&drawable, &is_splatted) in self.drawables.iter().zip(splatted) {
            let rank = drawable.rank(&self.target).filter(|_| self.shows_order);
            let (renderer, rank) = (drawable.renderer(), rank.map(|rank| rank.limited(most_ranks)));
            let placing = if rank.is_some_and(Rank::is_together) {
                Placing::Together
            } else {
                renderer.placing()
            };
            let is_large = drawable.template.capacity.usual_slots() >= WHOLE_BATCH_SLOTS;
            let can_be_whole = self.sim.pool_info(drawable).work.instances == 1
                && (placing == Placing::Together || is_large || is_splatted);
            let listing = match (renderer.sorting, rank) {
                _ if !self.target.draws_colour() => Listing::Unlisted,
                (Sorting::None, None) => Listing::Unlisted,
                (Sorting::None, Some(_)) if can_be_whole => Listing::WholeBatch,
                _ => Listing::EachRecord,
            };
            parts.push(OrderPart { listing, placing, rank });
        }
        let sizes = self
            .drawables
            .iter()
            .map(|drawable| (drawable.renderer().sorting == Sorting::None, self.slots(drawable)));
        limit_entries(&mut parts, sizes, DrawOrder::most_entries(device));
        for part in parts.iter_mut().filter(|part| part.listing == Listing::WholeBatch) {
            part.placing = Placing::Together;
        }
        parts
    }

    fn segments(&self, drawable: &Drawable) -> &[PoolSegment] {
        &self.sim.simulation.pool(drawable.pool).segments
    }

    /// How many draw indices a renderer's segments take after its first. Segments whose order cannot show share one.
    pub fn ordered_segments(&self, nth: usize) -> u32 {
        let drawable = self.drawables[nth];
        let further = (self.segments(drawable).len() as u32).saturating_sub(1);
        if drawable.renderer().blend_family().is_none() { further } else { 0 }
    }

    /// At least the number of instances. Rounding it up keeps the order's buffer from growing with each.
    fn instance_rows(&self) -> u32 {
        self.sim.allocator.instances.len().next_power_of_two() as u32
    }

    fn slots(&self, drawable: &Drawable) -> u32 {
        self.sim.pool_info(drawable).row.page_count * PAGE
    }

    /// What these parts need of the order, apart from the rows of populations.
    pub fn request(
        &self,
        parts: &[OrderPart],
        splatted: &[bool],
        schedule: &Schedule,
    ) -> OrderRequest {
        let mut request = OrderRequest {
            by_population: self.target.separate_instances,
            slices: schedule.slices,
            draws_each: schedule.slices * schedule.most_turns(),
            turn_rows: schedule.sequence.len() as u32,
            ..Default::default()
        };

        for ((drawable, part), &is_splatted) in self.drawables.iter().zip(parts).zip(splatted) {
            for segment in self.segments(drawable) {
                let pages = segment.pages.len() as u32;
                if part.listing != Listing::Unlisted {
                    request.entries +=
                        if part.listing == Listing::EachRecord { pages * PAGE } else { 1 };
                    request.listed_batches += 1;
                    request.last_listed = Some(request.batches);
                }
                request.mask_rows += if is_splatted { mask_rows(pages) } else { 0 };
                request.batches += 1;
            }
            let Some(rank) = part.rank else { continue };
            request.most_ranks = request.most_ranks.max(rank.count);
            request.range_rows = 2 * request.most_ranks * self.instance_rows();
            request.places_entries |= rank.count > 1
                || drawable.renderer().sorting != Sorting::Depth
                || part.placing != Placing::ByDepth;
        }
        request
    }
}

/// The rows in the fallback mask of a batch with this many pages.
pub(super) fn mask_rows(pages: u32) -> u32 {
    pages.div_ceil(FALLBACK_BLOCK) * (FALLBACK_BLOCK + 1)
}

/// If there is no room for all the entries, the largest renderers give theirs up, and the sorted ones do so last. `sizes`
/// says for each part whether its renderer is unsorted, and how many slots it has.
fn limit_entries(parts: &mut [OrderPart], sizes: impl Iterator<Item = (bool, u32)>, mut room: u32) {
    let all = parts.iter_mut().zip(sizes);
    let mut listed: Vec<_> = all.filter(|(part, _)| part.listing == Listing::EachRecord).collect();
    listed.sort_by_key(|(_, size)| *size);
    for (part, (_, slots)) in listed {
        match (room.checked_sub(slots), part.rank) {
            (Some(left), _) => room = left,
            (None, Some(_)) => part.listing = Listing::WholeBatch,
            (None, None) => part.listing = Listing::Unlisted,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn large_and_unsorted_renderers_are_the_first_to_lose_their_entries() {
        let rank = Some(Rank { index: 0, count: 1, anchor: 0, together: 0 });
        let mut parts =
            [OrderPart { listing: Listing::EachRecord, rank, ..OrderPart::default() }; 4];
        limit_entries(
            &mut parts,
            [(true, 20), (false, 200), (false, 60), (false, 30)].into_iter(),
            100,
        );
        assert_eq!(
            parts.map(|part| part.listing == Listing::EachRecord),
            [false, false, true, true]
        );
    }
}
