// Turns the particles of each page in use into records for one view. `write_record` is that of
// sprite.wgsl, strip.wgsl, ray.wgsl, figure.wgsl or lamp.wgsl. Twin: src/reference/expand.rs.

@group(0) @binding(15) var<storage, read_write> records: array<vec4u>;
// (key, record) for the sort, or the sieve.
@group(0) @binding(11) var<storage, read_write> order: array<vec2u>;
@group(0) @binding(14) var<uniform> batch: DrawRow;

// Larger is further away.
fn remoteness(centre: vec3f) -> f32 {
    let offset = no_fma3(centre - view_uniform.eye);
    return dot3(offset, select(view_uniform.forward, offset, BY_DISTANCE));
}

// Integers that ascend as the floats descend.
fn far_first(depth: f32) -> u32 {
    let bits = select(bitcast<u32>(depth), 0u, depth == 0.0);
    return select(bits ^ ~SIGN, bits, bits >= SIGN);
}

fn is_culled(page: u32) -> bool {
    return batch.culled != 0u && count_before(page + 1u).y == count_before(page).y;
}

@compute @workgroup_size(64)
fn expand(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let stripe = stripe_of(group, lane);
    if is_culled(stripe.page) {
        return;
    }
    let frame = shown_frame(stripe.page, stripe.instance);
    let livery = own_livery();
    // Records are packed unit by unit: in birth order if that is kept, else in slot order.
    var counted_from = stripe.page;
    if RANKED {
        counted_from = population_page(stripe.page);
    }
    var first_record = count_before(counted_from)[batch.culled] - batch.before;
    var wanted = stripe.alive;
    if batch.fallback != 0u {
        let rows = sieve_rows(stripe.page - batch.first_page);
        wanted &= order[rows.y];
        first_record = order[rows.x].y;
        for (var row = rows.x + 1u; row < rows.y; row++) {
            first_record += count_bits(order[row]);
        }
    }

    for (var nth = 0u; nth < PAGE; nth += STRIPES) {
        let bit = stripe.first + nth;
        if !is_set(wanted, bit) {
            continue;
        }
        let rank = columns[address(stripe.base + bit, IDENTITY)].w;
        let index = first_record + select(count_below(wanted, bit), rank, RANKED && batch.fallback == 0u);
        dress(stripe.base + bit, livery);
        let centre = write_record(index, stripe.base + bit, frame);
        if SORTED {
            order[index] = vec2u(far_first(remoteness(centre)), index);
            if batch.rows > 1u {
                order[batch.first_group + index].x = first_record;
            }
        }
    }
}
