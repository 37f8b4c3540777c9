// Affectors that see other particles: flocking and collisions between particles.
// Twin: src/ops/affectors/crowd.rs.

import package::abi::{NeighbourEntry, Particle, NONE, PAGE};
import package::abi::bindings::{neighbour_pages, pool, populations};
import package::abi::current::{current_population, current_slot};
import package::abi::pages::is_set;
import package::math::exact::{dot3, no_fma, no_fma3};
import package::math::vector::normalise;
import package::ops::neighbours::{SEARCH_RUNS, neighbour_entry, search_around, search_run, sorted_index, sorted_particle};
import package::ops::origin::effect_scale;
import package::ops::particle::note_collision;
import package::ops::value::EvalContext;

fn gather_all(p: ptr<function, Particle>, cx: EvalContext, strength: f32) {
    p.velocity += (populations[current_population].state.centre - p.position) * (strength * cx.dt);
}

// `strengths` are those of gathering, avoiding and matching. With `is_summed`, `sum_neighbours` has done the search,
// unless the particle is newborn or has been moved in this step.
fn flock(p: ptr<function, Particle>, cx: EvalContext, strengths: vec3f, authored_radius: f32, is_summed: bool) {
    let sums = neighbour_pages[(pool.first_neighbour + current_slot) / PAGE].slots[current_slot % PAGE];
    if is_summed && sums.entry.present != 0u && sums.entry.key == p.key && all(sums.entry.position == p.position) {
        let relative_velocity = (sums.relative_velocity + (sums.entry.velocity - p.velocity)) * sums.has_velocity;
        p.velocity += (sums.mean_offset * strengths.x + relative_velocity * strengths.z - sums.total_offset * strengths.y) * cx.dt;
        return;
    }
    let radius = no_fma(authored_radius * effect_scale());
    var offsets = vec3f(0.0);
    var velocities = vec4f(0.0);
    let search = search_around(p.position);
    for (var nth = 0u; nth < SEARCH_RUNS; nth++) {
        let run = search_run(search, nth);
        for (var place = run.x; place < run.y; place++) {
            let found = sorted_particle(sorted_index(search, place));
            let offset = no_fma3(found.position - p.position);
            if dot3(offset, offset) < no_fma(radius * radius) {
                let other = neighbour_entry(found.link - 1u);
                let weight = select(other.weight, 0.0, other.key == p.key);
                offsets += offset * weight;
                velocities += vec4f(other.velocity - p.velocity, 1.0) * weight;
            }
        }
    }
    let means = (offsets * strengths.x + velocities.xyz * strengths.z) / max(velocities.w, 1.0);
    p.velocity += (means - offsets * strengths.y) * cx.dt;
}

// Bounces off the oldest particle that it touches. Both of a pair are taken as the last step left them, so that
// they agree on what happens. `settings` holds the scale of the radii, the restitution and the range.
fn bump(p: ptr<function, Particle>, cx: EvalContext, settings: vec3f, elastic: bool, angled: bool, excluded: vec2u) {
    let me = neighbour_entry(pool.first_neighbour + current_slot);
    if me.present == 0u || me.key != p.key {
        return;
    }
    var other = NeighbourEntry();
    other.rank = NONE;
    let range = no_fma(settings.z * effect_scale());
    let search = search_around(me.position);
    for (var nth = 0u; nth < SEARCH_RUNS; nth++) {
        let run = search_run(search, nth);
        for (var place = run.x; place < run.y; place++) {
            let found = sorted_particle(sorted_index(search, place));
            let offset = no_fma3(me.position - found.position);
            if dot3(offset, offset) >= no_fma(range * range) {
                continue;
            }
            let seen = neighbour_entry(found.link - 1u);
            let reach = min(no_fma(no_fma(me.radius + seen.radius) * settings.x), range);
            let closing = dot3(no_fma3(me.velocity - seen.velocity), offset) < 0.0;
            let moving = any(me.velocity != vec3f(0.0)) || any(seen.velocity != vec3f(0.0));
            let touches = dot3(offset, offset) < no_fma(reach * reach) && select(moving, closing, elastic);
            if touches && seen.key != me.key && seen.rank < other.rank && !is_set(excluded, seen.emitter) {
                other = seen;
            }
        }
    }
    if other.rank == NONE {
        return;
    }
    let normal = normalise(me.position - other.position);
    if elastic {
        let share = other.mass / max(me.mass + other.mass, 1e-20);
        p.velocity -= normal * (dot(me.velocity - other.velocity, normal) * (1.0 + settings.y) * share);
    } else {
        let mean = (length(me.velocity) + length(other.velocity)) * 0.5;
        p.velocity = normal * other.mass * select(mean, abs(dot(me.velocity, normal)), angled);
    }
    note_collision(p, (me.position + other.position) * 0.5, normal);
}
