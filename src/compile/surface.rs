//! A mesh becomes the triangles or the points that an emitter draws from.

use std::sync::Arc;

use glam::{Vec3, Vec4};

use super::fault::in_range;
use super::{CompileError, at_most};
use crate::diagnostics::suggestion;
use crate::effect::{Mesh, Sampling, Surface};
use crate::formats::assets;
use crate::limits;

/// A mesh's own triangles, or the built-in ones that it names.
pub(super) fn of(mesh: &Mesh) -> Result<Arc<Surface>, CompileError> {
    let name = &mesh.name;
    let surface = mesh.surface.clone().or_else(|| assets::solid(name)).ok_or_else(|| {
        let hint = suggestion(name, assets::solid_names());
        format!("the mesh `{name}` has no triangles, and is not built in{hint}")
    })?;
    at_most("the number of triangles", surface.triangles().len(), limits::TRIANGLES)?;
    in_range(surface.bounds().iter().flat_map(Vec3::to_array))?;
    Ok(surface)
}

/// Six rows for each triangle: its corners, and then their normals. The first row's `w` is the
/// chance of all the triangles before it.
pub(super) fn triangles(surface: &Surface, sampling: Sampling) -> Vec<Vec4> {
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

/// The points of hops from vertex to vertex.
pub(super) fn hops(surface: &Surface, step: u32, segments: u32) -> Result<Vec<Vec3>, CompileError> {
    let (stops, segments) =
        (surface.vertices().iter().step_by(step.max(1) as usize), segments.max(1));
    let stops: Vec<_> = stops.map(|vertex| vertex.position).collect();
    let count = (stops.len() as u64 - 1) * (u64::from(segments) + 1);
    at_most("the number of points", count, limits::GRID_POINTS as u64)?;
    let hop = |pair: &[Vec3]| {
        let (from, to) = (pair[0], pair[1]);
        (0..=segments).map(move |nth| from.lerp(to, nth as f32 / segments as f32))
    };
    Ok(if count == 0 { stops } else { stops.windows(2).flat_map(hop).collect() })
}
