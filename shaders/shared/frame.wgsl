// What the host says of one instance in one update. Twin: src/host/frame.rs.

struct Frame {
    rotation: vec4f,
    translation: vec3f,
    // Steps to take in this update.
    due: u32,
    scale: vec3f,
    // Seconds in each of them.
    length: f32,
    // Steps taken before this update.
    taken: u32,
    // Time is counted in steps from an epoch, so that it does not depend on the frame rate.
    since_epoch: u32,
    epoch: f32,
    // Seconds by which the last step is ahead of the picture.
    rewind: f32,
}

// Seconds since the instance started, after `steps` of this update.
fn time_after(frame: Frame, steps: u32) -> f32 {
    return mad(f32(frame.since_epoch + steps), frame.length, frame.epoch);
}

fn vector_to_world(frame: Frame, v: vec3f) -> vec3f {
    return rotate(frame.rotation, v * frame.scale);
}

fn direction_to_local(frame: Frame, v: vec3f) -> vec3f {
    return rotate(vec4f(-frame.rotation.xyz, frame.rotation.w), v);
}

// An axis that is scaled to nothing gives 0.
fn point_to_local(frame: Frame, point: vec3f) -> vec3f {
    let scaled = direction_to_local(frame, point - frame.translation);
    return select(scaled / frame.scale, vec3f(0.0), frame.scale == vec3f(0.0));
}
