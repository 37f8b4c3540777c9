//! Compiles a model renderer into its constants and the flags that specialise its shaders.

use std::sync::Arc;

use glam::{Vec3, Vec4};

use super::CompileError;
use super::resolve::ResolvedTemplate;
use crate::effect::{Affector, Axes, Fit, Model, Pointing, Size, Surface, Vertex};
use crate::formats::assets::box_corners;
use crate::ops::{FragmentInputs, Rows, Scalars, Values, surface};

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
