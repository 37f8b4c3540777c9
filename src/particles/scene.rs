//! What the host has on its GPU for particles to meet, or to be born on.

use wgpu::Texture;

use super::Particles;
use crate::abi::CollisionMap;
use crate::sim::check_device;
use crate::{Camera, Error, HeightMap, Instance, Points};

/// The host's buffers and textures.
impl Particles {
    /// Sets the depth that a [`CollideScene`](crate::effect::Affector::CollideScene) with `depth` runs into,
    /// and the camera that it is drawn with. Each update reads its first sample as it then is, which is usually
    /// the last frame's, so give that frame's camera. Depths of 0 and 1 are no surface. On wgpu's GL back end,
    /// give a copy of the depth attachment.
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] unless it is a depth or `R32Float` texture that can be bound, or for a camera
    /// that cannot be inverted.
    pub fn set_scene_depth(&mut self, depth: Option<(&Texture, &Camera)>) -> Result<(), Error> {
        self.simulation.tables.collision_maps.set_texture(CollisionMap::DEPTHS, depth)
    }

    /// Sets the roofs and the ground for a [`CollideScene`](crate::effect::Affector::CollideScene) with `heights`.
    /// This uploads them.
    ///
    /// # Errors
    /// [`Error::DeviceLost`], or [`Error::DeviceLimit`] if it is larger than a texture can be.
    pub fn set_height_map(&mut self, map: Option<&HeightMap>) -> Result<(), Error> {
        check_device(&self.pipelines.device)?;
        let collision_maps = &mut self.simulation.tables.collision_maps;
        match map {
            Some(map) => collision_maps.set_heights(&self.pipelines.device, &self.queue, map),
            None => collision_maps.set_texture(CollisionMap::HEIGHTS, None),
        }
    }

    /// Sets the height map to a depth texture that the host draws from above, or from where its rain comes.
    ///
    /// # Errors
    /// As [`Particles::set_scene_depth`].
    pub fn set_height_texture(&mut self, depth: &Texture, camera: &Camera) -> Result<(), Error> {
        self.simulation
            .tables
            .collision_maps
            .set_texture(CollisionMap::HEIGHTS, Some((depth, camera)))
    }

    /// Sets the points that an instance's emitters of [`Shape::Supplied`](crate::effect::Shape::Supplied) use.
    ///
    /// # Errors
    /// [`Error::StaleHandle`], [`Error::DeviceLimit`], or [`Error::InvalidArgument`] if their buffer cannot be
    /// copied from, or they are not within it at multiples of 4 bytes.
    pub fn set_points(&mut self, instance: Instance, points: Option<&Points>) -> Result<(), Error> {
        self.simulation.set_points(&mut self.host, instance, points)
    }
}
