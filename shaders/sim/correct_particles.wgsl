// Applies each instance's `Correction` to its particles. One kernel serves every template, so it reads their layouts
// as data. Twin: src/reference/correct.rs.

import package::abi::{Correction, Particle, Pose, FOLLOWS_NOTHING, FOLLOWS_POINT, FOLLOWS_VARYING_POINT};
import package::abi::bindings::{columns, emitter_descs, instances, pool};
import package::abi::correction::{pose_at, share_at};
import package::abi::current::current_instance;
import package::abi::pages::{is_set, lingering_mask};
import package::generated::THREADS_PER_PAGE;
import package::math::vector::{NO_ROTATION, conjugate, quat_product, rotate, rotation_delta};
import package::sim::columns::{address, load_particle, store_particle};
import package::sim::slices::enter_slice;

// A rigid motion: a turn about `pivot`, and then a shift.
struct RigidMotion {
    turn: vec4f,
    pivot: vec3f,
    shift: vec3f,
}

fn displacement_between(start: Pose, end: Pose) -> RigidMotion {
    let turn = quat_product(end.rotation, conjugate(start.rotation));
    let turns_at_all = any(start.rotation != end.rotation);
    return RigidMotion(select(NO_ROTATION, turn, turns_at_all), start.translation, end.translation - start.translation);
}

fn displacement_of(p: ptr<function, Particle>, correction: Correction) -> RigidMotion {
    let desc = &emitter_descs[pool.first_emitter + p.emitter];
    var displacement = RigidMotion(NO_ROTATION, vec3f(0.0), vec3f(0.0));
    if pool.config.carried != 0u {
        return displacement;
    }
    if desc.follows != FOLLOWS_NOTHING {
        displacement = displacement_between(correction.followed[0], correction.followed[1]);
        var point = desc.followed_point;
        if desc.follows == FOLLOWS_VARYING_POINT {
            let numbers = &instances[current_instance].parameters;
            point = vec3f(numbers[u32(point.x)], numbers[u32(point.y)], numbers[u32(point.z)]);
        }
        if desc.follows == FOLLOWS_POINT || desc.follows == FOLLOWS_VARYING_POINT {
            displacement.shift += rotation_delta(displacement.turn, rotate(correction.followed[0].rotation, point));
            displacement.turn = NO_ROTATION;
        }
    } else if p.born_on_path != 0u && p.timer < correction.departure_age {
        let born_at = pose_at(correction, instances[current_instance].frame, share_at(correction, p.timer));
        displacement = displacement_between(correction.assumed, born_at);
    }
    return displacement;
}

fn move_point(slot: u32, column: u32, origin_shift: vec3f, displacement: RigidMotion) {
    let words = columns[address(slot, column)];
    let point = bitcast<vec3f>(words.xyz) + origin_shift;
    let moved = point + (displacement.shift + rotation_delta(displacement.turn, point - displacement.pivot));
    columns[address(slot, column)] = vec4u(bitcast<vec3u>(moved), words.w);
}

fn correct_particle(slot: u32, correction: Correction, lingering: bool) {
    var p = load_particle(slot);
    p.born_on_path &= u32(!lingering);
    let displacement = displacement_of(&p, correction);
    if all(displacement.turn == NO_ROTATION) && all(displacement.shift == vec3f(0.0)) && all(correction.shift == vec3f(0.0)) {
        return;
    }
    if emitter_descs[pool.first_emitter + p.emitter].follows == FOLLOWS_NOTHING {
        p.velocity = rotate(displacement.turn, p.velocity);
        store_particle(slot, &p);
    }
    for (var left = pool.point_columns; left != 0u; left &= left - 1u) {
        move_point(slot, firstTrailingBit(left), correction.shift, displacement);
    }
    for (var node = 0u; node < pool.nodes; node++) {
        move_point(slot, pool.first_node + 2u * node, correction.shift, displacement);
    }
}

@compute @workgroup_size(THREADS_PER_PAGE)
fn correct_particles(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let slice = enter_slice(group, lane);
    let correction = instances[current_instance].correction;
    let lingering = lingering_mask(slice.page);
    for (var bit = slice.first; bit < slice.end && correction.kinds != 0u; bit += THREADS_PER_PAGE) {
        if is_set(slice.alive, bit) {
            correct_particle(slice.base + bit, correction, is_set(lingering, bit));
        }
    }
}
