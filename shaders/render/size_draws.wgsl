// Fills in the indirect arguments of one renderer's draws from the last scan, with one thread for each draw.

import package::abi::{QUADS_PER_BLOCK, SORT_TILE};
import package::abi::bindings::draws;
import package::abi::dispatch::fold;
import package::abi::pages::count_before;

@compute @workgroup_size(64)
fn size_draws(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x >= draws[0].rows {
        return;
    }
    let draw = &draws[thread.x];
    let start = count_before(draw.first_page)[draw.culled];
    let count = count_before(draw.end_page)[draw.culled] - start;
    draw.before = count_before(draws[0].first_page)[draw.culled];
    draw.first = start - draw.before;
    set_count(thread.x, count, fold(count, SORT_TILE));
}

fn set_count(row: u32, count: u32, tiles: array<u32, 3>) {
    let draw = &draws[row];
    draw.count = count;
    // One instance of the draw is a block of billboards, or a single trail, beam or model.
    let blocks = draw.indices == 0u;
    draw.index_count = select(draw.indices, 6u * min(count, QUADS_PER_BLOCK), blocks);
    draw.instance_count = select(count, (count + QUADS_PER_BLOCK - 1u) / QUADS_PER_BLOCK, blocks);
    draw.tiles_x = tiles[0];
    draw.tiles_y = tiles[1];
    draw.tiles_z = 1u;
}
