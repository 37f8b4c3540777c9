//! The colliders that the host adds and moves.

use glam::{Quat, Vec3, Vec4};

use super::{ColliderId, Transform, World};
use crate::abi::GpuCollider;
use crate::compile::world_collider;
use crate::effect::Collider;
use crate::{Error, limits};

type Pose = (Vec3, Quat);

#[derive(Clone)]
pub(super) struct Solid {
    id: ColliderId,
    rows: [Vec4; 4],
    /// Before the last update, after it, and for the next.
    poses: [Pose; 3],
}

impl Solid {
    fn new(id: ColliderId, collider: &Collider) -> Result<Self, Error> {
        let rows = world_collider(collider).map_err(|_| {
            Error::InvalidArgument(
                "a number of the collider is not finite, or is beyond `limits::MAGNITUDE`",
            )
        })?;
        Ok(Self { id, rows, poses: [(rows[0].truncate(), Quat::from_vec4(rows[2])); 3] })
    }

    pub fn advance(&mut self) {
        self.poses = [self.poses[1], self.poses[2], self.poses[2]];
    }

    /// `to_come` seconds before the end of the last update, which took `dt`.
    pub fn collider(&self, to_come: f32, dt: f32) -> GpuCollider {
        let ([(from, turned), (to, rotation), _], per_second) =
            (self.poses, if dt > 0.0 { dt.max(1e-6).recip() } else { 0.0 });
        let turned = if turned.dot(rotation) < 0.0 { -turned } else { turned };
        let velocity = (to - from) * per_second;
        let turning = if turned == rotation {
            Vec3::ZERO
        } else {
            (rotation * turned.conjugate()).to_scaled_axis() * per_second
        };
        let [place, shape, _, surface] = self.rows;
        let rotation = Quat::from_scaled_axis(-turning * to_come) * rotation;
        GpuCollider {
            rows: [(to - velocity * to_come).extend(place.w), shape, rotation.into(), surface],
            velocity: velocity.extend(0.0),
            turning: turning.extend(0.0),
        }
    }
}

impl World {
    pub fn add_collider(&mut self, collider: &Collider) -> Result<ColliderId, Error> {
        if self.solids.len() >= limits::WORLD_COLLIDERS {
            return Err(Error::InvalidArgument(
                "the engine has `limits::WORLD_COLLIDERS` colliders",
            ));
        }
        self.serials += 1;
        let id = ColliderId { engine: self.engine, serial: self.serials };
        self.solids.push(Solid::new(id, collider)?);
        Ok(id)
    }

    pub fn set_collider(&mut self, id: ColliderId, collider: &Collider) -> Result<(), Error> {
        let index = self.find_collider(id)?;
        Solid::new(id, collider).map(|solid| self.solids[index] = solid)
    }

    pub fn move_collider(
        &mut self,
        id: ColliderId,
        translation: Vec3,
        rotation: Quat,
    ) -> Result<(), Error> {
        let index = self.find_collider(id)?;
        let transform = Transform { rotation, ..Transform::at(translation) }.checked()?;
        self.solids[index].poses[2] = (translation, transform.rotation);
        Ok(())
    }

    pub fn remove_collider(&mut self, id: ColliderId) -> Result<(), Error> {
        self.solids.remove(self.find_collider(id)?);
        Ok(())
    }

    fn find_collider(&self, id: ColliderId) -> Result<usize, Error> {
        self.solids.iter().position(|solid| solid.id == id).ok_or(Error::StaleHandle)
    }
}
