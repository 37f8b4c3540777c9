// For scripts: Ogre's deflector plane.
// Twin: src/ops/affectors/deflect.rs.

import package::abi::Particle;
import package::math::exact::{dot3, no_fma, no_fma3};
import package::ops::origin::{effect_vector, in_effect_axes, in_effect_space};
import package::ops::value::EvalContext;

// `normal` has a length of 1.
fn deflect(p: ptr<function, Particle>, cx: EvalContext, point: vec3f, normal: vec3f, bounce: f32) {
    let height = no_fma(dot3(normal, in_effect_space(p.position)) - dot3(normal, point));
    let travel = no_fma3(p.velocity * cx.dt);
    let approach = dot3(normal, in_effect_axes(travel));
    if height > 0.0 && height <= -approach {
        let reached = height / -approach;
        p.position += travel * (reached - bounce * (1.0 - reached));
        p.velocity = bounce * effect_vector(reflect(in_effect_axes(p.velocity), normal));
    }
}
