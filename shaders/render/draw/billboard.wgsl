// Computes the position and texture coordinates of any point of a billboard. Twin: src/reference/billboard.rs.

import package::abi::bindings::billboard;
import package::generated::SPINS_TEXTURE;
import package::math::exact::{cosine, sine};
import package::math::vector::normalise;
import package::render::draw::corner::Corner;
import package::render::draw::sheet::cell_area;
import package::render::quad::Quad;

fn corner_uv(quad: Quad, cell: u32, coords: vec2f) -> vec2f {
    let area = cell_area(f32(cell));
    var offset = (coords - 0.5) * area.zw;
    if SPINS_TEXTURE {
        let c = cosine(quad.spin);
        let s = sine(quad.spin);
        offset = vec2f(offset.x * c - offset.y * s, offset.x * s + offset.y * c);
    }
    return area.xy + area.zw * 0.5 + offset;
}

// `coords` runs from (0, 0) at the quad's top left to (1, 1) at its bottom right.
fn corner_at(quad: Quad, coords: vec2f) -> Corner {
    let offset = coords - billboard.origin;
    return Corner(
        quad.centre + quad.right * offset.x - quad.up * offset.y,
        quad.centre,
        quad.colour,
        corner_uv(quad, quad.cell, coords),
        corner_uv(quad, quad.next_cell, coords),
        vec3f(f32(quad.cell), f32(quad.next_cell), quad.blend),
        quad.hidden,
        vec3f(1.0),
        normalise(quad.right) * (coords.x * 2.0 - 1.0) - normalise(quad.up) * (coords.y * 2.0 - 1.0),
    );
}
