// What triggers leave for the next step, and for the host. Twin: src/reference/events.rs.

// A particle as a trigger found it, in the world.
struct ParticleEvent {
    position: vec3f,
    mass: f32,
    velocity: vec3f,
    life_left: f32,
    // Of what it struck, or zero.
    normal: vec3f,
    lifetime: f32,
    colour: vec4f,
    orientation: vec4f,
    size: vec3f,
    cell: u32,
    // NONE if there is no particle.
    emitter: u32,
    number: u32,
    key: u32,
    // Among its population's.
    slot: u32,
    spawn_tint: vec2u,
    padding: vec2u,
}

// What one trigger of one unit did in the last step.
struct TriggerCounters {
    // Of the particles that were marked, it fired for `fired` from the `first` on.
    first: u32,
    fired: u32,
    // The first `posted` of those have events, from `mailbox` on.
    posted: u32,
    mailbox: u32,
    // Whether it fired for the unit as a whole.
    bare: u32,
    // Particles marked since the start.
    seen: u32,
}

@group(0) @binding(18) var<storage, read_write> events: array<ParticleEvent>;
@group(0) @binding(19) var<storage, read_write> trigger_counters: array<TriggerCounters>;
