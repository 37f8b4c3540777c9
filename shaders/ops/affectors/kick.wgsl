// For scripts: adds a random vector to the velocity or the position at intervals.
// Twin: src/ops/affectors/kick.rs.

import package::abi::Particle;
import package::abi::bindings::this_round;
import package::abi::current::current_frame;
import package::abi::frame::ticks;
import package::math::exact::no_fma3;
import package::math::random::cube_point;
import package::ops::origin::effect_vector;
import package::ops::value::EvalContext;

fn kick(p: ptr<function, Particle>, cx: EvalContext, deviation: vec3f, rate: f32, moves: bool, draw: u32) {
    if ticks(current_frame, this_round.index, rate) {
        let change = effect_vector(no_fma3(cube_point(cx.step_key, draw) * deviation));
        p.position += select(vec3f(0.0), change, moves);
        p.velocity += select(change, vec3f(0.0), moves);
    }
}
