//! For scripts: Particle Universe's collider, which tests for overlap and has no point of contact.
//! Twin: `shaders/ops/affectors/rebound.wgsl`.

use crate::abi::ColliderKind;
use crate::effect::{Collider, Rebound, Response, Solid};
use crate::ops::colliders::{PlacedCollider, collider_rows, least_axis};
use crate::ops::particle::COLLISION;
use crate::ops::prelude::*;

pub(super) fn lower(ops: &mut Builder, rebound: &Rebound) -> Lowered {
    let Rebound { shape, position, hollow, bounce, friction, sized, response, .. } =
        rebound.clone();
    if !matches!(shape, Solid::Plane { .. } | Solid::Sphere { .. } | Solid::Box { .. }) {
        return Err("its shape must be a plane, a sphere or a box; `Collide` takes any".into());
    }
    let collider = Collider { shape, position, hollow, ..Collider::default() };
    let (rows, draw) =
        (Rows(collider_rows(&collider, &mut ops.values, &mut ops.grids)?.into()), ops.draws(1));
    let (bounces, flows) = (response == Response::Bounce, response == Response::Flow);
    ops.predicate.excluded |= if sized { ops.template.carriers } else { 0 };
    let surface = ops.vector_aside(&Vector(bounce, friction, 0.0.into()));
    let op =
        op!(rebound_off(rows, surface, sized, bounces, flows, draw)).reads(SIZE.only_if(sized));
    ops.each_step(op.writes(POSITION | VELOCITY | SPIN_SPEED | TUMBLE | COLLISION).chaotic(true))
}

fn overlaps(c: &PlacedCollider, q: Vec3, half: Vec3, sized: bool) -> bool {
    let (height, gap) = (dot3(c.size, q), (q.abs() - half).max(Vec3::ZERO));
    match c.kind {
        ColliderKind::Plane if sized => height.abs() <= dot3(c.size.abs(), half),
        ColliderKind::Plane => height <= 0.0,
        ColliderKind::Sphere => (dot3(gap, gap) <= c.size.x * c.size.x) != c.hollow,
        _ => gap.cmple(c.size).all() != c.hollow,
    }
}

/// `surface` holds the bounce and the friction.
#[allow(clippy::too_many_arguments, reason = "they are those of its WGSL twin")]
fn rebound_off(
    p: &mut Particle,
    cx: &Context,
    rows: &[Vec4],
    surface: Vec3,
    sized: bool,
    bounces: bool,
    flows: bool,
    draw: u32,
) {
    let c = &PlacedCollider::of(rows, cx.globals);
    let ahead = p.velocity * (cx.globals.velocity_scale * cx.dt);
    let half = if sized { p.size.abs() * (0.5 * cx.globals.effect_scale()) } else { Vec3::ZERO };
    let mut q = p.position - c.centre;
    if overlaps(c, q, half, sized) {
        p.position -= ahead;
    } else {
        q += ahead;
        if !overlaps(c, q, half, sized) {
            return;
        }
    }
    let kept = if random(cx.step_key, draw) < 0.5 { -1.0 } else { 1.0 } * (1.0 - surface.y);
    p.spin_speed *= kept;
    p.tumble.w *= kept;
    let normal = match c.kind {
        ColliderKind::Plane => c.size,
        ColliderKind::Sphere => normalise(q),
        _ => least_axis(c.size - q.abs()),
    };
    let v = p.velocity;
    p.note_collision(p.position, if dot3(v, normal) > 0.0 { -normal } else { normal });
    if bounces {
        p.velocity = surface.x * (v - normal * (2.0 * v.dot(normal)));
    } else if flows {
        match c.kind {
            ColliderKind::Plane => p.position += normal * v.length() * cx.dt,
            ColliderKind::Sphere => p.position = c.centre + normal * c.size.x,
            _ => p.velocity = v * (1.0 - normal) * (1.0 - surface.y),
        }
    }
}
