// For scripts: Ogre's hollow ellipsoid, which is denser at its poles.
// Twin: src/ops/shapes/shell.rs.

import package::abi::Particle;
import package::math::random::{random, random3};
import package::math::vector::circle_point;
import package::ops::birth::place::set_sample;
import package::ops::value::EvalContext;

fn sample_shell(p: ptr<function, Particle>, cx: EvalContext, draw: u32, inner: vec3f) {
    let latitude = circle_point(random(cx.step_key, draw + 3u) * 0.5);
    let outwards = vec3f(circle_point(random(cx.step_key, draw + 4u)) * latitude.y, latitude.x);
    set_sample(p, outwards * (inner + (1.0 - inner) * random3(cx.step_key, draw)), outwards);
}
