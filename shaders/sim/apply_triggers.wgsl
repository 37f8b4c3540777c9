// Runs triggers' actions on the particles that `count_triggers` has chosen, and queues their events.
// Twin: src/reference/apply_triggers.rs.

import package::abi::{Particle, ParticleEvent, DIED, NONE, PAGE, SPACE_LOCAL};
import package::abi::bindings::{events, pages, pool, populations, this_round, trigger_counters};
import package::abi::current::{current_frame, current_population, current_slot, stepping_frame};
import package::abi::dispatch::unfold;
import package::abi::frame::{point_to_world, pose_within, vector_to_world};
import package::abi::pages::{alive_mask, count_before, count_below, is_set, marks_of};
import package::generated::{SPACE, THREADS_PER_PAGE, pass_on, trigger_actions};
import package::math::vector::rotate;
import package::ops::origin::reset_origin;
import package::ops::particle::has;
import package::ops::step_order::life_left;
import package::sim::columns::{load_particle, store_particle};
import package::sim::slices::{enter_slice, population_slot};
import package::sim::test_triggers::test_context;

// The number of older particles that a trigger has fired for in this step, or NONE if it has not fired for `p`.
fn firing_index(p: ptr<function, Particle>, trigger: u32) -> u32 {
    let first = marks_of(current_population, trigger);
    let row = first + p.rank / PAGE;
    let counts = trigger_counters[populations[current_population].first_counter + trigger];
    let older = count_before(row).x - count_before(first).x + count_below(alive_mask(row), p.rank % PAGE);
    return select(NONE, older - counts.first, is_set(alive_mask(row), p.rank % PAGE) && older - counts.first < counts.fired);
}

fn queue_event(p: ptr<function, Particle>, trigger: u32, index: u32, at_contact: bool) {
    let counts = trigger_counters[populations[current_population].first_counter + trigger];
    if index >= counts.queued {
        return;
    }
    var event = ParticleEvent();
    event.position = select(p.position, p.contact, at_contact);
    event.mass = p.mass;
    event.velocity = p.velocity;
    event.life_left = select(life_left(p), 0.0, has(p, DIED));
    event.normal = select(vec3f(0.0), p.normal, at_contact);
    event.lifetime = p.lifetime;
    event.colour = p.colour;
    event.orientation = p.orientation;
    event.size = p.size * p.size_factor;
    event.cell = p.cell;
    event.emitter = p.emitter;
    event.number = p.number;
    event.key = p.key;
    event.slot = current_slot - population_slot();
    event.spawn_tint = p.spawn_tint;
    pass_on(p, &event);
    if SPACE == SPACE_LOCAL {
        let pose = pose_within(current_frame, this_round.index, current_frame.length);
        event.position = point_to_world(pose, event.position);
        event.velocity = vector_to_world(pose, event.velocity);
        event.normal = rotate(pose.rotation, event.normal);
    }
    events[populations[current_population].first_event + counts.first_event + index] = event;
}

@compute @workgroup_size(THREADS_PER_PAGE)
fn apply_triggers(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let slice = enter_slice(group, lane);
    let marked = vec2u(atomicLoad(&pages[slice.page].marked[0]), atomicLoad(&pages[slice.page].marked[1]));
    // A marked particle may have died, so an empty `slice.alive` does not show that this workgroup is surplus.
    if unfold(group) >= pool.pages_in_use || all(marked == vec2u(0u)) {
        return;
    }
    current_frame = stepping_frame();
    reset_origin();
    for (var bit = slice.first; bit < slice.end; bit += THREADS_PER_PAGE) {
        if is_set(marked, bit) {
            current_slot = slice.base + bit;
            var p = load_particle(current_slot);
            trigger_actions(&p, test_context(&p));
            // A dead particle is not stored, because it may have left a trail whose timer must be kept.
            if !has(&p, DIED) {
                store_particle(current_slot, &p);
            }
        }
    }
}
