// Works out the attributes that are not stored. src/compile/layout.rs decides which those are.

import package::abi::{Particle, PAGE};
import package::abi::bindings::pool;
import package::abi::current::current_frame;
import package::abi::frame::time_after;
import package::abi::pages::{is_set, lingering_mask};
import package::generated::{LINGERS, derived_birth, derived_step};
import package::ops::step_order::{age_of, context_of, curve_lag, restore_age};
import package::ops::value::context_at;
import package::sim::columns::{load_particle, load_world_motion};

// A whole particle as it was `rewind` seconds before the end of `steps` of this update. Its birth is replayed, and then
// the ops take one step as long as its age.
fn derive_particle(slot: u32, steps: u32, rewind: f32) -> Particle {
    var p = load_particle(slot);
    load_world_motion(&p, slot);
    p.lingering = u32(LINGERS && is_set(lingering_mask(pool.first_page + slot / PAGE), slot % PAGE));
    if rewind > 0.0 {
        restore_age(&p, pool.config.linger_seconds);
    }
    derived_birth(&p, context_at(0.0, p.key, p.key));
    // The timer of a particle that awaits its first step already includes that step.
    let back = select(rewind, min(age_of(&p), current_frame.length + rewind), p.awaits_step != 0u);
    let age = max(age_of(&p) - back, 0.0);
    let time = time_after(current_frame, steps) - rewind;
    derived_step(&p, context_of(&p, age, time, curve_lag() + back, p.key));
    return p;
}
