// All that depends on the order of a step. Twin: src/ops/step_order.rs.
//
// The timed order gives each birth its own moment, and counts a particle's age up. Particle Universe
// (emit first) and Ogre (emit last) make births at the end of a step, and count the life down.

import package::abi::{Particle, EXPIRING, FROZEN, ORDER_EMIT_FIRST, ORDER_EMIT_LAST, ORDER_TIMED};
import package::abi::bindings::this_round;
import package::abi::current::current_frame;
import package::abi::frame::time_after;
import package::generated::ORDER;
import package::math::exact::{no_fma, ratio};
import package::ops::particle::{has, step_key_of};
import package::ops::value::EvalContext;

fn is_timed() -> bool {
    return ORDER == ORDER_TIMED;
}

// Whether a newborn is updated in the step of its birth. In Ogre's order that update has already run.
fn updates_newborns() -> bool {
    return ORDER != ORDER_EMIT_LAST;
}

// Whether ops act on a particle before it ages, as in Particle Universe.
fn affects_before_ageing() -> bool {
    return ORDER == ORDER_EMIT_FIRST;
}

fn age_of(p: ptr<function, Particle>) -> f32 {
    return select(no_fma(p.lifetime - p.timer), p.timer, is_timed());
}

fn life_left(p: ptr<function, Particle>) -> f32 {
    return select(p.timer, no_fma(p.lifetime - p.timer), is_timed());
}

// Starts a newborn's timer. A timed birth is already `age` seconds old as its step ends.
fn start_timer(p: ptr<function, Particle>, age: f32) {
    p.timer = select(p.lifetime, age, is_timed());
}

// Changes the life left and keeps the timed order's age.
fn set_life_left(p: ptr<function, Particle>, seconds: f32) {
    p.lifetime = select(p.lifetime, no_fma(p.timer + seconds), is_timed());
    p.timer = select(seconds, p.timer, is_timed());
}

// Gives a newborn its parent's remaining life. In the scripts' orders it takes the parent's age too.
fn inherit_life(p: ptr<function, Particle>, lifetime: f32, left: f32) {
    p.lifetime = select(lifetime, left, is_timed());
    p.timer = select(left, p.timer, is_timed());
}

// Seconds by which curves are read behind the particle's age.
fn curve_lag() -> f32 {
    return select(0.0, current_frame.length, affects_before_ageing());
}

// Whether the particle is a timed birth, whose timer already includes the part of this step that it lives in.
fn is_midstep(p: ptr<function, Particle>) -> bool {
    return is_timed() && p.awaits_step != 0u;
}

// Whether the particle does not move in this step.
fn stays_put(p: ptr<function, Particle>) -> bool {
    return (affects_before_ageing() && p.awaits_step != 0u) || has(p, FROZEN);
}

// Whether no update has run on the particle yet.
fn is_unstepped(p: ptr<function, Particle>) -> bool {
    return p.awaits_step != 0u || (p.just_born != 0u && !updates_newborns());
}

// Whether no step has moved the particle since its birth.
fn is_unmoved(p: ptr<function, Particle>) -> bool {
    return p.awaits_step != 0u || (p.just_born != 0u && !is_timed());
}

// Whether the particle was born part of the way through the last step.
fn was_born_midstep(p: ptr<function, Particle>) -> bool {
    return is_timed() && p.just_born != 0u && p.awaits_step == 0u;
}

fn expires(p: ptr<function, Particle>) -> bool {
    let left = life_left(p);
    return select(left < current_frame.length, left <= 0.0, is_midstep(p)) || has(p, EXPIRING);
}

// Returns the particle's timer after this step.
fn coming_timer(p: ptr<function, Particle>) -> f32 {
    let change = select(-current_frame.length, current_frame.length, is_timed());
    return select(no_fma(p.timer + change), p.timer, is_midstep(p));
}

// The context `lag` seconds before the particle's present age.
fn context_of(p: ptr<function, Particle>, dt: f32, time: f32, lag: f32, step_key: u32) -> EvalContext {
    let age = max(no_fma(age_of(p) - lag), 0.0);
    return EvalContext(dt, time, age, ratio(min(age, p.lifetime), p.lifetime), step_key, p.key);
}

// Ages the particle by this step, and returns the context that the step's ops see.
fn advance_timer(p: ptr<function, Particle>) -> EvalContext {
    let dt = select(current_frame.length, p.timer, is_midstep(p));
    p.timer = coming_timer(p);
    return context_of(p, dt, time_after(current_frame, this_round.index + 1u), curve_lag(), step_key_of(p));
}

// Makes a particle that dies in this step linger. A timed one notes on top of `seconds` how far into the step it lived.
fn start_lingering(p: ptr<function, Particle>, seconds: f32) {
    let left = no_fma(life_left(p) + select(0.0, current_frame.length, is_midstep(p)));
    p.timer = no_fma(seconds + select(0.0, max(left, 0.0), is_timed() && !has(p, EXPIRING)));
    p.awaits_step = 0u;
    p.just_born = 0u;
}

// Gives a lingering particle the age that it would have had at the end of the last step.
fn restore_age(p: ptr<function, Particle>, linger_seconds: f32) {
    let age = p.lifetime - (p.timer - linger_seconds) + current_frame.length;
    p.timer = select(p.timer, age, is_timed() && p.lingering != 0u);
}

// Whether a particle is alive `rewind` seconds before the end of the last step. Its age must have been restored.
fn is_alive_at(p: ptr<function, Particle>, rewind: f32) -> bool {
    let age = p.timer - rewind;
    let dies_later = is_timed() && rewind > 0.0 && age >= 0.0 && age < p.lifetime;
    return select(!was_born_midstep(p) || age >= 0.0, dies_later, p.lingering != 0u);
}

// Seconds from the moment of a particle's stored position to `rewind` seconds before the end of the last step. The step
// in which a particle dies does not move it, and the timer of one that awaits a step already includes that step.
fn seconds_to_frame(p: ptr<function, Particle>, rewind: f32) -> f32 {
    if is_timed() && p.lingering != 0u {
        return min(current_frame.length, p.timer) - rewind;
    }
    let waiting = select(0.0, max(p.timer - current_frame.length - rewind, 0.0), is_timed());
    return select(-rewind, waiting, is_unmoved(p));
}
