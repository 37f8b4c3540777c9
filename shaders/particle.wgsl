// A particle as the stages see it. Twin: src/cpu/particle.rs.

struct Particle {
    position: vec3f,
    // Seconds left to live.
    ttl: f32,
    velocity: vec3f,
    lifetime: f32,
    colour: vec4f,
    birth_colour: vec4f,
    size: vec2f,
    spin: f32,
    spin_speed: f32,
    // The unit direction that it was launched in.
    heading: vec3f,
    cell: u32,
    emitter: u32,
    // Births from its emitter before it.
    number: u32,
    key: u32,
    // Older particles alive in its instance. Kept only where the order is needed.
    rank: u32,
    // Whether it was emitted in this step and has yet to be updated in it.
    fresh: u32,
    // Whether it has yet to move.
    unmoved: u32,
    // Set only in readbacks.
    alive: u32,
    padding: u32,
}

// The moment `lag` seconds before the particle's present age.
fn moment_of(p: Particle, dt: f32, time: f32, lag: f32, key: u32) -> Moment {
    let age = max(lone(lone(p.lifetime - p.ttl) - lag), 0.0);
    return Moment(dt, time, age, ratio(age, p.lifetime), key);
}

// How far behind the particle's age its curves are read.
fn curve_lag(step_length: f32) -> f32 {
    return select(0.0, step_length, EMITS_FIRST);
}
