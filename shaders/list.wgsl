// Turns masks and counts into work lists and indirect arguments. The reference stepper has no
// slots, so this has no twin.

// A pool's indirect arguments.
struct Arguments {
    per_page: array<u32, 3>,
    per_birth: array<u32, 3>,
    per_sort_tile: array<u32, 3>,
    draw: array<u32, 5>,
}

@group(0) @binding(11) var<storage, read_write> arguments: array<Arguments>;

// With one thread for each page: hands its free slots to the planned births, lowest slot first,
// and lists the page if it then holds any particle. Marks are wiped.
@compute @workgroup_size(64)
fn list(@builtin(global_invocation_id) thread: vec3u) {
    let page = thread.x;
    if page >= this_round.pages {
        if page < this_round.scanned {
            atomicStore(&pages[page].alive[0], 0u);
            atomicStore(&pages[page].alive[1], 0u);
        }
        return;
    }
    let owner = owners[pages[page].owner];
    let pool_page = pools[owner.pool].first_page;
    let first = pool_page + owner.first_page;
    var birth = (page - first) * PAGE - (count_before(page).x - count_before(first).x);
    var used = 0u;
    for (var word = 0u; word < 2u; word++) {
        var alive = atomicLoad(&pages[page].alive[word]);
        atomicAnd(&pages[page].remnants[word], alive);
        while alive != NONE && birth < owner.births {
            let bit = firstTrailingBit(~alive);
            let slot = (page - pool_page) * PAGE + word * 32u + bit;
            free_slots[pool_page * PAGE + owner.first_birth + birth] = slot;
            alive |= 1u << bit;
            birth++;
        }
        atomicStore(&pages[page].alive[word], alive);
        atomicStore(&pages[page].gaps[word], 0u);
        atomicStore(&pages[page].marked[word], 0u);
        used |= alive;
    }
    if used != 0u {
        let entry = atomicAdd(&counters[owner.pool].pages_in_use, 1u);
        in_use[pool_page + entry] = vec2u(page - pool_page, owner.instance);
    }
}

// A folded dispatch of enough workgroups for `items`.
fn fold(items: u32, per_group: u32) -> array<u32, 3> {
    let groups = (items + per_group - 1u) / per_group;
    return array(min(groups, ROW), (groups + ROW - 1u) / ROW, 1u);
}

// With one thread for each pool, after `list`.
@compute @workgroup_size(64)
fn size_dispatches(@builtin(global_invocation_id) thread: vec3u) {
    let index = thread.x;
    if index >= this_round.pools {
        return;
    }
    pools[index].births = atomicExchange(&counters[index].births, 0u);
    pools[index].pages_in_use = atomicExchange(&counters[index].pages_in_use, 0u);
    arguments[index].per_birth = fold(pools[index].births, 64u);
    arguments[index].per_page = fold(pools[index].pages_in_use * STRIPES, 64u);
}

// With one thread for each pool, after an update's last scan.
@compute @workgroup_size(64)
fn size_draws(@builtin(global_invocation_id) thread: vec3u) {
    let index = thread.x;
    if index >= this_round.pools {
        return;
    }
    let before = count_before(pools[index].first_page).x;
    let live = count_before(pools[index].first_page + pools[index].page_count).x - before;
    pools[index].live = live;
    pools[index].live_before = before;
    let blocks = (live + QUADS_PER_BLOCK - 1u) / QUADS_PER_BLOCK;
    arguments[index].draw = array(6u * min(live, QUADS_PER_BLOCK), blocks, 0u, 0u, 0u);
    arguments[index].per_sort_tile = fold(live, SORT_TILE);
}
