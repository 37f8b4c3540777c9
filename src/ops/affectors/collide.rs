//! Bounces particles where their paths meet a template's colliders or the host's scene.
//! Twin: `shaders/ops/affectors/collide.wgsl`.

use super::collide_scene::SceneSweep;
use crate::abi::Attributes;
use crate::effect::{Collider, Space};
use crate::ops::collider_variation::CompiledVariation;
use crate::ops::colliders::{Leg, PlacedCollider, collider_rows};
use crate::ops::particle::COLLISION;
use crate::ops::prelude::*;
use crate::ops::{ActsFrom, Argument, CompiledExpression, Predicate};

/// The colliders that a template's particles are swept against. All are tested together, as a particle moves.
#[derive(Debug, Default)]
pub(crate) struct Sweep {
    pub colliders: Vec<SweptCollider>,
    pub scene: Option<(SceneSweep, Predicate)>,
}

/// One of a template's own colliders.
#[derive(Debug)]
pub(crate) struct SweptCollider {
    pub rows: [Vec4; 4],
    pub variation: Option<CompiledVariation>,
    pub predicate: Predicate,
}

impl SweptCollider {
    /// The collider as a particle that starts the step at `start` meets it.
    fn met(&self, p: &Particle, cx: &Context, start: Vec3) -> PlacedCollider {
        match &self.variation {
            Some(variation) => variation.collider(&self.rows, p, cx, start),
            None => {
                PlacedCollider::of(&self.rows, cx.globals).moving(&self.rows, cx.globals, start)
            }
        }
    }
}

pub(super) fn lower(ops: &mut Builder, collider: &Collider) -> Lowered {
    refuse_carrying(ops)?;
    let rows = collider_rows(collider, &mut ops.values, &mut ops.grids)?;
    if rows[3].w != 0.0 && ops.template.model.space == Space::Local {
        return Err("particles that move locally cannot collide `in_world`".into());
    }
    ops.admit(&Rows(rows.into()));
    let variation =
        collider.variation.as_ref().map(|variation| CompiledVariation::new(variation, ops));
    ops.lists.sweep.colliders.push(SweptCollider { rows, variation, predicate: ops.predicate });
    Ok(())
}

/// An affector that is part of the particle's move cannot be carried or attached.
pub(super) fn refuse_carrying(ops: &Builder) -> Lowered {
    match ops.predicate.acts_from {
        ActsFrom::Instance => Ok(()),
        _ => Err("a `Collide`, a `CollideScene` or a `Wrap` cannot be carried or attached".into()),
    }
}

pub(super) fn refuse_local_space(ops: &Builder) -> Lowered {
    match ops.template.model.space {
        Space::Local => Err("particles that move locally know nothing of the world".into()),
        _ => Ok(()),
    }
}

fn respond(v: Vec3, normal: Vec3, bounce: f32, friction: f32) -> Vec3 {
    let push = (-v.dot(normal)).max(0.0) * (1.0 + bounce);
    let sliding = v - normal * v.dot(normal);
    v + normal * push - sliding * (friction * push / sliding.length().max(1e-20)).min(1.0)
}

impl Sweep {
    pub fn is_empty(&self) -> bool {
        self.colliders.is_empty() && self.scene.is_none()
    }

    /// The attributes that the colliders' expressions read.
    pub fn reads(&self) -> Attributes {
        let variations = self.colliders.iter().flat_map(|collider| &collider.variation);
        let scene = self.scene.iter().flat_map(|(scene, _)| scene.surface.expressions());
        variations
            .flat_map(Argument::expressions)
            .chain(scene)
            .map(CompiledExpression::reads)
            .collect()
    }

    pub fn writes(&self) -> Attributes {
        (POSITION | VELOCITY | DRIFT | TUMBLE | COLLISION).only_if(!self.is_empty())
    }

    /// Sweeps a particle's move from `before` against the colliders.
    pub fn sweep(&self, p: &mut Particle, cx: &Context, before: &Particle) {
        const BOUNCES: u32 = 4;
        let scale = cx.globals.velocity_scale;
        let admits = |predicate: &Predicate| predicate.admits(before, &cx.globals.state);
        let (seconds, gained) = (cx.dt * scale, p.velocity - before.velocity);
        let (mut start, mut moved, mut carried) = (before.position, Vec3::ZERO, p.drift * cx.dt);
        let (mut travel, mut used, mut bounces) = (p.velocity * seconds + carried, 0.0, 0);
        let mut last = None;
        while bounces < BOUNCES && (bounces == 0 || travel != Vec3::ZERO) {
            let leg = Leg { step_start: before.position, start, travel, last };
            let enabled = self.colliders.iter().filter(|collider| admits(&collider.predicate));
            let colliders = enabled.map(|collider| collider.met(p, cx, before.position));
            let hits = colliders.filter_map(|c| c.consider(&leg, (1.0 - used) * cx.dt, cx.globals));
            let mut first = hits.min_by(|a, b| a.0.t.total_cmp(&b.0.t));
            if let Some((scene, _)) = self.scene.as_ref().filter(|(_, predicate)| admits(predicate))
            {
                first = scene.consider(first, p, cx, &leg, (1.0 - used) * cx.dt);
            }
            let Some((hit, c)) = first else { break };
            moved += travel * hit.t + hit.normal * hit.depth;
            start = before.position + moved;
            used += (1.0 - used) * hit.t;
            last = first;
            carried = respond(carried * (1.0 - hit.t), hit.normal, 0.0, 0.0);
            // A collider that has moved for longer than a step takes the particle along for the rest of its way.
            let behind = (c.swept_steps - 1.0).max(0.0) * (1.0 - used) * cx.dt;
            carried += hit.normal * (c.velocity.dot(hit.normal).max(0.0) * behind);
            let surface = c.velocity / scale.max(1e-9);
            let rests =
                (p.velocity - surface).dot(hit.normal) >= 2.5 * gained.dot(hit.normal).min(0.0);
            if !rests || !before.has(flags::TOUCHING) {
                p.note_collision(start - hit.normal * c.radius, hit.normal);
            }
            p.flags |= flags::TOUCHING;
            p.tumble.w *= (1.0 - c.friction).clamp(0.0, 1.0);
            let (lag, bounce) = if rests { (Vec3::ZERO, 0.0) } else { (gained, c.bounce) };
            let leaving = surface
                + respond(
                    p.velocity - surface + lag * (used - 0.5),
                    hit.normal,
                    bounce,
                    c.friction,
                );
            p.velocity = leaving - lag * (used - 0.5);
            travel = (leaving + lag * (1.0 - used) * 0.5) * (1.0 - used) * seconds + carried;
            bounces += 1;
        }
        if bounces > 0 {
            moved += if bounces == BOUNCES { Vec3::ZERO } else { travel };
            p.position = before.position + moved;
            p.drift = moved / cx.dt.max(1e-9) - p.velocity * scale;
        }
    }
}
