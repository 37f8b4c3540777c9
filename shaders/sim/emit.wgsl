// Makes the particles that `count_spawns` granted, with one thread for each. Twin: src/reference/emit.rs.

import package::abi::{
    EmitterOverrides, InstanceFrame, Particle, ParticleEvent, AT_EVENT, INHERITED_NORMAL, NONE, OWN_POPULATION, PAGE,
    SPACE_LOCAL, SPACE_WORLD, SPACE_WORLD_AXES, SPACE_WORLD_UNSCALED,
};
import package::abi::bindings::{events, free_slots, instances, pages, pool, populations, spawners, this_round};
import package::abi::correction::pose_at;
import package::abi::current::{
    current_frame, current_instance, current_population, first_spawner, is_overridden, overrides_of, stepping_frame,
};
import package::abi::frame::{
    mirror_of, mirrored_axis, orientation_to_world, path_share, point_to_local, pose_along, time_after, vector_to_world,
    velocity_of,
};
import package::abi::pages::is_set;
import package::abi::spawn_tint::blend_spawn_tints;
import package::generated::{
    HAS_BIRTH_CONTEXT, HAS_CARRIERS, HAS_FOLLOWERS, INHERITS, INHERITS_FROM_CARRIER, SPACE, STATEFUL, TRACKS_TRAVEL,
    TRAVELS, TURNS_NEWBORNS, pass_on, remember_attributes, stored_birth,
};
import package::math::exact::{mad, no_fma, no_fma3, ratio, rotate_exactly};
import package::math::vector::{NO_ROTATION, UP, normalise, normalise_or, rotate, rotation_arc};
import package::ops::attributes::parent_event;
import package::ops::birth::spread_batch::spread_batch;
import package::ops::inputs::birth_pose;
import package::ops::particle::{total_velocity, track_travel};
import package::ops::step_order::{is_timed, start_timer, updates_newborns};
import package::ops::value::context_at;
import package::sim::columns::{blank_particle, key_of, load_particle, store_newborn};
import package::sim::inherit::{event_in_template_space, inherit, takes};
import package::sim::merged::{enter_pool, group_in_pool};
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

// The part of an instance's pose that births take.
fn in_birth_space(whole: InstanceFrame) -> InstanceFrame {
    var pose = whole;
    if SPACE == SPACE_WORLD_UNSCALED || SPACE == SPACE_LOCAL {
        pose.scale = vec3f(1.0);
    }
    if SPACE == SPACE_LOCAL {
        pose.rotation = NO_ROTATION;
        pose.translation = vec3f(0.0);
    }
    return pose;
}

// Converts a launch velocity from the instance's space to the template's. The scripts' engines only turn it.
fn launched(pose: InstanceFrame, velocity: vec3f) -> vec3f {
    let mirror = select(vec3f(1.0), mirror_of(pose), SPACE == SPACE_WORLD_AXES && is_timed());
    return rotate(pose.rotation, velocity * select(mirror, pose.scale, SPACE == SPACE_WORLD));
}

// Converts a place of birth in the same way. It is exact, because a newborn may be pulled or pushed at once.
fn placed(pose: InstanceFrame, anchor: vec3f, point: vec3f) -> vec3f {
    return no_fma3(anchor + rotate_exactly(pose.rotation, no_fma3(point * pose.scale)));
}

fn apply_overrides(p: ptr<function, Particle>, overrides: EmitterOverrides) {
    p.position = overrides.offset + rotate(overrides.rotation, p.position);
    p.rest_position = overrides.offset + rotate(overrides.rotation, p.rest_position);
    p.heading = rotate(overrides.rotation, p.heading);
    p.birth_normal = rotate(overrides.rotation, p.birth_normal);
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
    enter_pool(group);
    let index = group_in_pool(group) * 64u + lane;
    let slot = free_slots[pool.first_page * PAGE + min(index, pool.births - 1u)];
    // Each segment's dispatch has all of the pool's births.
    if index >= pool.births || slot / PAGE - pool.segment_start >= pool.segment_pages {
        return;
    }
    let page = pool.first_page + slot / PAGE;
    let population = &populations[pages[page].population];
    enter_page(page, population.instance);
    current_frame = stepping_frame();
    let stepless = this_round.stepless != 0u;
    let birth = index - population.first_birth;
    let row = find_spawner(birth);
    let spawner = spawners[row];
    let nth = birth - spawner.first_birth;
    let moment = birth_moment(row, nth);
    var age = max(no_fma(current_frame.length - moment), 0.0);
    let follows = HAS_FOLLOWERS && is_set(pool.followers, spawner.emitter);
    var pose = current_frame;
    if is_timed() && !stepless {
        let share = path_share(pose, this_round.index, moment);
        pose = pose_along(pose, select(min(share, 1.0), share, follows));
    } else if TRAVELS && is_timed() && stepless && this_round.bursts == 0u {
        // Here `moment` is a share of the travelled stretch. The particle's first step includes its age so far.
        let correction = instances[current_instance].correction;
        let seconds = no_fma(moment * min(correction.departure_age, correction.duration));
        let born_at = pose_at(correction, pose, seconds / correction.duration);
        pose.translation = born_at.translation;
        pose.rotation = born_at.rotation;
        age = no_fma(no_fma(correction.departure_age - seconds) + current_frame.length);
    }
    pose = in_birth_space(pose);

    var p = blank_particle();
    p.emitter = spawner.emitter;
    p.number = spawner.first_number + nth;
    p.key = key_of(p.emitter, p.number);
    p.serial = spawner.first_serial + nth;
    p.walk_key = spawner.run;
    p.rank = population.live + birth;
    p.awaits_step = u32(updates_newborns() || stepless);
    p.just_born = 1u;

    // An anchored emitter is placed at its parent, and not at its population's position.
    let from_event = spawner.per_event != 0u;
    var parent_tint = select(vec2u(0u), population.state.spawn_tint, STATEFUL);
    var anchored = HAS_CARRIERS && !from_event && row >= first_spawner + pool.emitters + pool.event_spawners;
    var anchor_velocity = vec3f(0.0);
    let instance_pose = pose;
    var event = ParticleEvent();
    if INHERITS_FROM_CARRIER {
        event.attributes = population.carrier_attributes;
        event.attribute_mask = population.carrier_attribute_mask;
    }
    if anchored {
        var carrier = load_particle(population_slot() + spawner.slot);
        anchor_velocity = total_velocity(&carrier);
        p.parent_position = carrier.position + anchor_velocity * select(0.0, moment, is_timed());
        set_parent(&p, OWN_POPULATION, spawner.slot, carrier.key);
        parent_tint = carrier.spawn_tint;
        pass_on(&carrier, &event);
    }
    if from_event {
        let first_event = select(populations[current_population + spawner.sender].first_event, 0u, stepless);
        event = event_in_template_space(events[first_event + spawner.first_event + nth / spawner.per_event]);
        anchored = takes(spawner.inherits, AT_EVENT);
        anchor_velocity = event.velocity;
        p.parent_position = event.position;
        parent_tint = blend_spawn_tints(parent_tint, event.spawn_tint);
        set_parent(&p, select(spawner.sender + OWN_POPULATION, 0u, event.emitter == NONE), event.slot, event.key);
        if takes(spawner.inherits, INHERITED_NORMAL) && any(event.normal != vec3f(0.0)) {
            pose.rotation = rotation_arc(UP, event.normal, vec3f(1.0, 0.0, 0.0));
        }
    }
    p.born_on_path = u32(is_timed() && !stepless && !anchored && !from_event);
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
    if HAS_BIRTH_CONTEXT {
        birth_pose = pose;
        birth_pose.translation = anchor;
        parent_event = event;
    }
    stored_birth(&p, context_at(time, p.key, p.key));
    if is_overridden {
        apply_overrides(&p, overrides);
    }

    // The birth ops work in the instance's space. What follows converts their results to the template's space.
    if !anchored {
        anchor_velocity = select(velocity_of(pose, p.position), vec3f(0.0), SPACE == SPACE_LOCAL);
    }
    let speed = dot(p.velocity, p.heading);
    p.heading = launched(pose, p.heading) * select(1.0, pose.inverse_scale, SPACE == SPACE_WORLD);
    p.velocity = launched(pose, p.velocity);
    p.birth_normal = launched(pose, p.birth_normal);
    if TURNS_NEWBORNS {
        p.orientation = orientation_to_world(pose, p.orientation);
        p.tumble = vec4f(rotate(pose.rotation, mirrored_axis(pose, p.tumble.xyz)), p.tumble.w);
    }
    if p.inherited_share != 0.0 {
        p.velocity += anchor_velocity * p.inherited_share;
    }
    p.position = placed(pose, anchor, p.position);
    p.rest_position = placed(pose, anchor, p.rest_position);
    start_timer(&p, age);
    if INHERITS && from_event && event.emitter != NONE {
        inherit(&p, event, spawner.inherits, pose.rotation, speed);
    }
    p.birth_position = p.position;
    p.surface_anchor = vec4f(select(vec3f(0.0), point_to_local(instance_pose, anchor), anchored), 0.0);
    p.surface_position += p.surface_anchor.xyz;
    if !is_timed() {
        spread_batch(&p, nth, select(spawner.intended, spawner.per_event, from_event));
    }
    if TRACKS_TRAVEL {
        let heading = select(p.heading, vector_to_world(current_frame, p.heading), SPACE == SPACE_LOCAL);
        p.travel_direction = normalise_or(normalise(heading), UP);
        track_travel(&p, current_frame);
    }
    remember_attributes(&p);
    store_newborn(slot, &p);
}
