// The points that the host supplies for an instance.
// Twin: src/ops/shapes/supplied.rs.

import package::abi::{Particle, NONE};
import package::abi::bindings::{grids, instances, pool};
import package::abi::current::current_instance;
import package::math::random::child_key;
import package::math::vector::UP;
import package::ops::birth::place::set_sample;
import package::ops::value::EvalContext;

// The host's points follow the template's own grids, with any stride, so they are read word by word.
fn supplied_vector(word: u32) -> vec3f {
    let words = vec3u(0u, 1u, 2u) + pool.first_point + word;
    let row = words / 4u;
    return vec3f(grids[row.x][words.x % 4u], grids[row.y][words.y % 4u], grids[row.z][words.z % 4u]);
}

fn sample_supplied(p: ptr<function, Particle>, cx: EvalContext, draw: u32) {
    let instance = &instances[current_instance];
    if instance.points == 0u {
        set_sample(p, vec3f(0.0), UP);
        return;
    }
    let word = instance.first_point + child_key(cx.step_key, draw) % instance.points * instance.point_stride;
    let normal = select(supplied_vector(word + instance.point_normal), UP, instance.point_normal == NONE);
    set_sample(p, supplied_vector(word), normal);
}
