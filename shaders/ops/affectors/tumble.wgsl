// Turns a particle's orientation about an axis.
// Twin: src/ops/affectors/tumble.rs.

import package::abi::Particle;
import package::math::exact::{no_fma, turns};
import package::math::random::{random3, sphere_point};
import package::math::vector::{axis_angle, normalise, normalise_quat, quat_product};
import package::ops::value::EvalContext;

fn start_tumble(
    p: ptr<function, Particle>, cx: EvalContext, axis: vec3f, random_axis: bool, positive: bool, speed: f32, draw: u32,
) {
    let drawn = select(sphere_point(cx.step_key, draw), random3(cx.step_key, draw), positive);
    p.tumble = vec4f(normalise(select(axis, drawn, random_axis)), speed);
}

fn tumble(p: ptr<function, Particle>, cx: EvalContext, speed: f32, own_speed: bool) {
    let turn = axis_angle(p.tumble.xyz, turns(no_fma(select(speed, p.tumble.w, own_speed) * cx.dt)));
    p.orientation = normalise_quat(quat_product(turn, p.orientation));
}
