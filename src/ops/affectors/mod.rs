//! The affectors. Those that only scripts need say so in their first line.

mod accelerate;
mod animate;
mod attract_to_surface;
mod average;
pub(crate) mod chain;
pub(crate) mod collide;
pub(crate) mod collide_scene;
mod colour;
mod crackle;
mod crowd;
pub(crate) mod custom;
mod deflect;
mod fade;
mod flipbook;
pub(crate) mod follow;
mod follow_path;
mod gravitate;
mod grow;
mod home;
mod jet;
mod jitter;
mod kick;
mod limit_speed;
mod noise;
mod rebound;
mod rotate;
mod set;
pub(crate) mod size;
mod spin;
mod steer;
mod sway;
mod thrust;
mod tumble;
mod vortex;
mod wrap;

use super::builder::{Builder, Lowered};
use crate::effect::Affector;
use crate::limits;

#[rustfmt::skip]
pub(crate) fn lower(ops: &mut Builder, affector: &Affector) -> Lowered {
    use Affector::*;
    match affector {
        Accelerate { acceleration, strength } => accelerate::lower(ops, acceleration, strength),
        Align { resize } => chain::lower_align(ops, *resize),
        &Animate { first, count, cycle, interval, random_start } => animate::lower(ops, first, count, cycle, interval, random_start),
        AttractToSurface(settings) => attract_to_surface::lower(ops, settings),
        Average { velocity } => average::lower(ops, velocity),
        Chain { length, breaks_at } => chain::lower(ops, length, breaks_at.as_ref()),
        Change { attribute, rate } => set::lower(ops, attribute, rate, true),
        Collide(collider) => collide::lower(ops, collider),
        CollideScene(collider) => collide_scene::lower(ops, collider),
        Colour(tint) => colour::lower(ops, tint),
        Crackle { along, deviation, drift, interval } => crackle::lower(ops, along, deviation, drift, *interval),
        Crowd(settings) => crowd::lower(ops, settings),
        Custom(settings) => custom::lower(ops, settings),
        Deflect { point, normal, bounce } => deflect::lower(ops, point, normal, bounce),
        Fade { rate, late } => fade::lower(ops, rate, late.as_ref()),
        &Flipbook { first, count, playback, random_start } => flipbook::lower(ops, first, count, playback, random_start),
        FollowPath { points } => follow_path::lower(ops, points),
        Frame(frame) => flipbook::lower_frame(ops, frame),
        Gravitate { position, gravity } => gravitate::lower(ops, position, gravity),
        Grow { rate, strength, birth_factor, shrink } => grow::lower(ops, rate, strength, birth_factor, *shrink),
        Home(settings) => home::lower(ops, settings),
        Jet { acceleration } => jet::lower(ops, acceleration),
        Jitter { randomness, chance, keep_speed } => jitter::lower(ops, randomness, chance, *keep_speed),
        Kick { deviation, interval, moves } => kick::lower(ops, deviation, *interval, *moves),
        LimitSpeed(most) => limit_speed::lower(ops, most),
        Named { affector, .. } => lower(ops, affector),
        Noise(settings) => noise::lower(ops, settings),
        Rebound(settings) => rebound::lower(ops, settings),
        &Recede { width, height, depth } => size::lower_recede(ops, [width, height, depth]),
        Rotate { speed, own_speed, angle } => rotate::lower(ops, speed, *own_speed, angle.as_ref()),
        Set { attribute, to } => set::lower(ops, attribute, to, false),
        SetColour(gradient) => colour::lower_set(ops, gradient),
        Size(factor) => size::lower(ops, factor),
        Spin(angle) => spin::lower(ops, angle),
        Steer { axis, speed, random_sign } => steer::lower(ops, axis, speed, *random_sign),
        Sway { acceleration, speed } => sway::lower(ops, acceleration, *speed),
        Thrust { acceleration, stop_at_flip } => thrust::lower(ops, acceleration, *stop_at_flip),
        TintBirthColour(gradient) => colour::lower_tint_birth(ops, gradient),
        Tumble { axis, speed, own_speed } => tumble::lower(ops, axis.as_ref(), speed, *own_speed),
        Vortex { position, axis, speed } => vortex::lower(ops, position, axis, speed),
        Wrap { size, offset } => wrap::lower(ops, size, offset),
    }
}

/// Lowers only the birth ops that store what an affector's step reads. This is for an affector that may act on a particle
/// whose birth it missed.
pub(crate) fn lower_birth_state(ops: &mut Builder, affector: &Affector) {
    match affector {
        Affector::Rotate { speed, own_speed: true, .. } => {
            let speed = ops.angle(speed);
            rotate::store_speed_at_birth(ops, speed);
        }
        Affector::Tumble { axis, speed, .. } => {
            _ = tumble::store_turn_at_birth(ops, axis.as_ref(), speed, false)
        }
        _ => {}
    }
}

/// Ticks per second of a timer with this many seconds between ticks.
pub(crate) fn tick_rate(interval: f32) -> f32 {
    interval.max(limits::SHORTEST_STEP).recip()
}
