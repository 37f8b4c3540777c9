// The kernels of the affectors that need the next older particle. They run after a step's birth order is compacted, and
// each needs the one before it to have finished. Twin: src/ops/affectors/chain.rs.

import package::abi::{MAX_EMITTERS, NONE, PAGE};
import package::abi::bindings::{columns, neighbour_pages, pool, populations, this_round};
import package::abi::current::{current_frame, current_population, current_slot, stepping_frame};
import package::abi::pages::{count_before, is_set, lingering_mask};
import package::generated::{THREADS_PER_PAGE, all_alignments, all_chains, chain_lengths, store_alignment};
import package::ops::affectors::chain::{align_to_leader, follow_leader};
import package::ops::neighbours::{carrier_count, nth_carrier};
import package::ops::origin::reset_origin;
import package::sim::columns::{
    IDENTITY_COLUMN, POSITION_COLUMN, address, load_column, load_flags, load_particle, load_rank, store_particle,
};
import package::sim::slices::{enter_slice, population_page, population_slot};
import package::sim::test_triggers::test_context;

// The current population's particles, by age.
struct AgeOrder {
    first_slot: u32,
    // The number of particles, or 0 if the population takes no step in this round.
    count: u32,
}

// A chain's members are the particles that have all of `flags` and do not come from an `excluded` emitter.
struct ChainMembers {
    excluded: vec2u,
    flags: u32,
}

// Whether any particle of these emitters is alive to carry the affector.
fn has_carrier(emitters: vec2u) -> bool {
    var found = false;
    for (var nth = 0u; nth < carrier_count() && !found; nth++) {
        found = is_set(emitters, nth_carrier(nth).emitter);
    }
    return found;
}

fn age_order() -> AgeOrder {
    current_frame = stepping_frame();
    let first = population_page();
    let count = count_before(first + populations[current_population].page_count).x - count_before(first).x;
    return AgeOrder(population_slot(), select(0u, count, this_round.index < current_frame.due));
}

// The slot with this rank, or NONE if it holds only a trail or a particle that is not a member.
fn member_at(ages: AgeOrder, rank: u32, members: ChainMembers) -> u32 {
    let slot = neighbour_pages[(pool.first_neighbour + ages.first_slot + rank) / PAGE].slots[rank % PAGE].ranked;
    let lingering = is_set(lingering_mask(pool.first_page + slot / PAGE), slot % PAGE);
    let flagged = (load_flags(slot) & members.flags) == members.flags;
    let excluded = is_set(members.excluded, columns[address(slot, IDENTITY_COLUMN)].x % MAX_EMITTERS);
    return select(slot, NONE, lingering || !flagged || excluded);
}

// Pulls the template's `nth` chain.
fn pull_chain(ages: AgeOrder, members: ChainMembers, nth: u32) {
    var leader = vec4f(0.0);
    for (var rank = 0u; rank < ages.count; rank++) {
        let slot = member_at(ages, rank, members);
        if slot == NONE {
            continue;
        }
        current_slot = slot;
        var p = load_particle(slot);
        if leader.w != 0.0 && follow_leader(&p, leader.xyz, chain_lengths(&p, test_context(&p), nth)) {
            store_particle(slot, &p);
        }
        leader = vec4f(p.position, 1.0);
    }
}

// Other threads are reading this particle's position and flags, so those columns are not stored.
fn align_slot(ages: AgeOrder, members: ChainMembers, slot: u32, resize: bool) {
    var p = load_particle(slot);
    if member_at(ages, p.rank, members) == NONE {
        return;
    }
    var leader = NONE;
    for (var rank = p.rank; rank > 0u && leader == NONE; rank--) {
        leader = member_at(ages, rank - 1u, members);
    }
    align_to_leader(&p, load_column(select(leader, slot, leader == NONE), POSITION_COLUMN).xyz, resize);
    store_alignment(slot, &p);
}

@compute @workgroup_size(THREADS_PER_PAGE)
fn index_by_age(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let slice = enter_slice(group, lane);
    let first = pool.first_neighbour + population_slot();
    for (var bit = slice.first; bit < slice.end; bit += THREADS_PER_PAGE) {
        if is_set(slice.alive, bit) {
            let row = first + load_rank(slice.base + bit);
            neighbour_pages[row / PAGE].slots[row % PAGE].ranked = slice.base + bit;
        }
    }
}

// Each link depends on the one before, so the thread with the oldest particle pulls them all.
@compute @workgroup_size(THREADS_PER_PAGE)
fn pull_chains(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let slice = enter_slice(group, lane);
    let ages = age_order();
    let oldest = neighbour_pages[(pool.first_neighbour + ages.first_slot) / PAGE].slots[0].ranked - slice.base;
    if oldest < PAGE && oldest % THREADS_PER_PAGE == slice.first && is_set(slice.alive, oldest) {
        reset_origin();
        all_chains(ages);
    }
}

@compute @workgroup_size(THREADS_PER_PAGE)
fn align_particles(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let slice = enter_slice(group, lane);
    let ages = age_order();
    for (var bit = slice.first; bit < slice.end && ages.count != 0u; bit += THREADS_PER_PAGE) {
        if is_set(slice.alive, bit) {
            all_alignments(ages, slice.base + bit);
        }
    }
}
