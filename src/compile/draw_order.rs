//! What decides the order in which a view draws renderers, as far as one effect does.

use super::{CompiledEffect, CompiledRenderer};
use crate::abi::Placing;
use crate::effect::{Blend, BlendFamily, Pass, Sorting};

/// A renderer's place among those of its effect. An instance draws lower ranks first. Consecutive renderers have the same
/// rank if they are of one [`BlendFamily`], or if they are in one layer and [`Sorting::Auto`] sorts them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rank {
    pub index: u32,
    /// How many ranks the effect has.
    pub count: u32,
    /// The rank whose particles keep their own depths in a view's order. It is the first that is sorted and whose order
    /// shows, since that gains most from it.
    pub anchor: u32,
    /// A bit for each rank whose particles are [`Placing::Together`].
    pub together: u64,
}

impl Rank {
    /// The most ranks that a view tells apart.
    pub const MOST: u32 = u64::BITS;

    /// Returns this rank if there may be only `most`. The later ranks then become one, whose particles stay together.
    pub fn limited(self, most: u32) -> Self {
        let (last, merges) = (most - 1, self.count > most);
        Self {
            index: self.index.min(last),
            count: self.count.min(most),
            anchor: self.anchor.min(last),
            together: self.together | u64::from(merges) << last,
        }
    }

    pub fn is_together(self) -> bool {
        self.together >> self.index & 1 != 0
    }
}

impl CompiledRenderer {
    /// The sort key for drawing: by layer, and opaque renderers first within a layer.
    pub fn precedence(&self) -> (i32, bool) {
        (self.layer, self.material.passes.first().is_some_and(|pass| pass.blend != Blend::REPLACE))
    }

    /// The family of all the material's passes, if they have one.
    pub fn blend_family(&self) -> Option<BlendFamily> {
        let mut families = self.material.passes.iter().map(Pass::blend_family);
        let first = families.next()?;
        first.filter(|_| families.all(|family| family == first))
    }

    /// Whether it gives the same picture when it is drawn before `other` as when it is drawn after.
    pub fn commutes_with(&self, other: &Self) -> bool {
        self.blend_family().is_some_and(|family| other.blend_family() == Some(family))
    }

    /// Whether the picture depends on the order in which the particles of these renderers are drawn.
    pub fn order_shows_among<'a>(renderers: impl Iterator<Item = &'a Self>) -> bool {
        let mut families = renderers.map(Self::blend_family);
        families
            .next()
            .is_some_and(|first| first.is_none() || families.any(|family| family != first))
    }

    /// Whether its material has several passes whose order shows.
    pub fn has_ordered_passes(&self) -> bool {
        self.material.passes.len() > 1 && self.blend_family().is_none()
    }

    /// Whether a view can have to order it, or order others because of it. Added light alone needs no order.
    pub fn may_show_order(&self) -> bool {
        self.blend_family() != Some(BlendFamily::ADDS)
    }

    pub fn placing(&self) -> Placing {
        match self.sorting {
            Sorting::Distance => Placing::ByDistance,
            Sorting::None if self.blend_family().is_none() => Placing::Together,
            // Added light has no order of its own to keep, so each particle takes its place among other instances'.
            _ => Placing::ByDepth,
        }
    }
}

impl CompiledEffect {
    /// The rank of each renderer of each template. Those with none are drawn before all others: renderers that draw
    /// nothing and, if the target `has_depth`, the opaque ones that the effect draws first.
    pub fn ranks(&self, has_depth: bool) -> Vec<Vec<Option<Rank>>> {
        let mut ranks =
            Vec::from_iter(self.templates.iter().map(|t| vec![None; t.renderers.len()]));
        let renderers = self.templates.iter().flat_map(|template| &template.renderers);
        let mut slots = Vec::from_iter(renderers.zip(ranks.iter_mut().flatten()));
        slots.sort_by_key(|(renderer, _)| renderer.precedence());
        let (mut count, mut previous, mut anchor, mut together) = (0, None, None, 0);
        for (renderer, rank) in slots {
            let needs_no_order = |pass: &Pass| has_depth && count == 0 && pass.is_opaque();
            if renderer.material.distorts()
                || (renderer.sorting == Sorting::None
                    && renderer.material.passes.first().is_none_or(needs_no_order))
            {
                continue;
            }
            let shares_rank = |last: &CompiledRenderer| {
                renderer.commutes_with(last)
                    || (renderer.is_auto_sorted
                        && last.is_auto_sorted
                        && renderer.layer == last.layer)
            };
            count += u32::from(!previous.replace(renderer).is_some_and(shares_rank));
            let index = count - 1;
            *rank = Some(Rank { index, count: 0, anchor: 0, together: 0 });
            if renderer.placing() == Placing::Together {
                together |= 1u64.unbounded_shl(index);
            } else if renderer.blend_family().is_none() {
                anchor.get_or_insert(index);
            }
        }
        for rank in ranks.iter_mut().flatten().flatten() {
            *rank =
                Rank { count, anchor: anchor.unwrap_or(0), together, ..*rank }.limited(Rank::MOST);
        }
        ranks
    }
}
