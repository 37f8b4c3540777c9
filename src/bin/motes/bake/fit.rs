//! Narrows the camera's view to the part that the effect fills in any cell.

use anyhow::Result;
use motes::Camera;
use motes::glam::{Mat4, Vec2, Vec3, Vec4, vec2};

use super::cells::Cells;
use crate::offscreen::Offscreen;

/// The longer side of the pictures in which the effect is measured.
const MEASURED_SIDE: u32 = 192;
/// A pixel counts as empty if it adds or hides at most this many 255ths.
const FAINTEST: u32 = 3;
/// The pixels that stay clear at each edge of a cell.
const CLEAR_PIXELS: f32 = 2.0;

/// A window onto the picture of a camera at `eye` that looks at `target`.
#[derive(Clone, Copy)]
pub struct Framing {
    pub eye: Vec3,
    pub target: Vec3,
    /// The window's middle, from −1 to 1 to the right and upwards.
    middle: Vec2,
    /// The window's size, as a share of the picture's.
    scale: f32,
}

impl Framing {
    pub fn whole(eye: Vec3, target: Vec3) -> Self {
        Self { eye, target, middle: Vec2::ZERO, scale: 1.0 }
    }

    /// The window's camera, for a cell of this size.
    pub fn camera(&self, size: [u32; 2]) -> Camera {
        let mut camera = Camera::look_at(self.eye, self.target, size);
        let zoom = Mat4::from_scale(Vec2::splat(1.0 / self.scale).extend(1.0));
        camera.projection =
            zoom * Mat4::from_translation(-self.middle.extend(0.0)) * camera.projection;
        camera
    }

    /// The middle and the size of the quad through `target` that fills the window.
    pub fn quad(&self, size: [u32; 2]) -> (Vec3, Vec2) {
        let height = 2.0 * self.eye.distance(self.target) * (Camera::FIELD_OF_VIEW / 2.0).tan();
        let whole = vec2(height * size[0] as f32 / size[1] as f32, height);
        let offset = (self.middle * whole / 2.0).extend(0.0);
        (
            self.target + self.camera(size).view.transpose().transform_vector3(offset),
            whole * self.scale,
        )
    }

    /// Plays the cells in a window twice as wide as this one, and returns the least window that holds them.
    pub fn fitted(
        self,
        cells: Cells,
        open: impl FnOnce(Camera) -> Result<Offscreen>,
    ) -> Result<Self> {
        let wide = Self { scale: self.scale * 2.0, ..self };
        let longer = cells.size[0].max(cells.size[1]);
        let measured = cells.size.map(|side| (side * MEASURED_SIDE).div_ceil(longer));
        let camera = wide.camera(cells.size);
        let mut offscreen = open(Camera::new(camera.view, camera.projection, measured))?;
        let (mut low, mut high) = (Vec2::MAX, Vec2::MIN);
        for time in cells.times() {
            for (x, y, pixel) in offscreen.play_to(time)?.picture(Vec4::ZERO)?.enumerate_pixels() {
                if u32::from(pixel[3]) > FAINTEST {
                    let corner = vec2(x as f32, y as f32);
                    (low, high) = (low.min(corner), high.max(corner + 1.0));
                }
            }
        }
        if low.x > high.x {
            return Ok(self);
        }
        let [measured, size] =
            [measured, cells.size].map(|size| Vec2::from(size.map(|side| side as f32)));
        let usable = (1.0 - 2.0 * CLEAR_PIXELS / size).max(Vec2::splat(0.5));
        Ok(Self {
            middle: wide.middle + ((low + high) / measured - 1.0) * vec2(1.0, -1.0) * wide.scale,
            scale: ((high - low + 1.0) / measured / usable).max_element() * wide.scale,
            ..self
        })
    }
}
