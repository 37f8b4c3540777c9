// The path behind a particle: a ring of NODES nodes, and a head at the particle's last position. The arithmetic is
// exact, because it decides how many nodes there are. Twin: src/reference/trail.rs.

import package::abi::Particle;
import package::abi::bindings::{columns, constant};
import package::abi::current::current_frame;
import package::generated::{NODES, STRIP_COLUMN, TRAIL_AT};
import package::math::exact::{mad, mad3, magnitude, no_fma, no_fma3, ratio};
import package::ops::origin::inverse_effect_scale;
import package::ops::particle::total_velocity;
import package::ops::step_order::was_born_midstep;
import package::sim::columns::{address, load_column, store_column};

struct Node {
    position: vec3f,
    // Seconds on the trail's clock.
    time: f32,
    colour: vec4f,
    width: f32,
}

struct Trail {
    // The number of nodes added so far.
    laid: u32,
    // How far the head is beyond the last node, in node spacings.
    lead: f32,
    // Seconds since the trail began. The clock keeps running after the particle has died.
    clock: f32,
}

// The head is stored like a node, after the ring.
const HEAD = NODES;
const WIDTHS = STRIP_COLUMN + 1u + 2u * (NODES + 1u);

fn load_trail(slot: u32) -> Trail {
    let row = columns[address(slot, STRIP_COLUMN)];
    return Trail(row.x, bitcast<f32>(row.y), bitcast<f32>(row.z));
}

fn load_node(slot: u32, index: u32) -> Node {
    let place = load_column(slot, STRIP_COLUMN + 1u + 2u * index);
    let width = bitcast<f32>(columns[address(slot, WIDTHS + index / 4u)][index % 4u]);
    return Node(place.xyz, place.w, load_column(slot, STRIP_COLUMN + 2u + 2u * index), width);
}

fn store_node(slot: u32, index: u32, node: Node) {
    store_column(slot, STRIP_COLUMN + 1u + 2u * index, vec4f(node.position, node.time));
    store_column(slot, STRIP_COLUMN + 2u + 2u * index, node.colour);
    let widths = &columns[address(slot, WIDTHS + index / 4u)];
    *widths = select(*widths, vec4u(bitcast<u32>(node.width)), vec4u(0u, 1u, 2u, 3u) == vec4u(index % 4u));
}

fn between(a: Node, b: Node, t: f32) -> Node {
    return Node(
        mad3(no_fma3(b.position - a.position), t, a.position),
        mad(no_fma(b.time - a.time), t, a.time),
        a.colour + (b.colour - a.colour) * t,
        a.width + (b.width - a.width) * t,
    );
}

// Moves the head to the particle, and adds a node at each spacing on the way.
fn extend(slot: u32, trail: ptr<function, Trail>, last: Node, head: Node) {
    let per_unit = no_fma(constant(TRAIL_AT).x * inverse_effect_scale());
    let spacings = min(no_fma(magnitude(no_fma3(head.position - last.position)) * per_unit), 1e6);
    let reach = no_fma(trail.lead + spacings);
    let added = u32(reach);
    for (var nth = added - min(added, NODES); nth < added; nth++) {
        let t = ratio(min(no_fma(f32(nth + 1u) - trail.lead), spacings), spacings);
        store_node(slot, (trail.laid + nth) % NODES, between(last, head, t));
    }
    store_node(slot, HEAD, head);
    trail.laid += added;
    trail.lead = no_fma(reach - f32(added));
}

fn update_trail(slot: u32, p: ptr<function, Particle>) {
    var trail = load_trail(slot);
    var last = load_node(slot, HEAD);
    var head = Node(p.position, 0.0, p.colour, p.size.x * p.size_factor.x);
    trail.clock = no_fma(trail.clock + current_frame.length);
    if p.just_born != 0u {
        // A particle born within the step has already moved from where its trail begins.
        trail = Trail(1u, 0.0, select(0.0, p.timer, was_born_midstep(p)));
        last = head;
        last.position = mad3(total_velocity(p), -trail.clock, p.position);
        store_node(slot, 0u, last);
    }
    head.time = trail.clock;
    if p.lingering == 0u {
        extend(slot, &trail, last, head);
    }
    let times = bitcast<vec2u>(vec2f(trail.lead, trail.clock));
    columns[address(slot, STRIP_COLUMN)] = vec4u(trail.laid, times, 0u);
}
