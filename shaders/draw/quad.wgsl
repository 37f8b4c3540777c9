// Reads the records of sprite.wgsl, and finds their corners. Twin: src/cpu/sprite.rs.

fn load_quad(index: u32) -> Record {
    let at = index * RECORD_LENGTH;
    let first = records[at];
    let second = records[at + 1u];
    var quad = Record();
    quad.centre = bitcast<vec3f>(first.xyz);
    quad.hidden = HIDES && first.w == HIDDEN;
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
    if SHEET {
        let cells = records[at + RECORD_LENGTH - 1u];
        quad.cell = cells.x;
        quad.next_cell = select(cells.x, cells.y, BLENDS_FRAMES);
        quad.blend = select(0.0, bitcast<f32>(cells.z), BLENDS_FRAMES);
    }
    return quad;
}

fn corner_uv(quad: Record, cell: u32, place: vec2f) -> vec2f {
    let sheet = select(vec2u(1u), vec2u(billboard.columns, billboard.rows), SHEET);
    let index = min(cell, sheet.x * sheet.y - 1u);
    var area = vec4f(vec2f(vec2u(index % sheet.x, index / sheet.x)), 1.0, 1.0) / vec2f(sheet).xyxy;
    if LISTS_CELLS {
        area = billboard.cells[index];
    }
    var offset = (place - 0.5) * area.zw;
    if SPINS_TEXTURE {
        let c = cosine(quad.spin);
        let s = sine(quad.spin);
        offset = vec2f(offset.x * c - offset.y * s, offset.x * s + offset.y * c);
    }
    return area.xy + area.zw * 0.5 + offset;
}

fn find_corner(record: u32, nth_quad: u32, corner: u32) -> Corner {
    let quad = load_quad(record);
    let place = corner_place(corner);
    let offset = place - billboard.origin;
    return Corner(
        quad.centre + quad.right * offset.x - quad.up * offset.y,
        quad.centre,
        quad.colour,
        corner_uv(quad, quad.cell, place),
        corner_uv(quad, quad.next_cell, place),
        quad.blend,
        quad.hidden,
        vec3f(1.0),
        unit(quad.right) * (place.x * 2.0 - 1.0) - unit(quad.up) * (place.y * 2.0 - 1.0),
    );
}
