// Carries a particle along a spline in its life.
// Twin: src/ops/affectors/follow_path.rs.

import package::abi::Particle;
import package::abi::bindings::constant;
import package::math::exact::{no_fma, ratio};
import package::ops::origin::effect_vector;
import package::ops::particle::displace;
import package::ops::step_order::affects_before_ageing;
import package::ops::value::{EvalContext, spline_value};

fn path_point(at: u32, x: f32) -> vec3f {
    return vec3f(spline_value(constant(at), x), spline_value(constant(at + 1u), x), spline_value(constant(at + 2u), x));
}

// The headers of the three axes' splines follow each other from `at` on.
fn follow_path(p: ptr<function, Particle>, cx: EvalContext, at: u32, factor: vec3f) {
    let share = ratio(min(cx.dt, p.lifetime), p.lifetime);
    let start = select(no_fma(cx.life - share), cx.life, affects_before_ageing());
    let moved = (path_point(at, no_fma(start + share)) - path_point(at, start)) * factor;
    displace(p, cx, effect_vector(moved));
}
