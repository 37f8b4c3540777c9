// Which way a quad faces: its right and up axes. Twin: src/reference/facing.rs.

// The random draw for a leaf's yaw.
const YAW = 0x7ffffffeu;

// The camera and the billboard's vectors, in the space that the quad is made in.
struct Outlook {
    eye: vec3f,
    right: vec3f,
    up: vec3f,
    forward: vec3f,
    direction: vec3f,
    common_up: vec3f,
    vertical: vec3f,
}

fn outlook_of(frame: InstanceFrame) -> Outlook {
    let v = view_uniform;
    var o = Outlook(v.eye, v.right, v.up, v.forward, billboard.direction, billboard.up, UP);
    if MADE_LOCALLY {
        o.eye = point_to_local(frame, o.eye);
        o.right = direction_to_local(frame, o.right);
        o.up = direction_to_local(frame, o.up);
        o.forward = direction_to_local(frame, o.forward);
    } else if LOCAL_AXES {
        o.direction = rotate(frame.rotation, o.direction);
        o.common_up = rotate(frame.rotation, o.common_up);
        o.vertical = rotate(frame.rotation, o.vertical);
    }
    return o;
}

fn along_motion(p: Particle, o: Outlook) -> mat2x3f {
    let across = cross(gaze_at(p.position), p.course);
    let side_on = steadiness(across);
    return mat2x3f(steady(across, o.right), o.up + (p.course - o.up) * side_on);
}

fn upright(o: Outlook) -> mat2x3f {
    let up = steady(o.vertical * vec3f(1.0, 1.0, f32(KEEPS_Z)), UP);
    let eye = steady(cross(o.right, up), -o.forward);
    return mat2x3f(steady(cross(up, eye), o.right), up);
}

fn facing_axes(p: Particle, frame: InstanceFrame) -> mat2x3f {
    let o = outlook_of(frame);
    let gaze = select(o.forward, unit(p.position - o.eye), ACCURATE_FACING);
    let heading = unit(p.velocity);
    switch FACING {
        case FACING_MOTION: { return along_motion(p, o); }
        case FACING_UPRIGHT: { return upright(o); }
        case FACING_LEAF: { return mat2x3f(level(circle(random(p.key, YAW))), UP); }
        case FACING_ALONG_DIRECTION: { return mat2x3f(unit(cross(gaze, o.direction)), o.direction); }
        case FACING_ALONG_VELOCITY: { return mat2x3f(unit(cross(gaze, heading)), heading); }
        case FACING_ALONG_ORIENTATION: {
            let up = unit(p.orientation.xyz);
            return mat2x3f(unit(cross(gaze, up)), up);
        }
        case FACING_ACROSS_DIRECTION: {
            let right = cross(o.common_up, o.direction);
            return mat2x3f(right, cross(o.direction, right));
        }
        case FACING_ACROSS_VELOCITY: {
            let right = unit(cross(o.common_up, heading));
            return mat2x3f(right, cross(heading, right));
        }
        default: {
            let right = select(o.right, unit(cross(gaze, o.up)), ACCURATE_FACING);
            return mat2x3f(right, select(o.up, cross(right, gaze), ACCURATE_FACING));
        }
    }
}
