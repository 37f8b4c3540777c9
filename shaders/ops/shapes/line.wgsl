// A line from the origin, with births anywhere on it or in a walk from end to end.
// Twin: src/ops/shapes/line.rs.

import package::abi::Particle;
import package::math::exact::{mad3, no_fma, no_fma3};
import package::math::random::{advance_walk, random, random_perpendicular};
import package::ops::birth::place::set_sample;
import package::ops::value::EvalContext;

// As in Particle Universe, the first birth of a line that deviates is at its start.
fn sample_line(p: ptr<function, Particle>, cx: EvalContext, draw: u32, end: vec3f, deviation: f32) {
    let side = random_perpendicular(end, cx.step_key, draw);
    let point = mad3(end, random(cx.step_key, draw + 3u), side * deviation * random(cx.step_key, draw + 4u));
    set_sample(p, select(point, vec3f(0.0), p.serial == 0u && deviation != 0.0), side);
}

// The first birth has no deviation, and nor has the one that passes the end.
fn sample_walk(
    p: ptr<function, Particle>, cx: EvalContext, draw: u32, end: vec3f, deviation: f32, least: f32, range: f32,
) {
    var along = 0.0;
    for (var nth = 1u; nth <= p.serial; nth++) {
        along = advance_walk(along, p.walk_key, nth, least, range);
    }
    let side = random_perpendicular(end, cx.step_key, draw);
    let offset = select(0.0, no_fma(deviation * random(cx.step_key, draw + 4u)), p.serial != 0u && along < 1.0);
    set_sample(p, mad3(end, along, no_fma3(side * offset)), side);
}
