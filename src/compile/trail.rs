//! Compiles trail and beam renderers into their constants and the flags that specialise their shaders.

use glam::{Vec4, vec4};

use super::{CompileError, bounded};
use crate::effect::{Beam, Mapping, Trail};
use crate::limits;
use crate::ops::affectors::tick_rate;
use crate::ops::{CompiledColour, Rows, Scalar, Values, at_most, parts};

#[derive(Clone, Debug)]
pub(crate) struct CompiledTrail {
    /// The first row has nodes per unit of distance, life in seconds, and texture repeats per node. The second is the
    /// fade.
    pub rows: [Vec4; 2],
    pub nodes: u32,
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
    pub(super) fn new(trail: &Trail, values: &mut Values) -> Result<Self, CompileError> {
        let Trail { nodes, smoothness, inherit_width, inherit_colour, .. } = *trail;
        let sizes = 1e-4..=1e6;
        bounded("spacing", trail.spacing, sizes.clone())?;
        bounded("life", trail.life, sizes.clone())?;
        bounded("nodes", nodes, 2..=limits::TRAIL_QUADS)?;
        bounded("smoothness", smoothness, 1..=limits::TRAIL_QUADS)?;
        at_most("`nodes` times `smoothness`", nodes * smoothness, limits::TRAIL_QUADS)?;
        let repeats = match trail.mapping {
            Mapping::Stretch | Mapping::Across => 0.0,
            Mapping::Tile(length) => {
                bounded("mapping", length, sizes).map(|()| trail.spacing / length)?
            }
        };
        values.begin_part(parts::TRAIL);
        let rows = [vec4(trail.spacing.recip(), trail.life, repeats, 0.0), trail.fade];
        let (width, colour) = values.without_particle("a trail", |values| {
            (values.scalar(&trail.width), values.colour(&trail.colour))
        });
        values.admit(&Rows(rows.into()));
        values.admit(&width);
        values.admit(&colour);
        values.end_part()?;
        Ok(Self {
            rows,
            nodes,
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
        self.nodes * self.smoothness
    }

    /// How many vec4s a particle stores for its trail: one of counters, two for each node and for the head, and then
    /// their widths, four to a vec4.
    pub fn columns(&self) -> u32 {
        1 + 2 * (self.nodes + 1) + (self.nodes + 1).div_ceil(4)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct CompiledBeam {
    /// The deviation along each axis, and ticks per second.
    pub settings: Vec4,
    pub quads: u32,
    pub knots: u32,
    pub jumps: bool,
    pub transposed: bool,
}

impl CompiledBeam {
    pub(super) fn new(beam: &Beam, values: &mut Values) -> Result<Self, CompileError> {
        let Beam { quads, knots, deviation, interval, jumps, transposed, .. } = *beam;
        bounded("quads", quads, 2..=limits::TRAIL_QUADS)?;
        bounded("knots", knots, 0..=limits::TRAIL_QUADS)?;
        let settings = deviation.extend(tick_rate(interval));
        values.admit(&settings);
        values.end_part()?;
        Ok(Self { settings, quads, knots, jumps, transposed })
    }
}
