// Writes a model's record. The first row holds its centre and its texture's spin, and the next three hold its axes. The
// `w` of the first two axes holds its colour as four f16s. Twin: src/reference/model.rs.

import package::abi::{Particle, POINTING_BACKWARDS, POINTING_NORMAL, POINTING_ORIENTATION, SPACE_LOCAL, SPACE_WORLD};
import package::abi::bindings::{constant, records};
import package::abi::current::current_frame;
import package::abi::frame::{mirror_of, vector_to_world};
import package::generated::{BY_WIDTH, COLOURED, LOCAL_AXES, MODEL_AT, POINTING, SPACE};
import package::math::exact::turns;
import package::math::vector::{UP, normalise_quat, rotate, rotation_arc};
import package::render::merged_batch::record_row;
import package::render::quad::HIDDEN;
import package::render::shown::{
    Extent, EMPTY_EXTENT, greatest_scale, in_world, is_absent, rewind_particle, shown_normal, sphere_extent, tinted,
};

fn mesh_scale(p: ptr<function, Particle>) -> vec3f {
    return select(p.size, p.size.xxx, BY_WIDTH) * constant(MODEL_AT).xyz;
}

fn model_extent(slot: u32) -> Extent {
    var p = rewind_particle(slot);
    if is_absent(&p) {
        return EMPTY_EXTENT;
    }
    return sphere_extent(in_world(p.position), length(mesh_scale(&p) * constant(MODEL_AT + 1u).xyz) * greatest_scale());
}

// Returns the particle's position in world space, for sorting, and in `w` whether it shows.
fn write_model(index: u32, slot: u32) -> vec4f {
    var p = rewind_particle(slot);
    var orientation = normalise_quat(p.orientation);
    if POINTING == POINTING_NORMAL {
        orientation = rotation_arc(UP, shown_normal(&p), vec3f(1.0, 0.0, 0.0));
    } else if POINTING != POINTING_ORIENTATION {
        let heading = select(p.velocity, -p.velocity, POINTING == POINTING_BACKWARDS);
        orientation = rotation_arc(vec3f(1.0, 0.0, 0.0), heading, UP);
    }
    // With the world's axes, the orientation already has the instance's rotation, but a quaternion cannot mirror.
    let size = mesh_scale(&p) * select(vec3f(1.0), mirror_of(current_frame), SPACE == SPACE_WORLD && !LOCAL_AXES);
    let colour = tinted(select(vec4f(1.0), p.colour, COLOURED));
    var axes: array<vec3f, 3>;
    for (var nth = 0u; nth < 3u; nth++) {
        var axis = rotate(orientation, select(vec3f(0.0), size, vec3u(0u, 1u, 2u) == vec3u(nth)));
        if SPACE == SPACE_LOCAL {
            axis = vector_to_world(current_frame, axis);
        } else if LOCAL_AXES {
            axis = rotate(current_frame.rotation, axis * select(vec3f(1.0), mirror_of(current_frame), SPACE == SPACE_WORLD));
        }
        axes[nth] = axis;
    }
    let spin = turns(p.spin) - round(turns(p.spin));
    return store_model(index, in_world(p.position), mat3x3f(axes[0], axes[1], axes[2]), colour, spin, is_absent(&p));
}

// `spin` is in turns. The result is that of `write_model`.
fn store_model(index: u32, centre: vec3f, axes: mat3x3f, colour: vec4f, spin: f32, hidden: bool) -> vec4f {
    let at = record_row(index);
    records[at] = vec4u(bitcast<vec3u>(centre), select(bitcast<u32>(spin), HIDDEN, hidden));
    records[at + 1u] = vec4u(bitcast<vec3u>(axes[0]), pack2x16float(colour.rg));
    records[at + 2u] = vec4u(bitcast<vec3u>(axes[1]), pack2x16float(colour.ba));
    records[at + 3u] = vec4u(bitcast<vec3u>(axes[2]), 0u);
    return vec4f(centre, f32(!hidden));
}
