// A particle as the stages see it. Twin: src/cpu/particle.rs.

struct Particle {
    position: vec3f,
    // Seconds left to live, as scripts count them. In a timed step it is the age instead, which
    // stays precise however long the life is.
    timer: f32,
    velocity: vec3f,
    lifetime: f32,
    colour: vec4f,
    birth_colour: vec4f,
    size: vec2f,
    spin: f32,
    spin_speed: f32,
    // It is shown with its size times the one, and its spin plus the other.
    size_factor: vec2f,
    spin_offset: f32,
    // The share of its emitter's velocity that it is born with.
    inherits: f32,
    // The unit direction that it was launched in.
    heading: vec3f,
    cell: u32,
    // How fast its own fields carried it in the last step, and how far they have shaken it.
    drift: vec3f,
    next_cell: u32,
    shake: vec3f,
    // How far its cell has faded into the next.
    blend: f32,
    // The same two for the host's fields.
    nudged_drift: vec3f,
    emitter: u32,
    nudged_shake: vec3f,
    // Births from its emitter before it.
    number: u32,
    // The unit direction in which it last moved through the world, and its speed there.
    course: vec3f,
    pace: f32,
    key: u32,
    // Older particles alive in its instance. Kept only where the order is needed.
    rank: u32,
    // Whether it was emitted in this step and has yet to be updated in it.
    fresh: u32,
    // Whether it was born in the last step. Only a timed birth has moved by then.
    unmoved: u32,
    // Whether it has died, and `timer` counts what its trail has left.
    remnant: u32,
    // Set only in readbacks.
    alive: u32,
    mass: f32,
    // Births from its source before it, since that last started. Known only at birth.
    serial: u32,
}

fn age_of(p: Particle) -> f32 {
    return select(lone(p.lifetime - p.timer), p.timer, ORDER == ORDER_TIMED);
}

fn life_left(p: Particle) -> f32 {
    return select(p.timer, lone(p.lifetime - p.timer), ORDER == ORDER_TIMED);
}

// The moment `lag` seconds before the particle's present age.
fn moment_of(p: Particle, dt: f32, time: f32, lag: f32, key: u32) -> Moment {
    let age = max(lone(age_of(p) - lag), 0.0);
    return Moment(dt, time, age, ratio(min(age, p.lifetime), p.lifetime), key, p.key);
}

// How far behind the particle's age its curves are read.
fn curve_lag(step_length: f32) -> f32 {
    return select(0.0, step_length, ORDER == ORDER_EMIT_FIRST);
}

// A timed birth has been aged already, by the part of this step that it lives in.
fn is_midstep(p: Particle) -> bool {
    return ORDER == ORDER_TIMED && p.fresh != 0u;
}

fn stays_put(p: Particle) -> bool {
    return ORDER == ORDER_EMIT_FIRST && p.fresh != 0u;
}

fn expires(p: Particle, frame: Frame) -> bool {
    return select(life_left(p) < frame.length, life_left(p) <= 0.0, is_midstep(p));
}

fn coming_timer(p: Particle, frame: Frame) -> f32 {
    let change = select(-frame.length, frame.length, ORDER == ORDER_TIMED);
    return select(lone(p.timer + change), p.timer, is_midstep(p));
}

// The moment that the particle reaches in the step that follows `steps` of this update.
fn coming_moment(p: Particle, frame: Frame, steps: u32) -> Moment {
    var aged = p;
    aged.timer = coming_timer(p, frame);
    let dt = select(frame.length, p.timer, is_midstep(p));
    let key = child_key(p.key, ~(frame.taken + steps));
    return moment_of(aged, dt, time_after(frame, steps + 1u), curve_lag(frame.length), key);
}

// Multiplies how far a velocity takes a particle.
fn velocity_scale() -> f32 {
    return select(constant(VELOCITY_SCALE_AT).x, 1.0, VELOCITY_SCALE_AT == 0u);
}

// Its whole velocity in the last step.
fn travel_of(p: Particle) -> vec3f {
    return lone3(mad3(p.velocity, velocity_scale(), p.drift) + p.nudged_drift);
}

// At rest it keeps the course that it had, so that its quad does not snap round.
fn follow_course(p: ptr<function, Particle>, frame: Frame) {
    var travel = travel_of(*p);
    if SPACE == SPACE_LOCAL {
        travel = vector_to_world(frame, travel) + velocity_of(frame, (*p).position);
    }
    (*p).pace = length(travel);
    (*p).course = select((*p).course, unit(travel), (*p).pace > 1e-4);
}
