//! Keeps the engine's force fields and colliders in step with their entities.

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use motes::{ColliderId, Controls, Error, FieldId};

use super::log::ErrorLog;
use crate::convert::{from_vec3, to_transform};
use crate::{ForceField, ParticleCollider};

/// A component that stands for one of the engine's fields or colliders.
pub(super) trait ScenePart: Component + Clone + PartialEq {
    type Id: Copy + Send + Sync;

    /// Adds the part, or changes the one with this `id`.
    fn set(
        &self,
        controls: &mut Controls,
        id: Option<Self::Id>,
        pose: motes::Transform,
    ) -> Result<Self::Id, Error>;

    fn place(controls: &mut Controls, id: Self::Id, pose: motes::Transform) -> Result<(), Error>;

    fn remove(controls: &mut Controls, id: Self::Id) -> Result<(), Error>;
}

impl ScenePart for ForceField {
    type Id = FieldId;

    fn set(
        &self,
        controls: &mut Controls,
        id: Option<FieldId>,
        pose: motes::Transform,
    ) -> Result<FieldId, Error> {
        let field = self.to_model(from_vec3(pose.scale.abs()));
        let id = match id {
            Some(id) => controls.set_field(id, &field).map(|()| id),
            None => controls.add_field(&field),
        }?;
        // The field must keep its handle even if its place is refused.
        _ = Self::place(controls, id, pose);
        Ok(id)
    }

    fn place(controls: &mut Controls, id: FieldId, pose: motes::Transform) -> Result<(), Error> {
        controls.move_field(id, pose.translation, pose.rotation)
    }

    fn remove(controls: &mut Controls, id: FieldId) -> Result<(), Error> {
        controls.remove_field(id)
    }
}

impl ScenePart for ParticleCollider {
    type Id = ColliderId;

    fn set(
        &self,
        controls: &mut Controls,
        id: Option<ColliderId>,
        pose: motes::Transform,
    ) -> Result<ColliderId, Error> {
        // The collider starts in its place. A move there would sweep particles along.
        let mut collider = self.to_model(from_vec3(pose.scale.abs()));
        let (z, y, x) = pose.rotation.to_euler(motes::glam::EulerRot::ZYX);
        (collider.position, collider.rotation) =
            (pose.translation, [x, y, z].map(f32::to_degrees).into());
        match id {
            Some(id) => controls.set_collider(id, &collider).map(|()| id),
            None => controls.add_collider(&collider),
        }
    }

    fn place(controls: &mut Controls, id: ColliderId, pose: motes::Transform) -> Result<(), Error> {
        controls.move_collider(id, pose.translation, pose.rotation)
    }

    fn remove(controls: &mut Controls, id: ColliderId) -> Result<(), Error> {
        controls.remove_collider(id)
    }
}

pub(super) type PartQuery<'w, 's, T> =
    Query<'w, 's, (Entity, &'static T, Ref<'static, GlobalTransform>)>;

/// What the engine was last given for one entity.
struct KnownPart<T: ScenePart> {
    /// `None` if the engine refused the part.
    id: Option<T::Id>,
    part: T,
    scale: motes::glam::Vec3,
}

pub(super) struct SceneParts<T: ScenePart>(EntityHashMap<KnownPart<T>>);

impl<T: ScenePart> Default for SceneParts<T> {
    fn default() -> Self {
        Self(default())
    }
}

impl<T: ScenePart> SceneParts<T> {
    pub fn follow(&mut self, controls: &mut Controls, log: &mut ErrorLog, parts: &PartQuery<T>) {
        let gone: Vec<_> = self.0.extract_if(|entity, _| !parts.contains(*entity)).collect();
        for (entity, id) in gone.into_iter().filter_map(|(entity, known)| Some((entity, known.id?)))
        {
            log.check(entity, T::remove(controls, id));
            // There may now be room for one that was refused.
            self.0.retain(|_, known| known.id.is_some());
        }
        for (entity, part, transform) in parts {
            let known = self.0.get(&entity);
            let (id, is_same) =
                (known.and_then(|known| known.id), known.is_some_and(|known| known.part == *part));
            if is_same && !transform.is_changed() {
                continue;
            }
            let pose = to_transform(*transform);
            // Turning an entity changes the last bits of its scale, which must not count as a new shape.
            let keeps_scale = known.is_some_and(|known| {
                known.scale.abs_diff_eq(pose.scale, 1e-4 * pose.scale.length())
            });
            match id.filter(|_| is_same && keeps_scale) {
                Some(id) => _ = log.check(entity, T::place(controls, id, pose)),
                None => {
                    let id = log.check(entity, part.set(controls, id, pose)).or(id);
                    self.0.insert(entity, KnownPart { id, part: part.clone(), scale: pose.scale });
                }
            }
        }
    }
}
