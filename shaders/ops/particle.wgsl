// What several ops do to a particle. Twin: src/ops/particle.rs.

import package::abi::{InstanceFrame, Particle, COLLIDED, FROZEN, SPACE_LOCAL};
import package::abi::bindings::{pool, this_round};
import package::abi::current::current_frame;
import package::abi::frame::{vector_to_world, velocity_of};
import package::generated::SPACE;
import package::math::exact::{mad3, no_fma3};
import package::math::random::child_key;
import package::math::vector::normalise;
import package::ops::value::EvalContext;

fn has(p: ptr<function, Particle>, flags: u32) -> bool {
    return (p.flags & flags) != 0u;
}

// Returns the key for the particle's random numbers in this step.
fn step_key_of(p: ptr<function, Particle>) -> u32 {
    return child_key(p.key, ~(current_frame.taken + this_round.index));
}

// Notes the first collision of a step.
fn note_collision(p: ptr<function, Particle>, contact: vec3f, normal: vec3f) {
    if !has(p, COLLIDED) {
        p.contact = contact;
        p.normal = normal;
        p.flags |= COLLIDED;
    }
}

// Moves the particle without changing its velocity. The drift lets drawing and carriers follow that motion.
fn displace(p: ptr<function, Particle>, cx: EvalContext, shift: vec3f) {
    p.position += shift;
    p.rest_position += shift;
    p.drift += shift / max(cx.dt, 1e-9);
}

// Returns the particle's velocity in the last step, including its drift.
fn total_velocity(p: ptr<function, Particle>) -> vec3f {
    let velocity = no_fma3(mad3(p.velocity, pool.config.velocity_scale, p.drift) + p.world_drift);
    return select(velocity, vec3f(0.0), has(p, FROZEN));
}

// A particle at rest keeps its last direction, so that its quad does not snap round.
fn track_travel(p: ptr<function, Particle>, pose: InstanceFrame) {
    var travel = total_velocity(p);
    if SPACE == SPACE_LOCAL {
        travel = vector_to_world(pose, travel) + velocity_of(pose, p.position);
    }
    p.travel_speed = length(travel);
    p.travel_direction = select(p.travel_direction, normalise(travel), p.travel_speed > 1e-4);
}
