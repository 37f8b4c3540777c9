// For scripts: adds a random vector to the velocity of moving particles.
// Twin: src/ops/affectors/jitter.rs.

import package::abi::Particle;
import package::math::exact::{dot3, mad3, no_fma, no_fma3};
import package::math::random::{cube_point, random};
import package::math::vector::normalise;
import package::ops::origin::effect_vector;
import package::ops::value::EvalContext;

fn jitter(p: ptr<function, Particle>, cx: EvalContext, randomness: f32, chance: f32, keep_speed: bool, draw: u32) {
    let speed_squared = dot3(p.velocity, p.velocity);
    if random(cx.step_key, draw) < chance && speed_squared >= 1e-12 {
        let change = effect_vector(no_fma3(cube_point(cx.step_key, draw + 1u)));
        let velocity = mad3(change, no_fma(randomness * cx.dt), p.velocity);
        p.velocity = select(velocity, normalise(velocity) * sqrt(speed_squared), keep_speed);
    }
}
