// Cuts the sorted entries into slices, and groups them by batch. Slices are drawn from far to near, and each has a draw
// for every turn of every batch. So a slice must end wherever an entry's turn comes before that of the entry behind it.
// Tests compare the picture with a painter's algorithm, so this has no twin.

import package::abi::{SORT_TILE, LISTING_WHOLE_BATCH};
import package::abi::bindings::{draws, order, view_order};
import package::abi::dispatch::unfold;
import package::generated::SLICED;
import package::render::order::entries::far_to_near_key;
import package::render::order::keys::load_range;
import package::render::order::sort::{LANES, count_at, digit_counts, lane_totals, sorted, sum_before, tile_count};
import package::render::size_draws::set_count;

// The consecutive entries that one thread of `count_breaks` takes.
const RUN = SORT_TILE / LANES;
// After `regroup`, a key says from this bit up which of its batch's draws has the entry. The next sort ignores those bits.
const PIECE_SHIFT = 24u;

// Returns the instance and the batch of the entry that is `nth` from the back.
fn owner_at(nth: u32) -> vec2u {
    return order[view_order.first_owner + order[nth].y];
}

// Returns which turn of the batch in `row` draws the entry that is `nth` from the back.
fn turn_at(nth: u32, row: u32) -> u32 {
    var low = 1u;
    var high = draws[row].turns;
    while low < high {
        let middle = (low + high) / 2u;
        let has_begun = far_to_near_key(bitcast<f32>(order[draws[row].first_turn + middle].x)) <= order[nth].x;
        low = select(low, middle + 1u, has_begun);
        high = select(middle, high, has_begun);
    }
    return low - 1u;
}

// Returns the place of that turn among the draws of a slice. Batches that have no turns are drawn first.
fn draw_index_at(nth: u32, row: u32) -> u32 {
    let draw = &draws[row];
    return select(order[draw.first_turn + turn_at(nth, row)].y + draw.draw_offset, 0u, draw.turns == 0u);
}

// Bit 0 of the result is a break, where a slice must end. Bit 16 is a gap, where one instance's particles lie wholly
// behind the next one's. `owner` is that of entry `nth`.
fn break_between(behind: vec2u, owner: vec2u, nth: u32) -> u32 {
    var result = 0u;
    if any(behind != owner) {
        // Every pass of a far instance must come before the first pass of a near one.
        let restarts_passes = behind.y == owner.y && draws[owner.y].has_ordered_passes != 0u;
        let far_end = load_range(owner.x, draws[owner.y].rank, 0u).x;
        let is_gap = behind.x != owner.x && load_range(behind.x, draws[behind.y].rank, 0u).y > far_end;
        let goes_back = behind.y != owner.y && draw_index_at(nth, owner.y) < draw_index_at(nth - 1u, behind.y);
        result = u32(goes_back || restarts_passes) | (u32(is_gap) << 16u);
    }
    return result;
}

fn unpack_breaks(packed: u32) -> vec2u {
    return vec2u(packed & 0xffffu, packed >> 16u);
}

// Counts breaks and gaps, with one workgroup for each tile. A tile's totals take the place of the counts of digits 0
// and 1, for `scan_digits`. The counts before each run follow them, and `sorted` has the counts within a run.
@compute @workgroup_size(LANES)
fn count_breaks(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let tile = unfold(group);
    if tile >= tile_count() {
        return;
    }
    let start = min(tile * SORT_TILE + lane * RUN, view_order.count);
    var behind = owner_at(max(start, 1u) - 1u);
    var total = 0u;
    for (var nth = start; nth < min(start + RUN, view_order.count); nth++) {
        let owner = owner_at(nth);
        total += break_between(behind, owner, nth);
        sorted[nth].x = total;
        behind = owner;
    }
    lane_totals[lane] = total;
    workgroupBarrier();
    let before = sum_before(lane);
    digit_counts[count_at(tile, 2u + lane)] = before;
    if lane == LANES - 1u {
        digit_counts[count_at(tile, 0u)] = unpack_breaks(before + total).x;
        digit_counts[count_at(tile, 1u)] = unpack_breaks(before + total).y;
    }
}

// Every break starts a slice if there are enough. Otherwise gaps get up to three quarters of the slices, since a wrong
// order shows most between instances that lie apart, and the rest are spread evenly over the breaks.
fn slice_at(nth: u32) -> u32 {
    let tile = nth / SORT_TILE;
    let in_tile = unpack_breaks(digit_counts[count_at(tile, 2u + nth % SORT_TILE / RUN)] + sorted[nth].x);
    let passed = vec2u(digit_counts[count_at(tile, 0u)], digit_counts[count_at(tile, 1u)]) + in_tile;
    let total = vec2u(digit_counts[0], digit_counts[1]);
    let cuts = view_order.slices - 1u;
    let most = cuts * 3u / 4u;
    // Where there are more gaps than breaks, most gaps need no cut.
    let at_gaps = select(min(total.y, most), 0u, total.y > most && total.y >= total.x);
    let shares = passed * vec2u(cuts - at_gaps, at_gaps) / max(total, vec2u(1u));
    return select(shares.x + shares.y, passed.x, total.x <= cuts);
}

// Gives each entry a key by which a further sort groups the entries and keeps their order: its batch, or for separate
// instances its population's first entry. It takes one workgroup for each tile.
@compute @workgroup_size(LANES)
fn regroup(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let end = min((unfold(group) + 1u) * SORT_TILE, view_order.count);
    for (var nth = unfold(group) * SORT_TILE + lane; nth < end; nth += LANES) {
        let owner = owner_at(nth);
        var key = select(owner.y, owner.x, view_order.by_population != 0u);
        if SLICED {
            key |= (slice_at(nth) * draws[owner.y].turns + turn_at(nth, owner.y)) << PIECE_SHIFT;
        }
        sorted[nth] = vec2u(key, order[nth].y);
    }
}

// Returns how many of the `count` regrouped entries from `first` on are in their batch's draws before `piece`.
fn entries_before(first: u32, count: u32, piece: u32) -> u32 {
    var low = 0u;
    var high = count;
    while low < high {
        let middle = (low + high) / 2u;
        let is_earlier = (order[first + middle].x >> PIECE_SHIFT) < piece;
        low = select(low, middle + 1u, is_earlier);
        high = select(middle, high, is_earlier);
    }
    return low;
}

// Fills in the draws of the slices, which follow the batches' own rows. It takes one thread for each.
@compute @workgroup_size(64)
fn size_slices(@builtin(global_invocation_id) thread: vec3u) {
    let row = thread.x / view_order.draws_each;
    if row >= view_order.batches {
        return;
    }
    let whole = &draws[row];
    let is_one_entry = whole.listing == LISTING_WHOLE_BATCH;
    let entries = select(whole.count, 1u, is_one_entry);
    let piece = thread.x % view_order.draws_each;
    let first = entries_before(whole.first_entry, entries, piece);
    let count = entries_before(whole.first_entry, entries, piece + 1u) - first;
    let draw = &draws[view_order.batches + thread.x];
    draw.first = select(first, 0u, is_one_entry);
    draw.first_entry = whole.first_entry;
    draw.listing = whole.listing;
    draw.indices = whole.indices;
    draw.quad_indices = whole.quad_indices;
    draw.both_windings = whole.both_windings;
    draw.composite = vec4u(3u, count, 0u, 0u);
    set_count(view_order.batches + thread.x, count * select(1u, whole.count, is_one_entry));
}
