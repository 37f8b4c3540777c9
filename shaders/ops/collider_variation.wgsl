// Changes an effect's collider over time, or from particle to particle. Twin: src/ops/collider_variation.rs.

import package::abi::{Particle, COLLIDER_BOX, COLLIDER_CAPSULE, COLLIDER_PLANE, COLLIDER_SPHERE};
import package::generated::collider_variation;
import package::math::exact::{compose_exactly, no_fma, no_fma3};
import package::math::vector::{conjugate, from_euler, rotate};
import package::ops::colliders::{Collider, load_collider, moving_collider, placed_collider};
import package::ops::value::EvalContext;

// A variation's values at one moment.
struct VariationState {
    offset: vec3f,
    // In radians.
    angles: vec3f,
    scale: vec3f,
    restitution: f32,
    friction: f32,
    radius: f32,
}

const NO_VARIATION = VariationState(vec3f(0.0), vec3f(0.0), vec3f(1.0), 1.0, 1.0, 0.0);

// What a variation multiplies a collider's `size` by.
fn size_factors(kind: u32, scale: vec3f) -> vec3f {
    let round = select(select(scale, scale.xyx, kind == COLLIDER_CAPSULE), scale.xxx, kind == COLLIDER_SPHERE);
    return select(max(abs(round), vec3f(1e-6)), vec3f(1.0), kind == COLLIDER_PLANE);
}

fn varied(loaded: Collider, state: VariationState) -> Collider {
    var c = loaded;
    c.centre = no_fma3(c.centre + state.offset);
    c.rotation = compose_exactly(from_euler(state.angles), c.rotation);
    c.size = no_fma3(c.size * size_factors(c.kind, state.scale));
    c.bounce *= state.restitution;
    c.friction *= state.friction;
    c.radius = no_fma(c.radius + state.radius);
    return c;
}

// The clocks at the start of the step.
fn step_start(cx: EvalContext) -> EvalContext {
    var earlier = cx;
    earlier.time = no_fma(cx.time - cx.dt);
    earlier.age = max(cx.age - cx.dt, 0.0);
    earlier.life = select(cx.life, cx.life * earlier.age / cx.age, cx.age > 0.0);
    return earlier;
}

// The `nth` collider, whose rows start at `at`, as a particle that starts the step at `start` meets it.
fn varying_collider(p: ptr<function, Particle>, cx: EvalContext, nth: u32, at: u32, start: vec3f) -> Collider {
    let loaded = load_collider(at);
    let before = collider_variation(p, step_start(cx), nth);
    let now = collider_variation(p, cx, nth);
    var c = moving_collider(placed_collider(varied(loaded, now), at), at, start);

    // A placed plane keeps only its normal, so a box stands in for the solid's own axes.
    var axes = loaded;
    axes.kind = COLLIDER_BOX;
    let old_axes = placed_collider(varied(axes, before), at);
    let new_axes = placed_collider(varied(axes, now), at);
    let old_size = size_factors(loaded.kind, before.scale);
    let new_size = size_factors(loaded.kind, now.scale);
    // A solid that grows from nothing would otherwise move every point infinitely fast.
    let growth = (new_size - old_size) / max(old_size, new_size * 0.5);
    let local = rotate(conjugate(old_axes.rotation), start - old_axes.centre);
    let turned = rotate(new_axes.rotation, local + local * growth) - rotate(old_axes.rotation, local);
    let stands_still = all(old_axes.rotation == new_axes.rotation) && all(growth == vec3f(0.0));
    let travel = no_fma3(new_axes.centre - old_axes.centre) + select(turned, vec3f(0.0), stands_still);
    c.velocity += travel / max(cx.dt, 1e-9);
    c.leeway += 2.0 * length(travel);
    return c;
}
