//! What the engine must know of the main world's cameras.

use bevy::camera::visibility::RenderLayers;
use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use motes::Controls;

use super::log::ErrorLog;
use crate::ParticleCamera;
use crate::convert::to_vec3;

pub(super) type CameraQuery<'w, 's> = Query<
    'w,
    's,
    (
        Entity,
        &'static Camera,
        &'static GlobalTransform,
        Option<&'static RenderLayers>,
        Option<&'static ParticleCamera>,
        Has<Camera3d>,
    ),
>;

#[derive(Clone, Copy)]
pub(crate) struct CameraSettings {
    /// The one bit that stands for the camera's render layers, or 0 if none was left.
    pub mask: u32,
    pub settings: ParticleCamera,
}

#[derive(Default)]
pub(crate) struct Cameras {
    /// The active cameras, by their entities in the main world.
    pub active: EntityHashMap<CameraSettings>,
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
        cameras: &CameraQuery,
    ) {
        let active = || cameras.iter().filter(|(_, camera, ..)| camera.is_active);
        self.active.clear();
        self.layer_sets.clear();
        for (entity, _, _, layers, settings, _) in active() {
            let layers = layers.unwrap_or_default();
            let bit =
                self.layer_sets.iter().position(|known| known == layers).unwrap_or_else(|| {
                    self.layer_sets.push(layers.clone());
                    self.layer_sets.len() - 1
                });
            let mask = 1u32
                .checked_shl(bit as u32)
                .ok_or("only cameras with 32 different `RenderLayers` can show particles");
            let mask = log.check(entity, mask).unwrap_or(0);
            self.active.insert(
                entity,
                CameraSettings { mask, settings: settings.copied().unwrap_or_default() },
            );
        }
        // Cameras that draw to textures usually have negative orders, and overlays positive ones.
        let main = active().min_by_key(|&(entity, camera, .., is_3d)| {
            (!is_3d, camera.order < 0, camera.order.abs(), entity.index())
        });
        self.main = main.map(|(entity, ..)| entity);
        log.check(
            "the camera",
            controls.set_camera(main.map(|(_, _, transform, ..)| to_vec3(transform.translation()))),
        );
    }

    /// The mask of an instance that is on these layers.
    pub fn mask_of(&self, layers: &RenderLayers) -> u32 {
        let bits = self.layer_sets.iter().zip(0..u32::BITS);
        bits.map(|(set, bit)| u32::from(set.intersects(layers)) << bit).sum()
    }
}
