//! A list of points, or the vertices of a mesh.
//! Twin: `shaders/ops/shapes/points.wgsl`.

use super::set_sample;
use crate::effect::Mesh;
use crate::ops::prelude::*;
use crate::ops::{CompileError, Op, builder::add_vectors, surface};

pub(super) fn lower(
    ops: &mut Builder,
    draw: u32,
    points: &[Vec3],
    in_order: bool,
) -> Result<Op, CompileError> {
    if points.is_empty() {
        return Err("there are no points".into());
    }
    let (first, count) = (Count(add_vectors(points, &mut ops.grids)?), Count(points.len() as u32));
    Ok(op!(sample_points(draw, first, count, in_order)))
}

/// The points hop from every `step`-th vertex to the next, in `segments`, and are used once each.
pub(super) fn lower_vertices(
    ops: &mut Builder,
    draw: u32,
    mesh: &Mesh,
    step: u32,
    segments: u32,
) -> Result<Op, CompileError> {
    let (surface, segments) = (surface::of(mesh)?, segments.max(1));
    let stops: Vec<_> = surface
        .vertices()
        .iter()
        .step_by(step.max(1) as usize)
        .map(|vertex| vertex.position)
        .collect();
    let count = (stops.len() as u64 - 1) * (u64::from(segments) + 1);
    at_most("the number of points", count, limits::GRID_POINTS as u64)?;
    let hop = |pair: &[Vec3]| {
        let (from, to) = (pair[0], pair[1]);
        (0..=segments).map(move |nth| from.lerp(to, nth as f32 / segments as f32))
    };
    let points = if count == 0 { stops } else { stops.windows(2).flat_map(hop).collect() };
    ops.needs.most_births = Some(points.len() as u32);
    lower(ops, draw, &points, true)
}

fn sample_points(
    p: &mut Particle,
    cx: &Context,
    draw: u32,
    first: u32,
    count: u32,
    in_order: bool,
) {
    let index = if in_order { p.serial } else { child_key(cx.step_key, draw) } % count;
    set_sample(p, cx.globals.grids[(first + index) as usize].truncate(), Vec3::Y);
}
