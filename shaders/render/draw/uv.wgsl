// Maps a place on a particle to texture coordinates, as `UvMapping` in src/effect/modifier.rs describes.

import package::generated::{SHEET, WRAPS_IN_CELL};
import package::render::draw::lookup::Lookup;
import package::render::draw::shaded::shaded;
import package::render::draw::sheet::cell_area;

struct UvTransform {
    tiling: vec2f,
    offset: vec2f,
    // The cosine and the sine of the picture's turn.
    turn: vec2f,
    polar: bool,
}

fn uv_transform(tiling: vec2f, offset: vec2f, scroll: vec2f, degrees: f32, polar: bool) -> UvTransform {
    return UvTransform(tiling, offset + scroll * shaded.seconds, vec2f(cos(radians(degrees)), sin(radians(degrees))), polar);
}

// The place before it is tiled.
fn turned_place(transform: UvTransform) -> vec2f {
    let turn = transform.turn;
    let offset = mat2x2f(turn.x, -turn.y, turn.y, turn.x) * (shaded.place - 0.5);
    if transform.polar {
        return vec2f(0.5 - atan2(offset.x, offset.y + 1e-9) * 0.15915494, length(offset) * 2.0);
    }
    return offset + 0.5;
}

fn mapped_lookup(transform: UvTransform) -> Lookup {
    let place = turned_place(transform);
    var slopes = mat2x2f(dpdx(place), dpdy(place));
    if transform.polar {
        // Where the angle starts again, its slope would choose the smallest mipmap and leave a seam.
        slopes[0].x -= round(slopes[0].x);
        slopes[1].x -= round(slopes[1].x);
    }
    let tiled = mat2x2f(slopes[0] * transform.tiling, slopes[1] * transform.tiling);
    return Lookup(place * transform.tiling + transform.offset, tiled, 0.0);
}

// Where the material's own textures are read in one cell of the sheet.
fn base_in_cell(cell: f32) -> Lookup {
    let area = cell_area(round(cell));
    let base = shaded.base;
    let uv = select(base.uv, fract(base.uv), WRAPS_IN_CELL & vec2(SHEET));
    return Lookup(area.xy + uv * area.zw, mat2x2f(base.slopes[0] * area.zw, base.slopes[1] * area.zw), cell);
}

fn sample_at(image: texture_2d<f32>, filters: sampler, at: Lookup) -> vec4f {
    return textureSampleGrad(image, filters, at.uv, at.slopes[0], at.slopes[1]);
}

// A vertex shader has no slopes, so it reads the full size.
fn vertex_texel(image: texture_2d<f32>, filters: sampler, transform: UvTransform) -> vec4f {
    return textureSampleLevel(image, filters, turned_place(transform) * transform.tiling + transform.offset, 0.0);
}
