//! Affectors that see other particles: flocking and collisions between particles.
//! Twin: `shaders/ops/affectors/crowd.wgsl`.

use crate::abi::NeighbourEntry;
use crate::effect::{Crowd, Impact};
use crate::ops::prelude::*;
use crate::ops::{CompileError, in_range, particle::COLLISION};

pub(super) fn lower(ops: &mut Builder, crowd: &Crowd) -> Lowered {
    let (radius, strength, axis) = match *crowd {
        Crowd::Gather { radius: None, ref strength } => {
            ops.needs.centre = true;
            let strength = ops.scalar_aside(strength).per_particle();
            return ops.each_step(op!(gather_all(strength)).writes(VELOCITY).chaotic(true));
        }
        Crowd::Bump { scale, range, ref impact, .. } => {
            return lower_bump(ops, scale, range, impact);
        }
        Crowd::Gather { radius: Some(radius), ref strength } => (radius, strength, 0),
        Crowd::Avoid { radius, ref strength } => (radius, strength, 1),
        Crowd::Match { radius, ref strength } => (radius, strength, 2),
    };
    let radius = search_within(ops, radius)?;
    let [x, y, z] = [0, 1, 2].map(|nth| if nth == axis { strength.clone() } else { 0.0.into() });
    let strengths = ops.vector_aside(&Vector(x, y, z)).per_particle();
    let is_summed = ops.needs.summed_radii[axis] == 0.0;
    if is_summed {
        ops.needs.summed_radii[axis] = radius;
    }
    ops.each_step(op!(flock(strengths, radius, is_summed)).writes(VELOCITY).chaotic(true))
}

fn lower_bump(ops: &mut Builder, scale: f32, range: Option<f32>, impact: &Impact) -> Lowered {
    let sides = ops.template.sizes.iter().flat_map(|size| size.values());
    let widest = sides
        .map(|side| side.bounds())
        .fold(0f32, |widest, (least, most)| widest.max(-least).max(most));
    let touching = (!ops.template.changes_size).then_some(widest * scale);
    ops.needs.knows_size_changes = true;
    let range = touching
        .into_iter()
        .chain(range)
        .reduce(f32::min)
        .ok_or("sizes change, so `Bump` needs a `range`")?;
    let restitution = if let Impact::Elastic(share) = impact { share.clone() } else { 0.0.into() };
    let settings = Vector(scale.into(), restitution, search_within(ops, range)?.into());
    let settings = ops.vector_aside(&settings).per_particle();
    ops.predicate.excluded |= ops.template.carriers;
    let (elastic, angled, excluded) =
        (matches!(impact, Impact::Elastic(_)), *impact == Impact::Angled, ops.predicate.excluded);
    let op = op!(bump(settings, elastic, angled, excluded)).reads(RANK | MASS | SIZE | SIZE_FACTOR);
    ops.each_step(op.writes(VELOCITY | COLLISION).chaotic(true))
}

/// Asks for a neighbour grid whose cells are at least `radius` wide, and returns the radius to use.
fn search_within(ops: &mut Builder, radius: f32) -> Result<f32, CompileError> {
    in_range([radius])?;
    let radius = radius.max(1e-6);
    ops.needs.neighbour_radius = Some(radius.max(ops.needs.neighbour_radius.unwrap_or(0.0)));
    Ok(radius)
}

fn gather_all(p: &mut Particle, cx: &Context, strength: f32) {
    p.velocity += (cx.globals.state.centre - p.position) * (strength * cx.dt);
}

/// The reference always searches, so it checks the sums that the GPU prepares.
fn flock(p: &mut Particle, cx: &Context, strengths: Vec3, radius: f32, _is_summed: bool) {
    let radius = radius * cx.globals.effect_scale();
    let (mut offsets, mut velocities, mut count) = (Vec3::ZERO, Vec3::ZERO, 0f32);
    for other in cx.globals.neighbours().around(p.position) {
        let offset = other.position - p.position;
        if other.key != p.key && dot3(offset, offset) < radius * radius {
            offsets += offset * other.weight;
            velocities += (other.velocity - p.velocity) * other.weight;
            count += other.weight;
        }
    }
    let means = (offsets * strengths.x + velocities * strengths.z) / count.max(1.0);
    p.velocity += (means - offsets * strengths.y) * cx.dt;
}

fn bump(
    p: &mut Particle,
    cx: &Context,
    settings: Vec3,
    elastic: bool,
    angled: bool,
    excluded: u64,
) {
    let neighbours = cx.globals.neighbours();
    let Some(me) = neighbours.entries.get(&p.key) else { return };
    let touches = |seen: &&NeighbourEntry| {
        let offset = me.position - seen.position;
        let reach =
            ((me.radius + seen.radius) * settings.x).min(settings.z * cx.globals.effect_scale());
        let closing = dot3(me.velocity - seen.velocity, offset) < 0.0;
        let moving = me.velocity != Vec3::ZERO || seen.velocity != Vec3::ZERO;
        dot3(offset, offset) < reach * reach
            && if elastic { closing } else { moving }
            && seen.key != me.key
            && excluded >> seen.emitter & 1 == 0
    };
    let around = neighbours.around(me.position);
    let Some(other) = around.filter(touches).min_by_key(|seen| seen.rank) else { return };
    let normal = normalise(me.position - other.position);
    if elastic {
        let share = other.mass / (me.mass + other.mass).max(1e-20);
        p.velocity -=
            normal * ((me.velocity - other.velocity).dot(normal) * (1.0 + settings.y) * share);
    } else {
        let mean = (me.velocity.length() + other.velocity.length()) * 0.5;
        p.velocity =
            normal * other.mass * if angled { me.velocity.dot(normal).abs() } else { mean };
    }
    p.note_collision((me.position + other.position) * 0.5, normal);
}
