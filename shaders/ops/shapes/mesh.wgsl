// The triangles of a mesh, or their edges or corners.
// Twin: src/ops/shapes/mesh.rs.

import package::abi::Particle;
import package::abi::bindings::grids;
import package::math::exact::no_fma;
import package::math::random::{child_key, random3};
import package::ops::birth::place::set_sample;
import package::ops::value::EvalContext;

// The twin's `triangles` lays out the rows.
fn sample_mesh(
    p: ptr<function, Particle>, cx: EvalContext, draw: u32, first: u32, count: u32, edges: bool, corners: bool,
) {
    let u = random3(cx.step_key, draw);
    var row = first;
    for (var span = count; span > 1u; span -= span / 2u) {
        let middle = row + span / 2u * 6u;
        row = select(row, middle, grids[middle].w <= u.x);
    }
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
