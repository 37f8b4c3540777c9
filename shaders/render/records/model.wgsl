// A mesh's record: its centre and its texture's spin, and then its three axes, with its colour as
// four halves beside the first two. Twin: src/reference/figure.rs.

import package::abi::{Particle, POINTING_BACKWARDS, POINTING_ORIENTATION, SPACE_LOCAL};
import package::abi::bindings::{constant, records};
import package::abi::current::current_frame;
import package::abi::frame::vector_to_world;
import package::generated::{BY_WIDTH, COLOURED, LOCAL_AXES, MODEL_AT, POINTING, RECORD_LENGTH, SPACE};
import package::math::exact::turns;
import package::math::vector::{UP, normalise_quat, rotate, rotation_arc};
import package::render::quad::HIDDEN;
import package::render::shown::{Extent, NOWHERE, around, greatest_scale, in_world, is_absent, rewound, tinted};

fn mesh_scale(p: ptr<function, Particle>) -> vec3f {
    return select(p.size, p.size.xxx, BY_WIDTH) * constant(MODEL_AT).xyz;
}

fn model_extent(slot: u32) -> Extent {
    var p = rewound(slot);
    if is_absent(&p) {
        return NOWHERE;
    }
    return around(in_world(p.position), length(mesh_scale(&p) * constant(MODEL_AT + 1u).xyz) * greatest_scale());
}

// Returns where the particle is, for sorting.
fn write_model(index: u32, slot: u32) -> vec3f {
    var p = rewound(slot);
    var turn = normalise_quat(p.orientation);
    if POINTING != POINTING_ORIENTATION {
        turn = rotation_arc(vec3f(1.0, 0.0, 0.0), select(p.velocity, -p.velocity, POINTING == POINTING_BACKWARDS), UP);
    }
    let size = mesh_scale(&p);
    let colour = tinted(select(vec4f(1.0), p.colour, COLOURED));
    let halves = vec3u(pack2x16float(colour.rg), pack2x16float(colour.ba), 0u);
    for (var nth = 0u; nth < 3u; nth++) {
        var axis = rotate(turn, select(vec3f(0.0), size, vec3u(0u, 1u, 2u) == vec3u(nth)));
        if SPACE == SPACE_LOCAL {
            axis = vector_to_world(current_frame, axis);
        } else if LOCAL_AXES {
            axis = rotate(current_frame.rotation, axis);
        }
        records[index * RECORD_LENGTH + 1u + nth] = vec4u(bitcast<vec3u>(axis), halves[nth]);
    }
    let centre = in_world(p.position);
    let spin = bitcast<u32>(turns(p.spin) - round(turns(p.spin)));
    records[index * RECORD_LENGTH] = vec4u(bitcast<vec3u>(centre), select(spin, HIDDEN, is_absent(&p)));
    return centre;
}
