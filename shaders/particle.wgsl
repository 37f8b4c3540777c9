// A particle as the stages see it. Twin: src/reference/particle.rs.

struct Particle {
    position: vec3f,
    // Seconds left to live, as scripts count them. In a timed step it is the age instead, which
    // stays precise however long the life is.
    timer: f32,
    velocity: vec3f,
    lifetime: f32,
    colour: vec4f,
    size: vec3f,
    spin: f32,
    key: u32,
    // Older particles alive in its instance. Kept only where the order is needed.
    rank: u32,
    // Whether it has yet to be updated in the step of its birth, which for the host's bursts is the next.
    fresh: u32,
    // Whether it was born in the last step. Only a timed birth has moved by then.
    unmoved: u32,
    // Whether it has died, and `timer` counts what its trail has left.
    lingering: u32,
    flags: u32,
    spin_speed: f32,
    emitter: u32,
    // How fast its own fields carried it in the last step.
    drift: vec3f,
    next_cell: u32,
    birth_colour: vec4f,
    // It is shown with its size times the one, and its spin plus the other.
    size_factor: vec3f,
    spin_offset: f32,
    // The unit direction that it was launched in.
    heading: vec3f,
    cell: u32,
    // How far its own fields have shaken it.
    shake: vec3f,
    // How far its cell has faded into the next.
    blend: f32,
    // Its drift and its shake from the host's fields.
    world_drift: vec3f,
    // Of its animation so far.
    ticks: u32,
    world_shake: vec3f,
    // Births from its emitter before it.
    number: u32,
    // The unit direction in which it last moved through the world, and its speed there.
    course: vec3f,
    pace: f32,
    orientation: vec4f,
    // A unit axis, and radians per second.
    tumble: vec4f,
    // Where it last saw its parent. That has this key, population and slot among the population's.
    anchor: vec3f,
    parent_key: u32,
    // Where it was born, or the point of the line that it was born beside.
    base: vec3f,
    parent_population: u32,
    // Where it struck something in this step, and that surface's normal.
    contact: vec3f,
    parent_slot: u32,
    normal: vec3f,
    // As this step began.
    last_speed: f32,
    // Set only in readbacks.
    alive: u32,
    mass: f32,
    // Births from its source before it, since that last started. Known only at birth.
    serial: u32,
    // So are the key of its source's walk, and the share of its emitter's velocity that it takes.
    run: u32,
    inherits: f32,
    // A bit for each trigger that has fired for it.
    fired: u32,
    spawn_tint: vec2u,
}

// Flags. The first four say what happened in this step, and the others last.
const BORN = 1u;
const DIED = 2u;
const COLLIDED = 4u;
const TOUCHING = 8u;
const FROZEN = 16u;
const DOOMED = 32u;
// It vanishes at once.
const BURIED = 64u;

// Where a stage acts from.
struct Post {
    // The unit as the step ends. A carried or attached affector has a translation of its own.
    pose: InstanceFrame,
    population: u32,
    // The particle's, in its pool.
    slot: u32,
    // The carrier's, or 1.
    mass: f32,
    // Falls from 1 to 0 over the range of an attached affector.
    nearness: f32,
}

fn post_of(pose: InstanceFrame, population: u32, slot: u32) -> Post {
    return Post(pose, population, slot, 1.0, 1.0);
}

fn has(p: Particle, flags: u32) -> bool {
    return (p.flags & flags) != 0u;
}

// Notes the first collision of a step.
fn strike(p: ptr<function, Particle>, contact: vec3f, normal: vec3f) {
    if !has(*p, COLLIDED) {
        (*p).contact = contact;
        (*p).normal = normal;
        (*p).flags |= COLLIDED;
    }
}

// For its draws in the step that follows `steps` of this update.
fn step_key(p: Particle, frame: InstanceFrame, steps: u32) -> u32 {
    return child_key(p.key, ~(frame.taken + steps));
}

fn age_of(p: Particle) -> f32 {
    return select(no_fma(p.lifetime - p.timer), p.timer, ORDER == ORDER_TIMED);
}

fn life_left(p: Particle) -> f32 {
    return select(p.timer, no_fma(p.lifetime - p.timer), ORDER == ORDER_TIMED);
}

// The moment `lag` seconds before the particle's present age.
fn moment_of(p: Particle, dt: f32, time: f32, lag: f32, key: u32) -> Moment {
    let age = max(no_fma(age_of(p) - lag), 0.0);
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
    return (ORDER == ORDER_EMIT_FIRST && p.fresh != 0u) || has(p, FROZEN);
}

fn expires(p: Particle, frame: InstanceFrame) -> bool {
    return select(life_left(p) < frame.length, life_left(p) <= 0.0, is_midstep(p)) || has(p, DOOMED);
}

fn coming_timer(p: Particle, frame: InstanceFrame) -> f32 {
    let change = select(-frame.length, frame.length, ORDER == ORDER_TIMED);
    return select(no_fma(p.timer + change), p.timer, is_midstep(p));
}

// The moment that the particle reaches in the step that follows `steps` of this update.
fn coming_moment(p: Particle, frame: InstanceFrame, steps: u32) -> Moment {
    var aged = p;
    aged.timer = coming_timer(p, frame);
    let dt = select(frame.length, p.timer, is_midstep(p));
    return moment_of(aged, dt, time_after(frame, steps + 1u), curve_lag(frame.length), step_key(p, frame, steps));
}

// Multiplies how far a velocity takes a particle.
fn velocity_scale() -> f32 {
    return select(constant(VELOCITY_SCALE_AT).x, 1.0, VELOCITY_SCALE_AT == 0u);
}

// Its whole velocity in the last step.
fn travel_of(p: Particle) -> vec3f {
    return select(no_fma3(mad3(p.velocity, velocity_scale(), p.drift) + p.world_drift), vec3f(0.0), has(p, FROZEN));
}

// At rest it keeps the course that it had, so that its quad does not snap round.
fn follow_course(p: ptr<function, Particle>, frame: InstanceFrame) {
    var travel = travel_of(*p);
    if SPACE == SPACE_LOCAL {
        travel = vector_to_world(frame, travel) + velocity_of(frame, (*p).position);
    }
    (*p).pace = length(travel);
    (*p).course = select((*p).course, unit(travel), (*p).pace > 1e-4);
}
