// Takes the place of `size_draws` after `splat`: places the particles that are left for quads.

@group(0) @binding(31) var<storage, read_write> sieve: array<vec2u>;
@group(0) @binding(32) var<uniform> pool: PoolRow;

// One workgroup, in which each thread takes a run of the sieve's blocks.
@compute @workgroup_size(64)
fn size_fallback(@builtin(local_invocation_index) lane: u32) {
    let pages = draws[0].end_page - draws[0].first_page;
    let run = (pages + 64u * SIEVE_BLOCK - 1u) / (64u * SIEVE_BLOCK) * SIEVE_BLOCK;
    let end = min((lane + 1u) * run, pages);
    var total = 0u;
    for (var page = lane * run; page < end; page += SIEVE_BLOCK) {
        total += sieve[sieve_rows(page).x].x;
    }
    totals[lane].x = total;
    workgroupBarrier();

    var count = 0u;
    for (var earlier = 0u; earlier < lane; earlier++) {
        count += totals[earlier].x;
    }
    for (var page = lane * run; page < end; page += SIEVE_BLOCK) {
        sieve[sieve_rows(page).x].y = count;
        count += sieve[sieve_rows(page).x].x;
    }
    if lane == 63u {
        set_count(0u, count, fold(select(pool.pages_in_use * STRIPES, 0u, count == 0u), 64u));
    }
}
