//! The parts of a view that a host can draw by themselves.

use std::ops::{Bound, RangeBounds};

use glam::Vec2;

use super::{Drawable, Target};
use crate::error::Error;
use crate::instances::{EffectId, Instance};

/// A part of what a view draws. A render pass that has the scene's depth both attached and
/// [set for reading](crate::View::set_scene_depth) must not write it, and so can draw only [`Phase::Blended`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Phase {
    /// The materials that write depth.
    Opaque,
    /// The materials that do not write depth.
    Blended,
}

/// What to draw of a view. Each condition narrows it further.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Selection {
    phase: Option<Phase>,
    layers: (Bound<i32>, Bound<i32>),
    /// The bits of the first depth that is drawn, and of the first beyond. Bits keep a selection `Eq`.
    depths: Option<[u32; 2]>,
    effect: Option<EffectId>,
    pub(crate) instance: Option<Instance>,
}

impl Selection {
    /// Everything.
    pub const ALL: Self = Self {
        phase: None,
        layers: (Bound::Unbounded, Bound::Unbounded),
        depths: None,
        effect: None,
        instance: None,
    };

    /// Only one phase.
    #[must_use]
    pub fn phase(self, phase: Phase) -> Self {
        Self { phase: Some(phase), ..self }
    }

    /// Only the renderers whose `layer` is in a range.
    #[must_use]
    pub fn layers(self, layers: impl RangeBounds<i32>) -> Self {
        Self { layers: (layers.start_bound().cloned(), layers.end_bound().cloned()), ..self }
    }

    /// Only the particles whose depth is in a range. A depth is a distance from the camera along its view direction, in
    /// the world's units. Draw `depth..`, then your water or glass, and then `..depth`. A particle goes by its
    /// centre, and a trail or a beam quad by quad. The view's target needs
    /// [`with_depth_ranges`](crate::Target::with_depth_ranges).
    #[must_use]
    pub fn depths(self, depths: impl RangeBounds<f32>) -> Self {
        let start = match depths.start_bound() {
            Bound::Included(depth) => *depth,
            Bound::Excluded(depth) => depth.next_up(),
            Bound::Unbounded => f32::MIN,
        };
        let end = match depths.end_bound() {
            Bound::Included(depth) => depth.next_up(),
            Bound::Excluded(depth) => *depth,
            Bound::Unbounded => f32::MAX,
        };
        // Shaders need not handle infinities.
        Self {
            depths: Some([start, end].map(|depth| depth.clamp(f32::MIN, f32::MAX).to_bits())),
            ..self
        }
    }

    /// Only the instances of one effect.
    #[must_use]
    pub fn effect(self, effect: EffectId) -> Self {
        Self { effect: Some(effect), ..self }
    }

    /// Only one instance. The view's target needs [`with_separate_instances`](crate::Target::with_separate_instances).
    #[must_use]
    pub fn instance(self, instance: Instance) -> Self {
        Self { instance: Some(instance), ..self }
    }

    pub(super) fn depth_range(&self) -> Option<Vec2> {
        self.depths.map(|bits| bits.map(f32::from_bits).into())
    }

    /// Refuses what views with this target cannot draw.
    pub(super) fn check(&self, target: &Target) -> Result<(), Error> {
        let reason = if self.instance.is_some() && !target.separate_instances {
            "the view's target was made without `Target::with_separate_instances`"
        } else if self.depths.is_some() && !target.depth_ranges {
            "the view's target was made without `Target::with_depth_ranges`"
        } else if self.depth_range().is_some_and(Vec2::is_nan) {
            "a depth of the selection is not a number"
        } else {
            return Ok(());
        };
        Err(Error::InvalidArgument(reason))
    }

    /// Whether it has every particle of a drawable.
    pub(super) fn has_whole(&self, drawable: &Drawable) -> bool {
        self.depths.is_none() && self.instance.is_none() && self.has(drawable)
    }

    pub(super) fn has(&self, drawable: &Drawable) -> bool {
        let renderer = drawable.renderer();
        self.phase.is_none_or(|phase| (phase == Phase::Opaque) == renderer.writes_depth())
            && self.layers.contains(&renderer.layer)
            && self.effect.is_none_or(|effect| Some(effect) == drawable.effect)
    }
}
