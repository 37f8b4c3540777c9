//! Twin of `shaders/expand.wgsl` and `shaders/shown.wgsl`.

use glam::{Vec3, Vec4};

use super::{Particle, Trails, exact::dot3, strip::Span, unit};
use crate::Quad;
use crate::compile::{Geometry, Look, Program};
use crate::effect::{Sorting, Space, StepOrder};
use crate::host::{Frame, Seat, Viewpoint};

/// One renderer, seen from one place.
#[derive(Clone, Copy)]
pub(crate) struct Expander<'a> {
    pub program: &'a Program,
    pub look: &'a Look,
    pub viewpoint: &'a Viewpoint,
    /// That of the present particles' instance.
    pub seat: &'a Seat,
}

/// What one particle is drawn as.
pub(crate) struct Record {
    /// None at all if it is hidden.
    pub quads: Vec<Quad>,
    /// Larger is further away.
    pub remoteness: f32,
}

impl Record {
    /// The quads of several instances' records, in draw order.
    pub fn in_order(mut records: Vec<Self>, look: &Look) -> Vec<Quad> {
        if look.sorting != Sorting::None {
            records.sort_by(|a, b| b.remoteness.total_cmp(&a.remoteness));
        }
        let quads = records.into_iter().flat_map(|record| record.quads);
        quads.filter(|quad| look.sprite().is_some() || !quad.is_spare()).collect()
    }
}

impl Expander<'_> {
    pub fn expand(&self, p: &Particle, trails: &Trails, frame: &Frame) -> Record {
        let shown = self.rewound(*p, frame);
        let centre = self.in_world(shown.position, frame);
        let (centre, quads) = match &self.look.geometry {
            Geometry::Sprite(sprite) => {
                let (centre, quad) = self.make_quad(sprite, shown, frame);
                (centre, quad.into_iter().collect())
            }
            Geometry::Strip(strip) => {
                let span = Span::new(self, strip, &trails.paths[&p.identity()], frame);
                (self.in_world(p.position, frame), span.quads(p))
            }
            Geometry::Ray(ray) => {
                (centre, trails.beams[&p.identity()].quads(self, ray, &shown, frame))
            }
            Geometry::Figure(figure) => (centre, self.figure(figure, &shown, frame)),
            Geometry::Lamp(_) => (centre, Vec::new()),
        };
        Record { quads, remoteness: self.remoteness(centre) }
    }

    /// The particle at the frame's time.
    pub(super) fn rewound(&self, mut p: Particle, frame: &Frame) -> Particle {
        if p.fresh == 0 && (p.unmoved == 0 || self.program.order == StepOrder::Timed) {
            p.position -= p.travel(self.program) * frame.rewind;
        }
        p.size *= p.size_factor * self.own_size(&p);
        p.spin += p.spin_offset;
        p
    }

    /// Whether it is an unseen carrier, has died, or is born only after the frame's time.
    pub(super) fn is_absent(&self, p: &Particle, frame: &Frame) -> bool {
        let midstep = self.program.order == StepOrder::Timed && p.unmoved != 0 && p.fresh == 0;
        (midstep && p.timer < frame.rewind)
            || p.remnant != 0
            || self.program.unseen >> p.emitter & 1 != 0
            || frame.hidden != 0
    }

    pub(super) fn in_world(&self, position: Vec3, frame: &Frame) -> Vec3 {
        if self.program.space == Space::Local { frame.point_to_world(position) } else { position }
    }

    /// The unit direction in which the camera sees a point.
    pub(super) fn gaze_at(&self, point: Vec3) -> Vec3 {
        let viewpoint = self.viewpoint;
        if viewpoint.orthographic != 0 { viewpoint.forward } else { unit(point - viewpoint.eye) }
    }

    pub(super) fn own_size(&self, p: &Particle) -> f32 {
        self.seat.size * p.dye.size()
    }

    pub(super) fn tinted(&self, p: &Particle, colour: Vec4) -> Vec4 {
        self.for_target(colour * (self.seat.tint * p.dye.tint()))
    }

    /// An effect's colour as the target wants it.
    fn for_target(&self, colour: Vec4) -> Vec4 {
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

pub(crate) fn linear_to_srgb(c: f32) -> f32 {
    if c <= 0.003_130_8 { c * 12.92 } else { 1.055 * c.powf(1.0 / 2.4) - 0.055 }
}
