// Gives each entry its key in the view's order. Twin: src/reference/order.rs.
//
// A key is a depth. The particles of an effect's *anchor* rank keep their own. A particle of a later rank is pulled
// forward just far enough to be in front of all earlier ranks of its instance, and one of an earlier rank is pushed back.

import package::abi::{PLACED_BY_DISTANCE, PLACED_TOGETHER, SORT_TILE};
import package::abi::bindings::{draws, instances, order, view_order, view_uniform};
import package::abi::dispatch::unfold;
import package::abi::pages::is_set;
import package::math::exact::{dot3, inverse_root, mad, no_fma, no_fma3, reciprocal};
import package::render::bounds::from_ordered_bits;
import package::render::order::entries::far_to_near_key;

// Ranges are (far, near). This one is empty.
const NO_RANGE = vec2f(-1e37, 1e37);

// Returns the range of depths of one rank of an instance, or with `which` 1 that of its squared distances.
fn load_range(instance: u32, rank: u32, which: u32) -> vec2f {
    let bits = order[view_order.first_range + 2u * (instance * view_order.most_ranks + rank) + which];
    return select(vec2f(from_ordered_bits(bits.x), from_ordered_bits(~bits.y)), NO_RANGE, bits.x == 0u);
}

fn range_length(range: vec2f) -> f32 {
    return max(no_fma(range.x - range.y), 0.0);
}

// Returns the depths that a rank's keys have before they are pulled or pushed. `origin` is the instance's depth.
fn key_range(instance: u32, row: u32, rank: u32, origin: f32) -> vec2f {
    let depths = load_range(instance, rank, 0u);
    if depths.x >= depths.y && is_set(draws[row].together_ranks, rank) {
        // The ends of the range move as particles are born and die. The origin is steady, so it serves if it is near them.
        let margin = range_length(depths) * 0.25;
        return vec2f(clamp(origin, no_fma(depths.y - margin), no_fma(depths.x + margin)));
    }
    // Particles that are sorted by distance need a range of keys even if they all have one depth.
    let squares = load_range(instance, rank, 1u);
    let least = no_fma(range_length(squares) * inverse_root(clamp(squares.x, 1e-24, 1e36))) * 0.0078125;
    return vec2f(depths.x, select(min(depths.y, no_fma(depths.x - least)), depths.y, depths.x < depths.y));
}

// The particles of a rank that are moved keep their order, within this share of their range. With much less, they would
// all pass another effect at once, which pops.
const SQUEEZE = 0.25;

// `own` is what the particle's renderer sorts it by.
fn view_depth(own: f32, instance: u32, row: u32) -> f32 {
    let draw = &draws[row];
    let frame = &instances[instance].frame;
    let position = no_fma3(no_fma3(frame.origin - view_uniform.origin) + frame.translation);
    let origin = dot3(no_fma3(position - view_uniform.eye), view_uniform.forward);
    let keys = key_range(instance, row, draw.rank, origin);
    let by_distance = draw.placing == PLACED_BY_DISTANCE;
    let range = select(keys, load_range(instance, draw.rank, 1u), by_distance);
    var share = saturate(no_fma(no_fma(range.x - own) * reciprocal(clamp(range_length(range), 1e-12, 1e18))));
    var depth = select(own, mad(share, -range_length(keys), keys.x), by_distance);
    if draw.placing == PLACED_TOGETHER {
        share = 0.5;
        depth = min(max(origin, keys.y), keys.x);
    }

    // An anchor with no particles hands over to the next rank.
    var rank = draw.anchor_rank;
    while rank + 1u < draw.ranks && load_range(instance, rank, 0u).y == NO_RANGE.y {
        rank++;
    }
    // Pushing back is pulling forward with negated depths.
    let is_later = draw.rank > rank;
    var limit = NO_RANGE.y;
    for (; rank != draw.rank; rank = select(rank - 1u, rank + 1u, is_later)) {
        let passed = key_range(instance, row, rank, origin);
        limit = min(select(-passed.x, passed.y, is_later), mad(range_length(passed), -SQUEEZE, limit));
    }
    let squeezed = mad(range_length(keys) * SQUEEZE, -select(no_fma(1.0 - share), share, is_later), limit);
    return select(max(depth, -squeezed), min(depth, squeezed), is_later);
}

// This takes one workgroup for each tile.
@compute @workgroup_size(64)
fn place_entries(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let end = min((unfold(group) + 1u) * SORT_TILE, view_order.count);
    for (var entry = unfold(group) * SORT_TILE + lane; entry < end; entry += 64u) {
        let owner = order[view_order.first_owner + entry];
        order[entry].x = far_to_near_key(view_depth(from_ordered_bits(~order[entry].x), owner.x, owner.y));
    }
}
