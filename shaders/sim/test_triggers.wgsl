// The conditions of triggers, which `update` tests, and the marks that it leaves where they hold.
// Twin: src/reference/test_triggers.rs.

import package::abi::{Particle, COMPARE_ABOVE, COMPARE_AT, COMPARE_BELOW, DIED, PAGE, SLACK};
import package::abi::bindings::{pages, pool, populations, this_round};
import package::abi::current::{current_frame, current_population, current_slot};
import package::abi::frame::time_after;
import package::abi::pages::{is_set, marks_of};
import package::math::exact::{mad, magnitude, no_fma};
import package::math::random::random;
import package::ops::origin::{effect_scale, in_effect_space};
import package::ops::particle::{has, step_key_of};
import package::ops::step_order::{age_of, context_of, curve_lag, is_timed};
import package::ops::value::EvalContext;

// The context of the values that are read after a step's move: those of triggers and of chains.
fn test_context(p: ptr<function, Particle>) -> EvalContext {
    return context_of(p, current_frame.length, time_after(current_frame, this_round.index + 1u), curve_lag(), step_key_of(p));
}

fn compares(value: f32, comparison: u32, bound: f32) -> bool {
    return (comparison == COMPARE_BELOW && value < bound)
        || (comparison == COMPARE_ABOVE && value > bound)
        || (comparison == COMPARE_AT && value == bound);
}

// Particle Universe's observers see a particle as it dies, whatever their conditions.
fn is_testable(p: ptr<function, Particle>) -> bool {
    return !is_timed() || !has(p, DIED);
}

// With COMPARE_AT, the condition holds from that age on. The particle's `fired` bit tells the first step from the rest.
fn age_holds(p: ptr<function, Particle>, comparison: u32, bound: f32) -> bool {
    let age = no_fma(age_of(p) - select(curve_lag(), 0.0, has(p, DIED)));
    let reached = mad(current_frame.length, SLACK, age) >= bound;
    return is_testable(p) && select(compares(age, comparison, bound), reached, comparison == COMPARE_AT);
}

fn position_holds(p: ptr<function, Particle>, comparisons: vec3u, limits: vec3f) -> bool {
    let position = in_effect_space(p.position);
    return is_testable(p) && (compares(position.x, comparisons.x, limits.x)
        || compares(position.y, comparisons.y, limits.y)
        || compares(position.z, comparisons.z, limits.z));
}

fn speed_holds(p: ptr<function, Particle>, comparison: u32, limit: f32) -> bool {
    let bound = no_fma(limit * effect_scale());
    let speed = magnitude(p.velocity);
    let crossed = (p.last_speed < bound && speed >= bound) || (p.last_speed > bound && speed <= bound);
    return is_testable(p) && select(compares(speed, comparison, bound), crossed && !has(p, DIED), comparison == COMPARE_AT);
}

// Whether there is no room for another particle from this particle's emitter.
fn is_full(p: ptr<function, Particle>) -> bool {
    return is_testable(p) && is_set(populations[current_population].state.full, p.emitter);
}

fn passes_chance(p: ptr<function, Particle>, chance: f32, draw: u32) -> bool {
    return random(step_key_of(p), draw) < chance;
}

// Marks the current particle and its rank. `holding` has a bit for each trigger whose condition holds for the particle.
fn mark(rank: u32, holding: u32) {
    var left = holding & populations[current_population].state.awake;
    if left != 0u {
        let page = pool.first_page + current_slot / PAGE;
        atomicOr(&pages[page].marked[current_slot % PAGE / 32u], 1u << (current_slot % 32u));
    }
    for (; left != 0u; left &= left - 1u) {
        let row = marks_of(current_population, firstTrailingBit(left)) + rank / PAGE;
        atomicOr(&pages[row].alive[rank % PAGE / 32u], 1u << (rank % 32u));
    }
}
