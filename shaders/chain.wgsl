// Affectors that need the next older particle. They run when a step's ranks are closed, and each
// has a kernel, since it needs all that the one before has done. Twin: src/reference/chain.rs.

// A unit's particles, by rank.
struct Line {
    population: u32,
    first_slot: u32,
    count: u32,
    dt: f32,
}

// Which particles a chain has: none of the `spared` emitters', and only those with these flags.
struct Links {
    spared: vec2u,
    flagged: u32,
}

fn is_carried(line: Line, emitters: vec2u) -> bool {
    var found = false;
    for (var nth = 0u; nth < populations[line.population].state.listed && !found; nth++) {
        found = is_set(emitters, nth_carrier(line.population, nth).emitter);
    }
    return found;
}

fn line_of(stripe: Stripe) -> Line {
    let population = pages[stripe.page].population;
    let first = population_page(stripe.page);
    let count = count_before(first + populations[population].page_count).x - count_before(first).x;
    let frame = frame_for(stripe);
    return Line(population, populations[population].first_page * PAGE, select(0u, count, this_round.index < frame.due), frame.length);
}

// The slot with this rank, or NONE if it has only a trail or a particle that is passed over.
fn slot_at(line: Line, rank: u32, links: Links) -> u32 {
    let slot = neighbour_slots[pool.first_neighbour + line.first_slot + rank].ranked;
    let lingering = is_set(remnant_mask(pool.first_page + slot / PAGE), slot % PAGE);
    let flagged = (load_words(slot, STATE).x & links.flagged) == links.flagged;
    return select(slot, NONE, lingering || !flagged || is_set(links.spared, columns[address(slot, IDENTITY)].x % EMITTERS));
}

// `lengths` holds the length of a link, and that at which it breaks.
fn chain(line: Line, lengths: vec4f, links: Links) {
    var leader = vec4f(0.0);
    for (var rank = 0u; rank < line.count; rank++) {
        let slot = slot_at(line, rank, links);
        if slot == NONE {
            continue;
        }
        var p = load_particle(slot);
        let offset = no_fma3(p.position - leader.xyz);
        let gap = magnitude(offset);
        if leader.w != 0.0 && gap > lengths.x && gap < lengths.y && !has(p, FROZEN) {
            let pulled = mad3(offset, ratio(lengths.x, gap), leader.xyz);
            p.drift += (pulled - p.position) / line.dt;
            p.position = pulled;
            store_state(slot, p);
        }
        leader = vec4f(p.position, 1.0);
    }
}

// Neighbours are reading its position, so only what changes is stored.
fn align(line: Line, slot: u32, resize: bool, links: Links) {
    let p = load_particle(slot);
    if slot_at(line, p.rank, links) == NONE {
        return;
    }
    var leader = NONE;
    for (var rank = p.rank; rank > 0u && leader == NONE; rank--) {
        leader = slot_at(line, rank - 1u, links);
    }
    let offset = load_column(select(leader, slot, leader == NONE), POSITION).xyz - p.position;
    store_column(slot, ORIENTATION, vec4f(unit(offset), p.orientation.w));
    if resize {
        store_column(slot, SHAPE, vec4f(p.size.x, length(offset), p.spin, p.spin_speed));
    }
}

@compute @workgroup_size(64)
fn index_by_age(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let stripe = stripe_of(group, lane);
    let first = pool.first_neighbour + populations[pages[stripe.page].population].first_page * PAGE;
    for (var bit = stripe.first; bit < PAGE; bit += STRIPES) {
        if is_set(stripe.alive, bit) {
            neighbour_slots[first + columns[address(stripe.base + bit, IDENTITY)].w].ranked = stripe.base + bit;
        }
    }
}

// Each link depends on the one before, so the thread with the oldest particle pulls them all.
@compute @workgroup_size(64)
fn pull_chains(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let stripe = stripe_of(group, lane);
    let line = line_of(stripe);
    let oldest = neighbour_slots[pool.first_neighbour + line.first_slot].ranked - stripe.base;
    if oldest < PAGE && oldest % STRIPES == stripe.first && is_set(stripe.alive, oldest) {
        chains(line);
    }
}

@compute @workgroup_size(64)
fn align_all(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let stripe = stripe_of(group, lane);
    let line = line_of(stripe);
    for (var bit = stripe.first; bit < PAGE && line.count != 0u; bit += STRIPES) {
        if is_set(stripe.alive, bit) {
            alignments(line, stripe.base + bit);
        }
    }
}
