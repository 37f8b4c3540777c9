// For scripts: Particle Universe's line affector, which jerks particles about a line.
// Twin: src/ops/affectors/crackle.rs.

import package::abi::{Particle, SPACE_WORLD};
import package::abi::bindings::this_round;
import package::abi::current::current_frame;
import package::abi::frame::ticks;
import package::generated::SPACE;
import package::math::exact::{mad3, no_fma, no_fma3};
import package::math::random::{random, random_perpendicular};
import package::ops::origin::{effect_vector, instance_direction};
import package::ops::value::EvalContext;

// The oldest particle stays where it is. The others move a `share` of the way to a random point beside their birth
// positions.
fn crackle(
    p: ptr<function, Particle>, cx: EvalContext, along: vec3f, deviation: f32, share: f32, rate: f32, draw: u32,
) {
    if p.rank != 0u && ticks(current_frame, this_round.index, rate) && random(cx.step_key, draw + 3u) < 0.5 {
        let reach = no_fma(deviation * random(cx.step_key, draw + 4u));
        let side = no_fma3(random_perpendicular(along, cx.step_key, draw) * reach);
        let offset = select(instance_direction(side), effect_vector(side), SPACE == SPACE_WORLD);
        p.position = mad3(no_fma3(no_fma3(p.rest_position - p.position) + offset), share, p.position);
    }
}
