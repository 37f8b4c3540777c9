//! Meshes and lights become their constants and switches.

use std::sync::Arc;

use glam::{Vec3, vec4};

use super::{CompileError, bounded, constants::Constants, surface};
use crate::effect::{Axes, Fit, Light, Model, Pointing, Surface, Vertex};
use crate::formats::assets::box_corners;
use crate::limits;

#[derive(Clone, Debug)]
pub(crate) struct CompiledModel {
    pub surface: Arc<Surface>,
    /// The corners of the box that holds it.
    pub outline: Vec<Vertex>,
    /// The constant that multiplies the particle's size. The next has how far the mesh reaches along each axis.
    pub at: u32,
    pub by_width: bool,
    pub pointing: Pointing,
    pub local_axes: bool,
    pub coloured: bool,
}

impl CompiledModel {
    pub(super) fn new(model: &Model, constants: &mut Constants) -> Result<Self, CompileError> {
        let surface = surface::of(&model.mesh).map_err(|fault| fault.at("mesh"))?;
        let [low, high] = surface.bounds();
        // A flat mesh cannot be stretched across itself.
        let stretch = (high - low).map(|side| if side > 1e-9 { side.recip() } else { 1.0 });
        let factor = if model.fit == Fit::Bounds { stretch } else { Vec3::ONE };
        Ok(Self {
            surface,
            outline: box_corners([low, high]),
            at: constants.vectors([factor.extend(0.0), low.abs().max(high.abs()).extend(0.0)]),
            by_width: model.fit == Fit::Width,
            pointing: model.pointing,
            local_axes: model.axes == Axes::Local,
            coloured: model.coloured,
        })
    }
}

/// Lays out the four constants that `light.wgsl` reads.
pub(super) fn lamp(light: &Light, constants: &mut Constants) -> Result<u32, CompileError> {
    bounded("flash_period", light.flash_period, 0.0..=limits::MAGNITUDE)?;
    let (inner, outer, fall) = light.spot.unwrap_or((360.0, 360.0, 1.0));
    let [inner, outer] = [inner, outer].map(|angle| (angle / 2.0).to_radians().cos());
    let period = light.flash_period;
    let rate = if period > 0.0 { period.max(limits::SHORTEST_STEP).recip() } else { 0.0 };
    let lit = light.flash_length.map_or(-1.0, |length| (length * rate).max(0.0));
    constants.for_part(0, |constants| {
        Ok(constants.vectors([
            vec4(light.range, inner, outer, light.power),
            light.specular.extend(fall),
            light.attenuation.extend(0.0),
            vec4(rate, lit, 0.0, 0.0),
        ]))
    })
}
