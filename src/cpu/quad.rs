//! Twin of `shaders/quad.wgsl`.

use glam::{Vec2, Vec3, Vec4, Vec4Swizzles, vec2};

use super::shapes::circle;
use crate::{Quad, compile::Look, effect::Spinning};

/// An expanded particle, in world space.
pub(super) struct Record {
    pub centre: Vec3,
    /// The full width and height, as vectors.
    pub right: Vec3,
    pub up: Vec3,
    pub colour: Vec4,
    /// The cell's centre and size in the texture.
    pub cell: Vec4,
    /// In whole turns.
    pub spin: f32,
}

const CORNER_PLACES: [Vec2; 4] = [vec2(0.0, 0.0), vec2(1.0, 0.0), vec2(0.0, 1.0), vec2(1.0, 1.0)];

impl Record {
    pub fn corners(&self, look: &Look) -> Quad {
        Quad {
            corners: CORNER_PLACES.map(|place| self.corner_position(look, place)),
            uvs: CORNER_PLACES.map(|place| self.corner_uv(look, place)),
            colour: self.colour,
        }
    }

    fn corner_position(&self, look: &Look, place: Vec2) -> Vec3 {
        let offset = place - look.billboard.origin;
        self.centre + self.right * offset.x - self.up * offset.y
    }

    fn corner_uv(&self, look: &Look, place: Vec2) -> Vec2 {
        let mut offset = (place - 0.5) * self.cell.zw();
        if look.spinning == Some(Spinning::Texture) {
            offset = circle(self.spin).rotate(offset);
        }
        self.cell.xy() + offset
    }
}
