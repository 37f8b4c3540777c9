//! A camera that circles a point.

use motes::Camera;
use motes::glam::{Vec3, vec3};

#[derive(Default)]
pub struct Orbit {
    target: Vec3,
    distance: f32,
    /// Radians about Y from +Z, and above the horizon.
    yaw: f32,
    pitch: f32,
}

impl Orbit {
    const RADIANS_PER_PIXEL: f32 = 0.006;

    pub fn new(eye: Vec3, target: Vec3) -> Self {
        let offset = eye - target;
        let (yaw, pitch) = (offset.x.atan2(offset.z), offset.y.atan2(offset.x.hypot(offset.z)));
        Self { target, distance: offset.length(), yaw, pitch }
    }

    pub fn drag(&mut self, right: f32, down: f32) {
        self.yaw -= right * Self::RADIANS_PER_PIXEL;
        self.pitch = (self.pitch + down * Self::RADIANS_PER_PIXEL).clamp(-1.55, 1.55);
    }

    pub fn zoom(&mut self, notches: f32) {
        self.distance = (self.distance * 0.9f32.powf(notches)).clamp(1e-3, 1e9);
    }

    pub fn camera(&self, size: [u32; 2]) -> Camera {
        let (rise, reach) = self.pitch.sin_cos();
        let back = vec3(self.yaw.sin() * reach, rise, self.yaw.cos() * reach);
        Camera::look_at(self.target + back * self.distance, self.target, size)
    }
}
