//! Vectors that are blended from a volume.
//! Twin: `shaders/ops/forces/vector_field.wgsl`.

use super::prelude::*;
use crate::abi::RegionKind;
use crate::effect::{Influence, Volume};
use crate::ops::{fields::region_weight, volume::LoadedVolume};

pub(super) fn lower(vectors: Volume, scale: Vector, influence: Influence) -> CompiledForce {
    force!(vector_field, vector: scale, volume: Some(vectors), carries: influence == Influence::Velocity)
}

fn vector_field(field: &FieldState, at: &FieldSample, cx: &Context) -> Change {
    let volume = LoadedVolume::load(field.first_vector, at.grids, cx.globals);
    let (point, half) =
        (at.position / field.vector.abs().max(Vec3::splat(1e-6)), volume.half_size());
    let inside = region_weight(RegionKind::Box as u32, half, 0.0, point - volume.low - half);
    Change::push_by(volume.vector(point) * inside * at.dt)
}
