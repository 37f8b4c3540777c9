//! The camera, fields and colliders that all effects share.

use glam::{Quat, Vec3};

use super::Controls;
use crate::effect::{Collider, Field};
use crate::error::Error;
use crate::instances::check::{check_vector, require};
use crate::instances::colliders::MovingCollider;
use crate::instances::{ColliderId, FieldId, Instance, Instances, Transform};
use crate::limits;

/// The world that all effects share.
impl Controls {
    /// Sets the point that [levels of detail](crate::effect::Template::distances),
    /// [falloffs](crate::effect::Falloff) and [wrapping](crate::effect::Affector::Wrap) are measured from.
    /// With `None`, as at first, every instance is at the nearest level and nothing falls off.
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] for a position that is not finite.
    pub fn set_camera(&mut self, position: Option<Vec3>) -> Result<(), Error> {
        check_vector(position).map(|()| self.instances.globals.camera = position)
    }

    /// Adds `offset` to the position of everything: instances, particles, fields, colliders, collision maps and the
    /// camera. A host with a floating origin calls this when it shifts its own world. Nothing counts as having moved,
    /// and no particle is touched. It shows from the next update on.
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] for an offset that is not finite.
    pub fn shift_world(&mut self, offset: Vec3) -> Result<(), Error> {
        check_vector(Some(offset))?;
        self.instances.wake_all();
        let Instances { world, states, data, bursts, globals, .. } = &mut self.instances;
        world.shift += offset.as_dvec3();
        world.fields.shift(offset);
        world.colliders.iter_mut().for_each(|(_, collider)| collider.motion.shift(offset));
        let bursts = bursts.iter_mut().map(|burst| &mut burst.event.position);
        bursts.chain(&mut globals.camera).for_each(|position| *position += offset);
        for state in states.iter_mut().flatten() {
            state.path.motion.shift(offset);
            state.effect.parameters.shift(&mut data[state.handle.index()].parameters, offset);
            state.path.origin += offset.as_dvec3();
            for place in state.attachments.iter_mut().flatten() {
                *place += offset.extend(0.0);
            }
            if !state.attachments.is_empty() {
                self.storage.apply_settings(state);
            }
        }
        Ok(())
    }

    /// Sets whether an instance can be seen. A new one can. This matters only if its effect
    /// [sleeps](crate::Effect::sleeps_after).
    ///
    /// # Errors
    /// [`Error::StaleHandle`].
    pub fn set_in_sight(&mut self, instance: Instance, in_sight: bool) -> Result<(), Error> {
        // A host may call this in every frame, which must not wake an instance that rests.
        if in_sight && self.instances.get(instance)?.unseen_seconds.is_none() {
            return Ok(());
        }
        let unseen = &mut self.instances.get_mut(instance)?.unseen_seconds;
        *unseen = (!in_sight).then_some(unseen.unwrap_or(0.0));
        Ok(())
    }

    /// Adds a world field, which acts on every template that shares one of its `channels`. World fields
    /// act in the order of adding, before an effect's own. Once the first has been added, each particle
    /// slot on the GPU takes 32 bytes more.
    ///
    /// # Errors
    /// [`Error::MemoryBudget`], or [`Error::InvalidField`]. The field's numbers must be fixed, or follow the system
    /// clock, which counts from now.
    pub fn add_field(&mut self, field: &Field) -> Result<FieldId, Error> {
        let world = &mut self.instances.world;
        let id = world.new_field_id();
        world.fields.add(id, field)?;
        self.storage
            .reserve_world_fields()
            .map(|()| id)
            .inspect_err(|_| drop(world.fields.remove(id)))
    }

    /// Changes a field. It keeps its clock, and the place that it was moved to.
    ///
    /// # Errors
    /// [`Error::StaleHandle`] or [`Error::InvalidField`].
    pub fn set_field(&mut self, id: FieldId, field: &Field) -> Result<(), Error> {
        self.instances.world.fields.replace(id, field)
    }

    /// Moves the place that a field's own position and rotation are measured from, during the next update.
    ///
    /// # Errors
    /// [`Error::StaleHandle`], or [`Error::InvalidArgument`] for a place that is not finite.
    pub fn move_field(
        &mut self,
        id: FieldId,
        translation: Vec3,
        rotation: Quat,
    ) -> Result<(), Error> {
        self.instances.world.fields.place(id, translation, rotation)
    }

    /// Removes a field.
    ///
    /// # Errors
    /// [`Error::StaleHandle`].
    pub fn remove_field(&mut self, id: FieldId) -> Result<(), Error> {
        self.instances.world.fields.remove(id)
    }

    /// Adds a collider, in world space, for every template with a
    /// [`CollideScene`](crate::effect::Affector::CollideScene).
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] for a number that is not finite, or beyond
    /// [`WORLD_COLLIDERS`](crate::limits::WORLD_COLLIDERS).
    pub fn add_collider(&mut self, collider: &Collider) -> Result<ColliderId, Error> {
        let world = &mut self.instances.world;
        let has_room = world.colliders.len() < limits::WORLD_COLLIDERS;
        require(has_room, "the engine has `limits::WORLD_COLLIDERS` colliders")?;
        let id = world.new_collider_id();
        world.colliders.push((id, MovingCollider::new(collider)?));
        Ok(id)
    }

    /// Changes a collider, and puts it at its `position` at once, pushing nothing on the way.
    ///
    /// # Errors
    /// [`Error::StaleHandle`], or [`Error::InvalidArgument`] for a number that is not finite.
    pub fn set_collider(&mut self, id: ColliderId, collider: &Collider) -> Result<(), Error> {
        let index = self.instances.world.collider_index(id)?;
        self.instances.world.colliders[index] = (id, MovingCollider::new(collider)?);
        Ok(())
    }

    /// Takes a collider to this position and rotation during the next update. It pushes what is in its way.
    ///
    /// # Errors
    /// [`Error::StaleHandle`], or [`Error::InvalidArgument`] for a place that is not finite.
    pub fn move_collider(
        &mut self,
        id: ColliderId,
        position: Vec3,
        rotation: Quat,
    ) -> Result<(), Error> {
        let index = self.instances.world.collider_index(id)?;
        let (_, collider) = &mut self.instances.world.colliders[index];
        Transform::rigid(position, rotation).map(|target| collider.motion.target = target)
    }

    /// Removes a collider.
    ///
    /// # Errors
    /// [`Error::StaleHandle`].
    pub fn remove_collider(&mut self, id: ColliderId) -> Result<(), Error> {
        let index = self.instances.world.collider_index(id)?;
        self.instances.world.colliders.remove(index);
        Ok(())
    }
}
