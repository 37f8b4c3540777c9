// A sphere, its upper half, or its centre.
// Twin: src/ops/shapes/sphere.rs.

import package::abi::Particle;
import package::math::random::{cube_root_draw, sphere_point};
import package::math::vector::UP;
import package::ops::birth::place::set_sample;
import package::ops::value::EvalContext;

fn sample_sphere(
    p: ptr<function, Particle>, cx: EvalContext, draw: u32, radius: f32, volume: bool, half: bool, is_point: bool,
) {
    let outwards = select(sphere_point(cx.step_key, draw), UP, is_point);
    let point = outwards * radius * select(1.0, cube_root_draw(cx.step_key, draw + 2u), volume);
    let folded = vec3(false, half, false);
    set_sample(p, select(point, abs(point), folded), select(outwards, abs(outwards), folded));
}
