//! Twin of `shaders/expand.wgsl`.

use glam::{UVec2, Vec3, Vec4, uvec2};

use super::exact::{dot3, turns};
use super::vector::{about, rotate, unit};
use super::{Particle, quad::Record};
use crate::effect::{Facing, Sorting, Space, Spinning};
use crate::host::{Frame, Viewpoint};
use crate::{Quad, compile::Look};

/// One renderer, seen from one place.
pub(crate) struct Expander<'a> {
    pub space: Space,
    pub look: &'a Look,
    pub viewpoint: &'a Viewpoint,
}

impl Expander<'_> {
    /// The visible quads of several instances, in draw order.
    pub(super) fn quads<'p>(
        &self,
        instances: impl Iterator<Item = (&'p [Particle], &'p Frame)>,
    ) -> Vec<Quad> {
        let mut expanded: Vec<_> = instances
            .flat_map(|(particles, frame)| particles.iter().filter_map(|p| self.expand(p, frame)))
            .collect();
        if self.look.renderer.sorting != Sorting::None {
            expanded.sort_by(|a, b| b.1.total_cmp(&a.1));
        }
        expanded.into_iter().map(|(quad, _)| quad).collect()
    }

    /// A particle's quad and how far away that is, unless it is culled.
    pub fn expand(&self, p: &Particle, frame: &Frame) -> Option<(Quad, f32)> {
        let rewind = if p.unmoved != 0 { 0.0 } else { frame.rewind };
        let p = Particle { position: p.position - p.velocity * rewind, ..*p };
        let record = self.make_quad(&p, frame)?;
        Some((record.corners(self.look), self.remoteness(record.centre)))
    }

    fn facing_axes(&self, p: &Particle, frame: &Frame) -> (Vec3, Vec3) {
        let (renderer, viewpoint) = (&self.look.renderer, self.viewpoint);
        let mut eye = viewpoint.eye;
        let mut camera = [viewpoint.right, viewpoint.up, viewpoint.forward];
        if self.space == Space::Local {
            eye = frame.point_to_local(eye);
            camera = camera.map(|axis| frame.direction_to_local(axis));
        }
        let gaze = if renderer.accurate_facing { unit(p.position - eye) } else { camera[2] };
        let (direction, heading) = (renderer.direction, unit(p.velocity));
        match renderer.facing {
            Facing::AlongDirection => (unit(gaze.cross(direction)), direction),
            Facing::AlongVelocity => (unit(gaze.cross(heading)), heading),
            Facing::AcrossDirection => {
                let right = renderer.up.cross(direction);
                (right, direction.cross(right))
            }
            Facing::AcrossVelocity => {
                let right = unit(renderer.up.cross(heading));
                (right, heading.cross(right))
            }
            Facing::Camera if renderer.accurate_facing => {
                let right = unit(gaze.cross(camera[1]));
                (right, right.cross(gaze))
            }
            Facing::Camera => (camera[0], camera[1]),
        }
    }

    fn sheet_cell(&self, cell: u32) -> Vec4 {
        let sheet = uvec2(self.look.billboard.columns, self.look.billboard.rows);
        let index = cell.min(sheet.x * sheet.y - 1);
        let size = sheet.as_vec2().recip();
        let place = UVec2::new(index % sheet.x, index / sheet.x);
        ((place.as_vec2() + 0.5) * size, size).into()
    }

    fn outside_frustum(&self, centre: Vec3, radius: f32) -> bool {
        let mut planes = self.viewpoint.planes.iter();
        planes.any(|plane| dot3(plane.truncate(), centre) < -(plane.w + radius))
    }

    fn make_quad(&self, p: &Particle, frame: &Frame) -> Option<Record> {
        let (right, up) = self.facing_axes(p, frame);
        let mut record = Record {
            centre: p.position,
            right: right * p.size.x,
            up: up * p.size.y,
            colour: self.for_target(p.colour),
            cell: self.sheet_cell(p.cell),
            spin: turns(p.spin) - turns(p.spin).round_ties_even(),
        };
        if self.look.spinning == Some(Spinning::Quad) {
            let turn = about(unit(right.cross(up)), -record.spin);
            record.right = rotate(turn, record.right);
            record.up = rotate(turn, record.up);
        }
        let mut radius = p.size.max_element();
        if self.space == Space::Local {
            record.centre = frame.translation + frame.vector_to_world(record.centre);
            record.right = frame.vector_to_world(record.right);
            record.up = frame.vector_to_world(record.up);
            radius *= frame.scale.abs().max_element();
        }
        let hidden = self.look.renderer.cull_each && self.outside_frustum(record.centre, radius);
        (!hidden).then_some(record)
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

    /// Larger is further away.
    fn remoteness(&self, centre: Vec3) -> f32 {
        let offset = centre - self.viewpoint.eye;
        let by_distance = self.look.renderer.sorting == Sorting::Distance;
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
