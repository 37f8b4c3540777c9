// Writes a beam's record, which has the same layout as a trail's. Its joints run from the population's origin to the
// particle. Twin: src/reference/beam.rs.

import package::abi::SPACE_LOCAL;
import package::abi::bindings::{records, view_uniform};
import package::abi::current::current_frame;
import package::abi::frame::vector_to_world;
import package::generated::{KNOTS, QUADS_EACH, RECORD_LENGTH, RIBBON_COLUMN, SPACE};
import package::math::vector::{normalise, normalise_or};
import package::render::shown::{
    Extent, EMPTY_EXTENT, extent_union, greatest_scale, in_world, is_absent, rewind_particle, sphere_extent, tinted,
    view_direction_at,
};
import package::sim::beam::beam_start;
import package::sim::columns::load_column;

// Returns a control point, relative to the beam's start. The points are the start, the knots and the end, and `nth` is
// clamped to them.
fn knot_at(slot: u32, end: vec3f, nth: i32) -> vec3f {
    let knot = load_column(slot, RIBBON_COLUMN + u32(max(2 * min(nth, i32(KNOTS)) - 1, 0))).xyz;
    return select(select(knot, end, nth > i32(KNOTS)), vec3f(0.0), nth <= 0);
}

// Returns the position and the tangent, at a joint, of the Catmull-Rom spline through the control points.
fn beam_spline(slot: u32, end: vec3f, joint: u32) -> mat2x3f {
    let nth = min(joint * (KNOTS + 1u) / QUADS_EACH, KNOTS);
    let t = f32(joint * (KNOTS + 1u) - nth * QUADS_EACH) / f32(QUADS_EACH);
    let start = knot_at(slot, end, i32(nth));
    let rise = knot_at(slot, end, i32(nth) + 1) - start;
    let leaving = (start + rise - knot_at(slot, end, i32(nth) - 1)) * 0.5;
    let arriving = (knot_at(slot, end, i32(nth) + 2) - start) * 0.5;
    let square = 3.0 * rise - 2.0 * leaving - arriving;
    let cube = leaving + arriving - 2.0 * rise;
    return mat2x3f(start + ((cube * t + square) * t + leaving) * t, (3.0 * cube * t + 2.0 * square) * t + leaving);
}

fn beam_extent(slot: u32) -> Extent {
    var p = rewind_particle(slot);
    let start = beam_start(current_frame);
    var extent = EMPTY_EXTENT;
    for (var joint = 0u; joint <= QUADS_EACH && !is_absent(&p); joint++) {
        let point = in_world(start + beam_spline(slot, p.position - start, joint)[0]);
        extent = extent_union(extent, sphere_extent(point, abs(p.size.x) * greatest_scale() * 0.5));
    }
    return extent;
}

// Returns the particle's position in world space, for sorting, and in `w` whether it shows.
fn write_beam(index: u32, slot: u32) -> vec4f {
    var p = rewind_particle(slot);
    let start = beam_start(current_frame);
    let half_width = p.size.x * select(1.0, current_frame.mean_scale, SPACE == SPACE_LOCAL) * 0.5 * view_uniform.handedness;
    for (var joint = 0u; joint <= QUADS_EACH; joint++) {
        let along = beam_spline(slot, p.position - start, select(joint, 0u, is_absent(&p)));
        let point = in_world(start + along[0]);
        let tangent = normalise(select(along[1], vector_to_world(current_frame, along[1]), SPACE == SPACE_LOCAL));
        let side = normalise_or(cross(view_direction_at(point), tangent), vec3f(0.0)) * half_width;
        let at = index * RECORD_LENGTH + joint * 3u;
        records[at] = bitcast<vec4u>(vec4f(point + side, 0.0));
        records[at + 1u] = bitcast<vec4u>(vec4f(point - side, 0.0));
        records[at + 2u] = bitcast<vec4u>(tinted(p.colour));
    }
    return vec4f(in_world(p.position), f32(!is_absent(&p)));
}
