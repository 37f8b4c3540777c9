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

// The transform that a birth takes.
fn birth_frame(instance: Frame) -> Frame {
    var frame = instance;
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
    let frame = birth_frame(frames[owner.instance]);
    let birth = index - owner.first_birth;
    let row = find_source(owner, birth);
    let source = sources[row];
    let nth = birth - source.first_birth;

    var p = Particle();
    p.emitter = source.emitter;
    p.number = source.first_number + nth;
    p.key = child_key(child_key(owner.seed, p.emitter), p.number);
    p.rank = owner.live + birth;
    p.fresh = u32(EMITS_FIRST);
    p.unmoved = 1u;

    var anchor = frame.translation;
    if HAS_CARRIERS {
        if row >= owner.first_source + pool.emitters {
            anchor = load_column(source.slot, POSITION).xyz;
            p.heading = point_to_local(frame, anchor);
        }
        // No carrier has row 0, so that marks a source of ordinary particles.
        if source.first_carrier != 0u {
            sources[source.first_carrier + nth].slot = slot;
        }
    }
    stored_birth(&p, Moment(0.0, time_after(frame, this_round.index + 1u), 0.0, 0.0, p.key));

    p.heading = rotate(frame.rotation, p.heading);
    p.velocity = rotate(frame.rotation, p.velocity);
    // Births are strung out along their paths, so that a step's batch does not clump.
    let head_start = frame.length * f32(nth) / f32(source.intended);
    p.position = anchor + vector_to_world(frame, p.position) + p.velocity * head_start;
    store_newborn(slot, p);
}
