//! Prepares an image for filtering, and makes its mipmaps.

use std::collections::VecDeque;
use std::ops::Range;

use glam::{UVec2, Vec3, Vec4, Vec4Swizzles};
use image::{Rgba, RgbaImage};

use crate::effect::Image;
use crate::math::{linear_to_srgb, srgb_to_linear};

/// What filtering must respect. The default averages the stored values across the whole image.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct MipmapRules {
    /// Whether colours are averaged in linear light.
    pub linear: bool,
    /// Whether a texel's colour counts only as much as its alpha.
    pub weighs_by_alpha: bool,
    /// Whether the image has straight alpha, and the blend needs its colours multiplied by that.
    pub premultiplies: bool,
    /// The least alpha that an alpha test keeps. Each mipmap then keeps as large a share of its texels as the image does.
    pub least_alpha: Option<u8>,
    /// A sheet's cells as `(u, v, width, height)`, which must not mix.
    pub cells: Vec<Vec4>,
}

/// Columns and rows of texels.
type TexelRect = [Range<u32>; 2];

const WHOLE_IMAGE: Vec4 = Vec4::new(0.0, 0.0, 1.0, 1.0);

/// Every level's pixels, from the full size down to one.
pub(super) fn mipmaps(image: &Image, rules: &MipmapRules) -> Vec<u8> {
    let [width, height] = image.size();
    let mut full = RgbaImage::new(width, height);
    full.copy_from_slice(image.rgba());
    if rules.premultiplies {
        full.pixels_mut().for_each(|pixel| premultiply(pixel, rules.linear));
    }
    // Where listed cells overlap, the smaller is written last.
    let mut cells = rules.cells.clone();
    cells.sort_by(|a, b| (b.z * b.w).abs().total_cmp(&(a.z * a.w).abs()));
    let cells_or_whole = if cells.is_empty() { &[WHOLE_IMAGE] } else { &cells[..] };
    if rules.weighs_by_alpha && full.pixels().any(|pixel| pixel.0[..3] != image.rgba()[..3]) {
        for cell in cells_or_whole {
            let rect = texels_of(*cell, &full);
            dilate(&mut full, &rect);
        }
    }
    let filter = BoxFilter::new(rules);
    let halve = |level: &RgbaImage| {
        (level.dimensions() != (1, 1)).then(|| {
            let mut next = RgbaImage::new((level.width() / 2).max(1), (level.height() / 2).max(1));
            for cell in [&WHOLE_IMAGE].into_iter().chain(&cells) {
                filter.shrink(level, &mut next, *cell);
            }
            next
        })
    };
    let mut levels: Vec<_> = std::iter::successors(Some(full), halve).collect();
    if let Some((least, (full, smaller))) = rules.least_alpha.zip(levels.split_first_mut()) {
        for cell in cells_or_whole {
            let alphas = alphas_of(full, *cell);
            let share =
                alphas.iter().filter(|alpha| **alpha >= least).count() as f32 / alphas.len() as f32;
            smaller.iter_mut().for_each(|level| restore_coverage(level, *cell, share, least));
        }
    }
    levels.into_iter().map(RgbaImage::into_raw).collect::<Vec<_>>().concat()
}

fn alphas_of(level: &RgbaImage, cell: Vec4) -> Vec<u8> {
    let [columns, rows] = texels_of(cell, level);
    rows.flat_map(|y| columns.clone().map(move |x| level[(x, y)][3])).collect()
}

/// Raises a cell's alphas until `share` of its texels have the `least` alpha. Averaging otherwise takes thin shapes below an
/// alpha test, so that they vanish in the distance (Castaño, "Computing Alpha Mipmaps", 2010).
fn restore_coverage(level: &mut RgbaImage, cell: Vec4, share: f32, least: u8) {
    let mut alphas = alphas_of(level, cell);
    let kept = (share * alphas.len() as f32).ceil() as usize;
    let Some(last) = kept.checked_sub(1) else { return };
    let (_, &mut weakest, _) = alphas.select_nth_unstable_by(last, |a, b| b.cmp(a));
    if weakest == 0 || weakest >= least {
        return;
    }
    let [columns, rows] = texels_of(cell, level);
    for at in rows.flat_map(|y| columns.clone().map(move |x| (x, y))) {
        // The 1 keeps a filtered texel from rounding back below the test.
        let scaled = (u32::from(level[at][3]) * (u32::from(least) + 1)).div_ceil(weakest.into());
        level[at][3] = scaled.min(255) as u8;
    }
}

fn premultiply(Rgba([colour @ .., alpha]): &mut Rgba<u8>, linear: bool) {
    let alpha = f32::from(*alpha) / 255.0;
    for channel in colour {
        let value = f32::from(*channel) / 255.0;
        let faded =
            if linear { linear_to_srgb(srgb_to_linear(value) * alpha) } else { value * alpha };
        *channel = (faded * 255.0).round() as u8;
    }
}

/// The texels of a level whose centres are in a cell. `sample_level` in `shaders/render/draw/sheet.wgsl` reads just
/// these. The 0.001 makes the two agree about a centre that is on an edge.
fn texels_of(cell: Vec4, level: &RgbaImage) -> TexelRect {
    let (size, corners) = (UVec2::from(level.dimensions()), [cell.xy(), cell.xy() + cell.zw()]);
    let [a, b] = corners.map(|uv| (uv * size.as_vec2() + 0.501).as_uvec2().min(size));
    [a.x.min(b.x)..a.x.max(b.x), a.y.min(b.y)..a.y.max(b.y)]
}

/// A texel and the eight around it, as far as they are in `rect`.
fn around(at: UVec2, [columns, rows]: &TexelRect) -> impl Iterator<Item = (u32, u32)> + use<> {
    let near =
        |at: u32, range: &Range<u32>| at.saturating_sub(1).max(range.start)..range.end.min(at + 2);
    let columns = near(at.x, columns);
    near(at.y, rows).flat_map(move |y| columns.clone().map(move |x| (x, y)))
}

/// Gives each clear texel the colour of the nearest visible ones, since a sampler blends colours whatever their alpha.
fn dilate(image: &mut RgbaImage, rect: &TexelRect) {
    /// A texel counts as clear beside one with this many times its alpha.
    const FAINTNESS: u8 = 32;
    let [columns, rows] = rect;
    let index = |(x, y): (u32, u32)| {
        (y - rows.start) as usize * columns.len() + (x - columns.start) as usize
    };
    let (mut coloured, mut frontier) = (vec![true; columns.len() * rows.len()], VecDeque::new());
    for at in rows.clone().flat_map(|y| columns.clone().map(move |x| (x, y))) {
        let alpha = image[at][3];
        let Some(threshold) = alpha.checked_mul(FAINTNESS) else { continue };
        let stronger = around(at.into(), rect)
            .map(|other| image[other].0)
            .filter(|texel| texel[3] > threshold);
        let weighted =
            |[r, g, b, a]: [u8; 4]| Vec4::from([r, g, b, 1].map(f32::from)) * f32::from(a);
        let sum: Vec4 = stronger.map(weighted).sum();
        if sum.w > 0.0 {
            image[at].0[..3].copy_from_slice(&(sum.xyz() / sum.w).round().as_u8vec3().to_array());
        }
        coloured[index(at)] = alpha > 0 || sum.w > 0.0;
        frontier.extend((alpha == 0 && sum.w > 0.0).then_some(at));
    }
    while let Some(at) = frontier.pop_front() {
        for other in around(at.into(), rect) {
            if !std::mem::replace(&mut coloured[index(other)], true) {
                image[other] = image[at];
                frontier.push_back(other);
            }
        }
    }
}

/// Averages the texels that a larger texel covers.
struct BoxFilter {
    /// What each stored colour value counts as in an average.
    decoded: [f32; 256],
    /// The least decoded value that rounds to each stored value after 0.
    thresholds: [f32; 255],
    weighs_by_alpha: bool,
}

impl BoxFilter {
    fn new(rules: &MipmapRules) -> Self {
        let decode = |value: f32| if rules.linear { srgb_to_linear(value / 255.0) } else { value };
        Self {
            decoded: std::array::from_fn(|value| decode(value as f32)),
            thresholds: std::array::from_fn(|value| decode(value as f32 + 0.5)),
            weighs_by_alpha: rules.weighs_by_alpha,
        }
    }

    /// Fills a cell's texels in `to` from the same cell's in `from`.
    fn shrink(&self, from: &RgbaImage, to: &mut RgbaImage, cell: Vec4) {
        let (source, target) = (texels_of(cell, from), texels_of(cell, to));
        if source.iter().any(Range::is_empty) {
            return;
        }
        let [columns, rows] = [0, 1].map(|axis| overlaps(&source[axis], target[axis].len()));
        for (y, rows) in target[1].clone().zip(&rows) {
            for (x, columns) in target[0].clone().zip(&columns) {
                to[(x, y)] = self.average(from, columns, rows);
            }
        }
    }

    fn average(&self, from: &RgbaImage, columns: &[(u32, f32)], rows: &[(u32, f32)]) -> Rgba<u8> {
        let (mut colour, mut weights, mut alpha) = (Vec3::ZERO, 0.0, 0.0);
        for &(y, height) in rows {
            for &(x, width) in columns {
                let ([r, g, b, a], share) = (from[(x, y)].0.map(usize::from), width * height);
                // The small addition keeps the colour where all the texels are clear.
                let weight = if self.weighs_by_alpha { share * (a as f32 + 1e-4) } else { share };
                colour += Vec3::new(self.decoded[r], self.decoded[g], self.decoded[b]) * weight;
                (weights, alpha) = (weights + weight, alpha + share * a as f32);
            }
        }
        let encode = |value: f32| self.thresholds.partition_point(|least| *least <= value) as u8;
        let [r, g, b] = (colour / weights).to_array().map(encode);
        Rgba([r, g, b, alpha.round() as u8])
    }
}

/// Cuts `source` into `count` equal parts. For each part, lists the texels in it and their shares of it.
fn overlaps(source: &Range<u32>, count: usize) -> Vec<Vec<(u32, f32)>> {
    // In these units a texel is `count` long, and a part is `length` long.
    let length = source.len();
    let part = |nth: usize| {
        let (start, end) = (nth * length, (nth + 1) * length);
        let share = |texel: usize| {
            (end.min((texel + 1) * count) - start.max(texel * count)) as f32 / length as f32
        };
        (start / count..end.div_ceil(count))
            .map(|texel| (source.start + texel as u32, share(texel)))
            .collect()
    };
    (0..count).map(part).collect()
}
