//! Applies the host's force fields. Twin: `shaders/sim/apply_world_fields.wgsl`.

use glam::Vec3;

use super::{Population, Step};
use crate::abi::Particle;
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
    for p in population.particles.iter_mut().filter(|p| p.lingering == 0) {
        // Only `update` ages the particle, so the timer is advanced on a copy.
        let cx = &Context { eval: Particle::clone(p).advance_timer(globals), globals };
        let mut sum = FieldSum::begin(p, cx, p.world_shake);
        let fields = forces.sources.iter().zip(&forces.fields);
        for (field, state) in fields.filter(|(_, state)| state.channels & channels != 0) {
            sum.add(cx, field, state, forces.grids);
        }
        (p.world_drift, p.world_shake) = sum.end(p, cx);
    }
}
