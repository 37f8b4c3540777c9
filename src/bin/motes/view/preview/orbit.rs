//! A camera that circles a point.

use motes::Camera;
use motes::glam::{Vec2, Vec3, vec3};

pub struct Orbit {
    pub target: Vec3,
    pub distance: f32,
    /// In radians: `yaw` is about Y from +Z, and `pitch` is above the horizon.
    yaw: f32,
    pitch: f32,
}

impl Orbit {
    const RADIANS_PER_POINT: f32 = 0.006;

    pub fn new(eye: Vec3, target: Vec3) -> Self {
        let offset = eye - target;
        let (yaw, pitch) = (offset.x.atan2(offset.z), offset.y.atan2(offset.x.hypot(offset.z)));
        Self { target, distance: offset.length(), yaw, pitch }
    }

    /// `drag` is in egui's points, with y down.
    pub fn turn(&mut self, drag: Vec2) {
        self.yaw -= drag.x * Self::RADIANS_PER_POINT;
        self.pitch = (self.pitch + drag.y * Self::RADIANS_PER_POINT).clamp(-1.55, 1.55);
    }

    pub fn zoom(&mut self, factor: f32) {
        self.distance = (self.distance / factor).clamp(1e-3 + self.target.length() * 1e-4, 1e9);
    }

    /// The camera's right, up and back vectors.
    pub fn axes(&self) -> [Vec3; 3] {
        let (rise, reach) = self.pitch.sin_cos();
        let back = vec3(self.yaw.sin() * reach, rise, self.yaw.cos() * reach);
        let right = vec3(self.yaw.cos(), 0.0, -self.yaw.sin());
        [right, back.cross(right), back]
    }

    pub fn eye(&self) -> Vec3 {
        self.target + self.axes()[2] * self.distance
    }

    /// How far `point` must move to follow a `drag`, which is in heights of the picture, with y down.
    pub fn follow(&self, point: Vec3, drag: Vec2) -> Vec3 {
        let [right, up, back] = self.axes();
        let height = 2.0 * (self.eye() - point).dot(back) * (Camera::FIELD_OF_VIEW / 2.0).tan();
        (right * drag.x - up * drag.y) * height
    }

    pub fn camera(&self, size: [u32; 2]) -> Camera {
        Camera::look_at(self.eye(), self.target, size)
    }
}
