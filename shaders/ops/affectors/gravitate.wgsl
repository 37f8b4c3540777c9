// Pulls particles to a point of the instance, by their mass over their distance.
// Twin: src/ops/affectors/gravitate.rs.

import package::abi::Particle;
import package::ops::origin::{effect_scale, instance_point, origin};
import package::ops::value::EvalContext;

fn gravitate(p: ptr<function, Particle>, cx: EvalContext, centre: vec3f, pull: f32) {
    let towards = instance_point(centre) - p.position;
    let square = dot(towards, towards);
    if square > 1e-12 {
        p.velocity += towards * (pull * effect_scale() * effect_scale() * origin.mass * p.mass * cx.dt / square);
    }
}
