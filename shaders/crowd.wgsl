// Affectors that see other particles. Twin: src/reference/crowd.rs.

fn nth_carrier(population: u32, nth: u32) -> NeighbourEntry {
    let first = populations[population].state.first_neighbour;
    return neighbour_slots[first + neighbour_slots[first + nth].carrier].entry;
}

fn carried_post(base: Post, carrier: NeighbourEntry) -> Post {
    var post = base;
    post.pose.translation = carrier.position;
    post.mass = carrier.mass;
    return post;
}

// With `copies` it takes its parent's place and velocity, and without it moves as far.
fn keep_up_with_parent(p: ptr<function, Particle>, m: Moment, copies: bool) {
    let parent = neighbour_slots[populations[(*p).parent_population].state.first_neighbour + (*p).parent_slot].entry;
    if (*p).parent_population == 0u || parent.present == 0u || parent.key != (*p).parent_key {
        return;
    }
    if copies {
        (*p).position = parent.position;
        (*p).velocity = parent.velocity;
    } else if !stays_put(*p) {
        carry(p, m, parent.ahead - (*p).anchor);
        (*p).anchor = parent.ahead;
    }
}

fn gather_all(p: ptr<function, Particle>, m: Moment, post: Post, strength: f32) {
    (*p).velocity += (populations[post.population].state.centre - (*p).position) * (strength * m.dt);
}

// Goes through the listed particles of the 27 cells around one.
struct Search {
    first_neighbour: u32,
    middle: vec3i,
    // Cells begun so far, and the last of them.
    begun: u32,
    cell: vec3i,
    link: u32,
    // How many particles each that is listed stands for.
    weight: f32,
    found: NeighbourEntry,
}

fn search_around(post: Post, position: vec3f) -> Search {
    var search = Search();
    search.first_neighbour = populations[post.population].state.first_neighbour;
    search.middle = cell_of(position, constant(GRID_AT));
    return search;
}

// Takes one step of a search. It may have found a particle, or may have nothing left.
fn search_step(search: ptr<function, Search>) -> bool {
    let grid = constant(GRID_AT);
    if (*search).link == 0u {
        let nth = (*search).begun;
        (*search).cell = (*search).middle + vec3i(vec3u(nth % 3u, nth / 3u % 3u, nth / 9u)) - 1;
        let bucket = (*search).first_neighbour + bucket_of((*search).cell, grid);
        (*search).link = neighbour_slots[bucket].first;
        (*search).weight = max(f32(atomicLoad(&neighbour_slots[bucket].crowd)) / f32(CROWD), 1.0);
        (*search).begun++;
        return false;
    }
    (*search).found = neighbour_slots[(*search).link - 1u].entry;
    (*search).link = neighbour_slots[(*search).link - 1u].next;
    // Other cells share the bucket.
    return all(cell_of((*search).found.position, grid) == (*search).cell);
}

fn is_over(search: Search) -> bool {
    return search.begun == 27u && search.link == 0u;
}

// `settings` holds the strengths of gathering, avoiding and matching, and the radius.
fn flock(p: ptr<function, Particle>, m: Moment, post: Post, settings: vec4f) {
    var offsets = vec3f(0.0);
    var velocities = vec4f(0.0);
    for (var search = search_around(post, (*p).position); !is_over(search);) {
        let found = search_step(&search);
        let offset = no_fma3(search.found.position - (*p).position);
        if found && search.found.key != (*p).key && dot3(offset, offset) < no_fma(settings.w * settings.w) {
            offsets += offset * search.weight;
            velocities += vec4f(search.found.velocity - (*p).velocity, 1.0) * search.weight;
        }
    }
    let means = (offsets * settings.x + velocities.xyz * settings.z) / max(velocities.w, 1.0);
    (*p).velocity += (means - offsets * settings.y) * m.dt;
}

// Both of a pair are taken as their beacons show them, so that they agree on what happens.
// `settings` holds the scale, the restitution, nothing, and the range.
fn bump(p: ptr<function, Particle>, post: Post, settings: vec4f, blow: u32, spared: vec2u) {
    let own = neighbour_slots[pool.first_neighbour + post.slot].entry;
    if own.present == 0u || own.key != (*p).key {
        return;
    }
    var other = NeighbourEntry();
    other.rank = NONE;
    for (var search = search_around(post, own.position); !is_over(search);) {
        let found = search_step(&search);
        let seen = search.found;
        let offset = no_fma3(own.position - seen.position);
        let reach = min(no_fma(no_fma(own.radius + seen.radius) * settings.x), settings.w);
        let closing = dot3(no_fma3(own.velocity - seen.velocity), offset) < 0.0;
        let moving = any(own.velocity != vec3f(0.0)) || any(seen.velocity != vec3f(0.0));
        let touches = dot3(offset, offset) < no_fma(reach * reach) && select(moving, closing, blow == BLOW_ELASTIC);
        if found && touches && seen.key != own.key && seen.rank < other.rank && !is_set(spared, seen.emitter) {
            other = seen;
        }
    }
    if other.rank == NONE {
        return;
    }
    let normal = unit(own.position - other.position);
    if blow == BLOW_ELASTIC {
        let share = other.mass / max(own.mass + other.mass, 1e-20);
        (*p).velocity -= normal * (dot(own.velocity - other.velocity, normal) * (1.0 + settings.y) * share);
    } else {
        let mean = (length(own.velocity) + length(other.velocity)) * 0.5;
        (*p).velocity = normal * other.mass * select(mean, abs(dot(own.velocity, normal)), blow == BLOW_ANGLED);
    }
    strike(p, (own.position + other.position) * 0.5, normal);
}
