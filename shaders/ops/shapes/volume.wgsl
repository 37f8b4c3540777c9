// The surface of a distance field.
// Twin: src/ops/shapes/volume.rs.

import package::abi::Particle;
import package::math::exact::{mad3, no_fma3, reciprocal};
import package::math::random::{child_key, random3};
import package::math::vector::UP;
import package::ops::birth::place::set_sample;
import package::ops::value::EvalContext;
import package::ops::volume::{cell_distance, load_volume, volume_distance, volume_normal};

const CELL_TRIES = 1024u;

// A host's texture may change at any time, so there is no list of the cells on its surface. Random cells are tried until
// one is within a cell of it, which is about even by area. A point of that cell is then moved onto the surface.
fn sample_volume(p: ptr<function, Particle>, cx: EvalContext, draw: u32, first: u32, scale: f32) {
    let volume = load_volume(first);
    let key = child_key(cx.step_key, draw);
    var nearest = vec3u(0u);
    var least = 3e38;
    for (var nth = 0u; nth < CELL_TRIES && least > volume.cell_size; nth++) {
        let cell = min(vec3u(no_fma3(random3(key, 3u * nth) * vec3f(volume.cells))), volume.cells - 1u);
        let height = abs(cell_distance(volume, cell));
        nearest = select(nearest, cell, height < least);
        least = min(least, height);
    }
    let sizes = vec3f(reciprocal(volume.density.x), reciprocal(volume.density.y), reciprocal(volume.density.z));
    var point = no_fma3(no_fma3(no_fma3(vec3f(nearest) + random3(cx.step_key, draw + 1u)) * sizes) + volume.low);
    var normal = UP;
    for (var nth = 0u; nth < 3u; nth++) {
        normal = volume_normal(volume, point);
        point = mad3(normal, -min(volume_distance(volume, point), 1e3), point);
    }
    // With no surface, as before the host has given its texture, the particle is born at the origin.
    set_sample(p, select(vec3f(0.0), point * scale, least < 1e3), normal);
}
