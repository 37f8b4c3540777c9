// Copies whole particles out, slot by slot, for tools and tests.

// The first page within the pool, and the instance.
@group(0) @binding(12) var<uniform> window: vec4u;
@group(0) @binding(11) var<storage, read_write> inspected: array<Particle>;

@compute @workgroup_size(64)
fn inspect(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let page = window.x + group.x;
    if is_set(alive_mask(pool.first_page + page), lane) {
        serve(pool.first_page + page, window.y);
        let frame = shown_frame(pool.first_page + page, window.y);
        var p = whole_particle(page * PAGE + lane, frame, frame.due, 0.0);
        p.alive = 1u;
        inspected[group.x * PAGE + lane] = p;
    }
}
