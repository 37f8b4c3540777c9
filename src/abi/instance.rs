//! Twin of `shaders/shared/instance_data.wgsl`, which says what the fields mean.

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3, Vec4};

use super::{InstanceFrame, gpu_struct};
use crate::limits;

pub(crate) type Parameters = [f32; limits::PARAMETERS];

gpu_struct! {
    /// What the host says of one instance in one update.
    #[derive(Pod, Zeroable)]
    struct InstanceData {
        frame: InstanceFrame,
        parameters: Parameters,
        /// These two multiply what is drawn.
        tint: Vec4,
        /// Where the instance is, if there is no camera.
        camera: Vec3,
        size: f32,
        /// The one multiplies what its own emitters ask for, and the other all births.
        rate: f32,
        quality: f32,
        /// Whether any of its particles has had a spawn tint.
        tinted: u32,
        /// Steps of this update before it is stopped, and whether that ends carriers and spawns too.
        emits_for: u32,
        stops_children: u32,
        /// The host's points, in words of the pool's grids: the first, and from one to the next and to
        /// its normal, which may be NONE.
        first_point: u32,
        point_stride: u32,
        point_normal: u32,
        points: u32,
        padding: [u32; 3],
    }
}

impl Default for InstanceData {
    fn default() -> Self {
        Self { tint: Vec4::ONE, size: 1.0, rate: 1.0, quality: 1.0, ..Self::zeroed() }
    }
}

impl InstanceData {
    /// Whether the host has stopped it by the step that follows `steps` of this update.
    pub fn is_stopped(&self, steps: u32) -> bool {
        steps >= self.emits_for
    }

    /// Whether nothing at all is born in that step of a unit with this frame.
    pub fn forbids_births(&self, frame: &InstanceFrame, steps: u32) -> bool {
        frame.retired != 0 || (self.is_stopped(steps) && self.stops_children != 0)
    }

    /// A count of particles at the host's quality. One that is any stays at least one.
    pub fn thinned(&self, count: f32) -> f32 {
        (count * self.quality + 0.5).floor().max(count.min(1.0)).min(count)
    }
}

gpu_struct! {
    /// What the host has set for one emitter of an instance.
    #[derive(Pod, Zeroable)]
    struct EmitterOverrides {
        rotation: Quat,
        offset: Vec3,
        rate: f32,
        spawn_tint: SpawnTint,
        speed: f32,
        life: f32,
        muted: u32,
        /// How often it has been switched on.
        switches: u32,
        padding: glam::UVec2,
    }
}

impl Default for EmitterOverrides {
    fn default() -> Self {
        Self { rotation: Quat::IDENTITY, rate: 1.0, speed: 1.0, life: 1.0, ..Self::zeroed() }
    }
}

/// The tint and the size that a particle was born with. Zero is none.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
pub(crate) struct SpawnTint([u32; 2]);

impl SpawnTint {
    const BRIGHTNESS: u32 = 1023;

    /// Neither is beyond [`limits::FACTOR`].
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

    /// A newborn's, from its emitter's and from that of its parent or its burst, whose tint comes first.
    pub fn blend(self, handed: Self) -> Self {
        match [handed.0[0], handed.0[1] & Self::BRIGHTNESS] {
            [0, 0] => self,
            [colour, brightness] => Self([colour, brightness | self.0[1] & !Self::BRIGHTNESS]),
        }
    }
}
