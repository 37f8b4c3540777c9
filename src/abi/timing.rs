//! What changes in each update of an instance that stands still. Twin: `shaders/sim/copy_timing.wgsl`.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::{InstanceData, gpu_struct};

gpu_struct! {
    /// Fields of [`InstanceData`] and of its frame, under the same names.
    #[derive(Default, Pod, Zeroable)]
    struct InstanceTiming {
        camera: Vec3,
        distance: f32,
        due: u32,
        length: f32,
        rate: f32,
        taken: u32,
        since_epoch: u32,
        epoch: f32,
        rewind: f32,
        phase: u32,
        phase_step: u32,
        starts_loop: u32,
        path_steps: f32,
        host_step: f32,
        substeps: u32,
        emits_for: u32,
        /// Whether the row holds anything. If not, the instance's whole data is uploaded.
        is_set: u32,
        padding: u32,
    }
}

impl InstanceTiming {
    pub fn copy_to(&self, data: &mut InstanceData) {
        if self.is_set == 0 {
            return;
        }
        let frame = &mut data.frame;
        (data.camera, data.emits_for, frame.distance) =
            (self.camera, self.emits_for, self.distance);
        (frame.due, frame.length, frame.rate) = (self.due, self.length, self.rate);
        (frame.taken, frame.since_epoch, frame.epoch) = (self.taken, self.since_epoch, self.epoch);
        (frame.phase, frame.phase_step, frame.starts_loop) =
            (self.phase, self.phase_step, self.starts_loop);
        (frame.rewind, frame.path_steps) = (self.rewind, self.path_steps);
        (frame.host_step, frame.substeps) = (self.host_step, self.substeps);
    }
}
