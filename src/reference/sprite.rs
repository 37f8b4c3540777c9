//! Twin of `shaders/sprite.wgsl` and `shaders/draw/quad.wgsl`.

use glam::{Vec2, Vec3, Vec4Swizzles, uvec2, vec2};

use super::Expander;
use crate::Quad;
use crate::abi::{InstanceFrame, Particle};
use crate::compile::CompiledBillboard;
use crate::effect::{Facing, Space, Spinning};
use crate::math::{about, circle, dot3, rotate, steadiness, turns, unit};

const CORNER_PLACES: [Vec2; 4] = [vec2(0.0, 0.0), vec2(1.0, 0.0), vec2(0.0, 1.0), vec2(1.0, 1.0)];

impl Expander<'_> {
    fn outside_frustum(&self, centre: Vec3, radius: f32) -> bool {
        let mut planes = self.view_uniform.planes.iter();
        planes.any(|plane| dot3(plane.truncate(), centre) < -(plane.w + radius))
    }

    /// A particle in the space that its quad is made in.
    fn as_shown(
        &self,
        sprite: &CompiledBillboard,
        mut p: Particle,
        frame: &InstanceFrame,
    ) -> Particle {
        if self.template.space == Space::Local && !sprite.made_locally {
            p.position = frame.point_to_world(p.position);
            p.velocity = frame.vector_to_world(p.velocity);
            p.size *= frame.mean_scale();
        }
        if sprite.facing == Facing::Motion {
            let side_on = steadiness(self.gaze_at(p.position).cross(p.course));
            p.size.y += self.renderer.billboard.stretch * p.pace * side_on;
        }
        p
    }

    /// Its centre, and its quad unless that is hidden.
    pub(super) fn make_quad(
        &self,
        sprite: &CompiledBillboard,
        p: Particle,
        frame: &InstanceFrame,
    ) -> (Vec3, Option<Quad>) {
        let p = self.as_shown(sprite, p, frame);
        let axes = self.facing_axes(sprite, &p, frame);
        let (mut centre, mut sides) = (p.position, [axes.0 * p.size.x, axes.1 * p.size.y]);
        let spin = turns(p.spin) - turns(p.spin).round_ties_even();
        if sprite.spinning == Some(Spinning::Quad) {
            sides = sides.map(|side| rotate(about(unit(axes.0.cross(axes.1)), -spin), side));
        }
        let mut radius = p.size.x.max(p.size.y);
        if sprite.made_locally {
            centre = frame.point_to_world(centre);
            sides = sides.map(|side| frame.vector_to_world(side));
            radius *= frame.scale.abs().max_element();
        }
        if self.is_absent(&p, frame) || (sprite.culls && self.outside_frustum(centre, radius)) {
            return (centre, None);
        }

        let (next, blend) =
            if sprite.blends_frames { (p.next_cell, p.blend) } else { (p.cell, 0.0) };
        let offsets = CORNER_PLACES.map(|place| place - self.renderer.billboard.origin);
        let uvs = |cell| CORNER_PLACES.map(|place| self.corner_uv(sprite, spin, cell, place));
        let quad = Quad {
            corners: offsets.map(|offset| centre + sides[0] * offset.x - sides[1] * offset.y),
            colours: [self.tinted(&p, p.colour); 4],
            uvs: uvs(p.cell),
            next_uvs: uvs(next),
            blend,
        };
        (centre, Some(quad))
    }

    fn corner_uv(&self, sprite: &CompiledBillboard, spin: f32, cell: u32, place: Vec2) -> Vec2 {
        let sheet = uvec2(self.renderer.billboard.columns, self.renderer.billboard.rows);
        let index = cell.min(sheet.x * sheet.y - 1);
        let (corner, size) =
            match sprite.lists_cells.then(|| self.renderer.billboard.cells[index as usize]) {
                Some(cell) => (cell.xy(), cell.zw()),
                None => (
                    uvec2(index % sheet.x, index / sheet.x).as_vec2() / sheet.as_vec2(),
                    sheet.as_vec2().recip(),
                ),
            };
        let mut offset = (place - 0.5) * size;
        if sprite.spinning == Some(Spinning::Texture) {
            offset = circle(spin).rotate(offset);
        }
        corner + size * 0.5 + offset
    }
}
