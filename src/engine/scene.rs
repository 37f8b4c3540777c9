//! The host's textures that particles collide with, and its points that they are emitted from.

use wgpu::Texture;

use super::Particles;
use crate::error::Error;
use crate::gpu::check_device;
use crate::instances::{Camera, HeightMap, Instance};
use crate::sim::Points;

/// The host's buffers and textures.
impl Particles {
    /// Sets the depth that a [`CollideScene`](crate::effect::Affector::CollideScene) with `depth` collides with,
    /// and the camera that it is drawn with. Each update reads the texture's first sample. That usually
    /// holds the previous frame, so give that frame's camera. Depths of 0 and 1 are no surface. On wgpu's GL back end,
    /// give a copy of the depth attachment.
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] unless it is a depth or `R32Float` texture that can be bound, or for a camera
    /// that cannot be inverted.
    pub fn set_scene_depth(&mut self, depth: Option<(&Texture, &Camera)>) -> Result<(), Error> {
        self.simulation
            .tables
            .collision_maps
            .depths
            .set_texture(depth, self.controls.instances.world.shift)
    }

    /// Sets the roofs and the ground for a [`CollideScene`](crate::effect::Affector::CollideScene) with `heights`.
    /// This uploads them.
    ///
    /// # Errors
    /// [`Error::DeviceLost`], or [`Error::DeviceLimit`] if it is larger than a texture can be.
    pub fn set_height_map(&mut self, map: Option<&HeightMap>) -> Result<(), Error> {
        check_device(&self.gpu.device)?;
        let shift = self.controls.instances.world.shift;
        let heights = &mut self.simulation.tables.collision_maps.heights;
        match map {
            Some(map) => heights.set_heights(
                &self.gpu.device,
                self.renderer.builder.pipelines.queue(),
                map,
                shift,
            ),
            None => heights.set_texture(None, shift),
        }
    }

    /// Sets the height map to a depth texture that the host draws from above, or from the direction of its rain.
    ///
    /// # Errors
    /// As [`Particles::set_scene_depth`].
    pub fn set_height_texture(&mut self, depth: &Texture, camera: &Camera) -> Result<(), Error> {
        let shift = self.controls.instances.world.shift;
        self.simulation.tables.collision_maps.heights.set_texture(Some((depth, camera)), shift)
    }

    /// Gives one of the host's 3D textures to every effect that has a [`Volume`](crate::effect::Volume) called `name`, which
    /// begins with `host:`. Each step reads it as it then is. With `None`, such a volume has no surface and no force.
    ///
    /// Its texels are cubes in a box about the origin, whose longest side is 1 before the effect's `scale`. A distance is
    /// in the first channel, as a share of that side. A vector is in the first three.
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] for another name, or unless it is a 3D texture of floats that can be bound.
    pub fn set_volume(&mut self, name: &str, texture: Option<&Texture>) -> Result<(), Error> {
        self.simulation.tables.host_volumes.set(name, texture)
    }

    /// Sets the points that an instance's emitters of [`Shape::Supplied`](crate::effect::Shape::Supplied) use.
    ///
    /// # Errors
    /// [`Error::StaleHandle`], [`Error::DeviceLimit`], or [`Error::InvalidArgument`] if their buffer cannot be
    /// copied from, or they are not within it at multiples of 4 bytes.
    pub fn set_points(&mut self, instance: Instance, points: Option<&Points>) -> Result<(), Error> {
        self.simulation.points.set(&self.gpu.device, &mut self.controls.instances, instance, points)
    }
}
