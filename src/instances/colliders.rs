//! World colliders: the solids that the host adds and moves.

use glam::{Quat, Vec3, Vec4};

use super::Transform;
use crate::abi::GpuCollider;
use crate::effect::Collider;
use crate::error::Error;
use crate::ops::world_collider;

#[derive(Clone)]
pub(super) struct MovingCollider {
    /// As [`GpuCollider::rows`].
    rows: [Vec4; 4],
    /// Where it was at the start of the last update.
    start: Transform,
    /// Where it was at the end of the last update.
    end: Transform,
    /// Where it will be at the end of the next update.
    pub target: Transform,
}

impl MovingCollider {
    pub fn new(collider: &Collider) -> Result<Self, Error> {
        let rows = world_collider(collider).map_err(|_| {
            Error::InvalidArgument(
                "a number of the collider is not finite, or is beyond `limits::MAGNITUDE`",
            )
        })?;
        let [place, _, rotation, _] = rows;
        let pose =
            Transform { rotation: Quat::from_vec4(rotation), ..Transform::at(place.truncate()) };
        Ok(Self { rows, start: pose, end: pose, target: pose })
    }

    pub fn advance(&mut self) {
        (self.start, self.end) = (self.end, self.target);
    }

    /// The collider `remaining` seconds before the end of the last update, which took `dt` seconds.
    pub fn at(&self, remaining: f32, dt: f32) -> GpuCollider {
        let Self { rows: [place, shape, _, surface], start, end, .. } = *self;
        let per_second = if dt > 0.0 { dt.max(1e-6).recip() } else { 0.0 };
        let start_rotation = super::path::same_hemisphere(start.rotation, end.rotation);
        let velocity = (end.translation - start.translation) * per_second;
        let turning = if start_rotation == end.rotation {
            Vec3::ZERO
        } else {
            (end.rotation * start_rotation.conjugate()).to_scaled_axis() * per_second
        };
        let position = end.translation - velocity * remaining;
        let rotation = Quat::from_scaled_axis(-turning * remaining) * end.rotation;
        GpuCollider {
            rows: [position.extend(place.w), shape, rotation.into(), surface],
            velocity: velocity.extend(0.0),
            turning: turning.extend(0.0),
        }
    }
}
