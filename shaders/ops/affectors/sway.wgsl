// For scripts: Particle Universe's sine force, whose phase all particles share.
// Twin: src/ops/affectors/sway.rs.

import package::abi::Particle;
import package::abi::bindings::populations;
import package::abi::current::current_population;
import package::math::exact::sine;
import package::ops::affectors::accelerate::accelerate;
import package::ops::value::EvalContext;

fn sway(p: ptr<function, Particle>, cx: EvalContext, acceleration: vec3f, oscillator: u32) {
    accelerate(p, cx, acceleration, sine(populations[current_population].state.oscillators[oscillator]));
}
