// A billboard's record. Twin: src/reference/sprite.rs.

fn outside_frustum(centre: vec3f, radius: f32) -> bool {
    var outside = false;
    for (var side = 0u; side < 6u; side++) {
        let plane = view_uniform.planes[side];
        outside |= dot3(plane.xyz, centre) < -no_fma(plane.w + radius);
    }
    return outside;
}

// A particle in the space that its quad is made in.
fn as_shown(shown: Particle, frame: InstanceFrame) -> Particle {
    var p = shown;
    if SPACE == SPACE_LOCAL && !MADE_LOCALLY {
        p.position = point_to_world(frame, p.position);
        p.velocity = vector_to_world(frame, p.velocity);
        p.size *= mean_scale(frame);
    }
    if FACING == FACING_MOTION {
        // Seen end on, a stretched quad would stand out as a long streak.
        let side_on = steadiness(cross(gaze_at(p.position), p.course));
        p.size.y += billboard.stretch * p.pace * side_on;
    }
    return p;
}

fn make_quad(p: Particle, frame: InstanceFrame) -> Record {
    let axes = facing_axes(p, frame);
    var quad = Record();
    quad.centre = p.position;
    quad.right = axes[0] * p.size.x;
    quad.up = axes[1] * p.size.y;
    quad.size = p.size.xy;
    quad.colour = tinted(p.colour);
    quad.cell = p.cell;
    quad.next_cell = p.next_cell;
    quad.blend = p.blend;
    quad.spin = turns(p.spin) - round(turns(p.spin));
    if SPINS_QUAD {
        let turn = about(unit(cross(axes[0], axes[1])), -quad.spin);
        quad.right = rotate(turn, quad.right);
        quad.up = rotate(turn, quad.up);
    }
    var radius = max(p.size.x, p.size.y);
    if MADE_LOCALLY {
        quad.centre = point_to_world(frame, quad.centre);
        quad.right = vector_to_world(frame, quad.right);
        quad.up = vector_to_world(frame, quad.up);
        radius *= greatest_scale(frame);
    }
    quad.hidden = is_absent(p, frame) || (CULLS && outside_frustum(quad.centre, no_fma(radius)));
    return quad;
}

// Whichever way it faces.
fn extent_of(slot: u32, frame: InstanceFrame) -> Extent {
    let p = rewound(slot, frame);
    let sides = abs(p.size.xy) * greatest_scale(frame) + vec2f(0.0, abs(billboard.stretch) * p.pace);
    let direction = max(length(billboard.direction), 1.0);
    let axes = direction * direction * max(length(billboard.up), 1.0);
    if is_absent(p, frame) {
        return NOWHERE;
    }
    return around(in_world(p.position, frame), dot(sides, abs(billboard.origin - 0.5) + 0.5) * axes);
}

// Returns where the particle is, for sorting.
fn write_record(index: u32, slot: u32, frame: InstanceFrame) -> vec3f {
    let quad = make_quad(as_shown(rewound(slot, frame), frame), frame);
    let at = index * RECORD_LENGTH;
    let colour = vec2u(pack2x16float(quad.colour.rg), pack2x16float(quad.colour.ba));
    let spin = select(bitcast<u32>(quad.spin), HIDDEN, quad.hidden);
    records[at] = vec4u(bitcast<vec3u>(quad.centre), spin);
    if OWN_AXES {
        records[at + 1u] = vec4u(bitcast<vec3u>(quad.right), colour.x);
        records[at + 2u] = vec4u(bitcast<vec3u>(quad.up), colour.y);
    } else {
        records[at + 1u] = vec4u(bitcast<vec2u>(quad.size), colour);
    }
    if SHEET {
        records[at + RECORD_LENGTH - 1u] = vec4u(quad.cell, quad.next_cell, bitcast<u32>(quad.blend), 0u);
    }
    return quad.centre;
}
