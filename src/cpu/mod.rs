//! The reference stepper. It mirrors the shaders function by function in plain Rust, but keeps
//! whole particles in a `Vec`, oldest first, with no pages, masks or derived attributes.

mod appearance;
mod colliders;
mod emit;
mod exact;
mod expand;
mod facing;
mod fields;
mod forces;
mod launch;
mod motion;
mod nudge;
mod particle;
mod plan;
mod random;
mod schedule;
mod shapes;
mod sprite;
mod stages;
mod steering;
mod strip;
mod trail;
mod update;
mod value;
mod vector;

pub(crate) use expand::{Expander, Record, srgb_to_linear};
pub(crate) use fields::Field;
pub(crate) use particle::{Identity, Particle};
pub(crate) use random::child_key;
pub(crate) use trail::Trails;
pub(crate) use value::number_at;
pub(crate) use vector::{perpendicular, rotate, unit};

use crate::host::{Frame, Weather};
use crate::{compile::Program, effect::StepOrder};
use schedule::Source;

/// One technique of one instance.
#[derive(Default)]
pub(crate) struct Owner {
    seed: u32,
    /// Most particles at once, carriers aside.
    pub quota: u32,
    /// One for each emitter, and then one for each carrier, oldest first.
    sources: Vec<Source>,
    /// Oldest first.
    pub particles: Vec<Particle>,
    pub trails: Trails,
    /// Whether the host's fields acted in the last step.
    nudged: bool,
}

/// One technique's part in the `round`-th step of an update.
#[derive(Clone, Copy)]
pub(crate) struct Step<'a> {
    pub program: &'a Program,
    pub frame: &'a Frame,
    pub round: u32,
}

impl Owner {
    pub fn new(program: &Program, seed: u32) -> Self {
        Self { seed, quota: program.capacity.quota, ..Self::default() }
    }

    /// Takes a step, and returns how many births were refused.
    pub fn step(&mut self, step: Step, weather: &Weather) -> u32 {
        let program = step.program;
        if program.paces_carriers() {
            plan::pace_carriers(self, program);
        }
        if program.order == StepOrder::EmitLast {
            nudge::nudge(self, step, weather);
            update::update(self, step);
        }
        let dropped = plan::plan(self, step);
        emit::emit(self, step);
        if program.order != StepOrder::EmitLast {
            nudge::nudge(self, step, weather);
            update::update(self, step);
        }
        self.trails.lay(program, &self.particles, step.frame.length);
        dropped
    }
}
