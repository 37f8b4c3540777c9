// Finds a cell of a texture sheet, and samples it without reading its neighbours.

import package::abi::bindings::billboard;
import package::generated::{LISTS_CELLS, SHEET};
import package::render::draw::lookup::{Lookup, ANY_CELL};

// Returns a cell's (u, v, width, height). `cell` is a whole number, and is clamped to the last cell.
fn cell_area(cell: f32) -> vec4f {
    let sheet = select(vec2f(1.0), vec2f(vec2u(billboard.columns, billboard.rows)), SHEET);
    let index = min(cell, sheet.x * sheet.y - 1.0);
    if LISTS_CELLS {
        return billboard.cells[u32(index)];
    }
    let row = floor((index + 0.5) / sheet.x);
    return vec4f(index - row * sheet.x, row, 1.0, 1.0) / sheet.xyxy;
}

// Samples one mipmap, between the centres of the texels that `texels_of` in src/render/mipmaps.rs gives to the cell.
// A cell that is too small to have any is not clamped. The sampler magnifies only if `lod` is 0.
fn sample_level(image: texture_2d<f32>, filters: sampler, uv: vec2f, area: vec4f, lod: f32) -> vec4f {
    let size = vec2f(max(textureDimensions(image) >> vec2u(u32(lod)), vec2u(1u)));
    let edges = floor(vec4f(area.xy, area.xy + area.zw) * size.xyxy + 0.501);
    let first = (min(edges.xy, edges.zw) + 0.5) / size;
    let last = (max(edges.xy, edges.zw) - 0.5) / size;
    return textureSampleLevel(image, filters, select(min(max(uv, first), last), uv, first > last), lod);
}

// Each mipmap needs its own clamp, so this does the sampler's filtering between mipmaps. `mipmaps` is whether the
// layer uses any, and `blends` is whether it blends two.
fn sample_cell(image: texture_2d<f32>, filters: sampler, at: Lookup, mipmaps: bool, blends: bool) -> vec4f {
    let area = cell_area(round(at.cell));
    let size = vec2f(textureDimensions(image));
    let along_x = at.slopes[0] * size;
    let along_y = at.slopes[1] * size;
    let wanted = 0.5 * log2(max(max(dot(along_x, along_x), dot(along_y, along_y)), 1.0));
    // Beyond this mipmap, the cell could be left with no texel of its own.
    let texels = size / ceil(0.9999 / max(abs(area.zw), vec2f(1e-6)));
    let coarsest = floor(log2(max(min(texels.x, texels.y), 1.0)) + 5e-5);
    let lod = select(0.0, min(select(round(wanted), wanted, blends), coarsest), mipmaps);
    let level = floor(lod);
    let finer = sample_level(image, filters, at.uv, area, level + select(0.0, 0.25, wanted > 0.0 && !blends));
    if !blends || lod == level {
        return finer;
    }
    return mix(finer, sample_level(image, filters, at.uv, area, level + 1.0), lod - level);
}

// `unclamped` is what the sampler gives by itself. That is right away from the cell's edges, and several times as fast.
@if(!DRAWS_REDUCED) fn within_cell(unclamped: vec4f, image: texture_2d<f32>, filters: sampler, at: Lookup, mipmaps: bool, blends: bool) -> vec4f {
    if round(at.cell) == ANY_CELL {
        return unclamped;
    }
    let area = cell_area(round(at.cell));
    let size = vec2f(textureDimensions(image));
    let inside = (0.5 * abs(area.zw) - abs(at.uv - area.xy - 0.5 * area.zw)) * size;
    let along_x = at.slopes[0] * size;
    let along_y = at.slopes[1] * size;
    // A texel of the coarser mipmap is up to twice as wide as a pixel, and half as wide again if its size was rounded down.
    let squared_reach = 9.0 * select(0.25, max(max(dot(along_x, along_x), dot(along_y, along_y)), 0.25), mipmaps);
    let margin = max(min(inside.x, inside.y), 0.0);
    if margin * margin > squared_reach {
        return unclamped;
    }
    return sample_cell(image, filters, at, mipmaps, blends);
}

// The cells of a reduced quad are faint at their edges, so next to nothing comes in from their neighbours.
@if(DRAWS_REDUCED) fn within_cell(unclamped: vec4f, image: texture_2d<f32>, filters: sampler, at: Lookup, mipmaps: bool, blends: bool) -> vec4f {
    return unclamped;
}
