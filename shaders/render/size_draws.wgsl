// Fills in the indirect arguments of a view's draws from the last scan, with one thread for each row. It also gives each
// batch its entries in the view's order.

import package::abi::{LISTING_EACH_RECORD, QUADS_PER_BLOCK, SORT_TILE, LISTING_UNLISTED, LISTING_WHOLE_BATCH};
import package::abi::bindings::{draws, order, view_order};
import package::abi::dispatch::{fold, table_row};
import package::abi::pages::count_before;
import package::generated::ROWS_PER_GROUP;

// The numbers of particles that the scan counts before a draw's first page, and in its pages.
fn scanned_range(row: u32) -> vec2u {
    let draw = &draws[row];
    let start = count_before(draw.first_page)[draw.culled];
    return vec2u(start, count_before(draw.end_page)[draw.culled] - start);
}

@compute @workgroup_size(ROWS_PER_GROUP)
fn size_draws(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let own_row = table_row(group, lane);
    if own_row >= view_order.rows {
        return;
    }
    let draw = &draws[own_row];
    // Entries follow each other as the batches do, which is what decides between equal keys.
    var entries = vec2u(0u);
    var of_batch = vec2u(0u);
    for (var row = select(0u, draw.batch_row, draw.listing == LISTING_UNLISTED); row <= draw.batch_row; row++) {
        of_batch = scanned_range(row);
        let listing = draws[row].listing;
        entries = entries.y + vec2u(0u, select(u32(listing == LISTING_WHOLE_BATCH), of_batch.y, listing == LISTING_EACH_RECORD));
    }
    let own = scanned_range(own_row);
    draw.before = of_batch.x;
    draw.first = own.x - of_batch.x;
    draw.first_entry = entries.x;
    set_count(own_row, own.y);
    if draw.listing == LISTING_WHOLE_BATCH {
        order[entries.x] = vec2u(0x7fffffffu, entries.x);
        order[draw.first_owner + entries.x] = vec2u(draw.instance, own_row);
    }
    if own_row == view_order.last_listed {
        let tiles = fold(entries.y, SORT_TILE);
        view_order.tiles = vec3u(tiles[0], tiles[1], 1u);
        view_order.count = entries.y;
    }
}

fn set_count(row: u32, count: u32) {
    let draw = &draws[row];
    draw.count = count;
    // One instance of the draw is a block of billboards, or a single trail, beam or model.
    let blocks = draw.indices == 0u;
    draw.index_count = select(draw.indices, draw.quad_indices * min(count, QUADS_PER_BLOCK), blocks);
    draw.instance_count = select(count, (count + QUADS_PER_BLOCK - 1u) / QUADS_PER_BLOCK, blocks);
}
