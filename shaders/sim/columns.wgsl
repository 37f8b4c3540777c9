// Loads and stores particles. A pool is several arrays of vec4s, each as long as its segment, so a column that a kernel
// does not use is never fetched. The first three columns are handled here, and the code for the rest is generated from
// the layout in src/compile/layout.rs. The driver removes loads that nothing uses.

import package::abi::{Particle, MAX_EMITTERS, NONE, PAGE};
import package::abi::bindings::{columns, pool, world_motion};
import package::abi::current::{current_frame, current_seed};
import package::generated::{
    TAKES_WORLD_FIELDS, column_count, load_attributes, store_birth_attributes, store_changing_attributes,
};
import package::math::random::child_key;
import package::math::vector::NO_ROTATION;
import package::ops::step_order::is_unstepped;
import package::sim::merged::merged_pool;

const POSITION_COLUMN = 0u;
const VELOCITY_COLUMN = 1u;
// `x` has the emitter, with the spawn tint's second word in the bits above it. `y` is the birth number, `z` is the
// spawn tint's first word, and `w` is the rank.
const IDENTITY_COLUMN = 2u;

// Times are never negative, which leaves their signs free to hold flags.
const SIGN = 0x80000000u;

@if(!MERGED) fn address(slot: u32, column: u32) -> u32 {
    return column * (arrayLength(&columns) / column_count()) + slot - pool.segment_start * PAGE;
}

@if(MERGED) fn address(slot: u32, column: u32) -> u32 {
    return merged_pool.first_column + column * pool.page_count * PAGE + slot;
}

// The first of a slot's two rows in `world_motion`.
@if(!MERGED) fn world_motion_row(slot: u32) -> u32 {
    return (slot - pool.segment_start * PAGE) * 2u;
}

@if(MERGED) fn world_motion_row(slot: u32) -> u32 {
    return merged_pool.first_world_motion + slot * 2u;
}

fn key_of(emitter: u32, number: u32) -> u32 {
    return child_key(child_key(current_seed, emitter), number);
}

fn load_rank(slot: u32) -> u32 {
    return columns[address(slot, IDENTITY_COLUMN)].w & ~SIGN;
}

fn load_spawn_tint(slot: u32) -> vec2u {
    let identity = columns[address(slot, IDENTITY_COLUMN)];
    return vec2u(identity.z, identity.x / MAX_EMITTERS);
}

// A particle's flags, in any template. They are 0 unless triggers test the particle.
fn load_flags(slot: u32) -> u32 {
    if pool.state_column == NONE {
        return 0u;
    }
    return columns[address(slot, pool.state_column)].x;
}

fn load_column(slot: u32, column: u32) -> vec4f {
    return bitcast<vec4f>(columns[address(slot, column)]);
}

fn store_column(slot: u32, column: u32, value: vec4f) {
    columns[address(slot, column)] = bitcast<vec4u>(value);
}

// A particle whose attributes all have the values that they keep if nothing writes them.
fn blank_particle() -> Particle {
    var p = Particle();
    p.size_factor = vec3f(1.0);
    p.orientation = NO_ROTATION;
    p.surface_colour = vec4f(1.0);
    return p;
}

fn load_particle(slot: u32) -> Particle {
    let position = columns[address(slot, POSITION_COLUMN)];
    let velocity = columns[address(slot, VELOCITY_COLUMN)];
    let identity = columns[address(slot, IDENTITY_COLUMN)];
    var p = blank_particle();
    p.position = bitcast<vec3f>(position.xyz);
    p.timer = bitcast<f32>(position.w & ~SIGN);
    p.awaits_step = position.w >> 31u;
    p.velocity = bitcast<vec3f>(velocity.xyz);
    p.lifetime = bitcast<f32>(velocity.w & ~SIGN);
    p.just_born = velocity.w >> 31u;
    p.emitter = identity.x % MAX_EMITTERS;
    p.number = identity.y;
    p.key = key_of(p.emitter, p.number);
    p.spawn_tint = vec2u(identity.z, identity.x / MAX_EMITTERS);
    p.rank = identity.w & ~SIGN;
    p.born_on_path = identity.w >> 31u;
    load_attributes(slot, &p);
    return p;
}

fn load_world_motion(p: ptr<function, Particle>, slot: u32) {
    // Until a newborn has had a step, its rows still hold the values of an earlier particle.
    if TAKES_WORLD_FIELDS && current_frame.world_fields != 0u && !is_unstepped(p) {
        p.world_drift = world_motion[world_motion_row(slot)].xyz;
        p.world_shake = world_motion[world_motion_row(slot) + 1u].xyz;
    }
}

fn with_flag(vector: vec3f, seconds: f32, flag: u32) -> vec4u {
    return vec4u(bitcast<vec3u>(vector), (bitcast<u32>(seconds) & ~SIGN) | (flag << 31u));
}

// Stores what a step can change.
fn store_particle(slot: u32, p: ptr<function, Particle>) {
    columns[address(slot, POSITION_COLUMN)] = with_flag(p.position, p.timer, p.awaits_step);
    columns[address(slot, VELOCITY_COLUMN)] = with_flag(p.velocity, p.lifetime, p.just_born);
    store_changing_attributes(slot, p);
}

fn store_newborn(slot: u32, p: ptr<function, Particle>) {
    store_particle(slot, p);
    let emitter = p.emitter + p.spawn_tint.y * MAX_EMITTERS;
    columns[address(slot, IDENTITY_COLUMN)] = vec4u(emitter, p.number, p.spawn_tint.x, p.rank | (p.born_on_path << 31u));
    store_birth_attributes(slot, p);
}
