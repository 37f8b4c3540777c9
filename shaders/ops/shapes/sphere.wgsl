// A sphere, or its upper half.
// Twin: src/ops/shapes/sphere.rs.

import package::abi::Particle;
import package::math::random::{cube_root_draw, sphere_point};
import package::ops::birth::place::set_sample;
import package::ops::value::EvalContext;

fn sample_sphere(p: ptr<function, Particle>, cx: EvalContext, draw: u32, radius: f32, volume: bool, half: bool) {
    let outwards = sphere_point(cx.step_key, draw);
    let point = outwards * radius * select(1.0, cube_root_draw(cx.step_key, draw + 2u), volume);
    let folded = vec3(false, half, false);
    set_sample(p, select(point, abs(point), folded), select(outwards, abs(outwards), folded));
}
