// Reads the records that `expand` wrote, and finds their corners. Twin: src/cpu/quad.rs.

@group(0) @binding(7) var<uniform> pool: Pool;
@group(0) @binding(10) var<storage> records: array<vec4u>;
@group(0) @binding(11) var<storage> order: array<vec2u>;

// The record that is drawn `nth`.
fn drawn(nth: u32) -> u32 {
    if SORTING != SORTING_NONE {
        return order[nth].y;
    }
    return nth;
}

fn load_quad(index: u32) -> Record {
    let at = index * RECORD_LENGTH;
    let first = records[at];
    let second = records[at + 1u];
    var quad = Record();
    quad.centre = bitcast<vec3f>(first.xyz);
    quad.hidden = CULLS && first.w == HIDDEN;
    quad.spin = bitcast<f32>(first.w);
    var colour = second.zw;
    if OWN_AXES {
        let third = records[at + 2u];
        quad.right = bitcast<vec3f>(second.xyz);
        quad.up = bitcast<vec3f>(third.xyz);
        colour = vec2u(second.w, third.w);
    } else {
        quad.right = viewpoint.right * bitcast<f32>(second.x);
        quad.up = viewpoint.up * bitcast<f32>(second.y);
    }
    quad.colour = vec4f(unpack2x16float(colour.x), unpack2x16float(colour.y));
    quad.cell = vec4f(0.5, 0.5, 1.0, 1.0);
    if SHEET {
        quad.cell = bitcast<vec4f>(records[at + RECORD_LENGTH - 1u]);
    }
    return quad;
}

// Corners 0 to 3 are top left, top right, bottom left and bottom right.
fn corner_place(corner: u32) -> vec2f {
    return vec2f(f32(corner & 1u), f32(corner >> 1u));
}

fn corner_position(quad: Record, corner: u32) -> vec3f {
    let offset = corner_place(corner) - billboard.origin;
    return quad.centre + quad.right * offset.x - quad.up * offset.y;
}

fn corner_uv(quad: Record, corner: u32) -> vec2f {
    var offset = (corner_place(corner) - 0.5) * quad.cell.zw;
    if SPINS_TEXTURE {
        let c = cosine(quad.spin);
        let s = sine(quad.spin);
        offset = vec2f(offset.x * c - offset.y * s, offset.x * s + offset.y * c);
    }
    return quad.cell.xy + offset;
}

// Nothing here decides a count, so exact.wgsl need not hide its zero.
fn constant(at: u32) -> vec4f {
    return vec4f(0.0);
}
