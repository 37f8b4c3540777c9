// Turns the particles of each page in use into billboard records for one view.
// Twin: src/cpu/expand.rs.

@group(0) @binding(10) var<storage, read_write> records: array<vec4u>;
// (key, record) for the sort.
@group(0) @binding(11) var<storage, read_write> order: array<vec2u>;

// The quad's right and up axes, in the space that the particle moves in.
fn facing_axes(p: Particle, frame: Frame) -> mat2x3f {
    var eye = viewpoint.eye;
    var camera = mat3x3f(viewpoint.right, viewpoint.up, viewpoint.forward);
    if SPACE == SPACE_LOCAL {
        eye = point_to_local(frame, eye);
        camera[0] = direction_to_local(frame, camera[0]);
        camera[1] = direction_to_local(frame, camera[1]);
        camera[2] = direction_to_local(frame, camera[2]);
    }
    let gaze = select(camera[2], unit(p.position - eye), ACCURATE_FACING);
    let heading = unit(p.velocity);
    switch FACING {
        case FACING_ALONG_DIRECTION: {
            return mat2x3f(unit(cross(gaze, billboard.direction)), billboard.direction);
        }
        case FACING_ALONG_VELOCITY: {
            return mat2x3f(unit(cross(gaze, heading)), heading);
        }
        case FACING_ACROSS_DIRECTION: {
            let right = cross(billboard.up, billboard.direction);
            return mat2x3f(right, cross(billboard.direction, right));
        }
        case FACING_ACROSS_VELOCITY: {
            let right = unit(cross(billboard.up, heading));
            return mat2x3f(right, cross(heading, right));
        }
        default: {
            let right = select(camera[0], unit(cross(gaze, camera[1])), ACCURATE_FACING);
            return mat2x3f(right, select(camera[1], cross(right, gaze), ACCURATE_FACING));
        }
    }
}

fn sheet_cell(cell: u32) -> vec4f {
    let index = min(cell, billboard.columns * billboard.rows - 1u);
    let size = 1.0 / vec2f(f32(billboard.columns), f32(billboard.rows));
    let place = vec2u(index % billboard.columns, index / billboard.columns);
    return vec4f((vec2f(place) + 0.5) * size, size);
}

fn outside_frustum(centre: vec3f, radius: f32) -> bool {
    var outside = false;
    for (var side = 0u; side < 6u; side++) {
        let plane = viewpoint.planes[side];
        outside |= dot3(plane.xyz, centre) < -lone(plane.w + radius);
    }
    return outside;
}

fn make_quad(p: Particle, frame: Frame) -> Record {
    let axes = facing_axes(p, frame);
    var quad = Record();
    quad.centre = p.position;
    quad.right = axes[0] * p.size.x;
    quad.up = axes[1] * p.size.y;
    quad.size = p.size;
    quad.colour = for_target(p.colour);
    quad.cell = sheet_cell(p.cell);
    quad.spin = turns(p.spin) - round(turns(p.spin));
    if SPINS_QUAD {
        let turn = about(unit(cross(axes[0], axes[1])), -quad.spin);
        quad.right = rotate(turn, quad.right);
        quad.up = rotate(turn, quad.up);
    }
    var radius = max(p.size.x, p.size.y);
    if SPACE == SPACE_LOCAL {
        quad.centre = frame.translation + vector_to_world(frame, quad.centre);
        quad.right = vector_to_world(frame, quad.right);
        quad.up = vector_to_world(frame, quad.up);
        radius *= max(abs(frame.scale.x), max(abs(frame.scale.y), abs(frame.scale.z)));
    }
    quad.hidden = CULLS && outside_frustum(quad.centre, lone(radius));
    return quad;
}

fn store_quad(index: u32, quad: Record) {
    let at = index * RECORD_LENGTH;
    let colour = vec2u(pack2x16float(quad.colour.rg), pack2x16float(quad.colour.ba));
    let spin = select(bitcast<u32>(quad.spin), HIDDEN, quad.hidden);
    records[at] = vec4u(bitcast<vec3u>(quad.centre), spin);
    if OWN_AXES {
        records[at + 1u] = vec4u(bitcast<vec3u>(quad.right), colour.x);
        records[at + 2u] = vec4u(bitcast<vec3u>(quad.up), colour.y);
    } else {
        records[at + 1u] = vec4u(bitcast<vec2u>(quad.size), colour);
    }
    if SHEET {
        records[at + RECORD_LENGTH - 1u] = bitcast<vec4u>(quad.cell);
    }
}

// Larger is further away.
fn remoteness(centre: vec3f) -> f32 {
    let offset = lone3(centre - viewpoint.eye);
    return dot3(offset, select(viewpoint.forward, offset, SORTING == SORTING_DISTANCE));
}

// Integers that ascend as the floats descend.
fn far_first(depth: f32) -> u32 {
    let bits = select(bitcast<u32>(depth), 0u, depth == 0.0);
    return select(bits ^ ~SIGN, bits, bits >= SIGN);
}

@compute @workgroup_size(64)
fn expand(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let stripe = stripe_of(group, lane);
    let frame = frames[stripe.instance];
    // Records are packed instance by instance: in birth order if that is kept, else in slot order.
    var counted_from = stripe.page;
    if RANKED {
        counted_from = owner_page(stripe.page);
    }
    let first_record = count_before(counted_from).x - pool.live_before;

    for (var nth = 0u; nth < PAGE; nth += STRIPES) {
        let bit = stripe.first + nth;
        if !is_set(stripe.alive, bit) {
            continue;
        }
        var p = whole_particle(stripe.base + bit, frame, frame.rewind);
        // Back along the last step's path, which a collider has already approved.
        p.position -= p.velocity * select(frame.rewind, 0.0, p.unmoved != 0u);

        let quad = make_quad(p, frame);
        let index = first_record + select(count_below(stripe.alive, bit), p.rank, RANKED);
        store_quad(index, quad);
        if SORTING != SORTING_NONE {
            order[index] = vec2u(far_first(remoteness(quad.centre)), index);
        }
    }
}
