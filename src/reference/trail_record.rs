//! Turns a trail into quads. Twin of `shaders/render/records/trail.wgsl` and `shaders/render/draw/joints.wgsl`.
//!
//! A "place" is a distance along the trail, in node spacings. The newest node is at 0, and older ones are below it.

use glam::{Vec3, Vec4, vec2};

use super::Expander;
use super::trail::{Node, TrailHistory};
use crate::Quad;
use crate::abi::{InstanceFrame, Particle};
use crate::compile::CompiledTrail;
use crate::effect::Space;
use crate::math::{normalise, normalise_or, random3, ratio, rotate};
use crate::ops::{Context, EvalContext, Globals, Inputs, Read};

/// The first random draw for a trail's colour.
const TRAIL_COLOUR: u32 = 0x7fff_fff0;

/// The part of a trail that is shown.
pub(super) struct Span<'a> {
    expander: &'a Expander<'a>,
    compiled: &'a CompiledTrail,
    trail: &'a TrailHistory,
    frame: &'a InstanceFrame,
    /// Nodes per unit of length (x), a node's life in seconds (y), and repeats of the texture per node (z).
    numbers: Vec4,
    now: f32,
    tail: f32,
    head: f32,
}

#[derive(Clone, Copy)]
pub(super) struct Joint {
    pub left: Vec3,
    pub right: Vec3,
    pub u: f32,
    pub colour: Vec4,
}

impl Joint {
    /// Returns a quad from each joint to the next. `transposed` swaps `u` and `v`.
    pub fn quads(joints: impl Iterator<Item = Self>, transposed: bool) -> Vec<Quad> {
        let quad = |pair: &[Self]| {
            let (top, bottom) = (pair[0], pair[1]);
            let uvs = [(top.u, 0.0), (top.u, 1.0), (bottom.u, 0.0), (bottom.u, 1.0)]
                .map(|(u, v)| if transposed { vec2(v, u) } else { vec2(u, v) });
            Quad {
                corners: [top.left, top.right, bottom.left, bottom.right],
                colours: [top.colour, top.colour, bottom.colour, bottom.colour],
                uvs,
                next_uvs: uvs,
                blend: 0.0,
            }
        };
        joints.collect::<Vec<_>>().windows(2).map(quad).collect()
    }
}

impl<'a> Span<'a> {
    pub fn new(
        expander: &'a Expander,
        compiled: &'a CompiledTrail,
        trail: &'a TrailHistory,
        frame: &'a InstanceFrame,
        shown: &Particle,
    ) -> Self {
        let numbers = compiled.rows[0];
        let now = trail.clock - frame.rewind;
        let mut span =
            Self { expander, compiled, trail, frame, numbers, now, tail: 0.0, head: 0.0 };
        span.head = span.place_at(now);
        let faded = span.place_at(now - numbers.y);
        span.tail = faded.max(trail.lead - (compiled.shown_nodes - 1) as f32).min(span.head);
        let template = expander.template;
        let has_ended = template.ends_with_particle(compiled)
            && !shown.is_alive_at(template.order, frame.rewind);
        if frame.hidden != 0 || has_ended {
            span.tail = span.head;
        }
        span
    }

    /// Returns the quads from the head back, including the spare ones that have no area.
    pub fn quads(&self, p: &Particle) -> Vec<Quad> {
        let smoothness = self.compiled.smoothness;
        let joint = |nth: u32| {
            let back =
                (nth / smoothness) as f32 + ratio((nth % smoothness) as f32, smoothness as f32);
            self.joint_at((1.0 - back).clamp(self.tail, self.head), p)
        };
        Joint::quads((0..=self.compiled.quads()).map(joint), self.compiled.transposed)
    }

    fn oldest_place(&self) -> i32 {
        1 - self.trail.nodes.len() as i32
    }

    fn node_at(&self, place: i32) -> Node {
        if place > 0 {
            self.trail.head
        } else {
            self.trail.nodes[-place.max(self.oldest_place()) as usize]
        }
    }

    /// The place that the particle passed at `time`.
    fn place_at(&self, time: f32) -> f32 {
        let mut places = (self.oldest_place()..=0).rev();
        let Some(place) = places.find(|&place| self.node_at(place).time <= time) else {
            return self.oldest_place() as f32;
        };
        let (earlier, later) = (self.node_at(place).time, self.node_at(place + 1).time);
        let t = if time >= later { 1.0 } else { ratio(time - earlier, later - earlier) };
        t * if place == 0 { self.trail.lead } else { 1.0 } + place as f32
    }

    fn tangent_at(&self, place: i32) -> Vec3 {
        let mut behind = self.node_at(place - 1).position;
        if place > 0 {
            behind += (self.node_at(-1).position - behind) * 0.05;
        }
        normalise(self.node_at(place + 1).position - behind)
    }

    fn joint_at(&self, place: f32, p: &Particle) -> Joint {
        let Self { expander, compiled, trail, frame, .. } = self;
        let segment = place.floor() as i32;
        let t = if segment == 0 { ratio(place, trail.lead) } else { place - segment as f32 };
        let (a, b) = (self.node_at(segment), self.node_at(segment + 1));
        let mut node = a.between(b, t);
        let (leaving, arriving) = (self.tangent_at(segment), self.tangent_at(segment + 1));
        if compiled.smoothness > 1 {
            let chord = b.position - a.position;
            let [start, end] = [leaving, arriving].map(|tangent| tangent * chord.length() - chord);
            node.position += (start * (1.0 - t) - end * t) * t * (1.0 - t);
        }
        let mut tangent = leaving + (arriving - leaving) * t;

        let (age, life, behind) =
            ((self.now - node.time).max(0.0), self.numbers.y, self.head - place);
        let life_fraction =
            ratio(age.min(life), life).max(ratio(behind, (compiled.shown_nodes - 1) as f32));
        let time = frame.time_after(frame.due) - frame.rewind;
        let eval = EvalContext { age, life: life_fraction, ..EvalContext::at(time, p.key, p.key) };
        let inputs = &Inputs { instance_data: *expander.instance_data, ..Inputs::default() };
        let cx =
            &Context { eval, globals: &Globals::at_frame(frame, inputs, expander.template.space) };

        let mut width = compiled.width.read(p, cx) * expander.size_multiplier(p);
        width *= if compiled.inherit_width { node.width } else { 1.0 };
        node.position = expander.in_world(node.position, frame);
        if expander.template.space == Space::Local {
            tangent = frame.direction_to_world(tangent);
            width *= frame.mean_scale;
        }
        let inwards = match &compiled.normal {
            Some(normal) if matches!(expander.template.space, Space::World | Space::Local) => {
                -rotate(frame.rotation, normal.read(p, cx))
            }
            Some(normal) => -normal.read(p, cx),
            None => expander.view_direction_at(node.position) * expander.view_uniform.handedness,
        };
        let side = normalise_or(inwards.cross(tangent), Vec3::ZERO) * width * 0.5;

        let u = match (compiled.tiles, self.numbers.z) {
            (true, repeats) => {
                -(place * repeats + (trail.laid.wrapping_sub(1) as f32 * repeats).fract())
            }
            (false, _) => ratio(behind, self.head - self.tail),
        };
        let mut colour = compiled.colour.read(p, cx);
        colour *= if compiled.inherit_colour { node.colour } else { Vec4::ONE };
        if compiled.random_colour {
            colour *= random3(p.key, TRAIL_COLOUR).extend(1.0);
        }
        if compiled.fades {
            colour = (colour - compiled.rows[1] * age).saturate();
        }
        let (left, right) = (node.position - side, node.position + side);
        Joint { left, right, u, colour: expander.tinted(p, colour) }
    }
}
