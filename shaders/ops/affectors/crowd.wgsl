// Affectors that see other particles: flocking and collisions between particles.
// Twin: src/ops/affectors/crowd.rs.

import package::abi::{NeighbourEntry, Particle, NONE};
import package::abi::bindings::{neighbour_slots, pool, populations};
import package::abi::current::{current_population, current_slot};
import package::abi::pages::is_set;
import package::math::exact::{dot3, no_fma, no_fma3};
import package::math::vector::normalise;
import package::ops::neighbours::{search_around, search_is_over, search_step};
import package::ops::origin::effect_scale;
import package::ops::particle::note_collision;
import package::ops::value::EvalContext;

fn gather_all(p: ptr<function, Particle>, cx: EvalContext, strength: f32) {
    p.velocity += (populations[current_population].state.centre - p.position) * (strength * cx.dt);
}

// `strengths` are those of gathering, avoiding and matching.
fn flock(p: ptr<function, Particle>, cx: EvalContext, strengths: vec3f, authored_radius: f32) {
    let radius = no_fma(authored_radius * effect_scale());
    var offsets = vec3f(0.0);
    var velocities = vec4f(0.0);
    for (var search = search_around(p.position); !search_is_over(&search);) {
        let found = search_step(&search);
        let offset = no_fma3(search.found.position - p.position);
        if found && search.found.key != p.key && dot3(offset, offset) < no_fma(radius * radius) {
            offsets += offset * search.weight;
            velocities += vec4f(search.found.velocity - p.velocity, 1.0) * search.weight;
        }
    }
    let means = (offsets * strengths.x + velocities.xyz * strengths.z) / max(velocities.w, 1.0);
    p.velocity += (means - offsets * strengths.y) * cx.dt;
}

// Bounces off the oldest particle that it touches. Both of a pair are taken as the last step left them, so that
// they agree on what happens. `settings` holds the scale of the radii, the restitution and the range.
fn bump(p: ptr<function, Particle>, cx: EvalContext, settings: vec4f, elastic: bool, angled: bool, excluded: vec2u) {
    let me = neighbour_slots[pool.first_neighbour + current_slot].entry;
    if me.present == 0u || me.key != p.key {
        return;
    }
    var other = NeighbourEntry();
    other.rank = NONE;
    for (var search = search_around(me.position); !search_is_over(&search);) {
        let found = search_step(&search);
        let seen = search.found;
        let offset = no_fma3(me.position - seen.position);
        let reach = min(no_fma(no_fma(me.radius + seen.radius) * settings.x), no_fma(settings.z * effect_scale()));
        let closing = dot3(no_fma3(me.velocity - seen.velocity), offset) < 0.0;
        let moving = any(me.velocity != vec3f(0.0)) || any(seen.velocity != vec3f(0.0));
        let touches = dot3(offset, offset) < no_fma(reach * reach) && select(moving, closing, elastic);
        if found && touches && seen.key != me.key && seen.rank < other.rank && !is_set(excluded, seen.emitter) {
            other = seen;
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
