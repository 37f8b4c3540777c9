// Writes the joints from each particle of a ribbon to the next newer one, with one thread for each record. They have the
// layout of a trail's. Twin: src/reference/ribbon.rs.

import package::abi::bindings::{batch, records, view_uniform};
import package::generated::{OWN_AXIS, QUADS_EACH, STRETCHES};
import package::math::vector::{normalise, normalise_or};
import package::render::merged_batch::record_row;
import package::render::shown::view_direction_at;

// How many records before and after its own a particle looks through.
const RIBBON_WINDOW = 1024u;

// A node is four rows: the position and the ribbon's key, which is 0 if the particle is not drawn; the axis and the width;
// the colour; and `u`.
fn node_row(record: u32) -> u32 {
    return record_row(record) + 3u * (QUADS_EACH + 1u);
}

fn node_value(record: u32, nth: u32) -> vec4f {
    return bitcast<vec4f>(records[node_row(record) + nth]);
}

// What lies on one side of a particle in its ribbon.
struct RibbonSide {
    // The records of the next two particles. Where the ribbon ends, its last one repeats.
    nearest: vec2u,
    length: f32,
}

// Looks through `count` records, forwards or with a `step` of −1 backwards.
fn ribbon_side(record: u32, count: u32, step: i32) -> RibbonSide {
    let own = records[node_row(record)];
    var side = RibbonSide(vec2u(record), 0.0);
    var last = bitcast<vec3f>(own.xyz);
    var found = 0u;
    for (var nth = 1; nth <= i32(min(count, RIBBON_WINDOW)) && own.w != 0u && (STRETCHES || found < 2u); nth++) {
        let other = u32(i32(record) + nth * step);
        let node = records[node_row(other)];
        if node.w == own.w {
            side.nearest = select(side.nearest, vec2u(other), vec2u(found) <= vec2u(0u, 1u));
            side.length += distance(last, bitcast<vec3f>(node.xyz));
            last = bitcast<vec3f>(node.xyz);
            found++;
        }
    }
    return side;
}

// The tangent at a particle runs from the one before to the one after. It is as long as the piece, so that the curve does
// not loop where particles are unevenly spaced.
fn ribbon_tangent(before: u32, after: u32, chord: vec3f) -> vec3f {
    return normalise(node_value(after, 0u).xyz - node_value(before, 0u).xyz) * length(chord);
}

@compute @workgroup_size(64)
fn join_ribbons(@builtin(global_invocation_id) thread: vec3u) {
    let record = thread.x;
    if record >= batch.count {
        return;
    }
    let population = records[record_row(record + 1u) - 1u].yz;
    let older = ribbon_side(record, record - population.x, -1);
    let newer = ribbon_side(record, population.x + population.y - 1u - record, 1);
    let next = newer.nearest.x;
    let start = node_value(record, 0u).xyz;
    let chord = node_value(next, 0u).xyz - start;
    let leaving = ribbon_tangent(older.nearest.x, next, chord);
    let arriving = ribbon_tangent(record, newer.nearest.y, chord);
    // The strip runs from the newer particle back, as a trail does.
    for (var joint = 0u; joint <= QUADS_EACH; joint++) {
        let t = select(1.0 - f32(joint) / f32(QUADS_EACH), 0.0, next == record);
        let point = start + chord * t + ((leaving - chord) * (1.0 - t) - (arriving - chord) * t) * (t * (1.0 - t));
        let axis_width = mix(node_value(record, 1u), node_value(next, 1u), t);
        var side = -normalise(axis_width.xyz);
        if !OWN_AXIS {
            let tangent = normalise(mix(leaving, arriving, t));
            side = normalise_or(cross(view_direction_at(point), tangent), vec3f(0.0)) * view_uniform.handedness;
        }
        var u = mix(node_value(record, 3u).x, node_value(next, 3u).x, t);
        if STRETCHES {
            u = (newer.length - length(chord) * t) / max(newer.length + older.length, 1e-12);
        }
        let at = record_row(record) + joint * 3u;
        records[at] = bitcast<vec4u>(vec4f(point - side * (axis_width.w * 0.5), u));
        records[at + 1u] = bitcast<vec4u>(vec4f(point + side * (axis_width.w * 0.5), u));
        records[at + 2u] = bitcast<vec4u>(mix(node_value(record, 2u), node_value(next, 2u), t));
    }
}
