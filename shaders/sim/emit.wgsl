// Makes the particles that `count_spawns` granted, with one thread for each. Twin: src/reference/emit.rs.

import package::abi::{
    EmitterOverrides, InstanceFrame, Particle, ParticleEvent, AT_EVENT, INHERITED_NORMAL, NONE, PAGE, SPACE_LOCAL,
    SPACE_WORLD,
};
import package::abi::bindings::{events, free_slots, pages, pool, populations, spawners, this_round};
import package::abi::current::{current_frame, current_population, overrides_of, stepping_frame};
import package::abi::dispatch::unfold;
import package::abi::frame::{point_to_local, pose_within, time_after, vector_to_world, velocity_of};
import package::abi::spawn_tint::blend_spawn_tints;
import package::generated::{HAS_CARRIERS, INHERITS, SPACE, STATEFUL, TRACKS_TRAVEL, stored_birth};
import package::math::exact::{mad, no_fma, ratio};
import package::math::vector::{NO_ROTATION, UP, normalise, normalise_or, rotate, rotation_arc};
import package::ops::birth::spread_batch::spread_batch;
import package::ops::particle::{total_velocity, track_travel};
import package::ops::step_order::{is_timed, start_timer, updates_newborns};
import package::ops::value::context_at;
import package::sim::columns::{blank_particle, key_of, load_particle, store_newborn};
import package::sim::inherit::{event_in_template_space, inherit, takes};
import package::sim::slices::{enter_page, population_slot};

// The spawner row of the population's `birth`-th birth in this step. It is the last row whose `first_birth` is not
// above `birth`.
fn find_spawner(birth: u32) -> u32 {
    var found = populations[current_population].first_birth_spawner;
    for (var span = populations[current_population].birth_spawners; span > 1u; span -= span / 2u) {
        let middle = found + span / 2u;
        found = select(found, middle, spawners[middle].first_birth <= birth);
    }
    return found;
}

// Seconds into the step at which a spawner's `nth` birth falls.
fn birth_moment(row: u32, nth: u32) -> f32 {
    if !is_timed() {
        return current_frame.length;
    }
    let spawner = &spawners[row];
    let accrued = spawner.accrued;
    let due = clamp(no_fma(f32(nth + 1u) - spawner.owed), 0.0, accrued);
    return mad(ratio(due, accrued), spawner.span, spawner.span_start);
}

// The transform for a birth `moment` seconds into the step.
fn birth_pose(moment: f32) -> InstanceFrame {
    var pose = current_frame;
    if is_timed() {
        pose = pose_within(pose, this_round.index, moment);
    }
    if SPACE != SPACE_WORLD {
        pose.scale = vec3f(1.0);
    }
    if SPACE == SPACE_LOCAL {
        pose.rotation = NO_ROTATION;
        pose.translation = vec3f(0.0);
    }
    return pose;
}

fn apply_overrides(p: ptr<function, Particle>, overrides: EmitterOverrides) {
    p.position = overrides.offset + rotate(overrides.rotation, p.position);
    p.birth_position = overrides.offset + rotate(overrides.rotation, p.birth_position);
    p.heading = rotate(overrides.rotation, p.heading);
    p.velocity = rotate(overrides.rotation, p.velocity) * overrides.speed;
    p.lifetime = no_fma(p.lifetime * overrides.life);
}

fn set_parent(p: ptr<function, Particle>, population: u32, slot: u32, key: u32) {
    p.parent_population = population;
    p.parent_slot = slot;
    p.parent_key = key;
}

@compute @workgroup_size(64)
fn emit(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let index = unfold(group) * 64u + lane;
    let slot = free_slots[pool.first_page * PAGE + min(index, pool.births - 1u)];
    // Each segment's dispatch has all of the pool's births.
    if index >= pool.births || slot / PAGE - pool.segment_start >= pool.segment_pages {
        return;
    }
    let page = pool.first_page + slot / PAGE;
    let population = &populations[pages[page].population];
    enter_page(page, population.instance);
    current_frame = stepping_frame();
    let bursting = this_round.bursts != 0u;
    if bursting {
        current_frame.start = current_frame.translation;
        current_frame.start_rotation = current_frame.rotation;
    }
    let birth = index - population.first_birth;
    let row = find_spawner(birth);
    let spawner = spawners[row];
    let nth = birth - spawner.first_birth;
    let moment = birth_moment(row, nth);
    let age = max(no_fma(current_frame.length - moment), 0.0);
    var pose = birth_pose(moment);

    var p = blank_particle();
    p.emitter = spawner.emitter;
    p.number = spawner.first_number + nth;
    p.key = key_of(p.emitter, p.number);
    p.serial = spawner.first_serial + nth;
    p.walk_key = spawner.run;
    p.rank = population.live + birth;
    p.awaits_step = u32(updates_newborns() || bursting);
    p.just_born = 1u;

    // An anchored emitter is placed at its parent, and not at its population's position.
    let from_event = spawner.per_event != 0u;
    var parent_tint = select(vec2u(0u), population.state.spawn_tint, STATEFUL);
    var anchored = HAS_CARRIERS && !from_event && row >= population.first_spawner + pool.emitters + pool.event_spawners;
    var anchor_velocity = vec3f(0.0);
    if anchored {
        var carrier = load_particle(population_slot() + spawner.slot);
        anchor_velocity = total_velocity(&carrier);
        p.parent_position = carrier.position + anchor_velocity * select(0.0, moment, is_timed());
        set_parent(&p, current_population, spawner.slot, carrier.key);
        parent_tint = carrier.spawn_tint;
    }
    var event = ParticleEvent();
    if from_event {
        event = event_in_template_space(events[spawner.first_event + nth / spawner.per_event]);
        anchored = takes(spawner.inherits, AT_EVENT);
        anchor_velocity = event.velocity;
        p.parent_position = event.position;
        parent_tint = blend_spawn_tints(parent_tint, event.spawn_tint);
        set_parent(&p, select(spawner.population, 0u, event.emitter == NONE), event.slot, event.key);
        if takes(spawner.inherits, INHERITED_NORMAL) && any(event.normal != vec3f(0.0)) {
            pose.rotation = rotation_arc(UP, event.normal, vec3f(1.0, 0.0, 0.0));
        }
    }
    let anchor = select(pose.translation, p.parent_position, anchored);
    p.heading = select(vec3f(0.0), point_to_local(pose, anchor), anchored);
    let overrides = overrides_of(p.emitter);
    p.spawn_tint = blend_spawn_tints(overrides.spawn_tint, parent_tint);
    // No carrier has row 0, so a `first_carrier` of 0 means that the spawner makes ordinary particles.
    if HAS_CARRIERS && spawner.first_carrier != 0u {
        spawners[spawner.first_carrier + nth].slot = slot - population_slot();
        spawners[spawner.first_carrier + nth].spawn_tint = p.spawn_tint;
    }

    let time = no_fma(time_after(current_frame, this_round.index + 1u) - age);
    stored_birth(&p, context_at(time, p.key, p.key));
    if population.overridden != 0u {
        apply_overrides(&p, overrides);
    }

    // The birth ops work in the instance's space. What follows converts their results to the template's space.
    if !anchored {
        anchor_velocity = select(velocity_of(pose, p.position), vec3f(0.0), SPACE == SPACE_LOCAL);
    }
    let speed = dot(p.velocity, p.heading);
    p.heading = rotate(pose.rotation, p.heading);
    p.velocity = rotate(pose.rotation, p.velocity);
    if p.inherited_share != 0.0 {
        p.velocity += anchor_velocity * p.inherited_share;
    }
    p.position = anchor + vector_to_world(pose, p.position);
    p.birth_position = anchor + vector_to_world(pose, p.birth_position);
    start_timer(&p, age);
    if INHERITS && from_event && event.emitter != NONE {
        inherit(&p, event, spawner.inherits, pose.rotation, speed);
    }
    if !is_timed() {
        spread_batch(&p, nth, select(spawner.intended, spawner.per_event, from_event));
    }
    if TRACKS_TRAVEL {
        let heading = select(p.heading, vector_to_world(current_frame, p.heading), SPACE == SPACE_LOCAL);
        p.travel_direction = normalise_or(normalise(heading), UP);
        track_travel(&p, current_frame);
    }
    store_newborn(slot, &p);
}
