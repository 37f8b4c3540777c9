// Copies whole particles out, slot by slot, for tools and tests.

import package::abi::PAGE;
import package::abi::bindings::{pool, window};
import package::abi::current::{current_frame, shown_frame};
import package::abi::pages::{alive_mask, is_set};
import package::generated::store_inspected;
import package::sim::derive::derive_particle;
import package::sim::slices::enter_page;

@compute @workgroup_size(64)
fn inspect(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let page = window.x + group.x;
    if is_set(alive_mask(pool.first_page + page), lane) {
        enter_page(pool.first_page + page, window.y);
        current_frame = shown_frame();
        var p = derive_particle(page * PAGE + lane, current_frame.due, 0.0);
        p.alive = 1u;
        store_inspected(group.x * PAGE + lane, &p);
    }
}
