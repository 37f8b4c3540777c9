// The triangles of a mesh, or their edges or corners.
// Twin: src/ops/shapes/mesh.rs.

import package::abi::Particle;
import package::abi::bindings::grids;
import package::math::exact::no_fma;
import package::math::random::{child_key, random3};
import package::ops::birth::place::set_sample;
import package::ops::value::EvalContext;

// The first row of one of `count` items of `stride` rows, for a uniform number `u`. The `w` of an item's first row is the
// chance of all the items before it.
fn find_by_chance(first: u32, count: u32, stride: u32, u: f32) -> u32 {
    var row = first;
    for (var span = count; span > 1u; span -= span / 2u) {
        let middle = row + span / 2u * stride;
        row = select(row, middle, grids[middle].w <= u);
    }
    return row;
}

// The twin's `triangles` lays out the rows.
fn sample_mesh(
    p: ptr<function, Particle>, cx: EvalContext, draw: u32, first: u32, count: u32, edges: bool, corners: bool,
) {
    let u = random3(cx.step_key, draw);
    let row = find_by_chance(first, count, 6u, u.x);
    let corner = child_key(cx.step_key, draw + 3u) % 3u;
    let a = grids[row + corner].xyz;
    let b = grids[row + (corner + 1u) % 3u].xyz;
    let c = grids[row + (corner + 2u) % 3u].xyz;
    var shares = select(u.yz, 1.0 - u.yz, no_fma(u.y + u.z) > 1.0);
    if edges || corners {
        shares = vec2f(select(0.0, u.y, edges), 0.0);
    }
    set_sample(p, a + (b - a) * shares.x + (c - a) * shares.y, grids[row + 3u + corner].xyz);
}
