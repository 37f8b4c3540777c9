// Writes a beam's record, which has the same layout as a trail's. Its joints run from the start to the end, and then along
// each branch. Twin: src/reference/beam.rs.

import package::abi::{Particle, SLACK, SPACE_LOCAL};
import package::abi::bindings::{constant, records, view_uniform};
import package::abi::current::current_frame;
import package::abi::frame::{seconds_after, vector_to_world};
import package::generated::{
    BEAM_AT, BEAM_QUADS, BENDS, BRANCHES, BRANCH_QUADS, JAGS_AT, KNOTS, QUADS_EACH, STRIP_COLUMN, ROUGH,
    SHARP, SPACE, beam_colour, beam_from, beam_to, beam_width,
};
import package::math::exact::{mad, no_fma};
import package::math::random::{child_key, random, random_perpendicular};
import package::math::vector::{normalise, normalise_or};
import package::ops::origin::effect_scale;
import package::ops::value::EvalContext;
import package::render::merged_batch::record_row;
import package::render::shown::{
    Extent, EMPTY_EXTENT, extent_union, in_world, is_absent, rewind_particle, shown_context, sphere_extent, tinted,
    view_direction_at,
};
import package::sim::columns::load_column;

// One particle's beam. Points along it are measured from its start.
struct BeamPath {
    slot: u32,
    start: vec3f,
    end: vec3f,
    // The key for the random numbers that change at each tick.
    key: u32,
    cx: EvalContext,
}

fn beam_path(slot: u32, p: ptr<function, Particle>) -> BeamPath {
    let cx = shown_context(p);
    let start = beam_from(p, cx);
    let seconds = mad(current_frame.length, SLACK, seconds_after(current_frame, current_frame.due));
    let tick = u32(min(no_fma(seconds * constant(BEAM_AT).w), 1e9));
    return BeamPath(slot, start, beam_to(p, cx) - start, child_key(p.key, tick), cx);
}

// Returns a control point. The points are the start, the knots and the end, and `nth` is clamped to them.
fn knot_at(path: BeamPath, nth: i32) -> vec3f {
    let inner = u32(clamp(nth, 1, i32(max(BENDS, 1u))));
    var knot = load_column(path.slot, STRIP_COLUMN + min(2u * inner - 1u, 2u * KNOTS)).xyz;
    if KNOTS != BENDS {
        let side = constant(BEAM_AT).xyz * effect_scale() * random_perpendicular(path.end, path.key, 3u * inner);
        knot = path.end * (f32(inner) / f32(BENDS + 1u)) + side;
    }
    return select(select(knot, path.end, nth > i32(BENDS)), vec3f(0.0), nth <= 0);
}

// Returns the position and the tangent, at a joint, of the Catmull-Rom spline or the straight lines through the control points.
fn beam_spline(path: BeamPath, joint: u32) -> mat2x3f {
    let nth = min(joint * (BENDS + 1u) / BEAM_QUADS, BENDS);
    let t = f32(joint * (BENDS + 1u) - nth * BEAM_QUADS) / f32(BEAM_QUADS);
    let start = knot_at(path, i32(nth));
    let rise = knot_at(path, i32(nth) + 1) - start;
    let leaving = (start + rise - knot_at(path, i32(nth) - 1)) * 0.5;
    if SHARP {
        return mat2x3f(start + rise * t, select(rise, leaving, t == 0.0));
    }
    let arriving = (knot_at(path, i32(nth) + 2) - start) * 0.5;
    let square = 3.0 * rise - 2.0 * leaving - arriving;
    let cube = leaving + arriving - 2.0 * rise;
    return mat2x3f(start + ((cube * t + square) * t + leaving) * t, (3.0 * cube * t + 2.0 * square) * t + leaving);
}

// A random offset across `along`, of a length up to 1.
fn jag(along: vec3f, key: u32) -> vec3f {
    return random_perpendicular(along, key, 0u) * random(key, 3u);
}

// As `beam_spline`, with the roughness. That leaves the tangent alone, so that the strip does not twist.
fn trunk_point(path: BeamPath, joint: u32) -> mat2x3f {
    var point = beam_spline(path, joint);
    if ROUGH {
        let roughness = select(constant(JAGS_AT).x * effect_scale(), 0.0, joint % BEAM_QUADS == 0u);
        point[0] += jag(path.end, child_key(path.key, joint)) * roughness;
    }
    return point;
}

struct BeamJoint {
    point: vec3f,
    tangent: vec3f,
    // The share of the way along the beam, and the factor on its width there.
    along: f32,
    width: f32,
}

// Each branch has two joints of no width before its own: one where the strip has ended, and one at its root.
fn beam_joint(path: BeamPath, joint: u32) -> BeamJoint {
    if BRANCHES == 0u || joint <= BEAM_QUADS {
        let point = trunk_point(path, joint);
        return BeamJoint(point[0], point[1], f32(joint) / f32(BEAM_QUADS), 1.0);
    }
    let branch = (joint - BEAM_QUADS - 1u) / (BRANCH_QUADS + 3u);
    let nth = (joint - BEAM_QUADS - 1u) % (BRANCH_QUADS + 3u);
    if nth == 0u && branch == 0u {
        return BeamJoint(path.end, path.end, 1.0, 0.0);
    }
    let key = child_key(~path.key, branch - u32(nth == 0u));
    let piece = select(max(nth, 2u) - 2u, BRANCH_QUADS, nth == 0u);
    let root = u32(no_fma(mad(random(key, 4u), 0.65, 0.1) * f32(BEAM_QUADS)));
    let jags = constant(JAGS_AT);
    let share = jags.y * (0.5 + 0.5 * random(key, 5u));
    let span = (path.end * jags.z + random_perpendicular(path.end, key, 0u) * (length(path.end) * jags.w)) * share;
    let t = f32(piece) / f32(BRANCH_QUADS);
    let stray = jag(span, child_key(key, piece)) * select(length(span) * 0.8 / f32(BRANCH_QUADS), 0.0, piece == 0u);
    let along = min(f32(root) / f32(BEAM_QUADS) + share * t, 1.0);
    return BeamJoint(trunk_point(path, root)[0] + span * t + stray, span, along, select(0.6 * (1.0 - t), 0.0, nth < 2u));
}

// The context of a beam's curves at a joint.
fn joint_context(path: BeamPath, joint: BeamJoint) -> EvalContext {
    var cx = path.cx;
    cx.life = joint.along;
    return cx;
}

fn beam_half_width(p: ptr<function, Particle>, path: BeamPath, joint: BeamJoint) -> f32 {
    let scale = select(1.0, current_frame.mean_scale, SPACE == SPACE_LOCAL);
    return p.size.x * scale * 0.5 * joint.width * beam_width(p, joint_context(path, joint));
}

fn beam_extent(slot: u32) -> Extent {
    var p = rewind_particle(slot);
    let path = beam_path(slot, &p);
    var extent = EMPTY_EXTENT;
    for (var nth = 0u; nth <= QUADS_EACH && !is_absent(&p); nth++) {
        let joint = beam_joint(path, nth);
        extent = extent_union(extent, sphere_extent(in_world(path.start + joint.point), abs(beam_half_width(&p, path, joint))));
    }
    return extent;
}

// Returns the particle's position in world space, for sorting, and in `w` whether it shows.
fn write_beam(index: u32, slot: u32) -> vec4f {
    var p = rewind_particle(slot);
    let path = beam_path(slot, &p);
    let repeats = dot(constant(JAGS_AT + 1u).xy, vec2f(1.0, length(path.end)));
    for (var nth = 0u; nth <= QUADS_EACH; nth++) {
        let joint = beam_joint(path, select(nth, 0u, is_absent(&p)));
        let point = in_world(path.start + joint.point);
        let tangent = normalise(select(joint.tangent, vector_to_world(current_frame, joint.tangent), SPACE == SPACE_LOCAL));
        // A particle that has died has no meaningful size or colour.
        let half_width = select(beam_half_width(&p, path, joint), 0.0, is_absent(&p)) * view_uniform.handedness;
        let side = normalise_or(cross(view_direction_at(point), tangent), vec3f(0.0)) * half_width;
        let colour = beam_colour(&p, joint_context(path, joint));
        let at = record_row(index) + nth * 3u;
        records[at] = bitcast<vec4u>(vec4f(point + side, joint.along * repeats));
        records[at + 1u] = bitcast<vec4u>(vec4f(point - side, joint.along * repeats));
        records[at + 2u] = bitcast<vec4u>(select(tinted(p.colour * colour), vec4f(0.0), is_absent(&p)));
    }
    return vec4f(in_world(p.position), f32(!is_absent(&p)));
}
