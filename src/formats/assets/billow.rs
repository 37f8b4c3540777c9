//! The built-in sheets of a puff of smoke that rolls and swells. Each frame is a volume of lumps upon lumps, which is
//! lit along each axis and seen from the front. Points run from −1 to 1, with x to the right, y down and z away.

use std::sync::{Arc, LazyLock};

use glam::{Quat, USizeVec3, Vec2, Vec3, Vec3Swizzles, Vec4, vec2, vec3};

use super::patterns::{normal_texel, smoothstep};
use super::tiles;
use crate::effect::Image;
use crate::math::{child_key, linear_to_srgb, random, sphere_point};

/// Cells along a side of a sheet.
const CELLS: usize = 4;
/// Voxels along each axis of a frame. The depth hardly shows, so it is coarser.
const VOXELS: USizeVec3 = USizeVec3::new(128, 128, 40);
/// The optical depth of one unit of the densest smoke.
const EXTINCTION: f32 = 7.5;
/// The share of a cell that the motion vectors' greatest value stands for.
const MOTION_RANGE: f32 = 0.1;

#[derive(Clone, Copy)]
pub(super) enum BillowSheet {
    Colour,
    Positive,
    Negative,
    Normals,
    Motion,
}

/// What is seen at one pixel. All but the opacity are means over the smoke that shows.
#[derive(Clone, Copy, Default)]
struct SeenSmoke {
    opacity: f32,
    /// The light from the right, the top and the back, and from the left, the bottom and the front.
    positive: Vec3,
    negative: Vec3,
    /// The movement by the next frame.
    motion: Vec2,
}

pub(super) fn sheet(which: BillowSheet) -> Arc<Image> {
    static FRAMES: LazyLock<Vec<Vec<SeenSmoke>>> =
        LazyLock::new(|| (0..CELLS * CELLS).map(frame).collect());
    let side = VOXELS.x;
    Arc::new(Image::from_fn((side * CELLS) as u32, (side * CELLS) as u32, |x, y| {
        let (x, y) = (x as usize, y as usize);
        let SeenSmoke { opacity, positive, negative, motion } =
            FRAMES[y / side * CELLS + x / side][y % side * side + x % side];
        // Creases get the least light, and that is where fire shows through.
        let within = (vec2((x % side) as f32, (y % side) as f32) + 0.5) / side as f32 - 0.5;
        let time = (y / side * CELLS + x / side) as f32 / (CELLS * CELLS) as f32;
        let flicker = tiles::fractal(within * 1.5 / swelling(time), 4, 9) * 0.25;
        let depth = (3.3 - (positive.xy() + negative.xy()).element_sum()) / 1.5;
        let heat = (depth + flicker).clamp(0.0, 1.0).powf(1.4) * opacity;
        let texel = match which {
            BillowSheet::Colour => {
                Vec3::splat(linear_to_srgb(positive.y * 0.6 + negative.x * 0.25 + 0.15))
                    .extend(opacity)
            }
            BillowSheet::Positive => positive.extend(opacity),
            BillowSheet::Negative => negative.extend(heat),
            BillowSheet::Normals => normal_texel((positive - negative).xy() * 2.0).extend(opacity),
            BillowSheet::Motion => ((motion * vec2(0.5, -0.5) / MOTION_RANGE * 127.0 + 128.0)
                / 255.0)
                .extend(0.0)
                .extend(1.0),
        };
        (texel.clamp(Vec4::ZERO, Vec4::ONE) * 255.0).round().as_u8vec4().to_array()
    }))
}

/// The puff's size at a time from 0 to 1.
fn swelling(time: f32) -> f32 {
    0.84 + 0.16 * time
}

/// The centre and the radius of every lump, at a time from 0 to 1.
fn lumps(time: f32) -> Vec<(Vec3, f32)> {
    let (mut all, mut parents) = (vec![(Vec3::ZERO, 0.6 * swelling(time), 3)], 0..1);
    for (children, share) in [(13, 0.6), (8, 0.52), (5, 0.5)] {
        let first_child = all.len();
        for (parent, nth) in parents.flat_map(|parent| (0..children).map(move |nth| (parent, nth)))
        {
            let (centre, radius, key) = all[parent];
            let key = child_key(key, nth);
            // Each lump rolls over its parent, away from the viewer's line of sight.
            let outwards =
                (sphere_point(key, 0) + centre.normalize_or_zero() * 0.8).normalize_or(Vec3::X);
            let roll = Quat::from_axis_angle(
                Vec3::NEG_Z.cross(outwards).normalize_or(Vec3::Y),
                (time - 0.5) * 0.9,
            );
            all.push((
                centre + roll * outwards * radius * 0.74,
                radius * share * (0.7 + 0.55 * random(key, 3)),
                key,
            ));
        }
        parents = first_child..all.len();
    }
    all.into_iter().map(|(centre, radius, _)| (centre, radius)).collect()
}

/// Returns each voxel's density, and the movement of its smoke. The depth changes fastest, and then x.
fn volume(frame: usize) -> Vec<(f32, Vec2)> {
    let time = |frame: usize| frame as f32 / (CELLS * CELLS - 1) as f32;
    let (mut voxels, scale) =
        (vec![(0.0, Vec2::ZERO); VOXELS.element_product()], VOXELS.as_vec3() / 2.0);
    for ((centre, radius), (next, _)) in lumps(time(frame)).into_iter().zip(lumps(time(frame + 1)))
    {
        let [low, high] = [-radius, radius]
            .map(|reach| ((centre + reach + 1.0) * scale + 0.5).as_usizevec3().min(VOXELS));
        for (x, y) in (low.y..high.y).flat_map(|y| (low.x..high.x).map(move |x| (x, y))) {
            for z in low.z..high.z {
                let offset = (vec3(x as f32, y as f32, z as f32) + 0.5) / scale - 1.0 - centre;
                let weight = (1.0 - offset.length_squared() / (radius * radius)).max(0.0).powi(2);
                let voxel = &mut voxels[(y * VOXELS.x + x) * VOXELS.z + z];
                *voxel = (voxel.0 + weight, voxel.1 + (next - centre).xy() * weight);
            }
        }
    }
    // The puff's surface softens as it ages.
    let solid = 0.45 + 1.1 * time(frame);
    for (density, motion) in voxels.iter_mut().filter(|voxel| voxel.0 > 0.0) {
        (*density, *motion) = (smoothstep(0.02, solid, *density), *motion / *density);
    }
    voxels
}

fn frame(frame: usize) -> Vec<SeenSmoke> {
    let (voxels, size) = (volume(frame), VOXELS);
    let step = 2.0 * EXTINCTION / size.as_vec3();
    // The optical depths of whole rows and columns, and of their parts to the left of and above the present voxel.
    let (mut rows, mut columns) = (vec![0.0; size.y * size.z], vec![0.0; size.x * size.z]);
    for (pixel, ray) in voxels.chunks(size.z).enumerate() {
        for (z, (density, _)) in ray.iter().enumerate() {
            rows[pixel / size.x * size.z + z] += density * step.x;
            columns[pixel % size.x * size.z + z] += density * step.y;
        }
    }
    let (mut left, mut above) = (vec![0.0; rows.len()], vec![0.0; columns.len()]);
    // Light that is scattered many times gets further than an exponential would let it.
    let light = |depths: Vec3| (1.0 + depths * 0.32 + depths * depths * 0.03).recip();
    let see = |(pixel, ray): (usize, &[(f32, Vec2)])| {
        let (mut seen, mut before) = (SeenSmoke::default(), 0.0);
        let whole = ray.iter().map(|voxel| voxel.0).sum::<f32>() * step.z;
        for (z, &(density, motion)) in ray.iter().enumerate().filter(|(_, voxel)| voxel.0 > 0.0) {
            let (row, column, own) =
                (pixel / size.x * size.z + z, pixel % size.x * size.z + z, density * step);
            let weight = (1.0 - seen.opacity) * (1.0 - (-own.z).exp());
            seen.positive +=
                light(vec3(rows[row] - left[row], above[column], whole - before)) * weight;
            seen.negative +=
                light(vec3(left[row], columns[column] - above[column], before + own.z)) * weight;
            (seen.motion, seen.opacity) = (seen.motion + motion * weight, seen.opacity + weight);
            (left[row], above[column], before) =
                (left[row] + own.x, above[column] + own.y, before + own.z);
        }
        // Where there is no smoke, the light is that of the thinnest, so that filtering leaves no dark rim.
        let mean = |sum: Vec3| (sum + 1e-4) / (seen.opacity + 1e-4);
        SeenSmoke {
            positive: mean(seen.positive),
            negative: mean(seen.negative),
            motion: seen.motion / (seen.opacity + 1e-4),
            ..seen
        }
    };
    voxels.chunks(size.z).enumerate().map(see).collect()
}
