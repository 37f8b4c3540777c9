// What changes about a unit, which is one copy of one template of an instance. Only a template
// that is *stateful* has any use for it. Twin: src/reference/state.rs.

import package::abi::{
    ChildTiming, InstanceFrame, PopulationState, TemplateConfig, CLEARS_ALL, CLEARS_OLDER, ON_CARRIER,
};
import package::abi::frame::pose_within;
import package::math::exact::{magnitude, no_fma, no_fma3};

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
    let over = state.stopped != 0u || (config.carried != 0u && state.carrier_state != ON_CARRIER);
    frame.retired |= u32(off || over);
    frame.cleared = select(state.clears_on_restart * CLEARS_OLDER, CLEARS_ALL, over);
    frame.hidden = u32(off && config.freezes != 0u);
    if ((frame.hidden != 0u || state.clock.rests != 0u) && !over) || (config.carried != 0u && state.carrier_state == 0u) {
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
