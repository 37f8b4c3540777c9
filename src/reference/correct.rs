//! Applies an instance's [`Correction`] to its particles and its populations.
//! Twins: `shaders/sim/correct_particles.wgsl` and `shaders/sim/correct_populations.wgsl`.

use glam::{Quat, Vec3};

use super::Population;
use crate::abi::{Correction, FollowKind, InstanceData, Particle, Pose};
use crate::compile::CompiledTemplate;
use crate::math::{rotate, rotation_delta};

/// A rigid motion: a turn about `pivot`, and then a shift.
#[derive(Clone, Copy, Default)]
struct RigidMotion {
    turn: Quat,
    pivot: Vec3,
    shift: Vec3,
}

impl RigidMotion {
    fn between(start: Pose, end: Pose) -> Self {
        let turns = start.rotation != end.rotation;
        let turn = if turns { end.rotation * start.rotation.conjugate() } else { Quat::IDENTITY };
        Self { turn, pivot: start.translation, shift: end.translation - start.translation }
    }

    fn of(p: &Particle, template: &CompiledTemplate, data: &InstanceData) -> Self {
        let (desc, correction) = (&template.emitter_descs[p.emitter as usize], &data.correction);
        let [from, to] = correction.followed;
        match desc.follows {
            _ if template.config.carried != 0 => Self::default(),
            FollowKind::Transform => Self::between(from, to),
            FollowKind::Point | FollowKind::VaryingPoint => {
                let mut point = desc.followed_point;
                if desc.follows == FollowKind::VaryingPoint {
                    point = point.map(|at| data.parameters[at as usize]);
                }
                let Self { turn, shift, .. } = Self::between(from, to);
                let around = rotation_delta(turn, rotate(from.rotation, point));
                Self { shift: shift + around, ..Self::default() }
            }
            _ if p.born_on_path != 0 && p.lingering == 0 && p.timer < correction.departure_age => {
                let born_at = correction.pose_at(&data.frame, correction.share_at(p.timer));
                Self::between(correction.assumed, born_at)
            }
            FollowKind::Nothing => Self::default(),
        }
    }

    fn move_point(&self, point: &mut Vec3, origin_shift: Vec3) {
        *point += origin_shift;
        *point += self.shift + rotation_delta(self.turn, *point - self.pivot);
    }
}

pub(super) fn correct(
    population: &mut Population,
    template: &CompiledTemplate,
    data: &InstanceData,
) {
    let Correction { shift, kinds, .. } = data.correction;
    let Population { state, event_spawners, particles, trails, .. } = population;
    state.followers_jumped |= kinds & Correction::JUMPED;
    let events = event_spawners.iter_mut().flat_map(|(_, events)| events);
    let points =
        [&mut state.departure, &mut state.arrival, &mut state.destination, &mut state.origin];
    events.map(|event| &mut event.position).chain(points).for_each(|point| *point += shift);
    for p in particles.iter_mut().filter(|_| kinds & template.corrections() != 0) {
        let displacement = RigidMotion::of(p, template, data);
        if template.emitter_descs[p.emitter as usize].follows == FollowKind::Nothing {
            p.velocity = rotate(displacement.turn, p.velocity);
        }
        let trail = trails.paths.get_mut(&p.identity()).into_iter();
        let nodes = trail.flat_map(|trail| trail.nodes.iter_mut().chain([&mut trail.head]));
        let points =
            [&mut p.position, &mut p.birth_position, &mut p.rest_position, &mut p.parent_position];
        for point in nodes.map(|node| &mut node.position).chain(points) {
            displacement.move_point(point, shift);
        }
    }
}
