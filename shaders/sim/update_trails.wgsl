// Moves each trail's head or each beam's knots. The kernel runs after a step's births and update, and also for the
// newborns of a stepless round.

import package::abi::bindings::this_round;
import package::abi::current::{current_frame, stepping_frame};
import package::abi::pages::is_set;
import package::generated::THREADS_PER_PAGE;
import package::sim::derive::derive_particle;
import package::sim::slices::enter_slice;
@if(TRAIL) import package::sim::trail::update_trail as update_ribbon;
@if(!TRAIL) import package::sim::beam::update_beam as update_ribbon;

@compute @workgroup_size(THREADS_PER_PAGE)
fn update_trails(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let slice = enter_slice(group, lane);
    current_frame = stepping_frame();
    let stepless = this_round.stepless != 0u;
    if this_round.index >= current_frame.due && !stepless {
        return;
    }
    for (var bit = slice.first; bit < slice.end; bit += THREADS_PER_PAGE) {
        if is_set(slice.alive, bit) {
            var p = derive_particle(slice.base + bit, this_round.index + 1u, 0.0);
            if !stepless || p.awaits_step != 0u {
                update_ribbon(slice.base + bit, &p);
            }
        }
    }
}
