//! Compiles ring and decal renderers.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::{CompileError, bounded};
use crate::abi::Attributes;
use crate::abi::attribute::{BIRTH_NORMAL, CONTACT_NORMAL, ORIENTATION, VELOCITY};
use crate::effect::{Alignment, Decal, Mesh, Ring, Surface, Vertex};
use crate::formats::assets::box_corners;
use crate::limits;
use crate::ops::{Argument, CompiledColour, Scalar, Values, surface};

/// What a renderer reads to find the normal that a particle last struck or was born on.
pub(super) const NORMALS: Attributes = Attributes::union(&[BIRTH_NORMAL, CONTACT_NORMAL]);

impl Alignment {
    pub(super) fn reads(self) -> Attributes {
        match self {
            Self::Orientation => ORIENTATION,
            Self::Normal => NORMALS,
            Self::Velocity => VELOCITY,
            Self::Camera => Attributes::NONE,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct CompiledRing {
    pub alignment: Alignment,
    pub segments: u32,
    /// Each of these has the outer circle, the middle one and the inner one.
    pub radii: [Scalar; 3],
    pub heights: [Scalar; 3],
    pub colours: [CompiledColour; 3],
    /// The start and the end, in turns.
    pub arc: [Scalar; 2],
}

impl CompiledRing {
    pub(super) fn new(ring: &Ring, values: &mut Values) -> Result<Self, CompileError> {
        bounded("segments", ring.segments, 1..=limits::TRAIL_QUADS / 2)?;
        let circles = [&ring.outer, &ring.middle, &ring.inner];
        let compiled = Self {
            alignment: ring.alignment,
            segments: ring.segments,
            radii: circles.map(|circle| values.scalar(&circle.radius).per_particle()),
            heights: circles.map(|circle| values.scalar(&circle.height).per_particle()),
            colours: circles.map(|circle| values.colour(&circle.colour)),
            arc: [&ring.start, &ring.end]
                .map(|degrees| values.scalar(&degrees.clone().scaled(1.0 / 360.0)).per_particle()),
        };
        compiled.arguments().for_each(|argument| values.admit(argument));
        values.end_part().map(|()| compiled)
    }

    pub fn arguments(&self) -> impl Iterator<Item = &dyn Argument> {
        let numbers = self
            .radii
            .iter()
            .chain(&self.heights)
            .chain(&self.arc)
            .map(|number| number as &dyn Argument);
        numbers.chain(self.colours.iter().map(|colour| colour as &dyn Argument))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct CompiledDecal {
    pub alignment: Alignment,
    /// The box's extent along its axis, as a share of the particle's width.
    pub depth: f32,
    /// The cosines of the tilts at which it is gone, and up to which it is whole.
    pub cosines: Vec2,
    /// A cube with sides of 1, and the corners of its faces.
    pub cube: Arc<Surface>,
    pub outline: Vec<Vertex>,
}

impl CompiledDecal {
    pub(super) fn new(decal: &Decal) -> Result<Self, CompileError> {
        bounded("depth", decal.depth, 1e-3..=1e3)?;
        bounded("steepest", decal.steepest, 1.0..=180.0)?;
        Ok(Self {
            alignment: decal.alignment,
            depth: decal.depth,
            cosines: Vec2::new(decal.steepest, decal.steepest / 2.0)
                .map(|degrees| degrees.to_radians().cos()),
            cube: surface::of(&Mesh::named("motes:box"))?,
            outline: box_corners([-0.5, 0.5].map(Vec3::splat)),
        })
    }
}
