// What the current thread works on. Each kernel sets these before it calls anything that reads them.

import package::abi::{EmitterOverrides, InstanceFrame};
import package::abi::bindings::{instances, pool, populations, spawners, this_round};
import package::abi::population::frame_of;
import package::generated::STATEFUL;
import package::math::random::child_key;
import package::math::vector::NO_ROTATION;

var<private> current_instance: u32;
var<private> current_population: u32;
// The row of the spawner of the population's first emitter.
var<private> first_spawner: u32;
// Whether the host has overridden any of the population's emitters.
var<private> is_overridden: bool;
// The population's seed, from which its particles' keys follow.
var<private> current_seed: u32;
// The population's transform and clock in this round.
var<private> current_frame: InstanceFrame;
// The particle's slot in its pool.
var<private> current_slot: u32;

// Makes a population the current one. What several functions need of its row is read once here.
fn enter_rows(population: u32) {
    current_population = population;
    first_spawner = populations[population].first_spawner;
    is_overridden = populations[population].overridden != 0u;
}

// Each carried copy of a template has random numbers of its own.
fn seed_of(population: u32) -> u32 {
    let seed = populations[population].seed;
    if STATEFUL && pool.config.carried != 0u {
        return child_key(seed, populations[population].state.key);
    }
    return seed;
}

// The current population's frame in this round.
fn stepping_frame() -> InstanceFrame {
    var frame = instances[current_instance].frame;
    if STATEFUL && pool.config.stateful != 0u {
        frame.due = select(frame.due, 0u, this_round.extra > frame.substeps);
        return frame_of(frame, populations[current_population].state, pool.config, this_round.index, 0.0);
    }
    return frame;
}

// The current population's frame after the update, as it is drawn.
fn shown_frame() -> InstanceFrame {
    let frame = instances[current_instance].frame;
    if STATEFUL {
        return frame_of(frame, populations[current_population].state, pool.config, max(frame.due, 1u) - 1u, frame.rewind);
    }
    return frame;
}

// What the host has set for one of the current population's emitters.
fn overrides_of(emitter: u32) -> EmitterOverrides {
    if !is_overridden {
        return EmitterOverrides(NO_ROTATION, vec3f(0.0), 1.0, vec2u(0u), 1.0, 1.0, 0u, 0u, vec2u(0u));
    }
    return spawners[first_spawner + emitter].overrides;
}
