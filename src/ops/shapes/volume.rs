//! The surface of a distance field.
//! Twin: `shaders/ops/shapes/volume.wgsl`.

use glam::UVec3;

use super::set_sample;
use crate::effect::Volume;
use crate::ops::prelude::*;
use crate::ops::volume::{self, LoadedVolume};
use crate::ops::{CompileError, Op};

const CELL_TRIES: u32 = 1024;

pub(super) fn lower(
    ops: &mut Builder,
    draw: u32,
    distances: &Volume,
    scale: &Value,
) -> Result<Op, CompileError> {
    let (first, scale) =
        (Count(volume::add(distances, false, &mut ops.values, &mut ops.grids)?), ops.scalar(scale));
    Ok(op!(sample_volume(draw, first, scale)))
}

fn sample_volume(p: &mut Particle, cx: &Context, draw: u32, first: u32, scale: f32) {
    let volume = LoadedVolume::load(first, cx.globals.grids, cx.globals);
    let (key, mut nearest, mut least) = (child_key(cx.step_key, draw), UVec3::ZERO, f32::MAX);
    for nth in 0..CELL_TRIES {
        let cell =
            (random3(key, 3 * nth) * volume.cells.as_vec3()).as_uvec3().min(volume.cells - 1);
        let distance = volume.cell_distance(cell).abs();
        if distance < least {
            (nearest, least) = (cell, distance);
        }
        if least <= volume.cell_size {
            break;
        }
    }
    let sizes = volume.density.map(reciprocal);
    let (mut point, mut normal) =
        ((nearest.as_vec3() + random3(cx.step_key, draw + 1)) * sizes + volume.low, Vec3::Y);
    for _ in 0..3 {
        normal = volume.normal(point);
        point += normal * -volume.distance(point).min(1e3);
    }
    set_sample(p, if least < 1e3 { point * scale } else { Vec3::ZERO }, normal);
}
