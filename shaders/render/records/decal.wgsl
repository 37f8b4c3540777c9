// Writes a decal's record, which is that of a model whose mesh is a cube. Twin: src/reference/ring.rs.

import package::abi::Particle;
import package::abi::bindings::constant;
import package::generated::DECAL_AT;
import package::math::vector::normalise;
import package::render::alignment::aligned_axes;
import package::render::records::model::store_model;
import package::render::shown::{Extent, EMPTY_EXTENT, in_world, is_absent, rewind_particle, sphere_extent, tinted};

// The particle's height lies along the surface, so the axes swap their lengths.
fn decal_axes(p: ptr<function, Particle>) -> mat3x3f {
    let axes = aligned_axes(p);
    let depth = length(axes[0]) * constant(DECAL_AT).x;
    return mat3x3f(axes[0], normalise(axes[1]) * depth, normalise(axes[2]) * length(axes[1]));
}

fn decal_extent(slot: u32) -> Extent {
    var p = rewind_particle(slot);
    if is_absent(&p) {
        return EMPTY_EXTENT;
    }
    return sphere_extent(in_world(p.position), length(decal_axes(&p) * vec3f(0.5)));
}

// Returns the particle's position in world space, for sorting, and in `w` whether it shows.
fn write_decal(index: u32, slot: u32) -> vec4f {
    var p = rewind_particle(slot);
    return store_model(index, in_world(p.position), decal_axes(&p), tinted(p.colour), 0.0, is_absent(&p));
}
