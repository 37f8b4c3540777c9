//! What either back end reports.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};

use crate::compile::{NONE, Program};
use crate::cpu::Particle;

/// One particle after its last step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ParticleState {
    /// The index of its template in the effect.
    pub template: usize,
    /// The index of its emitter in the effect.
    pub emitter: usize,
    /// Births from that emitter before it.
    pub number: u32,
    /// Whether it carries an emitter.
    pub carrier: bool,
    /// In the template's [`Space`](crate::effect::Space).
    pub position: Vec3,
    /// Units per second, in the same space.
    pub velocity: Vec3,
    /// RGBA, in the effect's [`ColourSpace`](crate::effect::ColourSpace).
    pub colour: Vec4,
    /// Full width and height.
    pub size: Vec2,
    /// In radians.
    pub spin: f32,
    /// Its cell of the renderer's sheet.
    pub cell: u32,
    /// Seconds of its life used.
    pub age: f32,
    /// Seconds of its life in all.
    pub lifetime: f32,
}

impl ParticleState {
    /// Each technique's living particles, in order of emitter and then of birth.
    pub(crate) fn list<'a>(
        techniques: impl Iterator<Item = (&'a Arc<Program>, &'a [Particle])>,
    ) -> Vec<Self> {
        let mut states = Vec::new();
        for (template, (program, particles)) in techniques.enumerate() {
            states.extend(particles.iter().filter(|p| p.remnant == 0).map(|p| Self {
                template,
                emitter: program.emitter_indices[p.emitter as usize],
                number: p.number,
                carrier: program.schedules[p.emitter as usize].emits != NONE,
                position: p.position,
                velocity: p.velocity,
                colour: p.colour,
                size: p.size * p.size_factor,
                spin: p.spin + p.spin_offset,
                cell: p.cell,
                age: p.age(program.order),
                lifetime: p.lifetime,
            }));
        }
        states.sort_unstable_by_key(|state| (state.template, state.emitter, state.number));
        states
    }
}

/// A billboard, or a part of a trail. Its corners are top left, top right, bottom left and bottom
/// right. A trail's top is towards its head.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Quad {
    /// In world space.
    pub corners: [Vec3; 4],
    /// Texture coordinates, with v running down.
    pub uvs: [Vec2; 4],
    /// Those of the cell that the picture is fading into.
    pub next_uvs: [Vec2; 4],
    /// How far it has, from 0 to 1.
    pub blend: f32,
    /// RGBA, as it is blended.
    pub colours: [Vec4; 4],
}

impl Quad {
    /// Whether it is one of those that a trail has no use for at present.
    pub(crate) fn is_spare(&self) -> bool {
        self.corners[..2] == self.corners[2..]
    }
}

/// Totals over all of an engine's instances.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// Particles alive, with carriers and with the trails that have outlived theirs.
    pub live: u64,
    /// Births that quotas have refused so far.
    pub dropped: u64,
}
