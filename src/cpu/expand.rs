//! Twin of `shaders/expand.wgsl`.

use glam::{Vec3, Vec4};

use super::{Particle, Trails, exact::dot3, strip::Span, unit};
use crate::Quad;
use crate::compile::{Geometry, Look, Program};
use crate::effect::{Sorting, Space};
use crate::host::{Frame, Viewpoint};

/// One renderer, seen from one place.
pub(crate) struct Expander<'a> {
    pub program: &'a Program,
    pub look: &'a Look,
    pub viewpoint: &'a Viewpoint,
}

/// What one particle is drawn as.
pub(crate) struct Record {
    /// None at all if it is hidden.
    pub quads: Vec<Quad>,
    /// Larger is further away.
    pub remoteness: f32,
}

impl Expander<'_> {
    /// The quads of several instances' records, in draw order.
    pub fn in_order(&self, mut records: Vec<Record>) -> Vec<Quad> {
        if self.look.sorting != Sorting::None {
            records.sort_by(|a, b| b.remoteness.total_cmp(&a.remoteness));
        }
        let quads = records.into_iter().flat_map(|record| record.quads);
        quads.filter(|quad| self.look.sprite().is_some() || !quad.is_spare()).collect()
    }

    pub fn expand(&self, p: &Particle, trails: &Trails, frame: &Frame) -> Record {
        let (centre, quads) = match &self.look.geometry {
            Geometry::Sprite(sprite) => {
                let (centre, quad) = self.make_quad(sprite, p, frame);
                (centre, quad.into_iter().collect())
            }
            Geometry::Strip(strip) => {
                let local = self.program.space == Space::Local;
                let centre = if local { frame.point_to_world(p.position) } else { p.position };
                (centre, Span::new(self, strip, &trails.0[&p.identity()], frame).quads(p.key))
            }
        };
        Record { quads, remoteness: self.remoteness(centre) }
    }

    /// The unit direction in which the camera sees a point.
    pub(super) fn gaze_at(&self, point: Vec3) -> Vec3 {
        let viewpoint = self.viewpoint;
        if viewpoint.orthographic != 0 { viewpoint.forward } else { unit(point - viewpoint.eye) }
    }

    /// An effect's colour as the target wants it.
    pub(super) fn for_target(&self, colour: Vec4) -> Vec4 {
        let (linear, wanted) = (self.look.billboard.linear != 0, self.viewpoint.linear != 0);
        let c = colour.clamp(Vec4::ZERO, Vec4::splat(if linear { 65504.0 } else { 1.0 }));
        let convert = |c: f32| match (linear, wanted) {
            (false, true) => srgb_to_linear(c),
            (true, false) => linear_to_srgb(c),
            _ => c,
        };
        c.truncate().map(convert).extend(c.w.min(1.0))
    }

    fn remoteness(&self, centre: Vec3) -> f32 {
        let offset = centre - self.viewpoint.eye;
        let by_distance = self.look.sorting == Sorting::Distance;
        // Adding zero turns −0 into 0.
        dot3(offset, if by_distance { offset } else { self.viewpoint.forward }) + 0.0
    }
}

pub(crate) fn srgb_to_linear(c: f32) -> f32 {
    if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) }
}

fn linear_to_srgb(c: f32) -> f32 {
    if c <= 0.003_130_8 { c * 12.92 } else { 1.055 * c.powf(1.0 / 2.4) - 0.055 }
}
