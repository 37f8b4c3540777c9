//! Twin of `shaders/nudge.wgsl`.

use glam::Vec3;

use super::{Population, Step, fields::Body};
use crate::instances::WorldForces;

pub(super) fn nudge(population: &mut Population, step: Step, weather: &WorldForces) {
    let Step { template, frame, round, .. } = step;
    let was_nudged = std::mem::replace(
        &mut population.world_fields,
        frame.world_fields != 0 && template.channels != 0,
    );
    if !population.world_fields {
        // The GPU just stops reading what it has stored.
        if was_nudged {
            population.particles.iter_mut().for_each(|p| p.world_drift = Vec3::ZERO);
        }
        return;
    }
    for p in population.particles.iter_mut().filter(|p| p.lingering == 0) {
        let m = p.coming_moment(step);
        let pose = frame.pose_within(round, frame.length - m.dt);
        let mut body = Body::of(p, p.world_shake, template.space, &pose);
        for field in weather.fields.iter().filter(|field| field.channels & template.channels != 0) {
            body.feel(&m, &pose, field, weather.grids);
        }
        (p.world_drift, p.world_shake) = body.settle(p, p.world_shake, template, &m, &pose);
    }
}
