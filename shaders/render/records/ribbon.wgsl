// Writes a particle's node to its ribbon record, after the joints that join_ribbons.wgsl fills in from the nodes.
// Twin: src/reference/ribbon.rs.

import package::abi::SPACE_LOCAL;
import package::abi::bindings::{constant, records};
import package::abi::current::current_frame;
import package::generated::{RIBBON_AT, SPACE, ribbon_axis};
import package::math::random::child_key;
import package::math::vector::{normalise_quat, rotate};
import package::render::join_ribbons::node_row;
import package::render::shown::{
    Extent, EMPTY_EXTENT, greatest_scale, in_world, is_absent, rewind_particle, shown_context, sphere_extent, tinted,
};

// The curve between two particles can bulge beyond both, by a share of their distance that no particle knows by itself.
fn ribbon_extent(slot: u32) -> Extent {
    var p = rewind_particle(slot);
    if is_absent(&p) {
        return EMPTY_EXTENT;
    }
    return sphere_extent(in_world(p.position), abs(p.size.x) * greatest_scale());
}

// Returns the particle's position in world space, for sorting, and in `w` whether it shows.
fn write_ribbon(index: u32, slot: u32) -> vec4f {
    var p = rewind_particle(slot);
    let cx = shown_context(&p);
    var axis = rotate(normalise_quat(p.orientation), ribbon_axis(&p, cx));
    var width = p.size.x;
    if SPACE == SPACE_LOCAL {
        axis = rotate(current_frame.rotation, axis);
        width *= current_frame.mean_scale;
    }
    let centre = in_world(p.position);
    let repeats = constant(RIBBON_AT).x;
    let u = select(-f32(p.number) * repeats, cx.life, repeats == 0.0);
    let at = node_row(index);
    records[at] = vec4u(bitcast<vec3u>(centre), select(child_key(p.parent_key, p.emitter) | 1u, 0u, is_absent(&p)));
    // A particle that has died has no meaningful size or colour.
    records[at + 1u] = bitcast<vec4u>(vec4f(axis, select(width, 0.0, is_absent(&p))));
    records[at + 2u] = bitcast<vec4u>(select(tinted(p.colour), vec4f(0.0), is_absent(&p)));
    records[at + 3u].x = bitcast<u32>(u);
    return vec4f(centre, f32(!is_absent(&p)));
}
