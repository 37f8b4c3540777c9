// Writes a ring's record. Twin: src/reference/ring.rs.
//   0           the centre, and whether the ring is hidden
//   1 to 3      its axes. The first two have the start and the end of the arc, in turns
//   4, 5        the radii and the heights of the outer, the middle and the inner circle
//   6 to 8      their colours

import package::abi::bindings::records;
import package::generated::{ring_shape};
import package::render::alignment::aligned_axes;
import package::render::merged_batch::record_row;
import package::render::shown::{
    Extent, EMPTY_EXTENT, in_world, is_absent, rewind_particle, shown_context, sphere_extent, tinted,
};

struct RingShape {
    radii: vec3f,
    heights: vec3f,
    arc: vec2f,
    colours: array<vec4f, 3>,
}

fn ring_extent(slot: u32) -> Extent {
    var p = rewind_particle(slot);
    if is_absent(&p) {
        return EMPTY_EXTENT;
    }
    let cx = shown_context(&p);
    let shape = ring_shape(&p, cx);
    let axes = aligned_axes(&p);
    let reach = abs(shape.radii) * length(axes[0]) + abs(shape.heights) * length(axes[1]);
    return sphere_extent(in_world(p.position), max(max(reach.x, reach.y), reach.z));
}

// Returns the particle's position in world space, for sorting, and in `w` whether it shows.
fn write_ring(index: u32, slot: u32) -> vec4f {
    var p = rewind_particle(slot);
    let cx = shown_context(&p);
    let shape = ring_shape(&p, cx);
    let axes = aligned_axes(&p);
    let centre = vec4f(in_world(p.position), f32(is_absent(&p)));
    var rows = array(
        centre, vec4f(axes[0], shape.arc.x), vec4f(axes[1], shape.arc.y), vec4f(axes[2], 0.0),
        vec4f(shape.radii, 0.0), vec4f(shape.heights, 0.0),
        tinted(p.colour * shape.colours[0]), tinted(p.colour * shape.colours[1]), tinted(p.colour * shape.colours[2]),
    );
    for (var nth = 0u; nth < 9u; nth++) {
        records[record_row(index) + nth] = bitcast<vec4u>(rows[nth]);
    }
    return vec4f(centre.xyz, 1.0 - centre.w);
}
