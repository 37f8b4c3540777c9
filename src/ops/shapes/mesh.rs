//! The triangles of a mesh, or their edges or corners.
//! Twin: `shaders/ops/shapes/mesh.wgsl`.

use super::set_sample;
use crate::effect::{Mesh, Sampling, Surface};
use crate::ops::prelude::*;
use crate::ops::{CompileError, Op, surface};

pub(super) fn lower(
    ops: &mut Builder,
    draw: u32,
    mesh: &Mesh,
    sampling: Sampling,
) -> Result<Op, CompileError> {
    let rows = triangles(&*surface::of(mesh)?, sampling);
    at_most("the number of points", ops.grids.len() + rows.len(), limits::GRID_POINTS)?;
    let (first, count) = (Count(ops.grids.len() as u32), Count(rows.len() as u32 / 6));
    ops.grids.extend(rows);
    let (edges, corners) = (sampling == Sampling::Edges, sampling == Sampling::Corners);
    Ok(op!(sample_mesh(draw, first, count, edges, corners)))
}

/// Six rows for each triangle: its corners, and then their normals. The first row's `w` is the
/// chance of all the triangles before it.
fn triangles(surface: &Surface, sampling: Sampling) -> Vec<Vec4> {
    let corners = surface.triangles().iter().map(|t| t.map(|at| surface.vertices()[at as usize]));
    let mut sized: Vec<_> = corners
        .map(|corners| {
            let [a, b, c] = corners.map(|corner| corner.position.as_dvec3());
            ((b - a).cross(c - a), corners)
        })
        .collect();
    if sampling == Sampling::SmallTriangles {
        sized.sort_by(|a, b| a.0.length().total_cmp(&b.0.length()));
    }
    let last = (sized.len() - 1).max(1) as f64;
    let weight = |(index, (area, _)): (usize, &(glam::DVec3, _))| match sampling {
        Sampling::Area => area.length() + f64::MIN_POSITIVE,
        // Particle Universe takes the index from a normal draw, of which 4 is the last.
        Sampling::SmallTriangles => {
            let within =
                (0..16).map(|nth| (index as f64 + (f64::from(nth) + 0.5) / 16.0) * 4.0 / last);
            within.map(|draw| (-draw * draw / 2.0).exp()).sum()
        }
        _ => 1.0,
    };
    let weights: Vec<f64> = sized.iter().enumerate().map(weight).collect();
    let (total, mut before, mut rows) = (weights.iter().sum::<f64>(), 0.0, Vec::new());
    for ((area, corners), weight) in sized.iter().zip(weights) {
        let face = area.normalize_or_zero().as_vec3();
        rows.extend(corners.map(|corner| corner.position.extend((before / total) as f32)));
        let normals = corners.map(|c| if sampling == Sampling::Corners { c.normal } else { face });
        rows.extend(normals.map(|normal| normal.extend(0.0)));
        before += weight;
    }
    rows
}

fn sample_mesh(
    p: &mut Particle,
    cx: &Context,
    draw: u32,
    first: u32,
    count: u32,
    edges: bool,
    corners: bool,
) {
    let u = random3(cx.step_key, draw);
    let triangles = &cx.globals.grids[first as usize..].as_chunks::<6>().0[..count as usize];
    let rows = triangles[triangles.partition_point(|rows| rows[0].w <= u.x) - 1];
    let corner = child_key(cx.step_key, draw + 3) as usize % 3;
    let [a, b, c] = [0, 1, 2].map(|nth| rows[(corner + nth) % 3].truncate());
    let shares = match () {
        () if edges => (u.y, 0.0),
        () if corners => (0.0, 0.0),
        () if u.y + u.z > 1.0 => (1.0 - u.y, 1.0 - u.z),
        () => (u.y, u.z),
    };
    set_sample(p, a + (b - a) * shares.0 + (c - a) * shares.1, rows[3 + corner].truncate());
}
