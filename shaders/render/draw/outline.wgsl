// Cuts a billboard down to the octagon around its visible texels, which src/render/outline.rs has found.

import package::abi::FIRST_OUTLINE_VERTEX;
import package::abi::bindings::vertices;
import package::generated::{BLENDS_FRAMES, DRAWS_REDUCED, MULTISAMPLED, OUTLINED};
import package::render::draw::corner::{Corner, corner_coords};
import package::render::draw::lookup::ANY_CELL;
import package::render::draw::screen::{screen_sides, winding};
import package::render::quad::Quad;

// The footprint of a steeply tilted quad, in texels. It is larger than any cell.
const UNKNOWN_FOOTPRINT = 1e6;

// Converts the index of an outline's vertex to that of its quad's corner.
fn quad_index(index: u32) -> u32 {
    return select(index, (index - FIRST_OUTLINE_VERTEX) / 2u, OUTLINED && index >= FIRST_OUTLINE_VERTEX);
}

fn outline_row(cell: u32, nth: u32) -> vec4f {
    return vertices[min(cell, arrayLength(&vertices) / 3u - 1u) * 3u + nth];
}

// At most how many of the `texels` of a cell a pixel of the quad spans. A steeply tilted quad has no one footprint.
fn pixel_footprint(quad: Quad, texels: vec2f) -> f32 {
    let sides = screen_sides(quad);
    let scale = (1.1 + 4.0 * sides.tilt) / max(abs(winding(sides.across, sides.down)), 1e-6);
    let along_x = vec2f(sides.down.y, sides.across.y) * texels;
    let along_y = vec2f(sides.down.x, sides.across.x) * texels;
    let footprint = min(max(length(along_x), length(along_y)) * scale, UNKNOWN_FOOTPRINT);
    return select(UNKNOWN_FOOTPRINT, footprint, sides.tilt < 0.1);
}

// The width in texels of a texel of the coarser mipmap that is sampled.
fn coarse_texel(footprint: f32) -> f32 {
    return exp2(ceil(log2(max(footprint, 1.0))));
}

// How far filtering can carry a texel beyond its own square, in the quad's coordinates. A texel of mipmap n is at most
// `mip_texel_scale` × 2ⁿ texels wide.
fn filter_reach(quad: Quad, texels: vec2f, mip_texel_scale: f32) -> vec2f {
    let footprint = pixel_footprint(quad, texels);
    // A coarse texel takes in a visible one from anywhere, and shows for half its width more. A multisampled target has
    // samples up to half a pixel from where it shades.
    let reach = 1.5 * mip_texel_scale * coarse_texel(footprint) - 1.0 + select(0.0, 0.5 * footprint, MULTISAMPLED);
    // A reduced quad is soft, so it has next to nothing at its outline.
    return select(reach, 0.5, DRAWS_REDUCED && footprint < UNKNOWN_FOOTPRINT) / texels;
}

// If every cell has a clear border in the mipmaps that are sampled, no cell can show in another. The quad's fragments are
// then spared the test for a cell's edge.
fn unclamped_if_bordered(quad: Quad, index: u32, corner: Corner) -> Corner {
    var unclamped = corner;
    let row = outline_row(quad.cell, 2u);
    if index >= FIRST_OUTLINE_VERTEX && coarse_texel(pixel_footprint(quad, row.xy)) <= row.z {
        unclamped.cells = vec3f(ANY_CELL, ANY_CELL, corner.cells.z);
    }
    return unclamped;
}

// Where a vertex lies on its quad.
fn outline_coords(quad: Quad, index: u32) -> vec2f {
    let corner = corner_coords(quad_index(index) % 4u);
    if index < FIRST_OUTLINE_VERTEX {
        return corner;
    }
    var sides = outline_row(quad.cell, 0u);
    var diagonals = outline_row(quad.cell, 1u);
    var texels = outline_row(quad.cell, 2u).xy;
    if BLENDS_FRAMES {
        sides = max(sides, outline_row(quad.next_cell, 0u));
        diagonals = max(diagonals, outline_row(quad.next_cell, 1u));
        texels = min(texels, outline_row(quad.next_cell, 2u).xy);
    }
    let reach = filter_reach(quad, texels, outline_row(quad.cell, 2u).w);
    let outwards = corner * 2.0 - 1.0;
    let uncut = saturate(select(-sides.xy, sides.zw, corner > vec2f(0.0)) + reach * outwards);
    let cut = max(dot(uncut, outwards) - diagonals[quad_index(index) % 4u] - reach.x - reach.y, 0.0);
    return uncut - outwards * select(vec2f(cut, 0.0), vec2f(0.0, cut), index % 2u == 1u);
}
