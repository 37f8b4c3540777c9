// Applies the host's fields before `update`. One kernel serves every template, so SPACE, ORDER and
// STATEFUL, which are constants in a template's own kernels, are variables here.
// Twin: src/reference/apply_world_fields.rs.

import package::abi::{FieldState, ANCHOR_SIMULATION, ANCHOR_WORLD, FIELDS_GO_ON};
import package::abi::bindings::{pool, this_round, world_fields, world_motion};
import package::abi::current::{current_frame, stepping_frame};
import package::abi::pages::{is_set, lingering_mask};
import package::generated::{ORDER, SPACE, STATEFUL, THREADS_PER_PAGE, any_force};
import package::ops::fields::{add_change, begin_fields, end_fields, sample_field};
import package::ops::step_order::{advance_timer, is_unmoved};
import package::sim::columns::{load_flags, load_particle, store_particle, world_motion_row};
import package::sim::merged::enter_pool;
import package::sim::slices::enter_slice;

// One of the host's fields as it is at the end of this step. It moves evenly during an update's steps.
fn placed_field(state: FieldState) -> FieldState {
    var field = state;
    let in_world = field.anchor == ANCHOR_WORLD;
    field.position -= select(vec3f(0.0), current_frame.origin, in_world);
    field.anchor = select(field.anchor, ANCHOR_SIMULATION, in_world);
    if field.moved != 0u {
        let left = 1.0 - f32(this_round.index + 1u) / f32(current_frame.due);
        field.position += (state.last_position - state.position) * left;
        field.rotation = normalize(state.rotation + (state.last_rotation - state.rotation) * left);
    }
    return field;
}

fn apply_world_fields_to(slot: u32) {
    var p = load_particle(slot);
    p.flags = load_flags(slot);
    // A newborn's slot still holds the shake of an earlier particle.
    if !is_unmoved(&p) && (current_frame.world_fields == FIELDS_GO_ON || this_round.index > 0u) {
        p.shake = world_motion[world_motion_row(slot) + 1u].xyz;
    }
    // Only `update` ages the particle, so the timer is put back.
    let timer = p.timer;
    let cx = advance_timer(&p);
    p.timer = timer;
    var sum = begin_fields(&p, cx);
    for (var index = 0u; index < this_round.fields; index++) {
        let field = placed_field(world_fields[index]);
        if (field.channels & pool.channels) != 0u {
            add_change(&sum, field, any_force(field, sample_field(&sum, field, cx), cx));
        }
    }
    end_fields(&p, cx, &sum);
    store_particle(slot, &p);
    world_motion[world_motion_row(slot)] = vec4f(p.drift, 0.0);
    world_motion[world_motion_row(slot) + 1u] = vec4f(p.shake, 0.0);
}

@compute @workgroup_size(THREADS_PER_PAGE)
fn apply_world_fields(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    enter_pool(group);
    SPACE = pool.space;
    ORDER = pool.order;
    STATEFUL = pool.config.stateful != 0u;
    let slice = enter_slice(group, lane);
    current_frame = stepping_frame();
    if this_round.index >= current_frame.due || current_frame.world_fields == 0u {
        return;
    }
    let moving = slice.alive & ~lingering_mask(slice.page);
    for (var bit = slice.first; bit < slice.end; bit += THREADS_PER_PAGE) {
        if is_set(moving, bit) {
            apply_world_fields_to(slice.base + bit);
        }
    }
}
