// What changes about a unit, which is one copy of one technique of an instance. Only a technique
// that is *governed* has any use for it. Twin: src/cpu/state.rs.

// All zero at a start.
struct State {
    // For a copy: where its carrier is as this step starts and ends.
    departure: vec3f,
    // RIDING while it has a carrier, 1 in the step after, and 0 when it is free.
    riding: u32,
    arrival: vec3f,
    // Its carrier's.
    key: u32,
    // Where it was at its first step.
    origin: vec3f,
    // Steps that it has begun, up to 2.
    started: u32,
    // Of its particles, as the last step left them.
    centre: vec3f,
    // If it is `clocked`, the instance's seconds at which its own clock started.
    epoch: f32,
    // For each affector that sways, its phase in turns, and turns per second.
    swings: vec4f,
    swing_speeds: vec4f,
    // A bit for each emitter: whether `plan` is to switch it, whether on, and whether its kind of
    // particle has no room.
    switched: vec2u,
    switched_on: vec2u,
    full: vec2u,
    // Set bits are parts that are not as they start.
    flipped_affectors: vec2u,
    flipped_triggers: u32,
    flipped: u32,
    // A bit for each trigger: whether it can fire no more, and whether it looks in this step.
    spent: u32,
    awake: u32,
    stopped: u32,
    // Whether an emitter has begun to redraw in this step.
    wipes: u32,
    // Whether there were particles in the last step.
    held: u32,
    clocked: u32,
    first_beacon: u32,
    // Carriers in its beacons' list.
    listed: u32,
    padding: vec2u,
}

const RIDING = 2u;
const CLEARS_ELDERS = 1u;
const CLEARS_ALL = 2u;

// A unit's frame in the `index`-th round. `rewind` is 0, unless it is for showing.
fn frame_of(instance: Frame, state: State, regime: Regime, index: u32, rewind: f32) -> Frame {
    var frame = instance;
    if regime.carried != 0u {
        let way = lone3(state.arrival - state.departure);
        frame.start = mad3(way, -f32(index), state.departure);
        frame.end = mad3(way, f32(frame.due), frame.start);
        frame.translation = state.arrival - way * (rewind * frame.rate);
        frame.velocity = way * frame.rate;
        frame.speed = lone(magnitude(way) * frame.rate);
        if state.clocked != 0u {
            frame.epoch = lone(frame.epoch - state.epoch);
            frame.period = 1e30;
            frame.phase_step = 0u;
        }
    }
    let distance = max(frame.distance, 0.0);
    let elsewhere = regime.far >= 0.0 && (distance < regime.near || distance >= regime.far);
    let off = regime.starts_off != state.flipped || elsewhere;
    let over = state.stopped != 0u || (regime.carried != 0u && state.riding != RIDING);
    frame.retired |= u32(off || over);
    frame.cleared = select(state.wipes * CLEARS_ELDERS, CLEARS_ALL, over);
    frame.hidden = u32(off && regime.freezes != 0u);
    if (frame.hidden != 0u && !over) || (regime.carried != 0u && state.riding == 0u) {
        frame.due = 0u;
    }
    return frame;
}
