//! Applies the host's force fields. Twin: `shaders/sim/apply_world_fields.wgsl`.

use glam::Vec3;

use super::{Population, Step};
use crate::abi::FieldState;
use crate::abi::Particle;
use crate::effect::Anchor;
use crate::instances::WorldForces;
use crate::ops::{Context, FieldSum, Globals};

pub(super) fn apply_world_fields(
    population: &mut Population,
    step: Step,
    globals: &Globals,
    forces: &WorldForces,
) {
    let channels = step.template.channels;
    let acts = step.frame.world_fields != 0 && channels != 0;
    let acted_before = std::mem::replace(&mut population.world_fields, acts);
    if !acts {
        // The GPU stops reading the stored drift, which has the same effect as clearing it.
        if acted_before {
            population.particles.iter_mut().for_each(|p| p.world_drift = Vec3::ZERO);
        }
        return;
    }
    let states: Vec<_> = forces.fields.iter().map(|state| placed_field(state, step)).collect();
    for p in population.particles.iter_mut().filter(|p| p.lingering == 0) {
        // Only `update` ages the particle, so the timer is advanced on a copy.
        let cx = &Context { eval: Particle::clone(p).advance_timer(globals), globals };
        let mut sum = FieldSum::begin(p, cx, p.world_shake);
        let fields = forces.sources.iter().zip(&states);
        for (field, state) in fields.filter(|(_, state)| state.channels & channels != 0) {
            sum.add(cx, field, state, forces.grids);
        }
        (p.world_drift, p.world_shake) = sum.end(p, cx);
    }
}

/// One of the host's fields as it is at the end of this step. It moves evenly during an update's steps.
fn placed_field(state: &FieldState, Step { frame, round, .. }: Step) -> FieldState {
    let mut field = *state;
    if field.anchor == Anchor::World as u32 {
        (field.position, field.anchor) =
            (field.position - frame.origin, FieldState::ANCHOR_SIMULATION);
    }
    if field.moved != 0 {
        let left = 1.0 - (round + 1) as f32 / frame.due as f32;
        field.position += (state.last_position - state.position) * left;
        field.rotation =
            (state.rotation + (state.last_rotation - state.rotation) * left).normalize();
    }
    field
}
