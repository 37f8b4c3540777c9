// Computes the right and up axes of a billboard's quad. Twin: src/reference/facing.rs.

import package::abi::{
    Particle, FACING_ACROSS_DIRECTION, FACING_ACROSS_VELOCITY, FACING_ALONG_DIRECTION, FACING_ALONG_ORIENTATION,
    FACING_ALONG_VELOCITY, FACING_LEAF, FACING_MOTION, FACING_NORMAL, FACING_UPRIGHT, SPACE_WORLD,
};
import package::abi::bindings::view_uniform;
import package::abi::current::current_frame;
import package::abi::frame::{direction_to_local, mirror_of, point_to_local};
import package::generated::{ACCURATE_FACING, FACING, KEEPS_Z, LOCAL_AXES, MADE_LOCALLY, SPACE};
import package::math::random::random;
import package::math::vector::{
    UP, circle_point, direction_weight, in_xz_plane, normalise, normalise_or, rotate, rotation_arc,
};
import package::render::shown::{shown_normal, simulation_origin, view_direction_at};

// The random draw for a leaf's yaw.
const YAW = 0x7ffffffeu;

// The camera and the billboard's vectors, in the space that the quad is made in. The camera's are right-handed.
struct CameraBasis {
    eye: vec3f,
    right: vec3f,
    up: vec3f,
    forward: vec3f,
    direction: vec3f,
    common_up: vec3f,
    vertical: vec3f,
}

// `vectors` are the billboard's `direction` and `up`.
fn camera_basis(vectors: mat2x3f) -> CameraBasis {
    let view = view_uniform;
    let right = view.right * view.handedness;
    var basis = CameraBasis(view.eye, right, view.up, view.forward, vectors[0], vectors[1], UP);
    if MADE_LOCALLY {
        basis.eye = point_to_local(current_frame, basis.eye - simulation_origin());
        basis.right = direction_to_local(current_frame, basis.right);
        basis.up = direction_to_local(current_frame, basis.up);
        basis.forward = direction_to_local(current_frame, basis.forward);
    } else if LOCAL_AXES {
        let mirror = select(vec3f(1.0), mirror_of(current_frame), SPACE == SPACE_WORLD);
        basis.direction = rotate(current_frame.rotation, basis.direction * mirror);
        basis.common_up = rotate(current_frame.rotation, basis.common_up * mirror);
        basis.vertical = rotate(current_frame.rotation, basis.vertical * mirror);
    }
    return basis;
}

fn along_motion(p: ptr<function, Particle>, basis: CameraBasis) -> mat2x3f {
    let across = cross(view_direction_at(p.position), p.travel_direction);
    let side_on = direction_weight(across);
    return mat2x3f(normalise_or(across, basis.right), basis.up + (p.travel_direction - basis.up) * side_on);
}

fn upright(basis: CameraBasis) -> mat2x3f {
    let up = normalise_or(basis.vertical * vec3f(1.0, 1.0, f32(KEEPS_Z)), UP);
    let eye = normalise_or(cross(basis.right, up), -basis.forward);
    return mat2x3f(normalise_or(cross(up, eye), basis.right), up);
}

// A left-handed camera sees the mirror image of what a right-handed one sees, so its quads are mirrored to match.
fn facing_axes(p: ptr<function, Particle>, vectors: mat2x3f) -> mat2x3f {
    let axes = right_handed_axes(p, camera_basis(vectors));
    // A quad that is fixed in the world must stay where it is in a reflection.
    let is_fixed = FACING == FACING_LEAF || FACING == FACING_ACROSS_DIRECTION || FACING == FACING_ACROSS_VELOCITY
        || FACING == FACING_NORMAL;
    return mat2x3f(axes[0] * select(view_uniform.handedness, view_uniform.projection_handedness, is_fixed), axes[1]);
}

fn right_handed_axes(p: ptr<function, Particle>, basis: CameraBasis) -> mat2x3f {
    let view_direction = select(basis.forward, normalise(p.position - basis.eye), ACCURATE_FACING);
    let heading = normalise(p.velocity);
    if FACING == FACING_MOTION {
        return along_motion(p, basis);
    } else if FACING == FACING_UPRIGHT {
        return upright(basis);
    } else if FACING == FACING_LEAF {
        return mat2x3f(in_xz_plane(circle_point(random(p.key, YAW))), UP);
    } else if FACING == FACING_ALONG_DIRECTION {
        return mat2x3f(normalise(cross(view_direction, basis.direction)), basis.direction);
    } else if FACING == FACING_ALONG_VELOCITY {
        return mat2x3f(normalise(cross(view_direction, heading)), heading);
    } else if FACING == FACING_ALONG_ORIENTATION {
        let up = normalise(p.orientation.xyz);
        return mat2x3f(normalise(cross(view_direction, up)), up);
    } else if FACING == FACING_ACROSS_DIRECTION {
        let right = cross(basis.common_up, basis.direction);
        return mat2x3f(right, cross(basis.direction, right));
    } else if FACING == FACING_NORMAL {
        let turn = rotation_arc(UP, shown_normal(p), vec3f(1.0, 0.0, 0.0));
        return mat2x3f(rotate(turn, vec3f(1.0, 0.0, 0.0)), rotate(turn, vec3f(0.0, 0.0, -1.0)));
    } else if FACING == FACING_ACROSS_VELOCITY {
        let right = normalise(cross(basis.common_up, heading));
        return mat2x3f(right, cross(heading, right));
    }
    let right = select(basis.right, normalise(cross(view_direction, basis.up)), ACCURATE_FACING);
    return mat2x3f(right, select(basis.up, cross(right, view_direction), ACCURATE_FACING));
}
