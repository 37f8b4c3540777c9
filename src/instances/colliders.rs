//! World colliders: the solids that the host adds and moves.

use glam::{Quat, Vec4};

use super::Transform;
use super::motion::Motion;
use crate::abi::GpuCollider;
use crate::effect::{Collider, Solid};
use crate::error::Error;
use crate::ops::world_collider;

#[derive(Clone)]
pub(super) struct MovingCollider {
    /// As [`GpuCollider::rows`].
    rows: [Vec4; 4],
    pub motion: Motion,
}

impl MovingCollider {
    pub fn new(collider: &Collider) -> Result<Self, Error> {
        let varies = collider.parameter.is_some() || collider.variation.is_some();
        if varies || matches!(collider.shape, Solid::Volume { .. }) {
            return Err(Error::InvalidArgument(
                "only an effect's own collider can have a volume, a parameter or a variation",
            ));
        }
        let rows = world_collider(collider).map_err(|_| {
            Error::InvalidArgument(
                "a number of the collider is not finite, or is beyond `limits::MAGNITUDE`",
            )
        })?;
        let [place, _, rotation, _] = rows;
        let pose =
            Transform { rotation: Quat::from_vec4(rotation), ..Transform::at(place.truncate()) };
        Ok(Self { rows, motion: Motion::new(pose) })
    }

    pub fn advance(&mut self, dt: f32) {
        if dt > 0.0 {
            self.motion.advance(dt);
        } else if self.motion.has_moved() {
            self.motion = Motion::new(self.motion.target);
        }
    }

    /// The collider as of the last update.
    pub fn state(&self) -> GpuCollider {
        let Self { rows: [place, shape, _, surface], motion } = *self;
        let Motion {
            current,
            last_velocities: [velocity, turning],
            moved_for,
            stopped_for,
            unchanged_for,
            ..
        } = motion;
        let rows = [current.translation.extend(place.w), shape, current.rotation.into(), surface];
        GpuCollider {
            rows,
            velocity,
            tick: motion.slow_tick(),
            turning,
            moved_for,
            stopped_for,
            unchanged_for,
            padding: Default::default(),
        }
    }
}
