// What the readers of records share. `find_corner` is that of quad.wgsl, joints.wgsl or mesh.wgsl.

@group(0) @binding(7) var<uniform> batch: DrawRow;
@group(0) @binding(10) var<storage> records: array<vec4u>;
@group(0) @binding(11) var<storage> order: array<vec2u>;

// The record that is drawn `nth`.
fn drawn(nth: u32) -> u32 {
    if SORTED {
        return order[nth].y;
    }
    return nth;
}

// The same within this draw. Past its end, the last one.
fn drawn_here(nth: u32) -> u32 {
    return drawn(batch.first + min(nth, batch.count - 1u));
}

// For a vertex of a draw, whose instance is a block of billboards, or one strip or mesh.
fn nth_of(index: u32, block: u32) -> u32 {
    return select(block * QUADS_PER_BLOCK + index / 4u, block, QUADS_EACH > 1u);
}

fn corner_of(index: u32, block: u32) -> Corner {
    let nth = nth_of(index, block);
    var corner = find_corner(drawn_here(nth), index / 4u, index % 4u);
    // The last block is seldom full.
    corner.hidden |= nth >= batch.count;
    return corner;
}

// A quad whose corners are all here is outside the view.
const COLLAPSED = vec4f(2.0, 2.0, 2.0, 1.0);

// Nothing here decides a count, so exact.wgsl need not hide its zero.
fn constant(at: u32) -> vec4f {
    return vec4f(0.0);
}
