// What the generated calls of the user's own functions need.
// Twin: src/ops/affectors/custom.rs.

import package::abi::{Particle, EXPIRING};
import package::generated::AT_BIRTH;
import package::math::random::random4;
import package::ops::origin::{in_effect_space, instance_point};
import package::ops::value::EvalContext;

// CustomStep is the `Step` of contracts/affector.wgsl, which comes with the user's code.
fn custom_step(cx: EvalContext, numbers: array<f32, 8>, draw: u32) -> CustomStep {
    let traits = random4(cx.particle_key, draw);
    let centre = select(in_effect_space(instance_point(vec3f(0.0))), vec3f(0.0), AT_BIRTH);
    return CustomStep(cx.dt, cx.time, cx.age, cx.life, centre, random4(cx.step_key, draw), traits, numbers);
}

fn expire_unless(p: ptr<function, Particle>, alive: vec4f) {
    p.flags |= select(0u, EXPIRING, alive.x == 0.0);
}
