//! Twin of `shaders/crowd.wgsl`.

use glam::{Vec3, Vec4};

use super::neighbour_slots::Neighbours;
use super::steering::carry;
use super::value::Moment;
use crate::abi::{NeighbourEntry, Particle};
use crate::compile::Blow;
use crate::effect::StepOrder;
use crate::math::{dot3, unit};

/// `neighbour_slots` has those of each unit.
pub(super) fn keep_up_with_parent(
    p: &mut Particle,
    m: &Moment,
    order: StepOrder,
    neighbour_slots: &[Neighbours],
    copies: bool,
) {
    let unit = p.parent_population.checked_sub(1).map(|unit| &neighbour_slots[unit as usize]);
    let Some(parent) = unit.and_then(|unit| unit.neighbours.get(&p.parent_key)) else { return };
    if copies {
        (p.position, p.velocity) = (parent.position, parent.velocity);
    } else if !p.stays_put(order) {
        carry(p, m, parent.ahead - p.anchor);
        p.anchor = parent.ahead;
    }
}

pub(super) fn gather_all(p: &mut Particle, m: &Moment, centre: Vec3, strength: f32) {
    p.velocity += (centre - p.position) * (strength * m.dt);
}

pub(super) fn flock(p: &mut Particle, m: &Moment, neighbour_slots: &Neighbours, settings: Vec4) {
    let (mut offsets, mut velocities, mut count) = (Vec3::ZERO, Vec3::ZERO, 0f32);
    for (other, weight) in neighbour_slots.around(p.position) {
        let offset = other.position - p.position;
        if other.key != p.key && dot3(offset, offset) < settings.w * settings.w {
            offsets += offset * weight;
            velocities += (other.velocity - p.velocity) * weight;
            count += weight;
        }
    }
    let means = (offsets * settings.x + velocities * settings.z) / count.max(1.0);
    p.velocity += (means - offsets * settings.y) * m.dt;
}

pub(super) fn bump(
    p: &mut Particle,
    neighbour_slots: &Neighbours,
    settings: Vec4,
    blow: Blow,
    spared: u64,
) {
    let Some(own) = neighbour_slots.neighbours.get(&p.key) else { return };
    let touches = |seen: &&NeighbourEntry| {
        let offset = own.position - seen.position;
        let reach = ((own.radius + seen.radius) * settings.x).min(settings.w);
        let matters = match blow {
            Blow::Elastic => dot3(own.velocity - seen.velocity, offset) < 0.0,
            _ => own.velocity != Vec3::ZERO || seen.velocity != Vec3::ZERO,
        };
        dot3(offset, offset) < reach * reach
            && matters
            && seen.key != own.key
            && spared >> seen.emitter & 1 == 0
    };
    let around = neighbour_slots.around(own.position).map(|(seen, _)| seen);
    let Some(other) = around.filter(touches).min_by_key(|seen| seen.rank) else { return };
    let normal = unit(own.position - other.position);
    p.velocity = match blow {
        Blow::Elastic => {
            let share = other.mass / (own.mass + other.mass).max(1e-20);
            p.velocity
                - normal
                    * ((own.velocity - other.velocity).dot(normal) * (1.0 + settings.y) * share)
        }
        Blow::MeanSpeed => {
            normal * other.mass * (own.velocity.length() + other.velocity.length()) * 0.5
        }
        Blow::Angled => normal * other.mass * own.velocity.dot(normal).abs(),
    };
    p.strike((own.position + other.position) * 0.5, normal);
}
