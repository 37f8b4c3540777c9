//! Rings and decals. Twin of `alignment.wgsl`, `records/ring.wgsl`, `records/decal.wgsl` and `draw/ring.wgsl` in `shaders/render`.

use glam::{Mat3, Vec3, vec2};

use super::Expander;
use crate::Quad;
use crate::abi::{InstanceFrame, Particle};
use crate::compile::{CompiledDecal, CompiledRing};
use crate::effect::{Alignment, Space};
use crate::math::{circle_point, normalise, normalise_quat, rotate, rotation_arc, turns};
use crate::ops::Read;

/// Each `p` must already be at the frame's time.
impl Expander<'_> {
    /// Returns X, the axis and Z in the world. They are as long as the particle's width, its height and its width.
    fn aligned_axes(&self, alignment: Alignment, p: &Particle, frame: &InstanceFrame) -> [Vec3; 3] {
        let rotation = match alignment {
            Alignment::Orientation => normalise_quat(p.orientation.into()),
            Alignment::Velocity => rotation_arc(Vec3::Y, p.velocity, Vec3::X),
            _ => rotation_arc(Vec3::Y, p.shown_normal(), Vec3::X),
        };
        let (rotation, size) = if self.template.space == Space::Local {
            (frame.rotation * rotation, p.size * frame.mean_scale)
        } else {
            (rotation, p.size)
        };
        let view = self.view_uniform;
        let [x, y, z] = match alignment {
            Alignment::Camera => [view.right, -view.forward, -view.up],
            _ => Vec3::AXES.map(|axis| rotate(rotation, axis)),
        };
        let spin = circle_point(turns(p.spin));
        [(x * spin.x + z * spin.y) * size.x, y * size.y, (z * spin.x - x * spin.y) * size.x]
    }

    pub(super) fn ring(
        &self,
        ring: &CompiledRing,
        p: &Particle,
        frame: &InstanceFrame,
    ) -> Vec<Quad> {
        if self.is_absent(p, frame) {
            return Vec::new();
        }
        let (centre, [x, y, z]) =
            (self.in_world(p.position, frame), self.aligned_axes(ring.alignment, p, frame));
        let (radii, heights, [start, end], colours) = self.with_context(p, frame, |cx| {
            let [radii, heights] = [&ring.radii, &ring.heights]
                .map(|values| values.each_ref().map(|value| value.read(p, cx)));
            let colours =
                ring.colours.each_ref().map(|colour| self.tinted(p, p.colour * colour.read(p, cx)));
            (radii, heights, ring.arc.each_ref().map(|angle| angle.read(p, cx)), colours)
        });
        let quad = |nth: u32| {
            let corners = [0, 1, 2, 3].map(|corner| {
                let circle = (nth / ring.segments + corner / 2) as usize;
                let u = (nth % ring.segments + corner % 2) as f32 / ring.segments as f32;
                let turn = circle_point(start + (end - start) * u);
                let points = [0, 1, 2]
                    .map(|circle| (x * turn.y - z * turn.x) * radii[circle] + y * heights[circle]);
                let outer_band = points[0].distance(points[1]);
                let middle_v = outer_band / (outer_band + points[1].distance(points[2])).max(1e-12);
                (centre + points[circle], colours[circle], vec2(u, [0.0, middle_v, 1.0][circle]))
            });
            let uvs = corners.map(|corner| corner.2);
            Quad {
                corners: corners.map(|corner| corner.0),
                colours: corners.map(|corner| corner.1),
                uvs,
                next_uvs: uvs,
                blend: 0.0,
            }
        };
        (0..2 * ring.segments).map(quad).collect()
    }

    /// Returns the faces of the decal's box.
    pub(super) fn decal(
        &self,
        decal: &CompiledDecal,
        p: &Particle,
        frame: &InstanceFrame,
    ) -> Vec<Quad> {
        if self.is_absent(p, frame) {
            return Vec::new();
        }
        let [x, y, z] = self.aligned_axes(decal.alignment, p, frame);
        let axes = Mat3::from_cols(
            x,
            normalise(y) * (x.length() * decal.depth),
            normalise(z) * y.length(),
        );
        self.box_faces(
            &decal.outline,
            self.in_world(p.position, frame),
            axes,
            (self.tinted(p, p.colour), Vec3::ZERO),
            0.0,
        )
    }
}
