//! The points of a point cloud.
//! Twin: `shaders/ops/shapes/cloud.wgsl`.

use super::set_sample;
use crate::effect::PointCloud;
use crate::ops::prelude::*;
use crate::ops::texels::{pack_texel, unpack_texel};
use crate::ops::{CompileError, Op, in_range};

/// Each point has two rows: its position and colour, and its normal and alpha.
pub(super) fn lower(
    ops: &mut Builder,
    draw: u32,
    cloud: &PointCloud,
    in_order: bool,
    coloured: bool,
) -> Result<Op, CompileError> {
    if cloud.points.is_empty() {
        return Err(format!("the cloud `{}` has no points", cloud.name).into());
    }
    // A scan lists its points line by line. Shuffled, any number of them covers the whole cloud.
    let mut order = Vec::from_iter(0..cloud.points.len() as u32);
    order.sort_by_cached_key(|index| hash(*index));
    order.truncate(limits::CLOUD_POINTS);
    at_most("the number of points", ops.grids.len() + 2 * order.len(), limits::GRID_POINTS)?;
    let (first, count) = (Count(ops.grids.len() as u32), Count(order.len() as u32));
    for point in order.into_iter().map(|index| cloud.points[index as usize]) {
        in_range(point.position.to_array())?;
        let alpha = f32::from(point.colour[3]) / 255.0;
        ops.grids.extend([
            point.position.extend(pack_texel(point.colour)),
            point.normal.normalize_or(Vec3::Y).extend(alpha),
        ]);
    }
    ops.needs.colours_births = coloured;
    let decodes = ops.template.is_linear;
    Ok(op!(sample_cloud(draw, first, count, in_order, decodes)).writes(SURFACE_COLOUR))
}

fn sample_cloud(
    p: &mut Particle,
    cx: &Context,
    draw: u32,
    first: u32,
    count: u32,
    in_order: bool,
    decodes: bool,
) {
    let index = if in_order { p.serial } else { child_key(cx.step_key, draw) } % count;
    let [place, normal] = [0, 1].map(|nth| cx.globals.grids[(first + 2 * index + nth) as usize]);
    p.surface_colour = unpack_texel(place.w, decodes).extend(normal.w);
    set_sample(p, place.truncate(), normal.truncate());
}
