// What the host says of one instance in one update. Twin: src/instances/frame.rs.

import package::abi::{InstanceFrame, SLACK};
import package::math::exact::{mad, no_fma, ratio};
import package::math::vector::{conjugate, normalise, rotate};

// Seconds since the instance started, after `steps` of this update.
fn seconds_after(frame: InstanceFrame, steps: u32) -> f32 {
    return mad(f32(frame.since_epoch + steps), frame.length, frame.epoch);
}

// The phase at the start of the step that follows `steps` of this update, with its slack.
fn phase_after(frame: InstanceFrame, steps: u32) -> u32 {
    return frame.phase + steps * frame.phase_step + frame.phase_step / 1024u;
}

// Steps are of one length within an update, but may not be from one to the next.
fn starts_loop(frame: InstanceFrame, steps: u32) -> bool {
    return select(phase_after(frame, steps) < frame.phase_step, frame.starts_loop != 0u, steps == 0u);
}

// The system's clock. A lap's last step ends at or beyond the lap's end, and not at 0.
fn time_after(frame: InstanceFrame, steps: u32) -> f32 {
    let phase = phase_after(frame, steps - 1u);
    let lap = f32((phase - min(phase, frame.phase_step / 1024u)) >> 8u) * (1.0 / 16777216.0);
    let straight = min(seconds_after(frame, steps), frame.period);
    return select(straight, mad(lap, frame.period, frame.length), frame.phase_step != 0u);
}

// Whether a timer that ticks `rate` times a second, from 0 on, has done so in the last of `steps`.
fn ticks(frame: InstanceFrame, steps: u32, rate: f32) -> bool {
    let now = mad(frame.length, SLACK, seconds_after(frame, steps));
    return floor(no_fma(now * rate)) != floor(no_fma(no_fma(now - frame.length) * rate));
}

// `setting` is the distance at which the factor leaves 1, negative if it rises, or 0.
fn falloff(frame: InstanceFrame, setting: f32) -> f32 {
    let near = min(frame.distance, abs(setting));
    let root = select(ratio(setting, max(frame.distance, setting)), ratio(near, -setting), setting < 0.0);
    return select(no_fma(root * root), 1.0, setting == 0.0 || frame.distance < 0.0);
}

// The instance as it stands `seconds` into the step that follows `steps` of this update.
fn pose_within(frame: InstanceFrame, steps: u32, seconds: f32) -> InstanceFrame {
    let t = (f32(steps - frame.path_offset) + seconds / frame.length) / frame.path_steps;
    var pose = frame;
    pose.translation = frame.start + (frame.end - frame.start) * t;
    pose.rotation = normalize(frame.start_rotation + (frame.end_rotation - frame.start_rotation) * t);
    return pose;
}

// How fast a point of the instance moves through the world.
fn velocity_of(frame: InstanceFrame, point: vec3f) -> vec3f {
    return frame.velocity + cross(frame.turning, vector_to_world(frame, point));
}

fn vector_to_world(frame: InstanceFrame, v: vec3f) -> vec3f {
    return rotate(frame.rotation, v * frame.scale);
}

fn point_to_world(frame: InstanceFrame, point: vec3f) -> vec3f {
    return frame.translation + vector_to_world(frame, point);
}

// Keeps the length, whatever the scale.
fn direction_to_world(frame: InstanceFrame, v: vec3f) -> vec3f {
    return normalise(vector_to_world(frame, v)) * length(v);
}

fn direction_to_local(frame: InstanceFrame, v: vec3f) -> vec3f {
    return rotate(conjugate(frame.rotation), v);
}

// An axis that is scaled to nothing gives 0.
fn vector_to_local(frame: InstanceFrame, v: vec3f) -> vec3f {
    return select(direction_to_local(frame, v) / frame.scale, vec3f(0.0), frame.scale == vec3f(0.0));
}

fn point_to_local(frame: InstanceFrame, point: vec3f) -> vec3f {
    return vector_to_local(frame, point - frame.translation);
}

// For sizes that do not lie along the instance's axes.
fn mean_scale(frame: InstanceFrame) -> f32 {
    return dot(abs(frame.scale), vec3f(1.0 / 3.0));
}
