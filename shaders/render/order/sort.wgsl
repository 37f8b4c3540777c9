// A stable radix sort of (key, entry) pairs. Each pass sorts by one byte of the key, and runs
// `count_digits`, `scan_digits` and `scatter`. The reference stepper uses the standard library's sort instead.

import package::abi::{DIGITS, SORT_TILE};
import package::abi::bindings::view_order;
import package::abi::dispatch::unfold;

// Which bit this pass's digit starts at.
@group(0) @binding(1) var<uniform> digit_shift: vec4u;
@group(0) @binding(2) var<storage> unsorted: array<vec2u>;
@group(0) @binding(3) var<storage, read_write> sorted: array<vec2u>;
// A total for each digit, and then for each tile a count of each digit.
@group(0) @binding(4) var<storage, read_write> digit_counts: array<u32>;

const LANES = 64u;

var<workgroup> counts: array<atomic<u32>, DIGITS>;
// For each digit, a 64-bit mask of the lanes that hold it in the current row of the tile.
var<workgroup> digit_lanes: array<array<atomic<u32>, 2>, DIGITS>;
var<workgroup> lane_totals: array<u32, LANES>;

fn digit_of(pair: vec2u) -> u32 {
    return (pair.x >> digit_shift.x) % DIGITS;
}

fn count_at(tile: u32, digit: u32) -> u32 {
    return (tile + 1u) * DIGITS + digit;
}

fn tile_count() -> u32 {
    return (view_order.count + SORT_TILE - 1u) / SORT_TILE;
}

// The sum of `lane_totals` over the earlier lanes.
fn sum_before(lane: u32) -> u32 {
    var sum = 0u;
    for (var earlier = 0u; earlier < lane; earlier++) {
        sum += lane_totals[earlier];
    }
    return sum;
}

// Counts how often each digit occurs in each tile, with one workgroup for each tile.
@compute @workgroup_size(LANES)
fn count_digits(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let tile = unfold(group);
    if tile >= tile_count() {
        return;
    }
    let end = min((tile + 1u) * SORT_TILE, view_order.count);
    for (var index = tile * SORT_TILE + lane; index < end; index += LANES) {
        atomicAdd(&counts[digit_of(unsorted[index])], 1u);
    }
    workgroupBarrier();
    for (var digit = lane; digit < DIGITS; digit += LANES) {
        digit_counts[count_at(tile, digit)] = atomicLoad(&counts[digit]);
    }
}

// Replaces each tile's count with the sum over the earlier tiles, with one workgroup for each digit.
@compute @workgroup_size(LANES)
fn scan_digits(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let digit = group.x;
    let run = (tile_count() + LANES - 1u) / LANES;
    let end = min((lane + 1u) * run, tile_count());
    var total = 0u;
    for (var tile = lane * run; tile < end; tile++) {
        total += digit_counts[count_at(tile, digit)];
    }
    lane_totals[lane] = total;
    workgroupBarrier();

    // Only lanes that have tiles do any work, which keeps small sorts cheap.
    if lane * run < end {
        var sum = sum_before(lane);
        for (var tile = lane * run; tile < end; tile++) {
            let count = digit_counts[count_at(tile, digit)];
            digit_counts[count_at(tile, digit)] = sum;
            sum += count;
        }
        if end == tile_count() {
            digit_counts[digit] = sum;
        }
    }
}

// Sets `counts` to the output index of the tile's first pair with each digit.
fn find_digit_offsets(tile: u32, lane: u32) {
    let first = lane * (DIGITS / LANES);
    var total = 0u;
    for (var digit = first; digit < first + DIGITS / LANES; digit++) {
        total += digit_counts[digit];
    }
    lane_totals[lane] = total;
    workgroupBarrier();
    var smaller = sum_before(lane);
    for (var digit = first; digit < first + DIGITS / LANES; digit++) {
        atomicStore(&counts[digit], smaller + digit_counts[count_at(tile, digit)]);
        smaller += digit_counts[digit];
    }
}

// Moves the pairs to their sorted positions. Each workgroup moves one tile, in rows of 64 pairs.
@compute @workgroup_size(LANES)
fn scatter(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let tile = unfold(group);
    if tile >= tile_count() {
        return;
    }
    find_digit_offsets(tile, lane);
    let bit = 1u << (lane % 32u);
    let earlier_lanes = select(vec2u(bit - 1u, 0u), vec2u(~0u, bit - 1u), lane >= 32u);
    let end = min((tile + 1u) * SORT_TILE, view_order.count);
    for (var row = tile * SORT_TILE; row < end; row += LANES) {
        let present = row + lane < end;
        let pair = unsorted[min(row + lane, end - 1u)];
        let digit = digit_of(pair);
        if present {
            atomicOr(&digit_lanes[digit][lane / 32u], bit);
        }
        workgroupBarrier();
        let peers = vec2u(atomicLoad(&digit_lanes[digit][0]), atomicLoad(&digit_lanes[digit][1]));
        let ahead = countOneBits(peers & earlier_lanes);
        let destination = atomicLoad(&counts[digit]) + ahead.x + ahead.y;
        workgroupBarrier();
        if present {
            sorted[destination] = pair;
            atomicAdd(&counts[digit], 1u);
            atomicStore(&digit_lanes[digit][lane / 32u], 0u);
        }
        workgroupBarrier();
    }
}
