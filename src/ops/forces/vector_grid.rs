//! Vectors that are blended from a grid which fills a box.
//! Twin: `shaders/ops/forces/vector_grid.wgsl`.

use super::prelude::*;
use glam::UVec3;

use crate::abi::RegionKind;
use crate::effect::{Grid, Influence};
use crate::ops::{CompileError, fields::region_weight};

pub(super) fn lower(
    size: Vector,
    grid: Grid,
    influence: Influence,
) -> Result<CompiledForce, CompileError> {
    let (wanted, given) =
        (grid.points.map(u128::from).iter().product::<u128>(), grid.vectors.len());
    if given == 0 || given as u128 != wanted {
        return Err(format!("the grid has {wanted} points and {given} vectors").into());
    }
    Ok(
        force!(vector_grid, vector: size, grid: Some(grid), carries: influence == Influence::Velocity),
    )
}

fn vector_grid(field: &FieldState, at: &FieldSample, _: &Context) -> Change {
    let size = field.vector.abs().max(Vec3::splat(1e-6));
    let last = field.points - 1;
    let place = (at.position / size + 0.5).saturate() * last.as_vec3();
    let cell = place.as_uvec3();
    let t = place - cell.as_vec3();
    let term = |corner: UVec3| {
        let point = (cell + corner).min(last);
        let w = Vec3::select(corner.cmpeq(UVec3::ONE), t, 1.0 - t);
        let row = point.x + field.points.x * (point.y + field.points.y * point.z);
        at.grids[(field.first_vector + row) as usize].truncate() * w.element_product()
    };
    let inside = region_weight(RegionKind::Box as u32, size * 0.5, 0.0, at.position);
    Change::push_by(cube_corners().map(term).sum::<Vec3>() * inside * at.dt)
}
