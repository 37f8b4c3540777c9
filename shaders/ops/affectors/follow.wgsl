// What an emitter's `follows` does: its particles keep up with the instance or with their parent.
// Twin: src/ops/affectors/follow.rs.

import package::abi::{Particle, OWN_POPULATION, SPACE_LOCAL};
import package::abi::bindings::{populations, this_round};
import package::abi::current::{current_frame, current_population};
import package::abi::frame::followed_pose;
import package::generated::SPACE;
import package::math::vector::{conjugate, quat_product, rotate, rotation_delta};
import package::ops::neighbours::neighbour_entry;
import package::ops::particle::displace;
import package::ops::step_order::stays_put;
import package::ops::value::EvalContext;

fn take_along(p: ptr<function, Particle>, cx: EvalContext, shift: vec3f) {
    displace(p, cx, shift);
    p.birth_position += shift;
}

// Moves a particle as far as a `point` of the instance has moved in this step. With `turning`, that point is
// where the particle is.
fn follow_instance(p: ptr<function, Particle>, cx: EvalContext, point: vec3f, turning: bool) {
    let frame = current_frame;
    let before = followed_pose(frame, this_round.index, frame.length - cx.dt);
    let arm = select(rotate(before.rotation, point), p.position - before.translation, turning);
    let share = cx.dt / (frame.path_steps * frame.length);
    // The turn comes from the chord that `followed_pose` moves along. As the quotient of two nearly equal rotations, it
    // would be mostly rounding error. `radius` is the length that `before.rotation` had on the chord.
    let middle = (frame.start_rotation + frame.end_rotation) * 0.5;
    let radius = dot(middle, middle) / dot(middle, before.rotation);
    let change = quat_product((frame.end_rotation - frame.start_rotation) * share, conjugate(before.rotation));
    let around = rotation_delta(normalize(change + vec4f(0.0, 0.0, 0.0, radius)), arm);
    let along = (frame.end - frame.start) * share;
    if !stays_put(p) && SPACE != SPACE_LOCAL {
        take_along(p, cx, along + select(vec3f(0.0), around, any(frame.start_rotation != frame.end_rotation)));
    }
}

// With `copies`, the particle takes its parent's position and velocity. Otherwise it moves as far as its parent did.
fn follow_parent(p: ptr<function, Particle>, cx: EvalContext, copies: bool) {
    let family = current_population + select(p.parent_population - OWN_POPULATION, 0u, p.parent_population == 0u);
    let parent = neighbour_entry(populations[family].state.first_neighbour + p.parent_slot);
    if p.parent_population == 0u || parent.present == 0u || parent.key != p.parent_key {
        return;
    }
    if copies {
        p.position = parent.position;
        p.velocity = parent.velocity;
    } else if !stays_put(p) {
        take_along(p, cx, parent.ahead - p.parent_position);
        p.parent_position = parent.ahead;
    }
}
