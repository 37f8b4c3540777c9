//! Where the tools put an instance, and how they move it.

use clap::ValueEnum;
use motes::Transform;
use motes::glam::{Quat, Vec3};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum PathShape {
    /// Round a level circle, facing along it with −Z
    Circle,
    /// To and fro along X
    Line,
    /// From side to side about the origin, as a sword whose blade is +Y
    Swing,
}

impl PathShape {
    const SECONDS: f32 = 2.0;

    /// The offset and the rotation at a time.
    fn pose(self, seconds: f32, size: f32) -> (Vec3, Quat) {
        let angle = (seconds / Self::SECONDS).fract() * std::f32::consts::TAU;
        match self {
            Self::Circle => {
                (Quat::from_rotation_y(angle) * Vec3::X * size, Quat::from_rotation_y(angle))
            }
            Self::Line => (Vec3::X * size * angle.sin(), Quat::IDENTITY),
            // The blade rests at each end, and crosses quickly.
            Self::Swing => (
                Vec3::ZERO,
                Quat::from_rotation_x(0.5)
                    * Quat::from_rotation_z((angle.cos() * 3.0).tanh() * 1.4),
            ),
        }
    }
}

/// An instance's transform, and how that changes.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Placement {
    pub transform: Transform,
    pub velocity: Vec3,
    pub path: Option<PathShape>,
    pub path_size: f32,
    /// The seconds that it has advanced by.
    pub seconds: f32,
}

impl Placement {
    pub fn advance(&mut self, dt: f32) -> Transform {
        self.transform.translation += self.velocity * dt;
        self.seconds += dt;
        let Some(path) = self.path else { return self.transform };
        let ((offset, turn), base) = (path.pose(self.seconds, self.path_size), self.transform);
        Transform { translation: base.translation + offset, rotation: turn * base.rotation, ..base }
    }
}
