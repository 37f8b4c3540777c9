//! Beams. Twin of `shaders/sim/beam.wgsl` and `shaders/render/records/beam.wgsl`.

use glam::{Vec3, Vec4};

use super::trail_record::Joint;
use super::{Expander, Step};
use crate::Quad;
use crate::abi::{InstanceFrame, Particle};
use crate::compile::{CompiledBeam, CompiledTemplate};
use crate::effect::Space;
use crate::math::{child_key, normalise, normalise_or, random, random_perpendicular};
use crate::ops::{Context, EvalContext, Read};

/// The first random draw for the knots' targets.
const KNOT_TARGETS: u32 = 0x7fff_0000;

/// The position and the target of each of a beam's knots, relative to the beam's start.
#[derive(Clone, Default)]
pub(super) struct Knots(pub Vec<(Vec3, Vec3)>);

fn beam_start(template: &CompiledTemplate, frame: &InstanceFrame) -> Vec3 {
    if template.space == Space::Local { Vec3::ZERO } else { frame.translation }
}

impl Knots {
    pub fn update(&mut self, beam: &CompiledBeam, p: &Particle, step: Step) {
        let Step { template, frame, round, .. } = step;
        let (settings, end) = (beam.settings, p.position - beam_start(template, frame));
        if p.just_born != 0 {
            self.0 = vec![Default::default(); beam.stored_knots() as usize];
        }
        for ((knot, target), nth) in self.0.iter_mut().zip(0..) {
            if p.just_born != 0 || frame.ticks(round, settings.w) {
                let side =
                    random_perpendicular(end, p.step_key(frame, round), KNOT_TARGETS + 3 * nth);
                *target = end * ((nth + 1) as f32 / (beam.knots + 1) as f32)
                    + settings.truncate() * frame.effect_scale(template.space) * side;
            }
            *knot += (*target - *knot) * if beam.jumps { 1.0 } else { frame.length.min(1.0) };
        }
    }

    /// Returns the quads of the beam of `p`, which must already be at the frame's time.
    pub fn quads(
        &self,
        expander: &Expander,
        beam: &CompiledBeam,
        p: &Particle,
        frame: &InstanceFrame,
    ) -> Vec<Quad> {
        expander.with_context(p, frame, |cx| {
            let (space, absent) = (expander.template.space, expander.is_absent(p, frame));
            let defaults = [beam_start(expander.template, frame), p.position];
            let [start, end] = [0, 1].map(|nth| {
                beam.ends[nth]
                    .as_ref()
                    .map_or(defaults[nth], |end| cx.globals.instance_point(end.read(p, cx)))
            });
            let seconds = frame.length * InstanceFrame::SLACK + frame.seconds_after(frame.due);
            let key = child_key(p.key, (seconds * beam.settings.w).min(1e9) as u32);
            let path = BeamPath {
                beam,
                knots: self,
                end: end - start,
                key,
                scale: frame.effect_scale(space),
            };
            let repeats = beam.repeats.x + beam.repeats.y * path.end.length();
            let joint = |nth: u32| {
                let BeamJoint { point, tangent, along, width } =
                    path.beam_joint(if absent { 0 } else { nth });
                let cx = &Context { eval: EvalContext { life: along, ..cx.eval }, ..*cx };
                let (point, width) = (
                    expander.in_world(start + point, frame),
                    if absent { 0.0 } else { width * p.size.x * beam.width.read(p, cx) },
                );
                let (tangent, width) = if space == Space::Local {
                    (frame.vector_to_world(tangent), width * frame.mean_scale)
                } else {
                    (tangent, width)
                };
                let across = expander.view_direction_at(point).cross(normalise(tangent));
                let side = normalise_or(across, Vec3::ZERO)
                    * (width * 0.5 * expander.view_uniform.handedness);
                Joint {
                    left: point + side,
                    right: point - side,
                    u: along * repeats,
                    colour: if absent {
                        Vec4::ZERO
                    } else {
                        expander.tinted(p, p.colour * beam.colour.read(p, cx))
                    },
                }
            };
            let mut quads = Joint::quads((0..=beam.all_quads()).map(joint), beam.transposed);
            if beam.flips_v() {
                quads
                    .iter_mut()
                    .flat_map(|quad| quad.uvs.iter_mut().chain(&mut quad.next_uvs))
                    .for_each(|uv| uv.y = 1.0 - uv.y);
            }
            quads
        })
    }
}

/// One particle's beam. Points along it are measured from its start.
struct BeamPath<'a> {
    beam: &'a CompiledBeam,
    knots: &'a Knots,
    end: Vec3,
    /// The key for the random numbers that change at each tick.
    key: u32,
    scale: f32,
}

struct BeamJoint {
    point: Vec3,
    tangent: Vec3,
    /// The share of the way along the beam, and the factor on its width there.
    along: f32,
    width: f32,
}

fn jag(along: Vec3, key: u32) -> Vec3 {
    random_perpendicular(along, key, 0) * random(key, 3)
}

impl BeamPath<'_> {
    fn knot_at(&self, nth: u32) -> Vec3 {
        let Self { beam, end, .. } = *self;
        match nth {
            0 => Vec3::ZERO,
            _ if nth > beam.knots => end,
            _ if beam.stored_knots() > 0 => {
                self.knots.0.get(nth as usize - 1).map_or(end, |knot| knot.0)
            }
            _ => {
                end * (nth as f32 / (beam.knots + 1) as f32)
                    + beam.settings.truncate()
                        * self.scale
                        * random_perpendicular(end, self.key, 3 * nth)
            }
        }
    }

    /// Returns the position and the tangent at a joint, without the roughness.
    fn beam_spline(&self, joint: u32) -> (Vec3, Vec3) {
        let CompiledBeam { knots, quads, is_sharp, .. } = *self.beam;
        let nth = (joint * (knots + 1) / quads).min(knots);
        let t = (joint * (knots + 1) - nth * quads) as f32 / quads as f32;
        let [before, start, next, after] =
            [nth.saturating_sub(1), nth, nth + 1, nth + 2].map(|nth| self.knot_at(nth));
        let (rise, leaving, arriving) =
            (next - start, (next - before) * 0.5, (after - start) * 0.5);
        if is_sharp {
            return (start + rise * t, if t == 0.0 { leaving } else { rise });
        }
        let (square, cube) =
            (3.0 * rise - 2.0 * leaving - arriving, leaving + arriving - 2.0 * rise);
        (
            start + ((cube * t + square) * t + leaving) * t,
            (3.0 * cube * t + 2.0 * square) * t + leaving,
        )
    }

    fn trunk_point(&self, joint: u32) -> (Vec3, Vec3) {
        let (point, tangent) = self.beam_spline(joint);
        let roughness =
            if joint.is_multiple_of(self.beam.quads) { 0.0 } else { self.beam.jags.x * self.scale };
        (point + jag(self.end, child_key(self.key, joint)) * roughness, tangent)
    }

    fn beam_joint(&self, joint: u32) -> BeamJoint {
        let (Self { beam, end, .. }, pieces) = (self, self.beam.branch_quads());
        let Some(beyond) = joint.checked_sub(beam.quads + 1) else {
            let (point, tangent) = self.trunk_point(joint);
            return BeamJoint {
                point,
                tangent,
                along: joint as f32 / beam.quads as f32,
                width: 1.0,
            };
        };
        let (branch, piece, is_link) = match (beyond / (pieces + 3), beyond % (pieces + 3)) {
            (0, 0) => return BeamJoint { point: *end, tangent: *end, along: 1.0, width: 0.0 },
            (branch, 0) => (branch - 1, pieces, true),
            (branch, nth) => (branch, nth.max(2) - 2, nth < 2),
        };
        let key = child_key(!self.key, branch);
        let root = ((random(key, 4) * 0.65 + 0.1) * beam.quads as f32) as u32;
        let share = beam.jags.y * (0.5 + 0.5 * random(key, 5));
        let span = (end * beam.jags.z
            + random_perpendicular(*end, key, 0) * (end.length() * beam.jags.w))
            * share;
        let t = piece as f32 / pieces as f32;
        let stray = jag(span, child_key(key, piece))
            * if piece == 0 { 0.0 } else { span.length() * 0.8 / pieces as f32 };
        BeamJoint {
            point: self.trunk_point(root).0 + span * t + stray,
            tangent: span,
            along: (root as f32 / beam.quads as f32 + share * t).min(1.0),
            width: if is_link { 0.0 } else { 0.6 * (1.0 - t) },
        }
    }
}
