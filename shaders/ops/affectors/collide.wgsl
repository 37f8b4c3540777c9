// Bounces particles where their paths meet a template's colliders or the host's scene.
// Twin: src/ops/affectors/collide.rs.

import package::abi::{Particle, COLLIDER_VOLUME, TOUCHING};
import package::abi::bindings::pool;
import package::abi::pages::is_set;
import package::generated::MEETS_VOLUMES;
import package::math::exact::no_fma3;
import package::ops::affectors::collide_scene::consider_scene;
import package::ops::collider_variation::varying_collider;
import package::ops::colliders::{Collider, Contact, ContactSearch, MISS, collider_at, consider, moving_collider};
import package::ops::particle::note_collision;
import package::ops::value::EvalContext;
import package::ops::volume_collider::consider_volume;

// A particle's state at the start of the step.
struct StepStart {
    position: vec3f,
    velocity: vec3f,
    touching: bool,
}

// Reflects the part of `v` that goes into a surface. Coulomb friction slows the sliding part, in proportion to that
// impulse.
fn respond(v: vec3f, normal: vec3f, bounce: f32, friction: f32) -> vec3f {
    let push = max(-dot(v, normal), 0.0) * (1.0 + bounce);
    let sliding = v - normal * dot(v, normal);
    return v + normal * push - sliding * min(friction * push / max(length(sliding), 1e-20), 1.0);
}

// The `nth` collider, whose rows start at `at`, as a particle that starts the step at `start` meets it.
@if(VARIES_COLLIDERS)
fn collider_met(p: ptr<function, Particle>, cx: EvalContext, nth: u32, at: u32, start: vec3f) -> Collider {
    return varying_collider(p, cx, nth, at, start);
}

@if(!VARIES_COLLIDERS)
fn collider_met(p: ptr<function, Particle>, cx: EvalContext, nth: u32, at: u32, start: vec3f) -> Collider {
    return moving_collider(collider_at(at), at, start);
}

const BOUNCES = 4u;

// Sweeps a particle's move from `before` against those of `count` colliders whose bits are set in `enabled`. Bit
// `count` enables the host's scene.
fn sweep(p: ptr<function, Particle>, cx: EvalContext, before: StepStart, at: u32, count: u32, enabled: vec2u) {
    let seconds = cx.dt * pool.config.velocity_scale;
    let gained = p.velocity - before.velocity;
    var start = before.position;
    // The path is summed apart from the position, whose rounding errors the drift would magnify.
    var moved = vec3f(0.0);
    var carried = p.drift * cx.dt;
    var travel = p.velocity * seconds + carried;
    var used = 0.0;
    var search = ContactSearch();
    var bounces = 0u;
    for (; bounces < BOUNCES && (bounces == 0u || any(travel != vec3f(0.0))); bounces++) {
        search.next = Contact(MISS, Collider());
        for (var nth = 0u; nth < count; nth++) {
            if is_set(enabled, nth) {
                let c = collider_met(p, cx, nth, at + nth * 4u, before.position);
                if MEETS_VOLUMES && c.kind == COLLIDER_VOLUME {
                    consider_volume(&search, c, start, travel, (1.0 - used) * cx.dt);
                    continue;
                }
                consider(&search, c, start, travel, (1.0 - used) * cx.dt);
            }
        }
        if is_set(enabled, count) {
            consider_scene(&search, p, cx, before.position, start, travel, (1.0 - used) * cx.dt);
        }
        let hit = search.next.hit;
        let c = search.next.collider;
        if hit.t > 1.0 {
            break;
        }
        moved += travel * hit.t + hit.normal * hit.depth;
        start = no_fma3(before.position + moved);
        used += (1.0 - used) * hit.t;
        search.last = search.next;
        carried = respond(carried * (1.0 - hit.t), hit.normal, 0.0, 0.0);
        // A collider that has moved for longer than a step takes the particle along for the rest of its way.
        let behind = max(c.swept_steps - 1.0, 0.0) * (1.0 - used) * cx.dt;
        carried += hit.normal * (max(dot(c.velocity, hit.normal), 0.0) * behind);
        // A particle that has fallen for only a step or two comes to rest, so that it does not jitter.
        let surface = c.velocity / max(pool.config.velocity_scale, 1e-9);
        let rests = dot(p.velocity - surface, hit.normal) >= 2.5 * min(dot(gained, hit.normal), 0.0);
        if !rests || !before.touching {
            note_collision(p, start - hit.normal * c.radius, hit.normal);
        }
        p.flags |= TOUCHING;
        p.tumble.w *= saturate(1.0 - c.friction);
        // The stored velocity is that of the middle of the step. Reflecting the velocity at the moment of impact
        // instead makes the height of a bounce independent of the step's length.
        let lag = select(gained, vec3f(0.0), rests);
        let arriving = p.velocity - surface + lag * (used - 0.5);
        let leaving = surface + respond(arriving, hit.normal, select(c.bounce, 0.0, rests), c.friction);
        p.velocity = leaving - lag * (used - 0.5);
        travel = (leaving + lag * (1.0 - used) * 0.5) * (1.0 - used) * seconds + carried;
    }
    if bounces > 0u {
        moved += select(travel, vec3f(0.0), bounces == BOUNCES);
        p.position = before.position + moved;
        // This drift makes a frame between steps show the particle on the straight line from its start, and not inside
        // the solid.
        p.drift = moved / max(cx.dt, 1e-9) - p.velocity * pool.config.velocity_scale;
    }
}
