// An instance's transform and clock in one update. Twin: src/abi/frame.rs.

import package::abi::{InstanceFrame, SLACK};
import package::math::exact::{compose_exactly, mad, no_fma, ratio};
import package::math::vector::{conjugate, normalise, rotate};

// Seconds since the instance started, after `steps` of this update.
fn seconds_after(frame: InstanceFrame, steps: u32) -> f32 {
    return mad(f32(frame.since_epoch + steps), frame.length, frame.epoch);
}

// The phase at the start of the step that follows `steps` of this update, plus SLACK of a step.
fn phase_after(frame: InstanceFrame, steps: u32) -> u32 {
    return frame.phase + steps * frame.phase_step + frame.phase_step / 1024u;
}

// Whether the step that follows `steps` of this update is the first of a loop. The step length may change between
// updates, so the phase cannot decide this for an update's first step.
fn starts_loop(frame: InstanceFrame, steps: u32) -> bool {
    return select(phase_after(frame, steps) < frame.phase_step, frame.starts_loop != 0u, steps == 0u);
}

// The system's clock, in seconds, after `steps` of this update. A loop's last step ends at or beyond the end of the
// loop, and not at 0.
fn time_after(frame: InstanceFrame, steps: u32) -> f32 {
    let phase = phase_after(frame, steps - 1u);
    let loop_share = f32((phase - min(phase, frame.phase_step / 1024u)) >> 8u) * (1.0 / 16777216.0);
    let unlooped = min(seconds_after(frame, steps), frame.period);
    return select(unlooped, mad(loop_share, frame.period, frame.length), frame.phase_step != 0u);
}

// Whether a timer that ticks `rate` times a second, from time 0, ticked during the last of `steps`.
fn ticks(frame: InstanceFrame, steps: u32, rate: f32) -> bool {
    let now = mad(frame.length, SLACK, seconds_after(frame, steps));
    return floor(no_fma(now * rate)) != floor(no_fma(no_fma(now - frame.length) * rate));
}

// A factor from 0 to 1 that depends on the camera's distance. With a positive `setting`, the factor falls from 1 beyond
// that distance. With a negative one, it rises to 1 at `-setting`. With 0, it is always 1.
fn falloff(frame: InstanceFrame, setting: f32) -> f32 {
    let near = min(frame.distance, abs(setting));
    let root = select(ratio(setting, max(frame.distance, setting)), ratio(near, -setting), setting < 0.0);
    return select(no_fma(root * root), 1.0, setting == 0.0 || frame.distance < 0.0);
}

fn path_share(frame: InstanceFrame, steps: u32, seconds: f32) -> f32 {
    return (f32(steps - frame.path_offset) + seconds / frame.length) / frame.path_steps;
}

// The instance's pose `seconds` into the step that follows `steps` of this update.
fn pose_within(frame: InstanceFrame, steps: u32, seconds: f32) -> InstanceFrame {
    return pose_along(frame, min(path_share(frame, steps, seconds), 1.0));
}

// The pose that followers take the instance to have. It carries on beyond `end`, so that winding them back to the
// frame's time leaves them on the instance.
fn followed_pose(frame: InstanceFrame, steps: u32, seconds: f32) -> InstanceFrame {
    return pose_along(frame, path_share(frame, steps, seconds));
}

// Seconds for which the instance is on the move, from the start of the step that follows `steps` of this update.
fn seconds_on_path(frame: InstanceFrame, steps: u32) -> f32 {
    return no_fma(no_fma(frame.path_steps - f32(steps - frame.path_offset)) * frame.length);
}

fn pose_along(frame: InstanceFrame, t: f32) -> InstanceFrame {
    var pose = frame;
    pose.translation = frame.start + (frame.end - frame.start) * t;
    pose.rotation = normalize(frame.start_rotation + (frame.end_rotation - frame.start_rotation) * t);
    return pose;
}

// The world-space velocity of a point in the instance's space.
fn velocity_of(frame: InstanceFrame, point: vec3f) -> vec3f {
    return frame.velocity + cross(frame.turning, vector_to_world(frame, point));
}

fn vector_to_world(frame: InstanceFrame, v: vec3f) -> vec3f {
    return rotate(frame.rotation, v * frame.scale);
}

fn point_to_world(frame: InstanceFrame, point: vec3f) -> vec3f {
    return frame.translation + vector_to_world(frame, point);
}

// Transforms `v` to world space but keeps its length, whatever the scale.
fn direction_to_world(frame: InstanceFrame, v: vec3f) -> vec3f {
    return normalise(vector_to_world(frame, v)) * length(v);
}

fn direction_to_local(frame: InstanceFrame, v: vec3f) -> vec3f {
    return rotate(conjugate(frame.rotation), v);
}

// Transforms `v` to the instance's space. An axis whose scale is 0 gives 0.
fn vector_to_local(frame: InstanceFrame, v: vec3f) -> vec3f {
    return select(direction_to_local(frame, v) / frame.scale, vec3f(0.0), frame.scale == vec3f(0.0));
}

fn point_to_local(frame: InstanceFrame, point: vec3f) -> vec3f {
    return vector_to_local(frame, point - frame.translation);
}

// −1 on each axis that the scale mirrors, and 1 on the others.
fn mirror_of(frame: InstanceFrame) -> vec3f {
    return select(vec3f(1.0), vec3f(-1.0), frame.scale < vec3f(0.0));
}

// An axis of rotation as the scale mirrors it. A mirror reverses the sense of a turn.
fn mirrored_axis(frame: InstanceFrame, axis: vec3f) -> vec3f {
    let mirror = mirror_of(frame);
    return axis * mirror * (mirror.x * mirror.y * mirror.z);
}

// An orientation in the instance's space, along the world's axes. The mirror itself is left to be applied first.
fn orientation_to_world(frame: InstanceFrame, orientation: vec4f) -> vec4f {
    return compose_exactly(frame.rotation, vec4f(mirrored_axis(frame, orientation.xyz), orientation.w));
}
