//! Compiles a renderer into a checked material and the geometry that the material is drawn on.

use super::material::{compile_modifiers, prepare_pass};
use super::modifiers::CompiledModifiers;
use super::resolve::ResolvedTemplate;
use super::ring::NORMALS;
use super::{
    CompileError, CompiledBeam, CompiledBillboard, CompiledDecal, CompiledLight, CompiledModel,
    CompiledRibbon, CompiledRing, CompiledTrail, bounded,
};
use crate::abi::attribute::{ORIENTATION, PARENT_KEY, TRAVEL_DIRECTION, TRAVEL_SPEED, VELOCITY};
use crate::abi::{Attributes, RendererUniform};
use crate::effect::{
    Address, ColourSpace, Facing, Mapping, Material, Modifier, Pass, Pointing, Renderer,
    RibbonMapping, Soft, Sorting, Surface,
};
use crate::limits;
use crate::ops::{Argument, CompiledExpression, FragmentInputs, Values, at_most, in_range, parts};

#[derive(Debug)]
pub(crate) struct CompiledRenderer {
    /// Every texture in this material has its image.
    pub material: Material,
    /// For each pass, its custom fragment function, prepared for linking into a shader.
    pub shaders: Vec<Option<String>>,
    pub inputs: FragmentInputs,
    pub modifiers: CompiledModifiers,
    pub layer: i32,
    /// This is never [`Sorting::Auto`].
    pub sorting: Sorting,
    /// Whether that is a sort by depth that [`Sorting::Auto`] chose.
    pub is_auto_sorted: bool,
    pub billboard: RendererUniform,
    pub geometry: Geometry,
    pub needs_birth_order: bool,
    /// Whether its material has a use for the scene's depth.
    pub reads_scene_depth: bool,
}

#[derive(Debug)]
pub(crate) enum Geometry {
    Billboard(CompiledBillboard),
    Trail(CompiledTrail),
    Beam(CompiledBeam),
    Model(CompiledModel),
    Ribbon(CompiledRibbon),
    Ring(CompiledRing),
    Decal(CompiledDecal),
    Light(CompiledLight),
}

impl Geometry {
    /// The values that expansion reads for each particle.
    fn arguments(&self) -> Vec<&dyn Argument> {
        match self {
            Self::Billboard(billboard) => {
                billboard.vectors.iter().flatten().map(|vector| vector as _).collect()
            }
            Self::Beam(beam) => beam.arguments().collect(),
            Self::Ribbon(ribbon) => ribbon.axis.iter().map(|axis| axis as _).collect(),
            Self::Ring(ring) => ring.arguments().collect(),
            Self::Light(light) => vec![&light.range, &light.specular],
            Self::Trail(_) | Self::Model(_) | Self::Decal(_) => Vec::new(),
        }
    }
}

impl CompiledRenderer {
    pub(super) fn for_template(
        resolved: &ResolvedTemplate,
        spins: bool,
        values: &mut Values,
    ) -> Result<Vec<Self>, CompileError> {
        let renderers = &resolved.authored.renderers;
        at_most("the number of renderers", renderers.len(), limits::PARTS)?;
        let strips = renderers
            .iter()
            .filter(|renderer| matches!(renderer, Renderer::Trail(_) | Renderer::Beam(_)));
        if strips.clone().any(|renderer| matches!(renderer, Renderer::Beam(_)))
            && strips.count() > 1
        {
            let reason = "a template with a beam cannot have a trail or another beam";
            return Err(CompileError::from(reason).at("renderers"));
        }
        let renderer = |(index, renderer)| {
            Self::new(renderer, index, resolved, spins, values)
                .map_err(|error| error.within("renderer", index, ""))
        };
        renderers.iter().enumerate().map(renderer).collect()
    }

    fn new(
        renderer: &Renderer,
        index: usize,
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
        let mut inputs =
            FragmentInputs::new(&codes, &values.scope).map_err(|error| error.at("material"))?;
        let reads_scene_depth = material.soft.is_some()
            || material.distorts()
            || matches!(renderer, Renderer::Decal(_))
            || codes.iter().any(|code| inputs.gives(code, "scene_depth"));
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
        values.begin_part(parts::FIRST_RENDERER + 2 * index);
        let (layer, sorting) = renderer.order().unwrap_or((0, Sorting::None));
        let (billboard, geometry) = match renderer {
            Renderer::Billboard(billboard) => (
                RendererUniform::new(billboard, linear)?,
                Geometry::Billboard(CompiledBillboard::new(billboard, resolved, spins, values)?),
            ),
            Renderer::Trail(trail) => (
                unused,
                Geometry::Trail(CompiledTrail::new(trail, &resolved.authored.renderers, values)?),
            ),
            Renderer::Beam(beam) => (unused, Geometry::Beam(CompiledBeam::new(beam, values)?)),
            Renderer::Ribbon(ribbon) => {
                (unused, Geometry::Ribbon(CompiledRibbon::new(ribbon, values)?))
            }
            Renderer::Ring(ring) => (unused, Geometry::Ring(CompiledRing::new(ring, values)?)),
            Renderer::Decal(decal) => {
                let decal = CompiledDecal::new(decal)?;
                material.passes.iter_mut().for_each(|pass| pass.depth_write = false);
                (
                    RendererUniform {
                        direction: glam::Vec3::ZERO,
                        origin: decal.cosines,
                        ..unused
                    },
                    Geometry::Decal(decal),
                )
            }
            Renderer::Model(model) => {
                let direction = model.light.as_fixed().unwrap_or_default();
                in_range(direction.to_array())?;
                (
                    RendererUniform { direction, ..unused },
                    Geometry::Model(CompiledModel::new(model, resolved, &mut inputs, values)?),
                )
            }
            Renderer::Light(light) => (
                RendererUniform { direction: glam::Vec3::splat(light.power), ..unused },
                Geometry::Light(CompiledLight::new(light, values)?),
            ),
        };
        if tiles_along_u(renderer) {
            material
                .passes
                .iter_mut()
                .flat_map(|pass| &mut pass.layers)
                .for_each(|layer| layer.address[0] = Address::Wrap);
        }
        values.begin_part(parts::FIRST_RENDERER + 2 * index + 1);
        let modifiers = compile_modifiers(&mut material, &geometry, &mut inputs, values)
            .map_err(|error| error.at("material"))?;
        let sorting = if material.distorts() { Sorting::None } else { sorting };
        let is_auto_sorted = sorting == Sorting::Auto && material.shows_order();
        let sorting = match sorting {
            Sorting::Auto if is_auto_sorted => Sorting::Depth,
            Sorting::Auto => Sorting::None,
            chosen => chosen,
        };
        let needs_birth_order = matches!(geometry, Geometry::Light(_) | Geometry::Ribbon(_))
            || material
                .modifiers
                .iter()
                .any(|modifier| matches!(modifier, Modifier::SelfShadow(_)))
            || sorting != Sorting::None
            || material.passes.iter().any(|pass| pass.blend_family().is_none());
        Ok(Self {
            material,
            shaders,
            inputs,
            modifiers,
            layer,
            sorting,
            is_auto_sorted,
            billboard,
            geometry,
            needs_birth_order,
            reads_scene_depth,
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
                Geometry::Ribbon(_) => 3 * (self.quads_each() + 1) + CompiledRibbon::NODE_ROWS,
                Geometry::Ring(_) => 9,
                Geometry::Model(_) | Geometry::Decal(_) => 4,
                Geometry::Light(_) => 5,
            }
    }

    /// Whether the material needs the time of each record's instance, which then takes a last row. The rows of its inputs come
    /// before that.
    pub fn reads_time(&self) -> bool {
        self.is_modified()
            || self.inputs.rows() > 0
            || self.reads_population()
            || self.material.passes.iter().any(|pass| pass.shader.is_some())
    }

    /// Whether a record needs to find the others of its population, whose range is then in that last row too.
    pub fn reads_population(&self) -> bool {
        matches!(self.geometry, Geometry::Ribbon(_))
            || self.has_modifier(|modifier| matches!(modifier, Modifier::SelfShadow(_)))
    }

    pub fn is_decal(&self) -> bool {
        matches!(self.geometry, Geometry::Decal(_))
    }

    /// The mesh that is drawn for each particle, if one is.
    pub fn mesh(&self) -> Option<&Surface> {
        match &self.geometry {
            Geometry::Model(model) => Some(&model.surface),
            Geometry::Decal(decal) => Some(&decal.cube),
            _ => None,
        }
    }

    pub fn is_modified(&self) -> bool {
        !self.material.modifiers.is_empty()
    }

    pub fn has_modifier(&self, is_wanted: impl Fn(&Modifier) -> bool) -> bool {
        self.material.modifiers.iter().any(is_wanted)
    }

    /// The row of a model's inputs that has its `light`, if that varies.
    pub fn varying_light_row(&self) -> Option<u32> {
        match &self.geometry {
            Geometry::Model(model) => model.varying_light.as_ref().map(|(_, row)| *row),
            _ => None,
        }
    }

    /// Whether light falls on one of its passes.
    pub fn lights(&self, pass: &Pass) -> bool {
        let has_own_light = self.varying_light_row().is_some()
            || (matches!(self.geometry, Geometry::Model(_))
                && self.billboard.direction != glam::Vec3::ZERO);
        pass.lit || has_own_light || self.has_modifier(Modifier::needs_light)
    }

    pub fn is_lit(&self) -> bool {
        self.material.passes.iter().any(|pass| self.lights(pass))
    }

    pub fn casts_shadow(&self) -> bool {
        self.writes_depth()
            || self.has_modifier(|modifier| matches!(modifier, Modifier::CastShadow(_)))
    }

    pub fn is_displaced(&self) -> bool {
        self.has_modifier(|modifier| matches!(modifier, Modifier::Displace(_)))
    }

    /// The attributes that this renderer reads, besides those that every renderer reads.
    pub(super) fn reads(&self) -> Attributes {
        let expressions = self.geometry.arguments().into_iter().flat_map(Argument::expressions);
        self.inputs.reads()
            | expressions.map(CompiledExpression::reads).collect::<Attributes>()
            | match &self.geometry {
                Geometry::Billboard(billboard) => match billboard.facing {
                    Facing::Motion => TRAVEL_DIRECTION | TRAVEL_SPEED | VELOCITY,
                    Facing::AlongVelocity | Facing::AcrossVelocity => VELOCITY,
                    Facing::Normal => NORMALS,
                    _ => Attributes::NONE,
                },
                Geometry::Model(model) if model.pointing == Pointing::Orientation => ORIENTATION,
                Geometry::Model(model) if model.pointing == Pointing::Normal => NORMALS,
                Geometry::Model(_) => VELOCITY,
                Geometry::Ring(ring) => ring.alignment.reads(),
                Geometry::Decal(decal) => decal.alignment.reads(),

                Geometry::Ribbon(ribbon) => PARENT_KEY | ORIENTATION.only_if(ribbon.axis.is_some()),
                _ => Attributes::NONE,
            }
    }

    /// How many vec4s each particle stores for this renderer.
    pub fn columns(&self) -> u32 {
        match &self.geometry {
            Geometry::Trail(trail) => trail.columns(),
            Geometry::Beam(beam) => 1 + 2 * beam.stored_knots(),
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
    /// in pixels, or displaced vertices.
    pub fn is_bounded(&self) -> bool {
        !self.is_light()
            && !self.is_displaced()
            && !self.billboard().is_some_and(|billboard| billboard.points)
    }

    /// How many quads are drawn for each particle. A mesh is reported as the six faces of its bounding box.
    pub fn quads_each(&self) -> u32 {
        match &self.geometry {
            Geometry::Billboard(_) => 1,
            Geometry::Trail(trail) => trail.quads(),
            Geometry::Beam(beam) => beam.all_quads(),
            Geometry::Ribbon(ribbon) => ribbon.smoothness,
            Geometry::Ring(ring) => 2 * ring.segments,
            Geometry::Model(_) | Geometry::Decal(_) => 6,
            Geometry::Light(_) => 0,
        }
    }
}

fn tiles_along_u(renderer: &Renderer) -> bool {
    match renderer {
        Renderer::Trail(trail) => matches!(trail.mapping, Mapping::Tile(_)),
        Renderer::Beam(beam) => matches!(beam.mapping, Some(Mapping::Tile(_))),
        Renderer::Ribbon(ribbon) => matches!(ribbon.mapping, RibbonMapping::Tile(_)),
        _ => false,
    }
}
