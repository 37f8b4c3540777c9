// Particle Universe's collider. Twin: src/ops/affectors/rebound.rs.

import package::abi::{Particle, COLLIDER_BOX, COLLIDER_PLANE, COLLIDER_SPHERE};
import package::abi::bindings::pool;
import package::math::exact::{dot3, no_fma, no_fma3};
import package::math::random::random;
import package::math::vector::normalise;
import package::ops::colliders::{Collider, collider_at, least_axis};
import package::ops::origin::effect_scale;
import package::ops::particle::note_collision;
import package::ops::value::EvalContext;

// Whether a box at `q` from the centre is in the solid, as Particle Universe tests it.
fn overlaps(c: Collider, q: vec3f, half: vec3f, sized: bool) -> bool {
    if c.kind == COLLIDER_PLANE {
        let height = dot3(c.size, q);
        return select(height <= 0.0, abs(height) <= dot3(abs(c.size), half), sized);
    }
    let gap = max(no_fma3(abs(q) - half), vec3f(0.0));
    let within = select(all(gap <= c.size), dot3(gap, gap) <= no_fma(c.size.x * c.size.x), c.kind == COLLIDER_SPHERE);
    return within != c.hollow;
}

// Particle Universe's response, which has no point of contact. `surface` holds the bounce and the friction.
fn rebound_off(
    p: ptr<function, Particle>, cx: EvalContext, at: u32, surface: vec3f, sized: bool, bounces: bool, flows: bool,
    draw: u32,
) {
    let c = collider_at(at);
    let ahead = no_fma3(p.velocity * no_fma(pool.config.velocity_scale * cx.dt));
    let half = select(vec3f(0.0), abs(p.size) * (0.5 * effect_scale()), sized);
    var q = no_fma3(p.position - c.centre);
    if overlaps(c, q, half, sized) {
        p.position -= ahead;
    } else {
        q = no_fma3(q + ahead);
        if !overlaps(c, q, half, sized) {
            return;
        }
    }
    let kept = select(1.0, -1.0, random(cx.step_key, draw) < 0.5) * (1.0 - surface.y);
    p.spin_speed *= kept;
    p.tumble.w *= kept;
    var normal = select(normalise(q), c.size, c.kind == COLLIDER_PLANE);
    if c.kind == COLLIDER_BOX {
        normal = least_axis(no_fma3(c.size - abs(q)));
    }
    let v = p.velocity;
    note_collision(p, p.position, select(normal, -normal, dot3(v, normal) > 0.0));
    if bounces {
        p.velocity = surface.x * (v - normal * (2.0 * dot(v, normal)));
    } else if flows {
        switch c.kind {
            case COLLIDER_PLANE: { p.position += normal * length(v) * cx.dt; }
            case COLLIDER_SPHERE: { p.position = c.centre + normal * c.size.x; }
            default: { p.velocity = v * (1.0 - normal) * (1.0 - surface.y); }
        }
    }
}
