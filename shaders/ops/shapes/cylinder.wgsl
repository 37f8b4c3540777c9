// For scripts: Ogre's cylinder and ring, which lie along Z and fill the cube from -1 to 1.
// Twin: src/ops/shapes/cylinder.rs.

import package::abi::Particle;
import package::math::random::{random, random3};
import package::math::vector::circle_point;
import package::ops::birth::place::set_sample;
import package::ops::value::EvalContext;

fn sample_cylinder(p: ptr<function, Particle>, cx: EvalContext, draw: u32) {
    let u = random3(cx.step_key, draw);
    let outwards = circle_point(u.x);
    set_sample(p, vec3f(outwards * sqrt(u.y), u.z * 2.0 - 1.0), vec3f(outwards, 0.0));
}

fn sample_tube(p: ptr<function, Particle>, cx: EvalContext, draw: u32, inner: vec3f) {
    let u = random3(cx.step_key, draw);
    let outwards = circle_point(random(cx.step_key, draw + 3u));
    let radii = inner.xy + (1.0 - inner.xy) * u.xy;
    set_sample(p, vec3f(outwards * radii, u.z * 2.0 - 1.0), vec3f(outwards, 0.0));
}
