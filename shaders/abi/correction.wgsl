// How particles must move, outside any step, because of how the host has moved their instance.
// Twin: src/abi/correction.rs.

import package::abi::{Correction, InstanceFrame, Pose};

// The share of the way from `held` that the instance had come when a particle of this age was born.
fn share_at(correction: Correction, age: f32) -> f32 {
    return saturate((correction.held_age - age) / max(correction.duration, 1e-20));
}

// The pose `share` of the way from `held` to the instance's latest transform.
fn pose_at(correction: Correction, frame: InstanceFrame, share: f32) -> Pose {
    let held = correction.held;
    let goal = select(frame.rotation, -frame.rotation, dot(held.rotation, frame.rotation) < 0.0);
    let translation = held.translation + (frame.translation - held.translation) * share;
    return Pose(normalize(held.rotation + (goal - held.rotation) * share), translation, 0u);
}
