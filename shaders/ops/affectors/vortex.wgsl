// Turns a particle's position, velocity and orientation about an axis of the instance.
// Twin: src/ops/affectors/vortex.rs.

import package::abi::{Particle, FROZEN};
import package::math::exact::{no_fma, turns};
import package::math::vector::{axis_angle, quat_product, rotation_delta};
import package::ops::origin::{instance_direction, instance_point, mirrored_effect_axis, origin};
import package::ops::particle::{displace, has};
import package::ops::value::EvalContext;

fn vortex(p: ptr<function, Particle>, cx: EvalContext, centre: vec3f, axis: vec3f, speed: f32) {
    if has(p, FROZEN) {
        return;
    }
    let turned = instance_direction(mirrored_effect_axis(axis));
    let turn = axis_angle(turned, turns(no_fma(no_fma(speed * origin.nearness) * cx.dt)));
    displace(p, cx, rotation_delta(turn, p.position - instance_point(centre)));
    p.velocity += rotation_delta(turn, p.velocity);
    p.orientation = quat_product(turn, p.orientation);
}
