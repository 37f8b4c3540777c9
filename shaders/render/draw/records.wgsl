// Maps a draw's vertex and instance indices to a corner of a record, for every kind of renderer.

import package::abi::{LISTING_EACH_RECORD, QUADS_PER_BLOCK};
import package::abi::bindings::{batch, order, records, view_uniform};
import package::generated::{DEPTH_RANGES, JOINTED, QUADS_EACH, RECORD_LENGTH};
import package::render::draw::corner::Corner;
@if(BILLBOARD) import package::render::draw::quad::quad_corner as find_corner;
@if(MODEL) import package::render::draw::mesh::mesh_corner as find_corner;
@if(RING) import package::render::draw::ring::ring_corner as find_corner;
@if(JOINTS) import package::render::draw::joints::joint_corner as find_corner;

// Returns the index of the record that is `nth` in draw order.
fn sorted_record(nth: u32) -> u32 {
    if batch.listing == LISTING_EACH_RECORD {
        return order[batch.first_entry + nth].y - batch.first_entry;
    }
    return nth;
}

// As `sorted_record`, but `nth` counts from the start of this draw and is clamped to its last record.
fn batch_record(nth: u32) -> u32 {
    return sorted_record(batch.first + min(nth, batch.count - 1u));
}

// Returns how many records of this draw come before a vertex's record. One instance of the draw is a block of
// billboards, or a single trail, beam or model.
fn index_in_batch(index: u32, block: u32) -> u32 {
    return select(block * QUADS_PER_BLOCK + index / 4u, block, QUADS_EACH > 1u || JOINTED);
}

// Returns a corner of one of a record's quads.
fn record_corner(record: u32, nth_quad: u32, corner: u32) -> Corner {
    return find_corner(record, nth_quad, corner);
}

// Whether the host has asked for a range of depths that leaves a quad out. A particle goes by its centre, and each quad
// of a trail or a beam by its first corner.
fn is_out_of_range(record: u32, nth_quad: u32) -> bool {
    if !DEPTH_RANGES {
        return false;
    }
    let point = bitcast<vec3f>(records[record * RECORD_LENGTH + select(0u, nth_quad * 3u, JOINTED)].xyz);
    let depth = dot(point - view_uniform.eye, view_uniform.forward);
    return depth < view_uniform.depths.x || depth >= view_uniform.depths.y;
}

fn vertex_corner(index: u32, block: u32) -> Corner {
    let nth = index_in_batch(index, block);
    let record = batch_record(nth);
    var corner = find_corner(record, index / 4u, index % 4u);
    // The last block is seldom full.
    corner.hidden |= nth >= batch.count || is_out_of_range(record, index / 4u);
    return corner;
}

// A clip position outside the view. A quad is hidden by moving all its corners here.
const COLLAPSED = vec4f(2.0, 2.0, 2.0, 1.0);
