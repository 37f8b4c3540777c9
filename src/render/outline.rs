//! Finds the octagon around the visible texels of each cell of a billboard's texture. A quad that is cut down to it
//! shades fewer pixels, and gives the same picture. `shaders/render/draw/outline.wgsl` makes the vertices.

use glam::{UVec2, Vec2, Vec2Swizzles, Vec4, Vec4Swizzles, vec2, vec4};

use super::material::sheet_cells;
use super::shaders::stays_in_cell;
use crate::compile::CompiledRenderer;
use crate::effect::{Address, BlendFactor, BlendOperation, Combine, Image, Layer, Pass, Spinning};
use crate::formats::assets::generated_names;

/// A sheet with more cells than this has cells too small to gain anything.
const MOST_CELLS: usize = 1024;
/// Outlines must save this share of the area, to be worth twice the vertices.
const LEAST_SAVING: f32 = 0.1;

/// An octagon in a quad's coordinates, which run from 0 at its top left to 1 at its bottom right.
#[derive(Clone, Copy)]
struct Outline {
    /// The greatest values of −x, −y, x and y within it.
    sides: Vec4,
    /// The greatest values of −x − y, x − y, y − x and x + y. These cut the quad's four corners.
    diagonals: Vec4,
}

impl Outline {
    fn point(Vec2 { x, y }: Vec2) -> Self {
        Self { sides: vec4(-x, -y, x, y), diagonals: vec4(-x - y, x - y, y - x, x + y) }
    }

    fn union(self, other: Self) -> Self {
        Self { sides: self.sides.max(other.sides), diagonals: self.diagonals.max(other.diagonals) }
    }

    /// The outline that also holds its own mirror images about the quad's middle, in x and in y.
    fn symmetric(self) -> Self {
        let reach = (self.sides.xy() + 0.5).max(self.sides.zw() - 0.5);
        let at_middle = Self::point(Vec2::splat(0.5));
        let diagonal = (self.diagonals - at_middle.diagonals).max_element();
        Self { sides: at_middle.sides + reach.xyxy(), diagonals: at_middle.diagonals + diagonal }
    }

    fn area(self) -> f32 {
        let cuts = self.sides.xzxz() + self.sides.yyww() - self.diagonals;
        (self.sides.xy() + self.sides.zw()).element_product() - cuts.length_squared() / 2.0
    }

    /// The outline of the texels of a cell that are `visible`. An empty cell's is a point.
    fn of_cell(image: &Image, cell: Vec4, visible: impl Fn(&[u8]) -> bool) -> Self {
        let size = UVec2::from(image.size()).as_vec2();
        let [start, end] = [cell.xy(), cell.xy() + cell.zw()].map(|uv| uv * size);
        let (first, last) =
            (start.min(end).floor().as_uvec2(), start.max(end).ceil().min(size).as_uvec2());
        let ends_of_row = |y: u32| {
            let row = &image.rgba()[(y * image.size()[0]) as usize * 4..];
            let mut texels = (first.x..last.x).filter(|&x| visible(&row[x as usize * 4..][..4]));
            let left = texels.next()?;
            let right = texels.next_back().unwrap_or(left) + 1;
            Some([(left, y), (right, y), (left, y + 1), (right, y + 1)])
        };
        let corners = (first.y..last.y).filter_map(ends_of_row).flatten();
        let points = corners.map(|(x, y)| (vec2(x as f32, y as f32) - start) / (end - start));
        let outline =
            points.map(|point| Self::point(point.clamp(Vec2::ZERO, Vec2::ONE))).reduce(Self::union);
        outline.unwrap_or(Self::point(Vec2::splat(0.5)))
    }
}

/// A renderer's only pass and its only layer, if a clear texel of that leaves the target as it is, wherever it is drawn.
pub(super) fn outlined_layer(renderer: &CompiledRenderer) -> Option<(&Pass, &Layer)> {
    use BlendFactor::*;
    let ([pass], Some(billboard)) = (&renderer.material.passes[..], renderer.billboard()) else {
        return None;
    };
    let [layer] = &pass.layers[..] else { return None };
    let keeps_target = [pass.blend, pass.alpha_blend].iter().all(|blend| {
        matches!(blend.target, One | OneMinusSourceAlpha)
            && matches!(blend.operation, BlendOperation::Add | BlendOperation::ReverseSubtract)
    });
    let adds_nothing = pass.blend.source == SourceAlpha
        || (pass.blend.source == One && layer.combine == Combine::Modulate);
    let maps_plainly = !billboard.points
        && billboard.spinning != Some(Spinning::Texture)
        && layer.frames.len() == 1;
    let is_plain = !pass.depth_write && pass.shader.is_none() && !renderer.is_modified();
    (keeps_target && adds_nothing && maps_plainly && is_plain).then_some((pass, layer))
}

/// Returns three rows for each cell, or `None` if outlines would not pay. The first two rows are the cell's [`Outline`].
///
/// The third has the cell's size in texels, its [`clear_border`] and `mip_texel_scale`. A texel of mipmap n is at most that
/// times 2ⁿ texels wide.
pub(super) fn outline_rows(renderer: &CompiledRenderer) -> Option<Vec<Vec4>> {
    let (pass, layer) = outlined_layer(renderer)?;
    let (image, cells) = (layer.frames[0].image.as_ref()?, sheet_cells(renderer));
    let is_inside = |cell: &Vec4| {
        let corners = vec4(cell.x, cell.y, cell.x + cell.z, cell.y + cell.w);
        corners.min_element() >= 0.0
            && corners.max_element() <= 1.0001
            && cell.zw().abs().min_element() > 1e-6
    };
    let reads_other_cells = !stays_in_cell(renderer, layer)
        && (cells.len() > 1 || layer.address.contains(&Address::Wrap));
    let is_listed = renderer.billboard()?.lists_cells;
    if cells.len() > MOST_CELLS
        || !cells.iter().all(is_inside)
        || (is_listed && !stays_in_cell(renderer, layer))
    {
        return None;
    }
    // A built-in texture's colours are multiplied by its alpha if the blend needs that.
    let is_built_in = !layer.raw && generated_names().any(|name| name == layer.frames[0].name);
    let shows_colour = pass.blend.source == BlendFactor::One && !is_built_in;
    let visible = |texel: &[u8]| texel[3] != 0 || (shows_colour && texel[..3] != [0; 3]);
    let mut outlines: Vec<_> =
        cells.iter().map(|&cell| Outline::of_cell(image, cell, visible)).collect();
    if reads_other_cells {
        // What a filter brings in from beyond an edge then lies as near to the outline as its mirror image does.
        let all = outlines.iter().copied().reduce(Outline::union)?.symmetric();
        outlines.fill(all);
    }
    let area = outlines.iter().map(|outline| outline.area()).sum::<f32>() / cells.len() as f32;
    let size = UVec2::from(image.size()).as_vec2();
    let texels = cells[0].zw().abs() * size;
    let halves_evenly = !is_listed && texels.map(f32::log2).fract() == Vec2::ZERO;
    let (border, mip_texel_scale) = match (is_listed, halves_evenly) {
        (_, true) => (clear_border(&outlines, texels), 1.0),
        // A mipmap's texels can be half as wide again, and can straddle a cell's edge.
        (false, false) => (clear_border(&outlines, texels) / 3.0, 1.5),
        // Listed cells may also lie beside texels that are in none of them.
        (true, false) => (0.0, 1.5),
    };
    let rows = |(outline, cell): (&Outline, &Vec4)| {
        [
            outline.sides,
            outline.diagonals,
            (cell.zw().abs() * size).extend(border).extend(mip_texel_scale),
        ]
    };
    (area <= 1.0 - LEAST_SAVING).then(|| outlines.iter().zip(&cells).flat_map(rows).collect())
}

/// How many texels are clear all along the edges of every cell. Each cell has this many `texels`.
fn clear_border(outlines: &[Outline], texels: Vec2) -> f32 {
    let margins =
        outlines.iter().map(|outline| (-outline.sides.xy()).min(1.0 - outline.sides.zw()));
    (margins.fold(Vec2::ONE, Vec2::min) * texels).min_element().round()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_disc_gets_a_regular_octagon() {
        let alpha = |nth: u32| {
            u8::from((vec2((nth % 256) as f32, (nth / 256) as f32) - 127.5).length() < 64.0)
        };
        let image =
            Image::new(256, 256, (0..256 * 256).flat_map(|nth| [0, 0, 0, alpha(nth)]).collect())
                .unwrap();
        let area = |cell| Outline::of_cell(&image, cell, |texel| texel[3] != 0).area();
        // An octagon about a circle of radius r has the area 8 r² tan(π / 8).
        let expected = 8.0 * 0.25f32.powi(2) * std::f32::consts::FRAC_PI_8.tan();
        assert!((area(vec4(0.0, 0.0, 1.0, 1.0)) / expected - 1.0).abs() < 0.02);
        // A quarter of it in a quarter of the image takes the same share, however the cell is flipped.
        assert!((area(vec4(0.5, 0.5, -0.5, 0.5)) / expected - 1.0).abs() < 0.02);
    }
}
