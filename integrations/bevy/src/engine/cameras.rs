//! What the engine must know of the main world's cameras.

use bevy::camera::RenderTarget;
use bevy::camera::primitives::{Aabb, Frustum};
use bevy::camera::visibility::RenderLayers;
use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::query::QueryData;
use bevy::math::Affine3A;
use bevy::prelude::*;
use motes::Controls;

use super::log::ErrorLog;
use crate::ParticleCamera;
use crate::convert::to_vec3;

#[derive(QueryData)]
pub(super) struct CameraEntity {
    entity: Entity,
    camera: &'static Camera,
    target: &'static RenderTarget,
    transform: &'static GlobalTransform,
    frustum: &'static Frustum,
    layers: Option<&'static RenderLayers>,
    settings: Option<&'static ParticleCamera>,
    is_3d: Has<Camera3d>,
}

impl CameraEntityItem<'_, '_> {
    /// The layers whose effects the camera shows. An effect has no kind, as a `Mesh3d` has, so a 2D camera leaves a layer to
    /// any 3D camera with the same target. Otherwise an overlay would show the world's effects again.
    fn shown_layers(&self, all: &[Self]) -> RenderLayers {
        let target_of = |camera: &Self| camera.target.normalize(Some(Entity::PLACEHOLDER));
        let in_3d = all
            .iter()
            .filter(|other| !self.is_3d && other.is_3d && target_of(other) == target_of(self));
        let taken = in_3d.flat_map(|other| other.layers.unwrap_or_default().iter());
        taken.fold(self.layers.unwrap_or_default().clone(), RenderLayers::without)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct ActiveCamera {
    /// The one bit that stands for the camera's render layers, or 0 if none was left.
    pub mask: u32,
    pub settings: ParticleCamera,
    frustum: Frustum,
}

#[derive(Default)]
pub(crate) struct Cameras {
    /// The active cameras, by their entities in the main world.
    pub active: EntityHashMap<ActiveCamera>,
    /// Whether a camera has become active in this frame. Whether it needs new shaders is not known until the next.
    pub has_new: bool,
    /// The camera that levels of detail, wrapping and collisions with the scene's depth go by.
    pub main: Option<Entity>,
    /// The layers that each bit of a mask stands for. Bevy has any number of layers, so a bit goes to each distinct set.
    layer_sets: Vec<RenderLayers>,
}

impl Cameras {
    pub(super) fn follow(
        &mut self,
        controls: &mut Controls,
        log: &mut ErrorLog,
        cameras: &Query<CameraEntity>,
    ) {
        let active: Vec<_> = cameras.iter().filter(|item| item.camera.is_active).collect();
        self.has_new = active.iter().any(|camera| !self.active.contains_key(&camera.entity));
        self.active.clear();
        self.layer_sets.clear();
        for camera in &active {
            let mask = self
                .bit_for(camera.shown_layers(&active))
                .ok_or("only cameras with 32 different `RenderLayers` can show particles");
            let mask = log.check(camera.entity, mask).unwrap_or(0);
            let settings = camera.settings.copied().unwrap_or_default();
            self.active
                .insert(camera.entity, ActiveCamera { mask, settings, frustum: *camera.frustum });
        }
        // Cameras that draw to textures usually have negative orders, and overlays positive ones.
        let main = active.iter().min_by_key(|item| {
            (!item.is_3d, item.camera.order < 0, item.camera.order.abs(), item.entity.index())
        });
        self.main = main.map(|main| main.entity);
        log.check(
            "the camera",
            controls.set_camera(main.map(|main| to_vec3(main.transform.translation()))),
        );
    }

    fn bit_for(&mut self, layers: RenderLayers) -> Option<u32> {
        let index =
            self.layer_sets.iter().position(|known| *known == layers).unwrap_or_else(|| {
                self.layer_sets.push(layers);
                self.layer_sets.len() - 1
            });
        1u32.checked_shl(index as u32)
    }

    /// The mask of an instance that is on these layers.
    pub fn mask_of(&self, layers: &RenderLayers) -> u32 {
        let bits = self.layer_sets.iter().zip(0..u32::BITS);
        bits.map(|(set, bit)| u32::from(set.intersects(layers)) << bit).sum()
    }

    /// Whether a box in the world is in view of any camera that shows this mask.
    pub fn can_see(&self, mask: u32, bounds: Aabb) -> bool {
        let mut showing = self.active.values().filter(|camera| camera.mask & mask != 0);
        showing
            .any(|camera| camera.frustum.intersects_obb(&bounds, &Affine3A::IDENTITY, true, false))
    }
}
