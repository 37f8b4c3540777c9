// A cone with its tip at the origin, which opens along Y.
// Twin: src/ops/shapes/cone.rs.

import package::abi::Particle;
import package::math::random::{cube_root_draw, random};
import package::math::vector::{UP, circle_point, in_xz_plane};
import package::ops::birth::place::set_sample;
import package::ops::value::EvalContext;

fn sample_cone(p: ptr<function, Particle>, cx: EvalContext, draw: u32, radius: f32, height: f32, volume: bool) {
    let outwards = in_xz_plane(circle_point(random(cx.step_key, draw)));
    let root = sqrt(random(cx.step_key, draw + 1u));
    let along = select(root, cube_root_draw(cx.step_key, draw + 2u), volume);
    let point = (outwards * radius * select(1.0, root, volume) + UP * height) * along;
    let opening = select(1.0, -1.0, height < 0.0);
    set_sample(p, point, outwards * abs(height) - UP * radius * opening);
}
