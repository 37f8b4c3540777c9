//! Compiles a renderer into a checked material and the geometry that the material is drawn on.

use glam::Vec4;

use super::resolve::ResolvedTemplate;
use super::{
    CompileError, CompiledBeam, CompiledBillboard, CompiledModel, CompiledTrail, bounded, model,
};
use crate::abi::attribute::{ORIENTATION, VELOCITY};
use crate::abi::attribute::{TRAVEL_DIRECTION, TRAVEL_SPEED};
use crate::abi::{Attributes, RendererUniform};
use crate::diagnostics::suggestion;
use crate::effect::Pointing;
use crate::effect::{
    Address, ColourSpace, Facing, Mapping, Material, Pass, Renderer, Soft, Sorting,
};
use crate::formats::assets;
use crate::limits;
use crate::ops::{FragmentInputs, Values, at_most, in_range};

#[derive(Debug)]
pub(crate) struct CompiledRenderer {
    /// Every texture in this material has its image.
    pub material: Material,
    /// For each pass, its custom fragment function, prepared for linking into a shader.
    pub shaders: Vec<Option<String>>,
    pub inputs: FragmentInputs,
    pub layer: i32,
    /// This is never [`Sorting::Auto`].
    pub sorting: Sorting,
    /// Whether that is a sort by depth that [`Sorting::Auto`] chose.
    pub is_auto_sorted: bool,
    pub billboard: RendererUniform,
    pub geometry: Geometry,
    pub needs_birth_order: bool,
}

#[derive(Debug)]
pub(crate) enum Geometry {
    Billboard(CompiledBillboard),
    Trail(CompiledTrail),
    Beam(CompiledBeam),
    Model(CompiledModel),
    /// The rows that `shaders/render/records/light.wgsl` reads.
    Light([Vec4; 4]),
}

impl CompiledRenderer {
    pub(super) fn for_template(
        resolved: &ResolvedTemplate,
        spins: bool,
        values: &mut Values,
    ) -> Result<Vec<Self>, CompileError> {
        let renderers = &resolved.authored.renderers;
        at_most("the number of renderers", renderers.len(), limits::PARTS)?;
        let trails = renderers
            .iter()
            .filter(|renderer| matches!(renderer, Renderer::Trail(_) | Renderer::Beam(_)));
        at_most("the number of trails and beams", trails.count(), 1)
            .map_err(|error| error.at("renderers"))?;
        let renderer = |(index, renderer)| {
            Self::new(renderer, resolved, spins, values)
                .map_err(|error| error.within("renderer", index, ""))
        };
        renderers.iter().enumerate().map(renderer).collect()
    }

    fn new(
        renderer: &Renderer,
        resolved: &ResolvedTemplate,
        spins: bool,
        values: &mut Values,
    ) -> Result<Self, CompileError> {
        let mut material = renderer
            .material()
            .cloned()
            .unwrap_or(Material { passes: Vec::new(), ..Material::default() });
        at_most("the number of passes", material.passes.len(), limits::PARTS)?;
        material
            .passes
            .iter_mut()
            .try_for_each(prepare_pass)
            .map_err(|error| error.at("material"))?;
        let codes: Vec<_> = material
            .passes
            .iter()
            .flat_map(|pass| &pass.shader)
            .map(|shader| &shader.code)
            .collect();
        let inputs =
            FragmentInputs::new(&codes, &values.scope).map_err(|error| error.at("material"))?;
        let link =
            |pass: &Pass| pass.shader.as_ref().map(|shader| inputs.link(&shader.code)).transpose();
        let shaders: Result<_, _> = material.passes.iter().map(link).collect();
        let shaders = shaders.map_err(|error| error.at("material"))?;
        if let Some(Soft { distance, contrast, .. }) = material.soft {
            bounded("distance", distance, 1e-9..=limits::MAGNITUDE)
                .and(bounded("contrast", contrast.unwrap_or(1.0), 1e-3..=100.0))
                .map_err(|error| error.at("soft").at("material"))?;
        }

        let linear = resolved.effect.colour_space == ColourSpace::Linear;
        let unused = RendererUniform::new(&Default::default(), linear)?;
        let (layer, sorting, billboard, geometry) = match renderer {
            Renderer::Billboard(billboard) => {
                let geometry =
                    Geometry::Billboard(CompiledBillboard::new(billboard, resolved, spins));
                let uniform = RendererUniform::new(billboard, linear)?;
                (billboard.layer, billboard.sorting, uniform, geometry)
            }
            Renderer::Trail(trail) => {
                if matches!(trail.mapping, Mapping::Tile(_)) {
                    let layers = material.passes.iter_mut().flat_map(|pass| &mut pass.layers);
                    layers.for_each(|layer| layer.address[0] = Address::Wrap);
                }
                (
                    trail.layer,
                    trail.sorting,
                    unused,
                    Geometry::Trail(CompiledTrail::new(trail, values)?),
                )
            }
            Renderer::Beam(beam) => {
                (beam.layer, beam.sorting, unused, Geometry::Beam(CompiledBeam::new(beam, values)?))
            }
            Renderer::Model(model) => {
                in_range(model.light.to_array())?;
                let lit = RendererUniform { direction: model.light, ..unused };
                (
                    model.layer,
                    model.sorting,
                    lit,
                    Geometry::Model(CompiledModel::new(model, resolved, values)?),
                )
            }
            Renderer::Light(light) => {
                (0, Sorting::None, unused, Geometry::Light(model::light_rows(light, values)?))
            }
        };
        let is_auto_sorted = sorting == Sorting::Auto && material.shows_order();
        let sorting = match sorting {
            Sorting::Auto if is_auto_sorted => Sorting::Depth,
            Sorting::Auto => Sorting::None,
            chosen => chosen,
        };
        let needs_birth_order = matches!(geometry, Geometry::Light(_))
            || sorting != Sorting::None
            || material.passes.iter().any(|pass| pass.blend_family().is_none());
        Ok(Self {
            material,
            shaders,
            inputs,
            layer,
            sorting,
            is_auto_sorted,
            billboard,
            geometry,
            needs_birth_order,
        })
    }

    pub fn billboard(&self) -> Option<&CompiledBillboard> {
        match &self.geometry {
            Geometry::Billboard(billboard) => Some(billboard),
            _ => None,
        }
    }

    /// How many vec4s a particle's record has.
    pub fn record_length(&self) -> u32 {
        u32::from(self.reads_time())
            + self.inputs.rows()
            + match &self.geometry {
                Geometry::Billboard(billboard) => {
                    2 + u32::from(billboard.own_axes) + u32::from(billboard.sheet)
                }
                Geometry::Trail(_) | Geometry::Beam(_) => 3 * (self.quads_each() + 1),
                Geometry::Model(_) => 4,
                Geometry::Light(_) => 5,
            }
    }

    /// Whether a custom fragment function needs the time of each record's instance, which then takes a last row. The rows of its
    /// inputs come before that.
    pub fn reads_time(&self) -> bool {
        self.material.passes.iter().any(|pass| pass.shader.is_some())
    }

    /// The attributes that this renderer reads, besides those that every renderer reads.
    pub(super) fn reads(&self) -> Attributes {
        self.inputs.reads()
            | match &self.geometry {
                Geometry::Billboard(billboard) => match billboard.facing {
                    Facing::Motion => TRAVEL_DIRECTION | TRAVEL_SPEED | VELOCITY,
                    Facing::AlongVelocity | Facing::AcrossVelocity => VELOCITY,
                    _ => Attributes::NONE,
                },
                Geometry::Model(model) if model.pointing == Pointing::Orientation => ORIENTATION,
                Geometry::Model(_) => VELOCITY,
                _ => Attributes::NONE,
            }
    }

    /// How many vec4s each particle stores for this renderer.
    pub fn columns(&self) -> u32 {
        match &self.geometry {
            Geometry::Trail(trail) => trail.columns(),
            Geometry::Beam(beam) => 1 + 2 * beam.knots,
            _ => 0,
        }
    }

    /// Whether this renderer is drawn in [`Phase::Opaque`](crate::Phase::Opaque).
    pub fn writes_depth(&self) -> bool {
        self.material.passes.iter().any(|pass| pass.depth_write)
    }

    pub fn is_light(&self) -> bool {
        matches!(self.geometry, Geometry::Light(_))
    }

    /// Whether this renderer can be culled by its instance's bounds. Lights cannot, and nor can points, whose size is
    /// in pixels.
    pub fn is_bounded(&self) -> bool {
        !self.is_light() && !self.billboard().is_some_and(|billboard| billboard.points)
    }

    /// How many quads are drawn for each particle. A mesh is reported as the six faces of its bounding box.
    pub fn quads_each(&self) -> u32 {
        match &self.geometry {
            Geometry::Billboard(_) => 1,
            Geometry::Trail(trail) => trail.quads(),
            Geometry::Beam(beam) => beam.quads,
            Geometry::Model(_) => 6,
            Geometry::Light(_) => 0,
        }
    }
}

/// Checks a pass, and gives its built-in textures their images.
fn prepare_pass(pass: &mut Pass) -> Result<(), CompileError> {
    at_most("the number of textures in a pass", pass.layers.len(), limits::TEXTURE_LAYERS)?;
    if let Some(shader) = &pass.shader {
        at_most("the count of a shader's `numbers`", shader.numbers.len(), limits::CUSTOM_NUMBERS)?;
        in_range(shader.numbers.iter().copied())?;
    }
    let point = pass.point;
    in_range([pass.alpha_test.1, point.size, point.min, point.max.unwrap_or(0.0)])?;
    in_range(point.attenuation.unwrap_or_default())?;
    in_range(pass.colour.unwrap_or_default().to_array())?;
    for layer in &mut pass.layers {
        in_range(layer.border.to_array().into_iter().chain([layer.period]))?;
        at_most("the number of frames", layer.frames.len(), limits::TEXTURE_FRAMES)?;
        if layer.frames.is_empty() {
            return Err("a texture layer has no frames".into());
        }
        for texture in layer.frames.iter_mut().filter(|texture| texture.image.is_none()) {
            let name = &texture.name;
            texture.image = Some(assets::generated(name).ok_or_else(|| {
                let hint = suggestion(name, assets::generated_names());
                format!("the texture `{name}` has no image, and is not built in{hint}")
            })?);
        }
    }
    Ok(())
}
