// Derives a population's frame from its instance's frame and its own state. A population is one running copy of one
// template of an instance. Only a *stateful* template needs this. Twin: src/abi/population.rs.

import package::abi::{
    ChildTiming, InstanceFrame, PopulationState, TemplateConfig, CLEARS_ALL, CLEARS_OLDER, ON_CARRIER,
};
import package::abi::frame::pose_within;
import package::math::exact::{magnitude, no_fma, no_fma3};

// The frame of a carried copy. Its path spans one step, so that it does not depend on an update's step count.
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
    let path = no_fma3(state.arrival - state.departure);
    frame.start = state.departure;
    frame.end = state.arrival;
    frame.path_steps = 1.0;
    frame.path_offset = index;
    frame.skipped_velocity = vec3f(0.0);
    frame.skipped_seconds = 0.0;
    frame.translation = state.arrival - path * (frame.rewind * frame.rate);
    frame.velocity = path * frame.rate;
    frame.speed = no_fma(magnitude(path) * frame.rate);
    frame.end_rotation = pose_within(instance, index, instance.length).rotation;
    frame.start_rotation = select(pose_within(instance, index, 0.0).rotation, frame.end_rotation, timing.paced != 0u);
    return frame;
}

// A population's frame in the `index`-th round. `rewind` is in seconds, and is 0 unless the frame is for drawing.
fn frame_of(instance: InstanceFrame, state: PopulationState, config: TemplateConfig, index: u32, rewind: f32) -> InstanceFrame {
    var frame = instance;
    if config.carried != 0u {
        frame = on_carrier(instance, state, config.timing, index, rewind);
    }
    let distance = max(frame.distance, 0.0);
    let out_of_range = config.far >= 0.0 && (distance < config.near || distance >= config.far);
    let off = config.starts_off != state.flipped || out_of_range;
    let ended = state.stopped != 0u || (config.carried != 0u && state.carrier_state != ON_CARRIER);
    frame.retired |= u32(off || ended);
    frame.cleared = select(state.clears_on_restart * CLEARS_OLDER, CLEARS_ALL, ended);
    frame.hidden = u32(off && config.freezes != 0u);
    if ((frame.hidden != 0u || state.clock.skips_round != 0u) && !ended) || (config.carried != 0u && state.carrier_state == 0u) {
        frame.due = 0u;
    }
    if state.clock.runs != 0u {
        // The counts are set as if the population had taken a step in each of this update's rounds so far.
        let counted = min(index + 1u, frame.due);
        frame.taken = state.clock.taken - counted;
        frame.since_epoch = state.clock.since_epoch - counted;
        frame.hidden |= u32(state.clock.taken < config.timing.warm_steps);
    }
    return frame;
}
