//! Compiles trail, ribbon and beam renderers into their constants and the flags that specialise their shaders.

use glam::{Vec3, Vec4, vec4};

use super::{CompileError, bounded};
use crate::effect::{Beam, Mapping, Renderer, Ribbon, RibbonMapping, Trail, Vector};
use crate::limits;
use crate::ops::affectors::tick_rate;
use crate::ops::{Argument, CompiledColour, Rows, Scalar, Scalars, Values, at_most, parts};

#[derive(Clone, Debug)]
pub(crate) struct CompiledTrail {
    /// The first row has nodes per unit of distance, life in seconds, and texture repeats per node. The second is the
    /// fade.
    pub rows: [Vec4; 2],
    /// The nodes that all of the template's trails share, and how many of them this one shows.
    pub nodes: u32,
    pub shown_nodes: u32,
    /// The unit normal of a flat trail.
    pub normal: Option<Scalars>,
    pub lingers: bool,
    pub smoothness: u32,
    pub width: Scalar,
    pub colour: CompiledColour,
    pub inherit_width: bool,
    pub inherit_colour: bool,
    pub tiles: bool,
    pub transposed: bool,
    pub random_colour: bool,
    pub fades: bool,
}

impl CompiledTrail {
    /// `renderers` are all of the template's.
    pub(super) fn new(
        trail: &Trail,
        renderers: &[Renderer],
        values: &mut Values,
    ) -> Result<Self, CompileError> {
        let Trail { nodes, smoothness, inherit_width, inherit_colour, .. } = *trail;
        let sizes = 1e-4..=1e6;
        bounded("spacing", trail.spacing, sizes.clone())?;
        bounded("life", trail.life, sizes.clone())?;
        bounded("nodes", nodes, 2..=limits::TRAIL_QUADS)?;
        bounded("smoothness", smoothness, 1..=limits::TRAIL_QUADS)?;
        let trails = renderers.iter().filter_map(|renderer| match renderer {
            Renderer::Trail(trail) => Some(trail),
            _ => None,
        });
        let spacing = trails
            .clone()
            .map(|trail| trail.spacing.max(*sizes.start()))
            .fold(trail.spacing, f32::min);
        let nodes_of = |trail: &Trail| {
            ((trail.nodes as f32 - 1.0) * (trail.spacing / spacing)).round().min(1e6) as u32 + 1
        };
        let (shown_nodes, nodes) = (nodes_of(trail), trails.map(nodes_of).fold(nodes, u32::max));
        at_most("`nodes` times `smoothness`", shown_nodes * smoothness, limits::TRAIL_QUADS)?;
        let repeats = match trail.mapping {
            Mapping::Stretch | Mapping::Across => 0.0,
            Mapping::Tile(length) => {
                bounded("mapping", length, sizes).map(|()| spacing / length)?
            }
        };
        values.begin_part(parts::TRAIL);
        has_length("normal", trail.normal.as_ref())?;
        let rows = [vec4(spacing.recip(), trail.life, repeats, 0.0), trail.fade];
        let (width, colour, normal) = values.without_particle("a trail", |values| {
            let (width, colour) = (values.scalar(&trail.width), values.colour(&trail.colour));
            (width, colour, trail.normal.as_ref().map(|normal| values.unit_vector(normal)))
        });
        normal.iter().for_each(|normal| values.admit(normal));
        values.admit(&Rows(rows.into()));
        values.admit(&width);
        values.admit(&colour);
        values.end_part()?;
        Ok(Self {
            rows,
            nodes,
            shown_nodes,
            normal,
            lingers: trail.lingers,
            smoothness,
            width,
            colour,
            inherit_width,
            inherit_colour,
            random_colour: trail.random_colour,
            fades: trail.fade != Vec4::ZERO,
            tiles: trail.mapping != Mapping::Stretch,
            transposed: trail.mapping == Mapping::Across,
        })
    }

    pub fn quads(&self) -> u32 {
        self.shown_nodes * self.smoothness
    }

    /// How many vec4s a particle stores for its trail: one of counters, two for each node and for the head, and then
    /// their widths, four to a vec4.
    pub fn columns(&self) -> u32 {
        1 + 2 * (self.nodes + 1) + (self.nodes + 1).div_ceil(4)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct CompiledRibbon {
    /// The unit axis of each particle along which the width lies, unless the strip faces the camera.
    pub axis: Option<Scalars>,
    pub smoothness: u32,
    pub mapping: RibbonMapping,
}

impl CompiledRibbon {
    /// The rows that a record has for its own particle, after its joints.
    pub const NODE_ROWS: u32 = 4;

    pub(super) fn new(ribbon: &Ribbon, values: &mut Values) -> Result<Self, CompileError> {
        bounded("smoothness", ribbon.smoothness, 1..=16)?;
        if let RibbonMapping::Tile(particles) = ribbon.mapping {
            bounded("mapping", particles, 1e-3..=1e6)?;
        }
        has_length("axis", ribbon.axis.as_ref())?;
        let axis = ribbon.axis.as_ref().map(|axis| values.unit_vector(axis).per_particle());
        axis.iter().for_each(|axis| values.admit(axis));
        values.admit(&Vec4::ZERO);
        values.end_part().map(|()| Self {
            axis,
            smoothness: ribbon.smoothness,
            mapping: ribbon.mapping,
        })
    }

    /// The texture's repeats per particle, or 0.
    pub fn repeats(&self) -> f32 {
        match self.mapping {
            RibbonMapping::Tile(particles) => particles.recip(),
            _ => 0.0,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct CompiledBeam {
    /// The deviation along each axis, and ticks per second.
    pub settings: Vec4,
    /// The roughness, the greatest length of a branch, and the cosine and the sine of its angle.
    pub jags: Vec4,
    /// The texture's repeats along the whole beam, and per unit of length.
    pub repeats: Vec4,
    pub quads: u32,
    pub knots: u32,
    pub branches: u32,
    /// The start and the end, where those are given. The knots then follow from the time, and are not stored.
    pub ends: [Option<Scalars>; 2],
    pub width: Scalar,
    pub colour: CompiledColour,
    pub is_sharp: bool,
    pub is_rough: bool,
    pub jumps: bool,
    pub transposed: bool,
}

impl CompiledBeam {
    pub(super) fn new(beam: &Beam, values: &mut Values) -> Result<Self, CompileError> {
        let Beam { quads, knots, deviation, interval, jumps, transposed, branches, .. } = *beam;
        bounded("quads", quads, 2..=limits::TRAIL_QUADS)?;
        bounded("knots", knots, 0..=limits::TRAIL_QUADS)?;
        bounded("branches", branches, 0..=limits::TRAIL_QUADS)?;
        let repeats = match beam.mapping {
            None | Some(Mapping::Across) => Vec4::ZERO,
            Some(Mapping::Stretch) => Vec4::X,
            Some(Mapping::Tile(length)) => {
                bounded("mapping", length, 1e-4..=1e6).map(|()| Vec4::Y / length)?
            }
        };
        let (sine, cosine) = beam.branch_angle.to_radians().sin_cos();
        let compiled = Self {
            settings: deviation.extend(tick_rate(interval)),
            jags: vec4(beam.roughness, beam.branch_length, cosine, sine),
            repeats,
            // A sharp bend needs a joint on each knot.
            quads: if beam.sharp { quads.next_multiple_of(knots + 1) } else { quads },
            knots,
            branches,
            ends: [&beam.from, &beam.to]
                .map(|end| end.as_ref().map(|end| values.vector(end).per_particle())),
            width: values.scalar(&beam.width).per_particle(),
            colour: values.colour(&beam.colour),
            is_sharp: beam.sharp,
            is_rough: beam.roughness != 0.0,
            jumps,
            transposed: transposed || beam.mapping == Some(Mapping::Across),
        };
        at_most(
            "the number of quads in the beam and its branches",
            compiled.all_quads(),
            limits::TRAIL_QUADS,
        )?;
        values.admit(&Rows([compiled.settings, compiled.jags, repeats].into()));
        compiled.arguments().for_each(|argument| values.admit(argument));
        values.end_part().map(|()| compiled)
    }

    /// Whether `v` runs the other way than on a trail, so that a texture along the beam is not mirrored.
    pub fn flips_v(&self) -> bool {
        self.repeats != Vec4::ZERO && !self.transposed
    }

    pub fn arguments(&self) -> impl Iterator<Item = &dyn Argument> {
        let ends = self.ends.iter().flatten().map(|end| end as &dyn Argument);
        ends.chain([&self.width as &dyn Argument, &self.colour])
    }

    pub fn stored_knots(&self) -> u32 {
        if self.ends.iter().all(Option::is_none) { self.knots } else { 0 }
    }

    pub fn branch_quads(&self) -> u32 {
        self.quads.div_ceil(2)
    }

    /// The branches continue the beam's strip. Three quads with no area lead to each.
    pub fn all_quads(&self) -> u32 {
        self.quads + self.branches * (self.branch_quads() + 3)
    }
}

fn has_length(key: &str, direction: Option<&Vector>) -> Result<(), CompileError> {
    match direction.and_then(Vector::as_fixed) {
        Some(Vec3::ZERO) => {
            Err(CompileError::from(format!("`{key}` is zero, so it has no direction")).at(key))
        }
        _ => Ok(()),
    }
}
