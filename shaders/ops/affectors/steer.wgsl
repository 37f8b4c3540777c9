// Turns the velocity about an axis.
// Twin: src/ops/affectors/steer.rs.

import package::abi::{Particle, SPACE_WORLD};
import package::generated::SPACE;
import package::math::exact::{no_fma, turns};
import package::math::random::random;
import package::math::vector::{axis_angle, rotation_delta};
import package::ops::origin::{instance_direction, mirrored_effect_axis};
import package::ops::value::EvalContext;

fn steer(p: ptr<function, Particle>, cx: EvalContext, axis: vec3f, speed: f32, random_sign: bool, draw: u32) {
    let sign = select(1.0, -1.0, random_sign && random(cx.particle_key, draw) < 0.5);
    let turned = select(axis, instance_direction(mirrored_effect_axis(axis)), SPACE == SPACE_WORLD);
    p.velocity += rotation_delta(axis_angle(turned, turns(no_fma(speed * cx.dt)) * sign), p.velocity);
}
