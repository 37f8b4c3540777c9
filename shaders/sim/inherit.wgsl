// What a spawned particle takes from its trigger's event. Twin: src/reference/inherit.rs.

import package::abi::{
    Particle, ParticleEvent, INHERITED_CELL, INHERITED_COLOUR, INHERITED_DEPTH, INHERITED_HEIGHT, INHERITED_LIFE,
    INHERITED_MASS, INHERITED_ORIENTATION, INHERITED_POSITION, INHERITED_SCALED_VELOCITY, INHERITED_VELOCITY,
    INHERITED_WIDTH, SPACE_LOCAL,
};
import package::abi::bindings::this_round;
import package::abi::current::current_frame;
import package::abi::frame::{direction_to_local, point_to_local, pose_within, vector_to_local};
import package::generated::SPACE;
import package::math::vector::{normalise, rotate};
import package::ops::step_order::inherit_life;

// Whether `inherits` has the bit for `what`, which is one of the INHERITED_ constants or AT_EVENT.
fn takes(inherits: u32, what: u32) -> bool {
    return ((inherits >> what) & 1u) != 0u;
}

// Converts an event from world space to the space in which the template's particles move.
fn event_in_template_space(queued: ParticleEvent) -> ParticleEvent {
    var event = queued;
    if SPACE == SPACE_LOCAL {
        let pose = pose_within(current_frame, this_round.index, 0.0);
        event.position = point_to_local(pose, event.position);
        event.velocity = vector_to_local(pose, event.velocity);
        event.normal = direction_to_local(pose, event.normal);
    }
    return event;
}

// Overwrites a newborn's attributes after it has been placed and launched. `speed` is the launch speed from its
// emitter.
fn inherit(p: ptr<function, Particle>, event: ParticleEvent, inherits: u32, rotation: vec4f, speed: f32) {
    if takes(inherits, INHERITED_POSITION) {
        p.position = event.position;
        p.rest_position = event.position;
    }
    if takes(inherits, INHERITED_VELOCITY) || takes(inherits, INHERITED_SCALED_VELOCITY) {
        let scaled = rotate(rotation, event.velocity) * speed;
        p.velocity = select(scaled, event.velocity, takes(inherits, INHERITED_VELOCITY));
        p.heading = normalise(p.velocity);
    }
    if takes(inherits, INHERITED_LIFE) {
        inherit_life(p, event.lifetime, event.life_left);
    }
    if takes(inherits, INHERITED_COLOUR) {
        p.colour = event.colour;
        p.birth_colour = event.colour;
    }
    if takes(inherits, INHERITED_CELL) {
        p.cell = event.cell;
        p.next_cell = event.cell;
    }
    p.mass = select(p.mass, event.mass, takes(inherits, INHERITED_MASS));
    p.orientation = select(p.orientation, event.orientation, takes(inherits, INHERITED_ORIENTATION));
    let sides = vec3(takes(inherits, INHERITED_WIDTH), takes(inherits, INHERITED_HEIGHT), takes(inherits, INHERITED_DEPTH));
    p.size = select(p.size, event.size, sides);
}
