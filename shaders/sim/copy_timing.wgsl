// Brings the data of the instances that stand still up to date. Twin: src/abi/timing.rs.

import package::abi::bindings::{timings, writable_instances};
import package::abi::dispatch::table_row;
import package::generated::ROWS_PER_GROUP;

@compute @workgroup_size(ROWS_PER_GROUP)
fn copy_timing(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let row = table_row(group, lane);
    if row >= arrayLength(&timings) || timings[row].is_set == 0u {
        return;
    }
    let timing = timings[row];
    let instance = &writable_instances[row];
    instance.camera = timing.camera;
    instance.emits_for = timing.emits_for;
    instance.frame.distance = timing.distance;
    instance.frame.due = timing.due;
    instance.frame.length = timing.length;
    instance.frame.rate = timing.rate;
    instance.frame.taken = timing.taken;
    instance.frame.since_epoch = timing.since_epoch;
    instance.frame.epoch = timing.epoch;
    instance.frame.rewind = timing.rewind;
    instance.frame.phase = timing.phase;
    instance.frame.phase_step = timing.phase_step;
    instance.frame.starts_loop = timing.starts_loop;
    instance.frame.path_steps = timing.path_steps;
    instance.frame.host_step = timing.host_step;
    instance.frame.substeps = timing.substeps;
}
