// Makes the particles that `plan` granted, with one thread for each. Twin: src/reference/emit.rs.

// The source of an population's `birth`-th birth in this step: the last one that starts at or before it.
fn find_source(population: PopulationRow, birth: u32) -> u32 {
    var found = population.first_asking;
    for (var span = population.asking; span > 1u; span -= span / 2u) {
        let middle = found + span / 2u;
        found = select(found, middle, sources[middle].first_birth <= birth);
    }
    return found;
}

// Seconds into the step at which a source's `nth` birth falls.
fn birth_moment(source: SpawnerRow, nth: u32) -> f32 {
    let due = clamp(no_fma(f32(nth + 1u) - source.owed), 0.0, source.accrued);
    return mad(ratio(due, source.accrued), source.span, source.opens);
}

// The transform that a birth takes.
fn birth_frame(instance: InstanceFrame, moment: f32) -> InstanceFrame {
    var frame = instance;
    if ORDER == ORDER_TIMED {
        frame = pose_within(instance, this_round.index, moment);
    }
    if SPACE != SPACE_WORLD {
        frame.scale = vec3f(1.0);
    }
    if SPACE == SPACE_LOCAL {
        frame.rotation = UNTURNED;
        frame.translation = vec3f(0.0);
    }
    return frame;
}

fn tune(p: ptr<function, Particle>, overrides: EmitterOverrides) {
    (*p).position = overrides.offset + rotate(overrides.rotation, (*p).position);
    (*p).base = overrides.offset + rotate(overrides.rotation, (*p).base);
    (*p).heading = rotate(overrides.rotation, (*p).heading);
    (*p).velocity = rotate(overrides.rotation, (*p).velocity) * overrides.speed;
    (*p).lifetime = no_fma((*p).lifetime * overrides.life);
}

fn adopt(p: ptr<function, Particle>, population: u32, slot: u32, key: u32) {
    (*p).parent_population = population;
    (*p).parent_slot = slot;
    (*p).parent_key = key;
}

@compute @workgroup_size(64)
fn emit(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let index = unfold(group) * 64u + lane;
    if index >= pool.births {
        return;
    }
    let slot = free_slots[pool.first_page * PAGE + index];
    // Each segment's dispatch has all of the pool's births.
    if slot / PAGE - pool.segment_start >= pool.segment_pages {
        return;
    }
    let unit_row = pages[pool.first_page + slot / PAGE].population;
    let population = populations[unit_row];
    let birth = index - population.first_birth;
    let row = find_source(population, birth);
    let source = sources[row];
    let nth = birth - source.first_birth;
    var instance = instances[population.instance].frame;
    serve(pool.first_page + slot / PAGE, population.instance);
    if STATEFUL {
        instance = stepping_frame(unit_row, pool.config);
    }
    let bursting = this_round.bursts != 0u;
    if bursting {
        instance.start = instance.translation;
        instance.start_rotation = instance.rotation;
    }
    // Only timed births come before the end of the step.
    let moment = select(instance.length, birth_moment(source, nth), ORDER == ORDER_TIMED);
    let age = max(no_fma(instance.length - moment), 0.0);
    var frame = birth_frame(instance, moment);

    var p = Particle();
    p.emitter = source.emitter;
    p.number = source.first_number + nth;
    p.key = key_of(p.emitter, p.number);
    p.serial = source.first_serial + nth;
    p.run = source.run;
    p.rank = population.live + birth;
    p.fresh = u32(ORDER != ORDER_EMIT_LAST || bursting);
    p.unmoved = 1u;
    p.size_factor = vec3f(1.0);
    p.orientation = UNTURNED;

    // The emitter stands at `p.anchor`, if not where its unit is.
    let spawned = source.per_event != 0u;
    var handed = select(vec2u(0u), population.state.spawn_tint, STATEFUL);
    var anchored = HAS_CARRIERS && !spawned && row >= population.first_source + pool.emitters + pool.event_spawners;
    var anchor_velocity = vec3f(0.0);
    if anchored {
        let carrier = load_particle(population.first_page * PAGE + source.slot);
        anchor_velocity = travel_of(carrier);
        p.anchor = carrier.position + anchor_velocity * select(0.0, moment, ORDER == ORDER_TIMED);
        adopt(&p, unit_row, source.slot, carrier.key);
        handed = carrier.spawn_tint;
    }
    var event = ParticleEvent();
    if spawned {
        event = as_received(events[source.mailbox + nth / source.per_event], instance);
        anchored = takes(source.inherits, AT_EVENT);
        anchor_velocity = event.velocity;
        p.anchor = event.position;
        handed = blend_spawn_tints(handed, event.spawn_tint);
        adopt(&p, select(source.population, 0u, event.emitter == NONE), event.slot, event.key);
        if takes(source.inherits, INHERITED_NORMAL) && any(event.normal != vec3f(0.0)) {
            frame.rotation = arc(UP, event.normal, vec3f(1.0, 0.0, 0.0));
        }
    }
    let anchor = select(frame.translation, p.anchor, anchored);
    p.heading = select(vec3f(0.0), point_to_local(frame, anchor), anchored);
    let overrides = overrides_of(unit_row, p.emitter);
    p.spawn_tint = blend_spawn_tints(overrides.spawn_tint, handed);
    // No carrier has row 0, so that marks a source of ordinary particles.
    if HAS_CARRIERS && source.first_carrier != 0u {
        sources[source.first_carrier + nth].slot = slot - population.first_page * PAGE;
        sources[source.first_carrier + nth].spawn_tint = p.spawn_tint;
    }
    let time = no_fma(time_after(frame, this_round.index + 1u) - age);
    stored_birth(&p, Moment(0.0, time, 0.0, 0.0, p.key, p.key), post_of(frame, unit_row, slot));

    if population.overridden != 0u {
        tune(&p, overrides);
    }
    if !anchored {
        anchor_velocity = select(velocity_of(frame, p.position), vec3f(0.0), SPACE == SPACE_LOCAL);
    }
    let speed = dot(p.velocity, p.heading);
    p.heading = rotate(frame.rotation, p.heading);
    p.velocity = rotate(frame.rotation, p.velocity);
    if p.inherits != 0.0 {
        p.velocity += anchor_velocity * p.inherits;
    }
    p.position = anchor + vector_to_world(frame, p.position);
    p.base = anchor + vector_to_world(frame, p.base);
    p.timer = select(p.lifetime, age, ORDER == ORDER_TIMED);
    if spawned && event.emitter != NONE {
        bequeath(&p, event, source.inherits, frame.rotation, speed);
    }
    if ORDER != ORDER_TIMED {
        // A batch is strung out along its paths, so that it does not clump.
        let batch = select(source.intended, source.per_event, spawned);
        p.position += p.velocity * (velocity_scale() * frame.length * f32(nth % batch) / f32(batch));
    }
    if COURSE != NONE {
        let heading = select(p.heading, vector_to_world(instance, p.heading), SPACE == SPACE_LOCAL);
        p.course = steady(unit(heading), UP);
        follow_course(&p, instance);
    }
    store_newborn(slot, p);
}
