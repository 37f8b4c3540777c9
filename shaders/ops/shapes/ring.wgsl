// A ring about Y, filled evenly by area.
// Twin: src/ops/shapes/ring.rs.

import package::abi::Particle;
import package::math::random::random3;
import package::math::vector::{UP, circle_point, in_xz_plane};
import package::ops::birth::place::set_sample;
import package::ops::value::EvalContext;

fn sample_ring(p: ptr<function, Particle>, cx: EvalContext, draw: u32, outer: f32, inner: f32, thickness: f32) {
    let u = random3(cx.step_key, draw);
    let radius = sqrt(inner * inner * (1.0 - u.y) + outer * outer * u.y);
    let outwards = in_xz_plane(circle_point(u.x));
    set_sample(p, outwards * radius + UP * (u.z - 0.5) * thickness, outwards);
}
