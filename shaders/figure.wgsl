// A mesh's record: its centre and its texture's spin, and then its three axes, with its colour as
// four halves beside the first two. Twin: src/reference/figure.rs.

fn mesh_scale(p: Particle) -> vec3f {
    return select(p.size, p.size.xxx, BY_WIDTH) * constant(FIGURE_AT).xyz;
}

fn extent_of(slot: u32, frame: InstanceFrame) -> Extent {
    let p = rewound(slot, frame);
    if is_absent(p, frame) {
        return NOWHERE;
    }
    return around(in_world(p.position, frame), length(mesh_scale(p) * constant(FIGURE_AT + 1u).xyz) * greatest_scale(frame));
}

// Returns where the particle is, for sorting.
fn write_record(index: u32, slot: u32, frame: InstanceFrame) -> vec3f {
    let p = rewound(slot, frame);
    var turn = unit_turn(p.orientation);
    if POINTING != POINTING_ORIENTATION {
        turn = arc(vec3f(1.0, 0.0, 0.0), select(p.velocity, -p.velocity, POINTING == POINTING_BACKWARDS), UP);
    }
    let size = mesh_scale(p);
    let colour = tinted(select(vec4f(1.0), p.colour, COLOURED));
    let halves = vec3u(pack2x16float(colour.rg), pack2x16float(colour.ba), 0u);
    for (var nth = 0u; nth < 3u; nth++) {
        var axis = rotate(turn, select(vec3f(0.0), size, vec3u(0u, 1u, 2u) == vec3u(nth)));
        if SPACE == SPACE_LOCAL {
            axis = vector_to_world(frame, axis);
        } else if LOCAL_AXES {
            axis = rotate(frame.rotation, axis);
        }
        records[index * RECORD_LENGTH + 1u + nth] = vec4u(bitcast<vec3u>(axis), halves[nth]);
    }
    let centre = in_world(p.position, frame);
    let spin = bitcast<u32>(turns(p.spin) - round(turns(p.spin)));
    records[index * RECORD_LENGTH] = vec4u(bitcast<vec3u>(centre), select(spin, HIDDEN, is_absent(p, frame)));
    return centre;
}
