//! Meshes and lights become their constants and switches.

use std::sync::Arc;

use glam::{Vec3, Vec4, vec4};

use super::{CompileError, bounded};
use crate::effect::{Axes, Fit, Light, Model, Pointing, Surface, Vertex};
use crate::formats::assets::box_corners;
use crate::limits;
use crate::ops::{Rows, Values, surface};

#[derive(Clone, Debug)]
pub(crate) struct CompiledModel {
    pub surface: Arc<Surface>,
    /// The corners of the box that holds it.
    pub outline: Vec<Vertex>,
    /// What multiplies the particle's size, and how far the mesh reaches along each axis.
    pub rows: [Vec4; 2],
    pub by_width: bool,
    pub pointing: Pointing,
    pub local_axes: bool,
    pub coloured: bool,
}

impl CompiledModel {
    pub(super) fn new(model: &Model, values: &mut Values) -> Result<Self, CompileError> {
        let surface = surface::of(&model.mesh).map_err(|error| error.at("mesh"))?;
        let [low, high] = surface.bounds();
        // A flat mesh cannot be stretched across itself.
        let stretch = (high - low).map(|side| if side > 1e-9 { side.recip() } else { 1.0 });
        let factor = if model.fit == Fit::Bounds { stretch } else { Vec3::ONE };
        let rows = [factor.extend(0.0), low.abs().max(high.abs()).extend(0.0)];
        values.admit(&Rows(rows.into()));
        Ok(Self {
            surface,
            outline: box_corners([low, high]),
            rows,
            by_width: model.fit == Fit::Width,
            pointing: model.pointing,
            local_axes: model.axes == Axes::Local,
            coloured: model.coloured,
        })
    }
}

/// The range, the cone and the power; the specular colour and the cone's exponent; the attenuation; and the flashes.
pub(super) fn light_rows(light: &Light, values: &mut Values) -> Result<[Vec4; 4], CompileError> {
    bounded("flash_period", light.flash_period, 0.0..=limits::MAGNITUDE)?;
    let (inner, outer, fall) = light.spot.unwrap_or((360.0, 360.0, 1.0));
    let [inner, outer] = [inner, outer].map(|angle| (angle / 2.0).to_radians().cos());
    let period = light.flash_period;
    let rate = if period > 0.0 { period.max(limits::SHORTEST_STEP).recip() } else { 0.0 };
    let lit = light.flash_length.map_or(-1.0, |length| (length * rate).max(0.0));
    let rows = [
        vec4(light.range, inner, outer, light.power),
        light.specular.extend(fall),
        light.attenuation.extend(0.0),
        vec4(rate, lit, 0.0, 0.0),
    ];
    values.admit(&Rows(rows.into()));
    values.end_part().map(|()| rows)
}
