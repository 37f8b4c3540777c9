// Makes the particles that `plan` granted, with one thread for each. Twin: src/cpu/emit.rs.

// The source of an owner's `birth`-th birth in this step: the last one that starts at or before it.
fn find_source(owner: Owner, birth: u32) -> u32 {
    var found = owner.first_asking;
    for (var span = owner.asking; span > 1u; span -= span / 2u) {
        let middle = found + span / 2u;
        found = select(found, middle, sources[middle].first_birth <= birth);
    }
    return found;
}

// Seconds into the step at which a source's `nth` birth falls.
fn birth_moment(source: Source, nth: u32) -> f32 {
    let due = clamp(lone(f32(nth + 1u) - source.owed), 0.0, source.accrued);
    return mad(ratio(due, source.accrued), source.span, source.opens);
}

// The transform that a birth takes.
fn birth_frame(instance: Frame, moment: f32) -> Frame {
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

fn tune(p: ptr<function, Particle>, tuning: Tuning) {
    (*p).position = tuning.offset + rotate(tuning.rotation, (*p).position);
    (*p).base = tuning.offset + rotate(tuning.rotation, (*p).base);
    (*p).heading = rotate(tuning.rotation, (*p).heading);
    (*p).velocity = rotate(tuning.rotation, (*p).velocity) * tuning.speed;
    (*p).lifetime = lone((*p).lifetime * tuning.life);
}

fn adopt(p: ptr<function, Particle>, owner: u32, slot: u32, key: u32) {
    (*p).parent_owner = owner;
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
    if slot / PAGE - pool.first_held >= pool.segment_pages {
        return;
    }
    let unit_row = pages[pool.first_page + slot / PAGE].owner;
    let owner = owners[unit_row];
    let birth = index - owner.first_birth;
    let row = find_source(owner, birth);
    let source = sources[row];
    let nth = birth - source.first_birth;
    var instance = seats[owner.instance].frame;
    serve(pool.first_page + slot / PAGE, owner.instance);
    if GOVERNED {
        instance = stepping_frame(unit_row, pool.regime);
    }
    let bursting = this_round.bursts != 0u;
    if bursting {
        instance.start = instance.translation;
        instance.start_rotation = instance.rotation;
    }
    // Only timed births come before the end of the step.
    let moment = select(instance.length, birth_moment(source, nth), ORDER == ORDER_TIMED);
    let age = max(lone(instance.length - moment), 0.0);
    var frame = birth_frame(instance, moment);

    var p = Particle();
    p.emitter = source.emitter;
    p.number = source.first_number + nth;
    p.key = key_of(p.emitter, p.number);
    p.serial = source.first_serial + nth;
    p.run = source.run;
    p.rank = owner.live + birth;
    p.fresh = u32(ORDER != ORDER_EMIT_LAST || bursting);
    p.unmoved = 1u;
    p.size_factor = vec3f(1.0);
    p.orientation = UNTURNED;

    // The emitter stands at `p.anchor`, if not where its unit is.
    let spawned = source.per_event != 0u;
    var handed = select(vec2u(0u), owner.state.dye, GOVERNED);
    var anchored = HAS_CARRIERS && !spawned && row >= owner.first_source + pool.emitters + pool.inlets;
    var anchor_velocity = vec3f(0.0);
    if anchored {
        let carrier = load_particle(owner.first_page * PAGE + source.slot);
        anchor_velocity = travel_of(carrier);
        p.anchor = carrier.position + anchor_velocity * select(0.0, moment, ORDER == ORDER_TIMED);
        adopt(&p, unit_row, source.slot, carrier.key);
        handed = carrier.dye;
    }
    var event = Event();
    if spawned {
        event = as_received(events[source.mailbox + nth / source.per_event], instance);
        anchored = takes(source.inherits, AT_EVENT);
        anchor_velocity = event.velocity;
        p.anchor = event.position;
        handed = blend_dyes(handed, event.dye);
        adopt(&p, select(source.owner, 0u, event.emitter == NONE), event.slot, event.key);
        if takes(source.inherits, INHERITED_NORMAL) && any(event.normal != vec3f(0.0)) {
            frame.rotation = arc(UP, event.normal, vec3f(1.0, 0.0, 0.0));
        }
    }
    let anchor = select(frame.translation, p.anchor, anchored);
    p.heading = select(vec3f(0.0), point_to_local(frame, anchor), anchored);
    let tuning = tuning_of(unit_row, p.emitter);
    p.dye = blend_dyes(tuning.dye, handed);
    // No carrier has row 0, so that marks a source of ordinary particles.
    if HAS_CARRIERS && source.first_carrier != 0u {
        sources[source.first_carrier + nth].slot = slot - owner.first_page * PAGE;
        sources[source.first_carrier + nth].dye = p.dye;
    }
    let time = lone(time_after(frame, this_round.index + 1u) - age);
    stored_birth(&p, Moment(0.0, time, 0.0, 0.0, p.key, p.key), post_of(frame, unit_row, slot));

    if owner.tuned != 0u {
        tune(&p, tuning);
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
