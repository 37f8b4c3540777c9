//! For scripts: adds a random vector to the velocity of moving particles.
//! Twin: `shaders/ops/affectors/jitter.wgsl`.

use crate::ops::prelude::*;

pub(super) fn lower(
    ops: &mut Builder,
    randomness: &Value,
    chance: &Value,
    keep_speed: bool,
) -> Lowered {
    let [randomness, chance] = [randomness, chance].map(|value| ops.scalar_aside(value));
    let draw = ops.draws(4);
    ops.each_step(
        op!(jitter(randomness, chance, keep_speed, draw)).writes(VELOCITY).chaotic(keep_speed),
    )
}

fn jitter(
    p: &mut Particle,
    cx: &Context,
    randomness: f32,
    chance: f32,
    keep_speed: bool,
    draw: u32,
) {
    let speed_squared = dot3(p.velocity, p.velocity);
    if random(cx.step_key, draw) < chance && speed_squared >= 1e-12 {
        let velocity = p.velocity
            + cx.globals.effect_vector(cube_point(cx.step_key, draw + 1)) * (randomness * cx.dt);
        p.velocity = if keep_speed { normalise(velocity) * speed_squared.sqrt() } else { velocity };
    }
}
