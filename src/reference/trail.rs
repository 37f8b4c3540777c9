//! Records the path behind each particle. Twin of `shaders/sim/trail.wgsl`.

use std::collections::{HashMap, VecDeque};

use glam::{Vec3, Vec4};

use super::Step;
use super::beam::Knots;
use crate::abi::{Identity, Particle};
use crate::compile::{CompiledTemplate, CompiledTrail};
use crate::math::{magnitude, ratio};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Node {
    pub position: Vec3,
    /// When the particle passed the node, in seconds on the trail's clock.
    pub time: f32,
    pub colour: Vec4,
    pub width: f32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct TrailHistory {
    /// The nodes that are still kept, newest first.
    pub nodes: VecDeque<Node>,
    pub head: Node,
    /// How many nodes have ever been added.
    pub laid: u32,
    /// How far the head is beyond the newest node, in node spacings.
    pub lead: f32,
    /// Seconds since the trail began.
    pub clock: f32,
}

/// The trails or the beams of one population.
#[derive(Clone, Default)]
pub(crate) struct Trails {
    pub(super) paths: HashMap<Identity, TrailHistory>,
    pub(super) beams: HashMap<Identity, Knots>,
}

impl Trails {
    /// Fits the trails and beams to a template whose numbers of nodes or knots may have been edited.
    pub fn convert(&mut self, template: &CompiledTemplate) {
        let nodes = template.trail().map_or(0, |trail| trail.nodes);
        for trail in self.paths.values_mut() {
            trail.nodes.truncate(nodes as usize);
            if trail.laid.min(nodes) as usize > trail.nodes.len() {
                trail.laid = trail.nodes.len() as u32;
            }
        }
        let knots = template.beam().map_or(0, |beam| beam.stored_knots() as usize);
        self.beams.values_mut().for_each(|beam| beam.0.resize(knots, Default::default()));
    }

    /// Updates the trail or beam of each particle that is alive after a step, and drops the others.
    pub fn update(&mut self, particles: &[Particle], step: Step) {
        fn retain_and_update<T: Default>(
            all: &mut HashMap<Identity, T>,
            particles: &[Particle],
            update: impl Fn(&mut T, &Particle),
        ) {
            let mut earlier = std::mem::take(all);
            for p in particles {
                let kept = earlier.remove(&p.identity()).unwrap_or_default();
                update(all.entry(p.identity()).or_insert(kept), p);
            }
        }
        let due = |p: &Particle| !step.inputs.stepless || p.awaits_step != 0;
        if let Some(compiled) = step.template.trail() {
            retain_and_update(&mut self.paths, particles, |trail, p| {
                if due(p) {
                    trail.update(step.template, compiled, p, step.frame)
                }
            });
        } else if let Some(beam) = step.template.beam() {
            retain_and_update(&mut self.beams, particles, |knots, p| {
                if due(p) {
                    knots.update(beam, p, step)
                }
            });
        }
    }
}

impl Node {
    pub fn between(self, b: Self, t: f32) -> Self {
        Self {
            position: (b.position - self.position) * t + self.position,
            time: (b.time - self.time) * t + self.time,
            colour: self.colour + (b.colour - self.colour) * t,
            width: self.width + (b.width - self.width) * t,
        }
    }
}

impl TrailHistory {
    fn update(
        &mut self,
        template: &CompiledTemplate,
        compiled: &CompiledTrail,
        p: &Particle,
        frame: &crate::abi::InstanceFrame,
    ) {
        let width = p.size.x * p.size_factor.x;
        let head = Node { position: p.position, time: 0.0, colour: p.colour, width };
        self.clock += frame.length;
        if p.just_born != 0 {
            let clock = if p.was_born_midstep(template.order) { p.timer } else { 0.0 };
            let first = Node {
                position: p.total_velocity(template.config.velocity_scale) * -clock + p.position,
                ..head
            };
            *self = Self { nodes: [first].into(), head: first, laid: 1, lead: 0.0, clock };
        }
        if p.lingering == 0 {
            let per_unit = compiled.rows[0].x * frame.inverse_effect_scale(template.space);
            self.extend(Node { time: self.clock, ..head }, per_unit, compiled.nodes);
        }
    }

    /// Moves the head to the particle, and adds a node at each spacing on the way.
    fn extend(&mut self, head: Node, per_unit: f32, kept: u32) {
        let spacings = (magnitude(head.position - self.head.position) * per_unit).min(1e6);
        let reach = self.lead + spacings;
        let added = reach as u32;
        for nth in added.saturating_sub(kept)..added {
            let t = ratio(((nth + 1) as f32 - self.lead).min(spacings), spacings);
            self.nodes.push_front(self.head.between(head, t));
        }
        self.nodes.truncate(kept as usize);
        self.head = head;
        self.laid = self.laid.wrapping_add(added);
        self.lead = reach - added as f32;
    }
}
