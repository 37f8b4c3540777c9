// For scripts: Particle Universe's texture animator, which moves on by at most one cell in a step.
// Twin: src/ops/affectors/animate.rs.

import package::abi::Particle;
import package::abi::bindings::this_round;
import package::abi::current::current_frame;
import package::abi::frame::ticks;
import package::math::exact::mad;
import package::math::random::child_key;
import package::ops::value::EvalContext;

// If `per_second` is 0, each particle instead ticks `per_life` times over its own life.
fn tick(p: ptr<function, Particle>, cx: EvalContext, per_second: f32, per_life: f32) {
    let by_life = mad(cx.life, per_life, 1.0 / 1024.0) >= f32(p.ticks + 1u);
    p.ticks += u32(select(by_life, ticks(current_frame, this_round.index + 1u, per_second), per_second != 0.0));
}

fn animate(
    p: ptr<function, Particle>, cx: EvalContext, first: u32, count: u32, bounces: bool, shuffles: bool,
    random_start: bool, draw: u32,
) {
    let chosen = child_key(child_key(p.key, draw), select(0u, p.ticks, shuffles)) % count;
    let start = select(0u, chosen, random_start || (shuffles && p.ticks != 0u));
    let period = select(count, max(2u * count - 2u, 1u), bounces);
    let along = (start + select(p.ticks, 0u, shuffles)) % period;
    p.cell = first + select(along, period - along, along >= count);
    p.next_cell = p.cell;
}
