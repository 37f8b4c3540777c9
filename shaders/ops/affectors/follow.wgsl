// What an emitter's `follows` does: its particles keep up with the instance or with their parent.
// Twin: src/ops/affectors/follow.rs.

import package::abi::{Particle, OWN_POPULATION, SPACE_LOCAL};
import package::abi::bindings::{neighbour_slots, populations, this_round};
import package::abi::current::{current_frame, current_population};
import package::abi::frame::followed_pose;
import package::generated::SPACE;
import package::math::vector::{NO_ROTATION, conjugate, quat_product, rotate, rotation_delta};
import package::ops::particle::displace;
import package::ops::step_order::stays_put;
import package::ops::value::EvalContext;

// Moves a particle as far as a `point` of the instance has moved in this step. With `turning`, that point is
// where the particle is.
fn follow_instance(p: ptr<function, Particle>, cx: EvalContext, point: vec3f, turning: bool) {
    let frame = current_frame;
    let after = followed_pose(frame, this_round.index, frame.length);
    let before = followed_pose(frame, this_round.index, frame.length - cx.dt);
    let arm = select(rotate(before.rotation, point), p.position - before.translation, turning);
    // A newborn takes a share of the whole step's turn, since the turn between two near moments is mostly rounding.
    let whole = quat_product(after.rotation, conjugate(followed_pose(frame, this_round.index, 0.0).rotation));
    let turn = normalize(NO_ROTATION + (whole - NO_ROTATION) * (cx.dt / frame.length));
    let around = rotation_delta(turn, arm);
    let along = (frame.end - frame.start) * (cx.dt / (frame.path_steps * frame.length));
    if !stays_put(p) && SPACE != SPACE_LOCAL {
        displace(p, cx, along + select(vec3f(0.0), around, any(frame.start_rotation != frame.end_rotation)));
    }
}

// With `copies`, the particle takes its parent's position and velocity. Otherwise it moves as far as its parent did.
fn follow_parent(p: ptr<function, Particle>, cx: EvalContext, copies: bool) {
    let family = current_population + select(p.parent_population - OWN_POPULATION, 0u, p.parent_population == 0u);
    let parent = neighbour_slots[populations[family].state.first_neighbour + p.parent_slot].entry;
    if p.parent_population == 0u || parent.present == 0u || parent.key != p.parent_key {
        return;
    }
    if copies {
        p.position = parent.position;
        p.velocity = parent.velocity;
    } else if !stays_put(p) {
        displace(p, cx, parent.ahead - p.parent_position);
        p.parent_position = parent.ahead;
    }
}
