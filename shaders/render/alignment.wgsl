// The axes of a ring or a decal. Twin: src/reference/ring.rs.

import package::abi::{Particle, ALIGNMENT_CAMERA, ALIGNMENT_ORIENTATION, ALIGNMENT_VELOCITY, SPACE_LOCAL};
import package::abi::bindings::view_uniform;
import package::abi::current::current_frame;
import package::generated::{ALIGNMENT, SPACE};
import package::math::exact::turns;
import package::math::vector::{UP, circle_point, normalise_quat, quat_product, rotate, rotation_arc};
import package::render::shown::shown_normal;

// Returns X, the axis and Z in the world. They are as long as the particle's width, its height and its width.
fn aligned_axes(p: ptr<function, Particle>) -> mat3x3f {
    let pivot = vec3f(1.0, 0.0, 0.0);
    var rotation = rotation_arc(UP, select(shown_normal(p), p.velocity, ALIGNMENT == ALIGNMENT_VELOCITY), pivot);
    if ALIGNMENT == ALIGNMENT_ORIENTATION {
        rotation = normalise_quat(p.orientation);
    }
    var size = p.size.xy;
    if SPACE == SPACE_LOCAL {
        rotation = quat_product(current_frame.rotation, rotation);
        size *= current_frame.mean_scale;
    }
    var axes = mat3x3f(rotate(rotation, pivot), rotate(rotation, UP), rotate(rotation, vec3f(0.0, 0.0, 1.0)));
    if ALIGNMENT == ALIGNMENT_CAMERA {
        axes = mat3x3f(view_uniform.right, -view_uniform.forward, -view_uniform.up);
    }
    let spin = circle_point(turns(p.spin));
    return mat3x3f((axes[0] * spin.x + axes[2] * spin.y) * size.x, axes[1] * size.y, (axes[2] * spin.x - axes[0] * spin.y) * size.x);
}
