// Writes a trail's record: both edge points and the colour of each joint, from the head back. Neighbouring quads share
// a joint, so bends have no gaps. Twin: src/reference/trail_record.rs.
//
// A "place" is a distance along the trail, in node spacings. The newest node is at 0, older nodes are at negative
// places, and the head is at a positive one.

import package::abi::{SPACE_LOCAL, SPACE_WORLD};
import package::abi::bindings::{constant, records, view_uniform};
import package::abi::current::current_frame;
import package::abi::frame::{direction_to_world, time_after};
import package::generated::{
    ENDS_WITH_PARTICLE, FADES, INHERITS_COLOUR, INHERITS_WIDTH, LIES_FLAT, NODES, QUADS_EACH, RANDOM_COLOUR,
    SHOWN_NODES, SMOOTHNESS, SPACE, STRIP_AT, TILES, trail_colour, trail_normal, trail_width,
};
import package::math::exact::{mad, mad3, no_fma, no_fma3, ratio};
import package::math::random::random3;
import package::math::vector::{normalise, normalise_or, rotate};
import package::ops::step_order::is_alive_at;
import package::ops::value::EvalContext;
import package::render::merged_batch::record_row;
import package::render::shown::{
    Extent, EMPTY_EXTENT, current_size, extent_union, in_world, is_population_hidden, rewind_particle, sphere_extent,
    tinted, view_direction_at,
};
import package::sim::columns::load_particle;
import package::sim::trail::{Node, Trail, HEAD, between, load_node, load_trail};

// The first random draw for a trail's colour.
const TRAIL_COLOUR = 0x7ffffff0u;

// The part of a trail that is shown.
struct Span {
    slot: u32,
    trail: Trail,
    // The trail's clock at the frame's time.
    now: f32,
    tail: f32,
    head: f32,
}

fn oldest_place(trail: Trail) -> i32 {
    return 1 - i32(min(trail.laid, NODES));
}

fn node_at(span: Span, place: i32) -> Node {
    let back = u32(-clamp(place, oldest_place(span.trail), 0));
    return load_node(span.slot, select((span.trail.laid - 1u - back) % NODES, HEAD, place > 0));
}

// The place that the particle passed at `time`.
fn place_at(span: Span, time: f32) -> f32 {
    var later = node_at(span, 1).time;
    for (var place = 0; place >= oldest_place(span.trail); place--) {
        let earlier = node_at(span, place).time;
        if earlier <= time {
            let interval = no_fma(later - earlier);
            let t = select(ratio(min(no_fma(time - earlier), interval), interval), 1.0, time >= later);
            return mad(t, select(1.0, span.trail.lead, place == 0), f32(place));
        }
        later = earlier;
    }
    return f32(oldest_place(span.trail));
}

fn visible_span(slot: u32) -> Span {
    let trail = load_trail(slot);
    var span = Span(slot, trail, no_fma(trail.clock - current_frame.rewind), 0.0, 0.0);
    span.head = place_at(span, span.now);
    let faded = place_at(span, no_fma(span.now - constant(STRIP_AT).y));
    // A full ring shortens at the tail as the head grows, so that no node vanishes at once.
    span.tail = min(max(faded, no_fma(trail.lead - f32(SHOWN_NODES - 1u))), span.head);
    var hidden = is_population_hidden();
    if ENDS_WITH_PARTICLE {
        var p = rewind_particle(slot);
        hidden |= !is_alive_at(&p, current_frame.rewind);
    }
    span.tail = select(span.tail, span.head, hidden);
    return span;
}

// The unit direction of travel at a node or the head.
fn tangent_at(span: Span, place: i32) -> vec3f {
    var behind = node_at(span, place - 1).position;
    if place > 0 {
        // The head may be right on the newest node.
        behind = mad3(no_fma3(node_at(span, -1).position - behind), 0.05, behind);
    }
    return normalise(node_at(span, place + 1).position - behind);
}

// The part of a trail between two nodes, with the unit directions of travel at them.
struct Segment {
    // The place of the older node.
    place: i32,
    older: Node,
    newer: Node,
    leaving: vec3f,
    arriving: vec3f,
    // The node before the older one.
    before: Node,
}

// A segment just ahead of the span's first, with only what `move_back` reads.
fn segment_ahead(span: Span) -> Segment {
    let place = i32(floor(span.head)) + 1;
    return Segment(place, node_at(span, place), Node(), tangent_at(span, place), vec3f(0.0), node_at(span, place - 1));
}

// Moves to the segment that holds `place`, which is this one or the next older. Each node is thus loaded once.
fn move_back(segment: ptr<function, Segment>, span: Span, place: f32) {
    if place < f32(segment.place) {
        let before = node_at(span, segment.place - 2);
        let leaving = normalise(segment.older.position - before.position);
        *segment = Segment(segment.place - 1, segment.before, segment.older, leaving, segment.leaving, before);
    }
}

struct Joint {
    left: vec3f,
    right: vec3f,
    u: f32,
    colour: vec4f,
    // A box that contains the joint from any view direction.
    extent: Extent,
}

fn joint_at(span: Span, segment: Segment, place: f32, key: u32) -> Joint {
    let t = select(place - f32(segment.place), ratio(place, span.trail.lead), segment.place == 0);
    var node = between(segment.older, segment.newer, t);
    let leaving = segment.leaving;
    let arriving = segment.arriving;
    if SMOOTHNESS > 1u {
        // This is the cubic Hermite curve's offset from the straight line.
        let chord = segment.newer.position - segment.older.position;
        let bend = (leaving * length(chord) - chord) * (1.0 - t) - (arriving * length(chord) - chord) * t;
        node.position += bend * t * (1.0 - t);
    }
    var tangent = leaving + (arriving - leaving) * t;

    let age = max(no_fma(span.now - node.time), 0.0);
    let life = constant(STRIP_AT).y;
    let behind = no_fma(span.head - place);
    let life_fraction = max(ratio(min(age, life), life), ratio(behind, f32(SHOWN_NODES - 1u)));
    let time = time_after(current_frame, current_frame.due) - current_frame.rewind;
    let cx = EvalContext(0.0, time, age, life_fraction, key, key);
    var width = trail_width(cx) * current_size * select(1.0, node.width, INHERITS_WIDTH);
    node.position = in_world(node.position);
    if SPACE == SPACE_LOCAL {
        tangent = direction_to_world(current_frame, tangent);
        width *= current_frame.mean_scale;
    }
    // A trail that is seen end on narrows, so that it does not flip round suddenly.
    var inwards = view_direction_at(node.position) * view_uniform.handedness;
    if LIES_FLAT {
        let normal = trail_normal(cx);
        inwards = -select(normal, rotate(current_frame.rotation, normal), SPACE == SPACE_WORLD || SPACE == SPACE_LOCAL);
    }
    let side = normalise_or(cross(inwards, tangent), vec3f(0.0)) * (width * 0.5);

    var u = ratio(behind, no_fma(span.head - span.tail));
    if TILES {
        let repeats = constant(STRIP_AT).z;
        u = -mad(place, repeats, fract(no_fma(f32(span.trail.laid - 1u) * repeats)));
    }
    var colour = trail_colour(cx) * select(vec4f(1.0), node.colour, INHERITS_COLOUR);
    if RANDOM_COLOUR {
        colour *= vec4f(random3(key, TRAIL_COLOUR), 1.0);
    }
    if FADES {
        colour = saturate(colour - constant(STRIP_AT + 1u) * age);
    }
    let extent = sphere_extent(node.position, abs(width) * 0.5);
    return Joint(node.position - side, node.position + side, u, tinted(colour), extent);
}

// Returns a joint's place. Joints that the span does not need are clamped to its ends, where their quads have no area.
fn joint_place(span: Span, joint: u32) -> f32 {
    let back = f32(joint / SMOOTHNESS) + ratio(f32(joint % SMOOTHNESS), f32(SMOOTHNESS));
    return clamp(no_fma(1.0 - no_fma(back)), span.tail, span.head);
}

fn trail_extent(slot: u32) -> Extent {
    let span = visible_span(slot);
    let key = load_particle(slot).key;
    var extent = EMPTY_EXTENT;
    var segment = segment_ahead(span);
    var last_place = 2.0;
    for (var nth = 0u; nth <= QUADS_EACH && span.tail < span.head; nth++) {
        let place = joint_place(span, nth);
        if place != last_place {
            move_back(&segment, span, place);
            extent = extent_union(extent, joint_at(span, segment, place, key).extent);
        }
        last_place = place;
    }
    return extent;
}

// Returns the particle's position in world space, for sorting, and in `w` whether it shows.
fn write_trail(index: u32, slot: u32) -> vec4f {
    let span = visible_span(slot);
    let p = load_particle(slot);
    var joint = Joint();
    var segment = segment_ahead(span);
    var last_place = 2.0;
    for (var nth = 0u; nth <= QUADS_EACH; nth++) {
        let place = joint_place(span, nth);
        if place != last_place {
            move_back(&segment, span, place);
            joint = joint_at(span, segment, place, p.key);
        }
        last_place = place;
        let at = record_row(index) + nth * 3u;
        records[at] = bitcast<vec4u>(vec4f(joint.left, joint.u));
        records[at + 1u] = bitcast<vec4u>(vec4f(joint.right, joint.u));
        records[at + 2u] = bitcast<vec4u>(joint.colour);
    }
    return vec4f(in_world(p.position), f32(span.tail < span.head));
}
