// A particle as it is shown, for expansion and for bounds. Twin: src/reference/expand.rs.

import package::abi::{InstanceFrame, Particle, SPACE_LOCAL};
import package::abi::bindings::{instances, pool, view_uniform};
import package::abi::current::{current_frame, current_instance, shown_frame};
import package::abi::frame::{point_to_world, time_after};
import package::abi::pages::is_set;
import package::abi::spawn_tint::{spawn_tint_colour, spawn_tint_size};
import package::generated::{SPACE, STATEFUL, TRACKS_TRAVEL, UNSEEN, interpolate_attributes};
import package::math::vector::{UP, normalise, normalise_or};
import package::ops::origin::{effect_scale, put_origin_at_frame};
import package::ops::particle::total_velocity;
import package::ops::step_order::{context_of, is_alive_at, seconds_to_frame, was_born_midstep};
import package::ops::value::EvalContext;
import package::render::quad::for_target;
import package::sim::columns::load_spawn_tint;
import package::sim::derive::derive_particle;

// The multipliers of the current particle's colour and size, which `apply_tint` sets.
var<private> current_tint: vec4f;
var<private> current_size: f32;

// The host's colour and size multipliers for all particles of an instance.
struct InstanceTint {
    tint: vec4f,
    size: f32,
    tinted: bool,
}

fn instance_tint() -> InstanceTint {
    let instance = &instances[current_instance];
    let size = instance.size * select(1.0, instance.size_gain, pool.config.numerous != 0u);
    return InstanceTint(instance.tint, size, instance.tinted != 0u);
}

fn apply_tint(slot: u32, tint: InstanceTint) {
    current_tint = tint.tint;
    current_size = tint.size * effect_scale();
    if tint.tinted {
        let spawn_tint = load_spawn_tint(slot);
        current_tint *= spawn_tint_colour(spawn_tint);
        current_size *= spawn_tint_size(spawn_tint);
    }
}

// The factor by which the instance and the host enlarge the current particle.
fn shown_scale() -> f32 {
    return current_size * select(1.0, current_frame.mean_scale, SPACE == SPACE_LOCAL);
}

fn tinted(colour: vec4f) -> vec4f {
    return for_target(colour * current_tint);
}

// Converts a particle's position to the world, measured from the view's origin so that it stays precise.
fn in_world(position: vec3f) -> vec3f {
    return select(position, point_to_world(current_frame, position), SPACE == SPACE_LOCAL) + simulation_origin();
}

// The origin of simulation space, measured from the view's.
fn simulation_origin() -> vec3f {
    return current_frame.origin - view_uniform.origin;
}

// Returns the unit direction from the camera to a point in world space.
fn view_direction_at(point: vec3f) -> vec3f {
    return select(normalise(point - view_uniform.eye), view_uniform.forward, view_uniform.orthographic != 0u);
}

// Returns the particle at the frame's time. It is moved back along its path in the last step, which has already been
// tested against colliders.
fn rewind_particle(slot: u32) -> Particle {
    var p = derive_particle(slot, current_frame.due, current_frame.rewind);
    let seconds = seconds_to_frame(&p, current_frame.rewind);
    p.position += total_velocity(&p) * seconds;
    let velocity = p.velocity;
    interpolate_attributes(&p, seconds / select(current_frame.length, max(p.timer, 1e-9), was_born_midstep(&p)));
    if TRACKS_TRAVEL && SPACE != SPACE_LOCAL && seconds != 0.0 {
        let travel = p.travel_direction * p.travel_speed + (p.velocity - velocity) * pool.config.velocity_scale;
        p.travel_speed = length(travel);
        p.travel_direction = select(p.travel_direction, normalise(travel), p.travel_speed > 1e-4);
    }
    p.size *= p.size_factor * current_size;
    p.spin += p.spin_offset;
    return p;
}

// The context of a particle's values at the frame's time.
fn shown_context(p: ptr<function, Particle>) -> EvalContext {
    put_origin_at_frame();
    let time = time_after(current_frame, current_frame.due) - current_frame.rewind;
    return context_of(p, current_frame.length, time, current_frame.rewind, p.key);
}

// The unit normal that a particle last struck, or else was born on, in the space that it moves in.
fn shown_normal(p: ptr<function, Particle>) -> vec3f {
    return normalise_or(normalise(select(p.normal, p.birth_normal, all(p.normal == vec3f(0.0)))), UP);
}

// The current population's frame, which is hidden if the view's mask leaves its instance out.
@if(VIEW_MASKS) fn frame_in_view() -> InstanceFrame {
    var frame = shown_frame();
    frame.hidden |= u32((instances[current_instance].view_mask & view_uniform.mask) == 0u);
    return frame;
}

@if(!VIEW_MASKS) fn frame_in_view() -> InstanceFrame {
    return shown_frame();
}

@if(VIEW_MASKS) fn is_population_hidden() -> bool {
    return current_frame.hidden != 0u;
}

@if(!VIEW_MASKS) fn is_population_hidden() -> bool {
    return STATEFUL && current_frame.hidden != 0u;
}

// A particle is not drawn if it is an invisible carrier, is not alive at the frame's time, or belongs to a hidden
// population.
fn is_absent(p: ptr<function, Particle>) -> bool {
    return !is_alive_at(p, current_frame.rewind) || is_set(UNSEEN, p.emitter) || is_population_hidden();
}

// The minimum and maximum corners of an axis-aligned box.
alias Extent = mat2x3f;

const EMPTY_EXTENT = Extent(vec3f(3e38), vec3f(-3e38));

// Returns the box around a sphere, with a margin for rounding errors.
fn sphere_extent(centre: vec3f, radius: f32) -> Extent {
    let reach = abs(centre - simulation_origin()) * 1e-5 + abs(centre) * 2.5e-7 + radius * 1.001;
    return Extent(centre - reach, centre + reach);
}

fn extent_union(a: Extent, b: Extent) -> Extent {
    return Extent(min(a[0], b[0]), max(a[1], b[1]));
}

// Returns the largest factor by which the instance's scale stretches a particle. It is 1 unless the space is local.
fn greatest_scale() -> f32 {
    let scale = abs(current_frame.scale);
    return select(1.0, max(scale.x, max(scale.y, scale.z)), SPACE == SPACE_LOCAL);
}
