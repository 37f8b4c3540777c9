//! Whether the order in which particles are drawn shows in the picture.

use super::{Blend, BlendFactor, BlendOperation, Compare, Material, Pass};

/// A kind of blend, such as adding or multiplying. Quads of one family give the same picture in any order.
/// It has the operation and whether the target is kept whole, for colour and for alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct BlendFamily([(BlendOperation, bool); 2]);

impl BlendFamily {
    pub const ADDS: Self = Self([(BlendOperation::Add, true); 2]);
}

impl Pass {
    /// Returns `None` if the picture depends on which of two overlapping quads is drawn first.
    pub(crate) fn blend_family(&self) -> Option<BlendFamily> {
        use BlendFactor::*;
        use BlendOperation::*;
        let kind = |blend: Blend| match (blend.operation, blend.source, blend.target) {
            (Min | Max, ..)
            | (Add | ReverseSubtract, Zero | One | SourceAlpha | SourceColour, One) => {
                Some((blend.operation, true))
            }
            (Add, TargetColour, Zero) | (Add, Zero, SourceColour) => Some((Add, false)),
            _ => None,
        };
        Some(BlendFamily([kind(self.blend)?, kind(self.alpha_blend)?]))
            .filter(|_| !self.depth_write)
    }

    /// Whether a depth attachment alone puts the pass's surfaces in order.
    pub(crate) fn is_opaque(&self) -> bool {
        self.blend == Blend::REPLACE
            && self.depth_write
            && matches!(self.depth_test, Compare::Less | Compare::LessEqual)
    }
}

impl Material {
    /// Whether its particles must be drawn from far to near to look right, even with a depth attachment.
    /// [`Sorting::Auto`](super::Sorting::Auto) sorts those.
    pub fn shows_order(&self) -> bool {
        !self.distorts()
            && self.passes.iter().any(|pass| pass.blend_family().is_none() && !pass.is_opaque())
    }
}
