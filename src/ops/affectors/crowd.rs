//! Affectors that see other particles: flocking and collisions between particles.
//! Twin: `shaders/ops/affectors/crowd.wgsl`.

use crate::abi::NeighbourEntry;
use crate::effect::{Crowd, Impact};
use crate::ops::prelude::*;
use crate::ops::{CompileError, in_range, particle::COLLISION};

pub(super) fn lower(ops: &mut Builder, crowd: &Crowd) -> Lowered {
    let (radius, strength, kind) = match *crowd {
        Crowd::Gather { radius: None, strength } => {
            ops.needs.centre = true;
            return ops.each_step(op!(gather_all(strength)).writes(VELOCITY).chaotic(true));
        }
        Crowd::Bump { scale, range, impact, .. } => return lower_bump(ops, scale, range, impact),
        Crowd::Gather { radius: Some(radius), strength } => (radius, strength, Vec3::X),
        Crowd::Avoid { radius, strength } => (radius, strength, Vec3::Y),
        Crowd::Match { radius, strength } => (radius, strength, Vec3::Z),
    };
    let (radius, strengths) = (search_within(ops, radius)?, kind * strength);
    let is_summed = ops.needs.summed_radii.dot(kind) == 0.0;
    if is_summed {
        ops.needs.summed_radii += kind * radius;
    }
    ops.each_step(op!(flock(strengths, radius, is_summed)).writes(VELOCITY).chaotic(true))
}

fn lower_bump(ops: &mut Builder, scale: f32, range: Option<f32>, impact: Impact) -> Lowered {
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
    let restitution = if let Impact::Elastic(restitution) = impact { restitution } else { 0.0 };
    let settings = vec4(scale, restitution, search_within(ops, range)?, 0.0);
    ops.predicate.excluded |= ops.template.carriers;
    let (elastic, angled, excluded) =
        (matches!(impact, Impact::Elastic(_)), impact == Impact::Angled, ops.predicate.excluded);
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
    settings: Vec4,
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
