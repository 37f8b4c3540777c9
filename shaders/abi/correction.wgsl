// How particles must move, outside any step, because of how the host has moved their instance.
// Twin: src/abi/correction.rs.

import package::abi::{Correction, InstanceFrame, Pose};

// The share of the way from `assumed` that the instance had come when a particle of this age was born.
fn share_at(correction: Correction, age: f32) -> f32 {
    return saturate((correction.departure_age - age) / max(correction.duration, 1e-20));
}

// The pose `share` of the way from `assumed` to the instance's latest transform.
fn pose_at(correction: Correction, frame: InstanceFrame, share: f32) -> Pose {
    let assumed = correction.assumed;
    let latest = select(frame.rotation, -frame.rotation, dot(assumed.rotation, frame.rotation) < 0.0);
    let translation = assumed.translation + (frame.translation - assumed.translation) * share;
    return Pose(normalize(assumed.rotation + (latest - assumed.rotation) * share), translation, 0u);
}
