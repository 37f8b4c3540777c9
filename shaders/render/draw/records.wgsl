// What the readers of records share.

import package::abi::QUADS_PER_BLOCK;
import package::abi::bindings::{batch, order};
import package::generated::{QUADS_EACH, SORTED};
import package::render::draw::corner::Corner;
@if(BILLBOARD) import package::render::draw::quad::quad_corner as find_corner;
@if(MODEL) import package::render::draw::mesh::mesh_corner as find_corner;
@if(RIBBON) import package::render::draw::joints::joint_corner as find_corner;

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

// A corner of the `nth_quad` of a record.
fn record_corner(record: u32, nth_quad: u32, corner: u32) -> Corner {
    return find_corner(record, nth_quad, corner);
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
