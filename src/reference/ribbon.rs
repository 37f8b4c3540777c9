//! Ribbons. Twin of `records/ribbon.wgsl` and `join_ribbons.wgsl` in `shaders/render`.

use glam::{FloatExt, Vec3, Vec4};

use super::Expander;
use super::trail_record::Joint;
use crate::Quad;
use crate::abi::{InstanceFrame, Particle};
use crate::compile::CompiledRibbon;
use crate::effect::{RibbonMapping, Space};
use crate::math::{child_key, normalise, normalise_or, normalise_quat, rotate};
use crate::ops::Read;

/// How many particles before and after itself a particle looks through.
const RIBBON_WINDOW: usize = 1024;

/// A particle as its ribbon sees it.
pub(super) struct RibbonNode {
    position: Vec3,
    /// The same for all particles of a ribbon, and `None` if the particle is not drawn.
    ribbon: Option<u32>,
    axis_width: Vec4,
    colour: Vec4,
    u: f32,
}

/// Returns the two nodes of the same ribbon that follow `own` among `others`, and the ribbon's length from there on. Where
/// the ribbon ends, its last node repeats.
fn ribbon_side<'a>(
    own: &'a RibbonNode,
    others: impl Iterator<Item = &'a RibbonNode>,
) -> ([&'a RibbonNode; 2], f32) {
    let (mut nearest, mut length, mut last) = ([own; 2], 0.0, own.position);
    let joined =
        others.take(RIBBON_WINDOW).filter(|node| own.ribbon.is_some() && node.ribbon == own.ribbon);
    for (nth, node) in joined.enumerate() {
        nearest[nth.min(2)..].fill(node);
        length += std::mem::replace(&mut last, node.position).distance(node.position);
    }
    (nearest, length)
}

impl Expander<'_> {
    pub(super) fn ribbon_node(
        &self,
        ribbon: &CompiledRibbon,
        p: &Particle,
        frame: &InstanceFrame,
    ) -> RibbonNode {
        let (p, repeats) = (&self.rewind_particle(*p, frame), ribbon.repeats());
        let (axis, life) = self.with_context(p, frame, |cx| {
            (ribbon.axis.as_ref().map_or(Vec3::ZERO, |axis| axis.read(p, cx)), cx.life)
        });
        let axis = rotate(normalise_quat(p.orientation.into()), axis);
        let is_absent = self.is_absent(p, frame);
        let width = if is_absent { 0.0 } else { p.size.x };
        let is_local = self.template.space == Space::Local;
        RibbonNode {
            position: self.in_world(p.position, frame),
            ribbon: (!is_absent).then(|| child_key(p.parent_key, p.emitter) | 1),
            axis_width: if is_local {
                rotate(frame.rotation, axis).extend(width * frame.mean_scale)
            } else {
                axis.extend(width)
            },
            colour: if is_absent { Vec4::ZERO } else { self.tinted(p, p.colour) },
            u: if repeats == 0.0 { life } else { -(p.number as f32) * repeats },
        }
    }

    /// Returns the quads from the next newer particle back to the `nth`.
    pub(super) fn join_ribbon(
        &self,
        ribbon: &CompiledRibbon,
        nodes: &[RibbonNode],
        nth: usize,
    ) -> Vec<Quad> {
        let own = &nodes[nth];
        let ([before, _], older) = ribbon_side(own, nodes[..nth].iter().rev());
        let ([next, after], newer) = ribbon_side(own, nodes[nth + 1..].iter());
        let chord = next.position - own.position;
        let [leaving, arriving] = [(before, next), (own, after)]
            .map(|(from, to)| normalise(to.position - from.position) * chord.length());
        let joint = |joint: u32| {
            let t = if std::ptr::eq(own, next) {
                0.0
            } else {
                1.0 - joint as f32 / ribbon.smoothness as f32
            };
            let point = own.position
                + chord * t
                + ((leaving - chord) * (1.0 - t) - (arriving - chord) * t) * (t * (1.0 - t));
            let axis_width = own.axis_width.lerp(next.axis_width, t);
            let across =
                || self.view_direction_at(point).cross(normalise(leaving.lerp(arriving, t)));
            let side = match ribbon.axis {
                Some(_) => -normalise(axis_width.truncate()),
                None => normalise_or(across(), Vec3::ZERO) * self.view_uniform.handedness,
            } * (axis_width.w * 0.5);
            let u = match ribbon.mapping {
                RibbonMapping::Stretch => (newer - chord.length() * t) / (newer + older).max(1e-12),
                _ => own.u.lerp(next.u, t),
            };
            Joint {
                left: point - side,
                right: point + side,
                u,
                colour: own.colour.lerp(next.colour, t),
            }
        };
        Joint::quads((0..=ribbon.smoothness).map(joint), false)
    }
}
