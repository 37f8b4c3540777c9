//! The pixels of an image, each as likely as it is opaque.
//! Twin: `shaders/ops/shapes/image.wgsl`.

use super::set_sample;
use crate::effect::Texture;
use crate::formats::assets;
use crate::ops::prelude::*;
use crate::ops::texels::{pack_texel, unpack_texel};
use crate::ops::{CompileError, Op};

/// Each pixel that is not clear has a row: its column and its row, its colour, and the chance of all the pixels before it.
pub(super) fn lower(
    ops: &mut Builder,
    draw: u32,
    texture: &Texture,
    height: &Value,
    coloured: bool,
) -> Result<Op, CompileError> {
    let image = texture.image.clone().or_else(|| assets::generated(&texture.name));
    let image = image
        .ok_or(format!("the texture `{}` has no image, and is not built in", texture.name))?
        .shrunk(limits::EMITTING_IMAGE_SIDE);
    let ([columns, rows], pixels) = (image.size(), image.rgba().as_chunks::<4>().0);
    let (total, mut before) = (pixels.iter().map(|pixel| f64::from(pixel[3])).sum::<f64>(), 0.0);
    let first = ops.grids.len();
    for (pixel, nth) in pixels.iter().zip(0..).filter(|(pixel, _)| pixel[3] > 0) {
        ops.grids.push(vec4(
            (nth % columns) as f32,
            (nth / columns) as f32,
            pack_texel(*pixel),
            (before / total) as f32,
        ));
        before += f64::from(pixel[3]);
    }
    if total == 0.0 {
        return Err(format!("the image `{}` is wholly clear", texture.name).into());
    }
    at_most("the number of points", ops.grids.len(), limits::GRID_POINTS)?;
    let layout = vec4(first as f32, (ops.grids.len() - first) as f32, columns as f32, rows as f32);
    let (height, decodes) = (ops.scalar(height), ops.template.is_linear);
    ops.needs.colours_births = coloured;
    Ok(op!(sample_image(draw, layout, height, decodes))
        .writes(SURFACE_COLOUR | SURFACE_U | SURFACE_V))
}

fn sample_image(
    p: &mut Particle,
    cx: &Context,
    draw: u32,
    layout: Vec4,
    height: f32,
    decodes: bool,
) {
    let u = random3(cx.step_key, draw);
    let pixels = &cx.globals.grids[layout.x as usize..][..layout.y as usize];
    let pixel = pixels[pixels.partition_point(|pixel| pixel.w <= u.x) - 1];
    (p.surface_u, p.surface_v) = ((pixel.x + u.y) / layout.z, (pixel.y + u.z) / layout.w);
    p.surface_colour = unpack_texel(pixel.z, decodes).extend(1.0);
    set_sample(
        p,
        Vec3::new((p.surface_u - 0.5) * layout.z / layout.w, 0.5 - p.surface_v, 0.0) * height,
        Vec3::Z,
    );
}
