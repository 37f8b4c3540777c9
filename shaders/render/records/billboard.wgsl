// Writes a billboard's record, whose layout render/quad.wgsl gives. Twin: src/reference/billboard.rs.

import package::abi::{Particle, FACING_MOTION, SPACE_LOCAL};
import package::abi::bindings::{billboard, records, view_uniform};
import package::abi::current::current_frame;
import package::abi::frame::vector_to_world;
import package::generated::{CULLS, FACING, MADE_LOCALLY, OWN_AXES, SHEET, SPACE, SPINS_QUAD};
@if(VECTORS_VARY) import package::generated::varying_vectors;
import package::math::exact::{dot3, no_fma, turns};
import package::math::vector::{axis_angle, direction_weight, normalise, rotate};
import package::render::facing::facing_axes;
import package::render::merged_batch::record_row;
import package::render::quad::{Quad, HIDDEN};
import package::render::shown::{
    Extent, EMPTY_EXTENT, greatest_scale, in_world, is_absent, rewind_particle, shown_context, shown_normal, sphere_extent,
    tinted, view_direction_at,
};

fn outside_frustum(centre: vec3f, radius: f32) -> bool {
    var outside = false;
    for (var side = 0u; side < 6u; side++) {
        let plane = view_uniform.planes[side];
        outside |= dot3(plane.xyz, centre) < -no_fma(plane.w + radius);
    }
    return outside;
}

// The billboard's `direction` and `up` for a particle.
@if(VECTORS_VARY) fn billboard_vectors(p: ptr<function, Particle>) -> mat2x3f {
    return varying_vectors(p, shown_context(p));
}

@if(!VECTORS_VARY) fn billboard_vectors(p: ptr<function, Particle>) -> mat2x3f {
    return mat2x3f(billboard.direction, billboard.up);
}

// Moves the particle to the space that its quad is built in: the instance's if MADE_LOCALLY, or else the world's.
fn to_quad_space(p: ptr<function, Particle>) {
    p.position = select(in_world(p.position), p.position, MADE_LOCALLY);
    if SPACE == SPACE_LOCAL && !MADE_LOCALLY {
        p.velocity = vector_to_world(current_frame, p.velocity);
        p.normal = vector_to_world(current_frame, shown_normal(p));
        p.size *= current_frame.mean_scale;
    }
    if FACING == FACING_MOTION {
        // Seen end on, a stretched quad would stand out as a long streak.
        let side_on = direction_weight(cross(view_direction_at(p.position), p.travel_direction));
        p.size.y += billboard.stretch * p.travel_speed * side_on;
    }
}

fn make_quad(slot: u32) -> Quad {
    var p = rewind_particle(slot);
    let vectors = billboard_vectors(&p);
    to_quad_space(&p);
    let axes = facing_axes(&p, vectors);
    var quad = Quad();
    quad.centre = p.position;
    quad.right = axes[0] * p.size.x;
    quad.up = axes[1] * p.size.y;
    quad.size = p.size.xy;
    quad.colour = tinted(p.colour);
    quad.cell = p.cell;
    quad.next_cell = p.next_cell;
    quad.blend = p.blend;
    quad.spin = turns(p.spin) - round(turns(p.spin));
    if SPINS_QUAD {
        let roll = axis_angle(normalise(cross(axes[0], axes[1])), -quad.spin);
        quad.right = rotate(roll, quad.right);
        quad.up = rotate(roll, quad.up);
    }
    var radius = max(p.size.x, p.size.y);
    if MADE_LOCALLY {
        quad.centre = in_world(quad.centre);
        quad.right = vector_to_world(current_frame, quad.right);
        quad.up = vector_to_world(current_frame, quad.up);
        radius *= greatest_scale();
    }
    quad.hidden = is_absent(&p) || (CULLS && outside_frustum(quad.centre, no_fma(radius)));
    return quad;
}

// Returns a box that contains the quad whichever way it faces.
fn billboard_extent(slot: u32) -> Extent {
    var p = rewind_particle(slot);
    let sides = abs(p.size.xy) * greatest_scale() + vec2f(0.0, abs(billboard.stretch) * p.travel_speed);
    let vectors = billboard_vectors(&p);
    let direction = max(length(vectors[0]), 1.0);
    let axes = direction * direction * max(length(vectors[1]), 1.0);
    if is_absent(&p) {
        return EMPTY_EXTENT;
    }
    return sphere_extent(in_world(p.position), dot(sides, abs(billboard.origin - 0.5) + 0.5) * axes);
}

// Returns the particle's position in world space, for sorting, and in `w` whether it shows.
fn write_billboard(index: u32, slot: u32) -> vec4f {
    let quad = make_quad(slot);
    let at = record_row(index);
    let colour = vec2u(pack2x16float(quad.colour.rg), pack2x16float(quad.colour.ba));
    let spin = select(bitcast<u32>(quad.spin), HIDDEN, quad.hidden);
    records[at] = vec4u(bitcast<vec3u>(quad.centre), spin);
    if OWN_AXES {
        records[at + 1u] = vec4u(bitcast<vec3u>(quad.right), colour.x);
        records[at + 2u] = vec4u(bitcast<vec3u>(quad.up), colour.y);
    } else {
        records[at + 1u] = vec4u(bitcast<vec2u>(quad.size), colour);
    }
    if SHEET {
        records[at + 2u + u32(OWN_AXES)] = vec4u(quad.cell, quad.next_cell, bitcast<u32>(quad.blend), 0u);
    }
    return vec4f(quad.centre, f32(!quad.hidden));
}
