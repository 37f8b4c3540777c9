//! Beams. Twin of `shaders/sim/beam.wgsl` and `shaders/render/records/beam.wgsl`.

use glam::Vec3;

use super::trail_record::Joint;
use super::{Expander, Step};
use crate::Quad;
use crate::abi::{InstanceFrame, Particle};
use crate::compile::{CompiledBeam, CompiledTemplate};
use crate::effect::Space;
use crate::math::{normalise, normalise_or, random_perpendicular};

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
            self.0 = vec![Default::default(); beam.knots as usize];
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

    /// Returns the position and the tangent, at a joint, of the Catmull-Rom spline through the knots.
    fn beam_spline(&self, beam: &CompiledBeam, end: Vec3, joint: u32) -> (Vec3, Vec3) {
        let knot_at = |nth: u32| match nth.checked_sub(1) {
            Some(index) => self.0.get(index as usize).map_or(end, |knot| knot.0),
            None => Vec3::ZERO,
        };
        let nth = (joint * (beam.knots + 1) / beam.quads).min(beam.knots);
        let t = (joint * (beam.knots + 1) - nth * beam.quads) as f32 / beam.quads as f32;
        let [before, start, next, after] =
            [nth.saturating_sub(1), nth, nth + 1, nth + 2].map(knot_at);
        let (rise, leaving, arriving) =
            (next - start, (next - before) * 0.5, (after - start) * 0.5);
        let (square, cube) =
            (3.0 * rise - 2.0 * leaving - arriving, leaving + arriving - 2.0 * rise);
        (
            start + ((cube * t + square) * t + leaving) * t,
            (3.0 * cube * t + 2.0 * square) * t + leaving,
        )
    }

    /// Returns the quads from the population's origin to `p`, which must already be at the frame's time.
    pub fn quads(
        &self,
        expander: &Expander,
        beam: &CompiledBeam,
        p: &Particle,
        frame: &InstanceFrame,
    ) -> Vec<Quad> {
        let (start, absent) = (beam_start(expander.template, frame), expander.is_absent(p, frame));
        let joint = |joint: u32| {
            let (along, tangent) =
                self.beam_spline(beam, p.position - start, if absent { 0 } else { joint });
            let (point, tangent, width) = match expander.template.space {
                Space::Local => (
                    expander.in_world(along, frame),
                    frame.vector_to_world(tangent),
                    p.size.x * frame.mean_scale,
                ),
                _ => (expander.in_world(start + along, frame), tangent, p.size.x),
            };
            let side = normalise_or(
                expander.view_direction_at(point).cross(normalise(tangent))
                    * expander.view_uniform.handedness,
                Vec3::ZERO,
            ) * width
                * 0.5;
            Joint {
                left: point + side,
                right: point - side,
                u: 0.0,
                colour: expander.tinted(p, p.colour),
            }
        };
        Joint::quads((0..=beam.quads).map(joint), beam.transposed)
    }
}
