//! Billboards. Twin of `shaders/render/records/billboard.wgsl`, and of `quad.wgsl` and `billboard.wgsl` in
//! `shaders/render/draw`.

use glam::{Vec2, Vec3, Vec4Swizzles, uvec2, vec2};

use super::Expander;
use crate::Quad;
use crate::abi::{InstanceFrame, Particle};
use crate::compile::CompiledBillboard;
use crate::effect::{Facing, Space, Spinning};
use crate::math::{axis_angle, circle_point, direction_weight, dot3, normalise, rotate, turns};
use crate::ops::Read;

const CORNER_COORDS: [Vec2; 4] = [vec2(0.0, 0.0), vec2(1.0, 0.0), vec2(0.0, 1.0), vec2(1.0, 1.0)];

impl Expander<'_> {
    fn outside_frustum(&self, centre: Vec3, radius: f32) -> bool {
        let mut planes = self.view_uniform.planes.iter();
        planes.any(|plane| dot3(plane.truncate(), centre) < -(plane.w + radius))
    }

    /// Returns the particle in the space that its quad is built in: the instance's if `made_locally`, or else the
    /// world's.
    fn in_quad_space(
        &self,
        billboard: &CompiledBillboard,
        mut p: Particle,
        frame: &InstanceFrame,
    ) -> Particle {
        if !billboard.made_locally {
            p.position = self.in_world(p.position, frame);
        }
        if self.template.space == Space::Local && !billboard.made_locally {
            p.velocity = frame.vector_to_world(p.velocity);
            p.normal = frame.vector_to_world(p.shown_normal());
            p.size *= frame.mean_scale;
        }
        if billboard.facing == Facing::Motion {
            let side_on =
                direction_weight(self.view_direction_at(p.position).cross(p.travel_direction));
            p.size.y += self.renderer.billboard.stretch * p.travel_speed * side_on;
        }
        p
    }

    /// Returns the particle's centre in world space, and its quad unless that is hidden.
    pub(super) fn make_quad(
        &self,
        billboard: &CompiledBillboard,
        p: Particle,
        frame: &InstanceFrame,
    ) -> (Vec3, Option<Quad>) {
        let vectors = match &billboard.vectors {
            Some(vectors) => self
                .with_context(&p, frame, |cx| vectors.each_ref().map(|vector| vector.read(&p, cx))),
            None => [self.renderer.billboard.direction, self.renderer.billboard.up],
        };
        let p = self.in_quad_space(billboard, p, frame);
        let axes = self.facing_axes(billboard, &p, vectors, frame);
        let (mut centre, mut sides) = (p.position, [axes.0 * p.size.x, axes.1 * p.size.y]);
        let spin = turns(p.spin) - turns(p.spin).round_ties_even();
        if billboard.spinning == Some(Spinning::Quad) {
            sides =
                sides.map(|side| rotate(axis_angle(normalise(axes.0.cross(axes.1)), -spin), side));
        }
        let mut radius = p.size.x.max(p.size.y);
        if billboard.made_locally {
            centre = self.in_world(centre, frame);
            sides = sides.map(|side| frame.vector_to_world(side));
            radius *= frame.scale.abs().max_element();
        }
        if self.is_absent(&p, frame) || (billboard.culls && self.outside_frustum(centre, radius)) {
            return (centre, None);
        }

        let (next, blend) =
            if billboard.blends_frames { (p.next_cell, p.blend) } else { (p.cell, 0.0) };
        let offsets = CORNER_COORDS.map(|coords| coords - self.renderer.billboard.origin);
        let uvs = |cell| CORNER_COORDS.map(|coords| self.corner_uv(billboard, spin, cell, coords));
        let quad = Quad {
            corners: offsets.map(|offset| centre + sides[0] * offset.x - sides[1] * offset.y),
            colours: [self.tinted(&p, p.colour); 4],
            uvs: uvs(p.cell),
            next_uvs: uvs(next),
            blend,
        };
        (centre, Some(quad))
    }

    fn corner_uv(&self, billboard: &CompiledBillboard, spin: f32, cell: u32, coords: Vec2) -> Vec2 {
        let sheet = uvec2(self.renderer.billboard.columns, self.renderer.billboard.rows);
        let index = cell.min(sheet.x * sheet.y - 1);
        let (corner, size) =
            match billboard.lists_cells.then(|| self.renderer.billboard.cells[index as usize]) {
                Some(cell) => (cell.xy(), cell.zw()),
                None => (
                    uvec2(index % sheet.x, index / sheet.x).as_vec2() / sheet.as_vec2(),
                    sheet.as_vec2().recip(),
                ),
            };
        let mut offset = (coords - 0.5) * size;
        if billboard.spinning == Some(Spinning::Texture) {
            offset = circle_point(spin).rotate(offset);
        }
        corner + size * 0.5 + offset
    }
}
