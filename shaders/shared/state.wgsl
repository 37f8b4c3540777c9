// What changes about a unit, which is one copy of one template of an instance. Only a template
// that is *stateful* has any use for it. Twin: src/reference/state.rs.

// A carried system's own time, as of this round.
struct ChildClock {
    // 0 if the unit has its instance's.
    runs: u32,
    // Whether it has no step in this round.
    rests: u32,
    // Seconds that no step has covered.
    owed: f32,
    // Steps in all, and since `epoch`, with this one.
    taken: u32,
    since_epoch: u32,
    epoch: f32,
    // Of the last step.
    length: f32,
    rate: f32,
}

// All zero at a start.
struct PopulationState {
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
    // Carriers in its beacons' list.
    listed: u32,
    // Where its carrier has got to, which may take a copy several steps.
    goal: vec3f,
    first_neighbour: u32,
    clock: ChildClock,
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
    // A bit for each trigger: whether it can fire no more, and whether it checks in this step.
    spent: u32,
    awake: u32,
    stopped: u32,
    // Whether an emitter has begun to redraw in this step.
    wipes: u32,
    // Whether there were particles in the last step.
    held: u32,
    // Whether a trigger may yet bring something about with no particle alive.
    expectant: u32,
    // Its carrier's.
    spawn_tint: vec2u,
    padding: vec2u,
}

const RIDING = 2u;
const CLEARS_ELDERS = 1u;
const CLEARS_ALL = 2u;

// A copy's way is that of one step, so that it does not depend on how many an update has.
fn on_carrier(instance: InstanceFrame, state: PopulationState, timing: ChildTiming, index: u32, rewind: f32) -> InstanceFrame {
    var frame = instance;
    let clock = state.clock;
    frame.rewind = select(rewind * timing.scale, 0.0, timing.step != 0.0);
    if clock.runs != 0u {
        frame.length = clock.length;
        frame.rate = clock.rate;
        frame.epoch = clock.epoch;
        frame.period = 1e30;
        frame.phase_step = 0u;
        frame.turning *= timing.inverse_scale;
    }
    let way = no_fma3(state.arrival - state.departure);
    frame.start = state.departure;
    frame.end = state.arrival;
    frame.path_steps = 1.0;
    frame.path_offset = index;
    frame.translation = state.arrival - way * (frame.rewind * frame.rate);
    frame.velocity = way * frame.rate;
    frame.speed = no_fma(magnitude(way) * frame.rate);
    frame.end_rotation = pose_within(instance, index, instance.length).rotation;
    frame.start_rotation = select(pose_within(instance, index, 0.0).rotation, frame.end_rotation, timing.paced != 0u);
    return frame;
}

// A unit's frame in the `index`-th round. `rewind` is 0, unless it is for showing.
fn frame_of(instance: InstanceFrame, state: PopulationState, config: TemplateConfig, index: u32, rewind: f32) -> InstanceFrame {
    var frame = instance;
    if config.carried != 0u {
        frame = on_carrier(instance, state, config.timing, index, rewind);
    }
    let distance = max(frame.distance, 0.0);
    let elsewhere = config.far >= 0.0 && (distance < config.near || distance >= config.far);
    let off = config.starts_off != state.flipped || elsewhere;
    let over = state.stopped != 0u || (config.carried != 0u && state.riding != RIDING);
    frame.retired |= u32(off || over);
    frame.cleared = select(state.wipes * CLEARS_ELDERS, CLEARS_ALL, over);
    frame.hidden = u32(off && config.freezes != 0u);
    if ((frame.hidden != 0u || state.clock.rests != 0u) && !over) || (config.carried != 0u && state.riding == 0u) {
        frame.due = 0u;
    }
    if state.clock.runs != 0u {
        // Its steps are counted as if it had taken all of this update's.
        let counted = min(index + 1u, frame.due);
        frame.taken = state.clock.taken - counted;
        frame.since_epoch = state.clock.since_epoch - counted;
        frame.hidden |= u32(state.clock.taken < config.timing.warm_steps);
    }
    return frame;
}
