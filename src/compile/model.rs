//! Compiles model and light renderers into their constants and the flags that specialise their shaders.

use std::sync::Arc;

use glam::{Vec3, Vec4, vec4};

use super::resolve::ResolvedTemplate;
use super::{CompileError, bounded};
use crate::effect::{Affector, Axes, Fit, Light, Model, Pointing, Size, Surface, Vertex};
use crate::formats::assets::box_corners;
use crate::limits;
use crate::ops::{FragmentInputs, Rows, Scalar, Scalars, Values, surface};

#[derive(Clone, Debug)]
pub(crate) struct CompiledModel {
    pub surface: Arc<Surface>,
    /// The corners of the mesh's bounding box.
    pub outline: Vec<Vertex>,
    /// The factor on the particle's size, and the mesh's greatest distance from its origin along each axis.
    pub rows: [Vec4; 2],
    pub by_width: bool,
    pub pointing: Pointing,
    pub local_axes: bool,
    pub coloured: bool,
    /// Whether a negative size can mirror a particle.
    pub may_mirror: bool,
    /// The `light` if it varies, and the row of the material's inputs that has it. Otherwise the uniform has it.
    pub varying_light: Option<(Scalars, u32)>,
}

impl CompiledModel {
    pub(super) fn new(
        model: &Model,
        resolved: &ResolvedTemplate,
        inputs: &mut FragmentInputs,
        values: &mut Values,
    ) -> Result<Self, CompileError> {
        let surface = surface::of(&model.mesh).map_err(|error| error.at("mesh"))?;
        let [low, high] = surface.bounds();
        // A flat mesh has no thickness to stretch, so that axis keeps a factor of 1.
        let stretch = (high - low).map(|side| if side > 1e-9 { side.recip() } else { 1.0 });
        let factor = if model.fit == Fit::Bounds { stretch } else { Vec3::ONE };
        let rows = [factor.extend(0.0), low.abs().max(high.abs()).extend(0.0)];
        values.admit(&Rows(rows.into()));
        let varying_light = match values.vector_aside(&model.light).per_particle() {
            Scalars::Fixed(_) => None,
            light => {
                values.admit(&light);
                Some((light.clone(), inputs.add_vector(light)?))
            }
        };
        values.end_part()?;
        Ok(Self {
            varying_light,
            surface,
            outline: box_corners([low, high]),
            rows,
            by_width: model.fit == Fit::Width,
            pointing: model.pointing,
            local_axes: model.axes == Axes::Local,
            coloured: model.coloured,
            may_mirror: has_negative_size(resolved),
        })
    }
}

fn has_negative_size(resolved: &ResolvedTemplate) -> bool {
    let factors =
        resolved.authored.affectors.iter().filter_map(|affector| match affector.plain() {
            Affector::Size(size) => Some(size),
            _ => None,
        });
    let sizes = resolved.emitters.iter().map(|emitter| emitter.values.size).chain(factors);
    sizes.flat_map(Size::values).any(|value| value.bounds().0 < 0.0)
}

#[derive(Clone, Debug)]
pub(crate) struct CompiledLight {
    pub range: Scalar,
    pub specular: Scalars,
    /// Three rows of constants:
    /// 1. The cone's exponent, the cosines of half its inner and outer angles, and the power.
    /// 2. The attenuation.
    /// 3. Flash periods per second, and the fraction of a period that is lit, or −1 to light whole periods at random.
    pub rows: [Vec4; 3],
}

impl CompiledLight {
    pub(super) fn new(light: &Light, values: &mut Values) -> Result<Self, CompileError> {
        bounded("flash_period", light.flash_period, 0.0..=limits::MAGNITUDE)?;
        let (inner, outer, exponent) = light.spot.unwrap_or((360.0, 360.0, 1.0));
        let [inner, outer] = [inner, outer].map(|angle| (angle / 2.0).to_radians().cos());
        let period = light.flash_period;
        let rate = if period > 0.0 { period.max(limits::SHORTEST_STEP).recip() } else { 0.0 };
        let lit = light.flash_length.map_or(-1.0, |length| (length * rate).max(0.0));
        let rows = [
            vec4(exponent, inner, outer, light.power),
            light.attenuation.extend(0.0),
            vec4(rate, lit, 0.0, 0.0),
        ];
        let range = values.scalar(&light.range).per_particle();
        let specular = values.vector_aside(&light.specular).per_particle();
        values.admit(&Rows(rows.into()));
        values.admit(&range);
        values.admit(&specular);
        values.end_part().map(|()| Self { range, specular, rows })
    }
}
