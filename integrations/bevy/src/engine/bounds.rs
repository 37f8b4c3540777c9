//! Reads back the instances' bounding boxes, by which cameras sort them among transparent meshes, and effects that sleep are woken.

use bevy::camera::primitives::Aabb;
use bevy::platform::cell::SyncCell;
use bevy::platform::collections::HashMap;
use motes::{Bounds, Error, Instance, Particles, Readback, wgpu};

use super::PlayingInstance;
use crate::convert::from_vec3;

type BoundsReadback = Readback<Vec<(Instance, Bounds)>>;

/// Measuring takes a pass over all particles, so it runs only while a camera wants the result.
#[derive(Default)]
pub(crate) struct InstanceBounds {
    /// Whether a camera has asked for the bounds in this frame.
    pub are_wanted: bool,
    /// Each instance's box, a few frames late.
    pub boxes: HashMap<Instance, Bounds>,
    readback: Option<SyncCell<BoundsReadback>>,
}

impl InstanceBounds {
    /// The box around an instance's origin and, once they have been measured, its particles.
    pub fn around(&self, playing: &PlayingInstance) -> Aabb {
        let origin = playing.position;
        match self.boxes.get(&playing.instance) {
            Some(bounds) => Aabb::from_min_max(
                origin.min(from_vec3(bounds.min)),
                origin.max(from_vec3(bounds.max)),
            ),
            None => Aabb::from_min_max(origin, origin),
        }
    }

    /// Takes in the boxes that have come back, or asks for the next.
    pub(super) fn measure(
        &mut self,
        particles: &mut Particles,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<(), Error> {
        match (std::mem::take(&mut self.are_wanted), self.readback.take()) {
            (false, _) => self.boxes.clear(),
            (true, None) => self.readback = Some(SyncCell::new(particles.read_bounds(encoder)?)),
            (true, Some(mut readback)) => match readback.get().try_take()? {
                Some(boxes) => self.boxes = boxes.into_iter().collect(),
                None => self.readback = Some(readback),
            },
        }
        Ok(())
    }
}
