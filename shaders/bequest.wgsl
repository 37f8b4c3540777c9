// What a spawned particle takes from its trigger's event. Twin: src/reference/bequest.rs.

// `inherits` has a bit for each thing that is taken.
fn takes(inherits: u32, what: u32) -> bool {
    return ((inherits >> what) & 1u) != 0u;
}

// An event in the space that particles move in.
fn as_received(posted: ParticleEvent, instance: InstanceFrame) -> ParticleEvent {
    var event = posted;
    if SPACE == SPACE_LOCAL {
        let pose = pose_within(instance, this_round.index, 0.0);
        event.position = point_to_local(pose, event.position);
        event.velocity = vector_to_local(pose, event.velocity);
        event.normal = direction_to_local(pose, event.normal);
    }
    return event;
}

// For a newborn that has been placed and launched. `speed` is its own.
fn bequeath(p: ptr<function, Particle>, event: ParticleEvent, inherits: u32, rotation: vec4f, speed: f32) {
    if takes(inherits, INHERITED_POSITION) {
        (*p).position = event.position;
        (*p).base = event.position;
    }
    if takes(inherits, INHERITED_VELOCITY) || takes(inherits, INHERITED_SCALED_VELOCITY) {
        let scaled = rotate(rotation, event.velocity) * speed;
        (*p).velocity = select(scaled, event.velocity, takes(inherits, INHERITED_VELOCITY));
        (*p).heading = unit((*p).velocity);
    }
    if takes(inherits, INHERITED_LIFE) {
        (*p).lifetime = select(event.lifetime, event.life_left, ORDER == ORDER_TIMED);
        (*p).timer = select(event.life_left, (*p).timer, ORDER == ORDER_TIMED);
    }
    if takes(inherits, INHERITED_COLOUR) {
        plain_colour(p, event.colour);
    }
    if takes(inherits, INHERITED_CELL) {
        (*p).cell = event.cell;
        (*p).next_cell = event.cell;
    }
    (*p).mass = select((*p).mass, event.mass, takes(inherits, INHERITED_MASS));
    (*p).orientation = select((*p).orientation, event.orientation, takes(inherits, INHERITED_ORIENTATION));
    let sides = vec3(takes(inherits, INHERITED_WIDTH), takes(inherits, INHERITED_HEIGHT), takes(inherits, INHERITED_DEPTH));
    (*p).size = select((*p).size, event.size, sides);
}
