//! What a spawned particle takes from its trigger's event. Twin: `shaders/sim/inherit.wgsl`.

use glam::{BVec3, Quat, Vec3};

use super::Step;
use crate::abi::{Particle, ParticleEvent};
use crate::effect::{Inherited, Space, StepOrder};
use crate::math::{normalise, rotate};

pub(super) fn takes(inherits: u32, what: Inherited) -> bool {
    inherits >> what as u32 & 1 != 0
}

/// Converts an event from world space to the space in which the template's particles move.
pub(super) fn event_in_template_space(
    mut event: ParticleEvent,
    Step { template, frame, round, .. }: Step,
) -> ParticleEvent {
    if template.space == Space::Local {
        let pose = frame.pose_within(round, 0.0);
        event.position = pose.point_to_local(event.position);
        event.velocity = pose.vector_to_local(event.velocity);
        event.normal = pose.direction_to_local(event.normal);
    }
    event
}

/// Overwrites a newborn's attributes after it has been placed and launched. `speed` is the launch speed from its
/// emitter.
pub(super) fn inherit(
    p: &mut Particle,
    order: StepOrder,
    event: &ParticleEvent,
    inherits: u32,
    rotation: Quat,
    speed: f32,
) {
    use Inherited::*;
    let takes = |what| takes(inherits, what);
    if takes(Position) {
        (p.position, p.rest_position) = (event.position, event.position);
    }
    if takes(Velocity) || takes(ScaledVelocity) {
        p.velocity =
            if takes(Velocity) { event.velocity } else { rotate(rotation, event.velocity) * speed };
        p.heading = normalise(p.velocity);
    }
    if takes(Life) {
        p.inherit_life(order, event.lifetime, event.life_left);
    }
    if takes(Colour) {
        (p.colour, p.birth_colour) = (event.colour, event.colour);
    }
    if takes(Cell) {
        (p.cell, p.next_cell) = (event.cell, event.cell);
    }
    if takes(Mass) {
        p.mass = event.mass;
    }
    if takes(Orientation) {
        p.orientation = event.orientation;
    }
    p.size = Vec3::select(BVec3::from([Width, Height, Depth].map(takes)), event.size, p.size);
}
