// For scripts: Ogre's colour faders, which add a rate and clamp.
// Twin: src/ops/affectors/fade.rs.

import package::abi::Particle;
import package::ops::step_order::life_left;
import package::ops::value::EvalContext;

fn fade(p: ptr<function, Particle>, cx: EvalContext, rate: vec4f, late_rate: vec4f, late_seconds: f32) {
    p.colour = saturate(p.colour + select(late_rate, rate, life_left(p) > late_seconds) * cx.dt);
}
