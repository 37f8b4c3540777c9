//! A renderer becomes its numbers and the switches that shape its records.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

use super::{Refusal, at_most, constants::in_range};
use crate::effect::{
    Action, Blend, BlendFactor, BlendOperation, ColourSpace, Facing, Pass, Renderer, Sorting,
    Space, Spinning, Technique,
};
use crate::{limits, twin::twin};

twin! {
    /// A renderer's numbers.
    #[derive(Pod, Zeroable)]
    struct Billboard {
        direction: Vec3,
        columns: u32,
        up: Vec3,
        rows: u32,
        origin: Vec2,
        /// Whether the effect's colours are linear.
        linear: u32,
        padding: u32,
    }
}

/// A checked renderer.
#[derive(Debug)]
pub(crate) struct Look {
    pub renderer: Renderer,
    pub billboard: Billboard,
    /// What the spin turns, if particles can have any.
    pub spinning: Option<Spinning>,
    /// Whether a record holds its axes, or has the camera's.
    pub own_axes: bool,
    /// Whether a record holds its cell.
    pub sheet: bool,
    pub needs_birth_order: bool,
}

impl Look {
    pub(super) fn new(
        renderer: &Renderer,
        technique: &Technique,
        colour_space: ColourSpace,
    ) -> Result<Self, Refusal> {
        let Renderer { direction, up, origin, sheet: [columns, rows], .. } = *renderer;
        in_range([direction, up, origin.extend(0.0)].iter().flat_map(Vec3::to_array))?;
        at_most("the sheet's longer side", columns.max(rows), 255)?;
        let passes = &renderer.material.passes;
        at_most("the number of passes", passes.len(), limits::PARTS)?;
        passes.iter().try_for_each(check_pass)?;

        let spins = technique.affectors.iter().any(|a| matches!(a.action, Action::Rotate { .. }));
        let spinning = spins.then_some(renderer.spinning);
        let (columns, rows) = (columns.max(1), rows.max(1));
        let linear = u32::from(colour_space == ColourSpace::Linear);
        Ok(Self {
            renderer: renderer.clone(),
            billboard: Billboard { direction, columns, up, rows, origin, linear, padding: 0 },
            spinning,
            own_axes: renderer.facing != Facing::Camera
                || renderer.accurate_facing
                || spinning == Some(Spinning::Quad)
                || technique.space == Space::Local,
            sheet: columns * rows > 1,
            needs_birth_order: renderer.sorting != Sorting::None || passes.iter().any(order_shows),
        })
    }

    /// vec4s in a record.
    pub fn record_length(&self) -> u32 {
        2 + u32::from(self.own_axes) + u32::from(self.sheet)
    }

    /// Renderers are drawn in the order of this.
    pub fn precedence(&self) -> (i32, bool) {
        let first = self.renderer.material.passes.first();
        (self.renderer.layer, first.is_some_and(|pass| pass.blend != Blend::REPLACE))
    }
}

fn check_pass(pass: &Pass) -> Result<(), Refusal> {
    at_most("the number of textures in a pass", pass.layers.len(), limits::TEXTURE_LAYERS)?;
    let point = pass.point;
    in_range([pass.alpha_test.1, point.size, point.min, point.max.unwrap_or(0.0)])?;
    in_range(point.attenuation.unwrap_or_default())?;
    in_range(pass.colour.unwrap_or_default().to_array())?;
    for layer in &pass.layers {
        in_range(layer.border.to_array().into_iter().chain([layer.period]))?;
        at_most("the number of frames", layer.frames.len(), limits::TEXTURE_FRAMES)?;
        if layer.frames.is_empty() {
            return Err("a texture layer has no frames".into());
        }
    }
    Ok(())
}

/// Whether the picture depends on which of two overlapping quads is drawn first.
fn order_shows(pass: &Pass) -> bool {
    use BlendFactor::*;
    use BlendOperation::*;
    let commutes = |blend: Blend| {
        matches!(
            (blend.operation, blend.source, blend.target),
            (Min | Max, ..)
                | (Add | ReverseSubtract, Zero | One | SourceAlpha | SourceColour, One)
                | (Add, TargetColour, Zero)
                | (Add, Zero, SourceColour)
        )
    };
    pass.depth_write || !commutes(pass.blend) || !commutes(pass.alpha_blend)
}
