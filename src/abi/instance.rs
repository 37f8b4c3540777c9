//! What the host sets for an instance and for its emitters.

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3, Vec4};

use super::{Correction, InstanceFrame, gpu_struct};
use crate::limits;

pub(crate) type Parameters = [f32; limits::PARAMETERS];

gpu_struct! {
    /// The data that is uploaded for one instance in each update.
    #[derive(Pod, Zeroable)]
    struct InstanceData {
        frame: InstanceFrame,
        correction: Correction,
        parameters: Parameters,
        /// Multiplies the colour that is drawn.
        tint: Vec4,
        /// The camera's position in simulation space, or the instance's if there is no camera.
        camera: Vec3,
        /// Multiplies the size that is drawn.
        size: f32,
        /// Multiplies the emission of the instance's own emitters, but not of carried ones.
        rate: f32,
        /// Multiplies all births.
        quality: f32,
        /// Whether any of the instance's particles has had a spawn tint.
        tinted: u32,
        /// The number of this update's steps before the instance is stopped.
        emits_for: u32,
        /// Whether stopping also ends births from carriers and triggers.
        stops_children: u32,
        /// The offset of the host's first point in the pool's `grids`, in words.
        first_point: u32,
        /// Words from one point to the next.
        point_stride: u32,
        /// Words from a point to its normal, or [`NONE`](super::NONE) if there are no normals.
        point_normal: u32,
        /// The number of points that the host supplies.
        points: u32,
        /// Whether the instance is to be removed when it finishes, and is at rest. `Distance` emitters then count as spent.
        has_settled: u32,
        /// One more than the offset of the host's pose from the host's first point in the pool's `grids`, in rows. It is 0
        /// if the host has given no pose.
        first_joint: u32,
        /// The reciprocal of the effect's seconds between the host's last two poses.
        pose_rate: f32,
        /// Multiplies the size of a [numerous](super::TemplateConfig::numerous) template, to make up for fewer births.
        size_gain: f32,
        /// A view with [masks](crate::Target::with_masks) shows the instance if its own mask shares a bit with this one.
        view_mask: u32,
        padding: [u32; 2],
    }
}

impl Default for InstanceData {
    fn default() -> Self {
        Self {
            tint: Vec4::ONE,
            size: 1.0,
            rate: 1.0,
            quality: 1.0,
            size_gain: 1.0,
            view_mask: u32::MAX,
            ..Self::zeroed()
        }
    }
}

impl InstanceData {
    /// Whether the host has stopped the instance by the step that follows `steps` of this update.
    pub fn is_stopped(&self, steps: u32) -> bool {
        steps >= self.emits_for
    }

    /// Whether a population with this frame has no births at all in the step that follows `steps` of this update.
    pub fn forbids_births(&self, frame: &InstanceFrame, steps: u32) -> bool {
        frame.retired != 0 || (self.is_stopped(steps) && self.stops_children != 0)
    }

    /// A count of particles at the host's quality. A count of 1 or more stays at least 1.
    pub fn thinned(&self, count: f32) -> f32 {
        (count * self.quality + 0.5).floor().max(count.min(1.0)).min(count)
    }
}

gpu_struct! {
    /// What the host has set for one emitter of an instance.
    #[derive(Pod, Zeroable)]
    struct EmitterOverrides {
        /// Turns each birth about the instance's origin, before `offset` moves it.
        rotation: Quat,
        offset: Vec3,
        /// Multiplies the emitter's amount.
        rate: f32,
        spawn_tint: SpawnTint,
        /// Multiplies the launch speed.
        speed: f32,
        /// Multiplies the lifetime.
        life: f32,
        muted: u32,
        /// How many times the host has switched the emitter on.
        switches: u32,
        padding: glam::UVec2,
    }
}

impl Default for EmitterOverrides {
    fn default() -> Self {
        Self { rotation: Quat::IDENTITY, rate: 1.0, speed: 1.0, life: 1.0, ..Self::zeroed() }
    }
}

/// The tint and the size factor that a particle was born with. All bits are 0 if it has neither.
/// `shaders/abi/spawn_tint.wgsl` describes the packing.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
pub(crate) struct SpawnTint([u32; 2]);

impl SpawnTint {
    const BRIGHTNESS: u32 = 1023;

    /// Packs a tint and a size factor. Neither may exceed [`limits::FACTOR`].
    pub fn new(tint: Vec4, size: f32) -> Self {
        let sixteenths = ((tint.truncate().max_element() - 1.0).max(0.0) * 16.0).ceil();
        let channels = (tint.truncate() / (1.0 + sixteenths / 16.0)).extend(tint.w);
        let bytes = (channels * 255.0).round().to_array().map(|channel| channel as u8);
        Self([
            !u32::from_le_bytes(bytes),
            sixteenths as u32 | ((size * 1024.0).round() as u32 ^ 1024) << 10,
        ])
    }

    pub fn tint(self) -> Vec4 {
        let brightness = 1.0 + (self.0[1] & Self::BRIGHTNESS) as f32 / 16.0;
        Vec4::from((!self.0[0]).to_le_bytes().map(|byte| f32::from(byte) / 255.0))
            * Vec3::splat(brightness).extend(1.0)
    }

    pub fn size(self) -> f32 {
        ((self.0[1] >> 10) ^ 1024) as f32 / 1024.0
    }

    /// A newborn's spawn tint. `self` is its emitter's, and `parent` is its parent's or its burst's. The size is always
    /// the emitter's, and the colour is the parent's if the parent has one.
    pub fn blend(self, parent: Self) -> Self {
        match [parent.0[0], parent.0[1] & Self::BRIGHTNESS] {
            [0, 0] => self,
            [colour, brightness] => Self([colour, brightness | self.0[1] & !Self::BRIGHTNESS]),
        }
    }
}
