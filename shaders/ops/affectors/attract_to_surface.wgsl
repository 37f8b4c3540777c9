// Draws a particle to the surface of a distance field.
// Twin: src/ops/affectors/attract_to_surface.rs.

import package::abi::Particle;
import package::math::vector::{conjugate, from_euler, rotate};
import package::ops::origin::{effect_vector, in_effect_axes, in_effect_space};
import package::ops::value::EvalContext;
import package::ops::volume::{load_volume, volume_distance, volume_normal};

// `pull` holds the distance within which a particle sticks, and the forces on the surface and far from it.
fn attract_to_surface(
    p: ptr<function, Particle>, cx: EvalContext, first: u32, centre: vec3f, angles: vec3f, signed_scale: f32, speed: f32, pull: vec3f,
) {
    let volume = load_volume(first);
    let turn = from_euler(angles);
    let scale = max(abs(signed_scale), 1e-9);
    let point = rotate(conjugate(turn), in_effect_space(p.position) - centre) / scale;
    let height = volume_distance(volume, point) * scale;
    let normal = rotate(turn, volume_normal(volume, point));
    let t = min(abs(height) / max(2.0 * pull.x, 1e-9), 1.0);
    let share = t * t * (3.0 - 2.0 * t);
    let error = -sign(height) * speed * share - dot(in_effect_axes(p.velocity), normal);
    // The mass limits the change, and does not scale it, so that a light particle does not overshoot.
    let most = abs(cx.dt * (pull.y + (pull.z - pull.y) * share) / max(p.mass, 1e-9));
    p.velocity += effect_vector(normal * clamp(error, -most, most));
}
