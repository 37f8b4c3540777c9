// Calls the user's own function.
// Twin: src/ops/affectors/custom.rs.

import package::abi::Particle;
import package::abi::current::current_frame;
import package::math::random::random4;
import package::ops::origin::{effect_vector, in_effect_axes, in_effect_space, instance_point};
import package::ops::value::EvalContext;

// CustomParticle and CustomStep are the structs of contracts/affector.wgsl, which come with the user's code.

fn custom_particle(p: ptr<function, Particle>) -> CustomParticle {
    return CustomParticle(in_effect_space(p.position), in_effect_axes(p.velocity), p.colour, p.size, p.spin);
}

fn custom_step(cx: EvalContext, numbers: array<f32, 8>, draw: u32) -> CustomStep {
    let traits = random4(cx.particle_key, draw);
    let centre = in_effect_space(instance_point(vec3f(0.0)));
    return CustomStep(cx.dt, cx.time, cx.age, cx.life, centre, random4(cx.step_key, draw), traits, numbers);
}

// A change of position counts as drift over the whole step. Divided by a newborn's tiny part of the step, a rounding
// error would look like speed.
fn take_custom_particle(p: ptr<function, Particle>, changed: CustomParticle) {
    let shift = effect_vector(changed.position - in_effect_space(p.position));
    p.drift += shift * current_frame.rate;
    p.position += shift;
    p.velocity = effect_vector(changed.velocity);
    p.colour = changed.colour;
    p.size = changed.size;
    p.spin = changed.spin;
}
