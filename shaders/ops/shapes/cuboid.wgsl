// A box, whose normal is that of the nearest face, and a rectangle, whose normal is up.
// Twin: src/ops/shapes/cuboid.rs.

import package::abi::Particle;
import package::math::exact::no_fma3;
import package::math::random::cube_point;
import package::math::vector::UP;
import package::ops::birth::place::set_sample;
import package::ops::value::EvalContext;

fn sample_box(p: ptr<function, Particle>, cx: EvalContext, draw: u32, size: vec3f) {
    let point = cube_point(cx.step_key, draw);
    let depth = no_fma3((1.0 - abs(point)) * abs(size));
    let nearest = depth == vec3f(min(depth.x, min(depth.y, depth.z)));
    set_sample(p, point * size * 0.5, select(vec3f(0.0), sign(point * size), nearest));
}

fn sample_rectangle(p: ptr<function, Particle>, cx: EvalContext, draw: u32, size: vec3f) {
    set_sample(p, cube_point(cx.step_key, draw) * size * 0.5, UP);
}
