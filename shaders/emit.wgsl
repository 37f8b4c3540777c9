// Makes the particles that `plan` granted, with one thread for each. Twin: src/cpu/emit.rs.

// The source of an owner's `birth`-th birth in this step: the last one that starts at or before it.
fn find_source(owner: Owner, birth: u32) -> u32 {
    var found = owner.first_source;
    for (var span = pool.emitters + owner.carriers; span > 1u; span -= span / 2u) {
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
        frame.rotation = vec4f(0.0, 0.0, 0.0, 1.0);
        frame.translation = vec3f(0.0);
    }
    return frame;
}

@compute @workgroup_size(64)
fn emit(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let index = unfold(group) * 64u + lane;
    if index >= pool.births {
        return;
    }
    let slot = free_slots[pool.first_page * PAGE + index];
    let owner = owners[pages[pool.first_page + slot / PAGE].owner];
    let birth = index - owner.first_birth;
    let row = find_source(owner, birth);
    let source = sources[row];
    let nth = birth - source.first_birth;
    let instance = frames[owner.instance];
    // Only timed births come before the end of the step.
    let moment = select(instance.length, birth_moment(source, nth), ORDER == ORDER_TIMED);
    let age = max(lone(instance.length - moment), 0.0);
    let frame = birth_frame(instance, moment);

    var p = Particle();
    p.emitter = source.emitter;
    p.number = source.first_number + nth;
    p.key = child_key(child_key(owner.seed, p.emitter), p.number);
    p.serial = source.made - source.births + nth;
    p.rank = owner.live + birth;
    p.fresh = u32(ORDER != ORDER_EMIT_LAST);
    p.unmoved = 1u;

    let carried = HAS_CARRIERS && row >= owner.first_source + pool.emitters;
    var anchor = frame.translation;
    var anchor_velocity = vec3f(0.0);
    if carried {
        let carrier = load_particle(owner.first_page * PAGE + source.slot);
        anchor_velocity = travel_of(carrier);
        anchor = carrier.position + anchor_velocity * select(0.0, moment, ORDER == ORDER_TIMED);
        p.heading = point_to_local(frame, anchor);
    }
    // No carrier has row 0, so that marks a source of ordinary particles.
    if HAS_CARRIERS && source.first_carrier != 0u {
        sources[source.first_carrier + nth].slot = slot - owner.first_page * PAGE;
    }
    let time = lone(time_after(frame, this_round.index + 1u) - age);
    stored_birth(&p, Moment(0.0, time, 0.0, 0.0, p.key, p.key));

    if !carried && SPACE != SPACE_LOCAL {
        anchor_velocity = velocity_of(frame, p.position);
    }
    p.heading = rotate(frame.rotation, p.heading);
    p.velocity = rotate(frame.rotation, p.velocity);
    if p.inherits != 0.0 {
        p.velocity += anchor_velocity * p.inherits;
    }
    p.position = anchor + vector_to_world(frame, p.position);
    p.timer = select(p.lifetime, age, ORDER == ORDER_TIMED);
    if ORDER != ORDER_TIMED {
        // A step's batch is strung out along its paths, so that it does not clump.
        p.position += p.velocity * (velocity_scale() * frame.length * f32(nth) / f32(source.intended));
    }
    if COURSE != NONE {
        let heading = select(p.heading, vector_to_world(instance, p.heading), SPACE == SPACE_LOCAL);
        p.course = steady(unit(heading), UP);
        follow_course(&p, instance);
    }
    store_newborn(slot, p);
}
