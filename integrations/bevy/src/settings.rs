//! Settings for cameras and for all effects, and what the engine costs.

use bevy::platform::collections::HashMap;
use bevy::prelude::*;

/// How a `Camera3d` draws particles. A camera without it has the defaults.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Clone, Debug, Default)]
pub struct ParticleCamera {
    /// The resolution of large soft particles, such as smoke. It is full in a viewport that is smaller than its target,
    /// and while particles lie on both sides of a transparent mesh.
    pub resolution: ParticleResolution,
    /// Whether many small additive particles are summed in a compute pass, which is faster and gives the same colours.
    /// They then leave the target's alpha unchanged.
    pub splats: bool,
    /// Whether instances that are out of view are left out before their vertices are made. Finding their bounds takes a pass
    /// over all particles, so this pays in a large world.
    pub culling: bool,
    /// The most places that particles take among the transparent meshes. Each place costs all their vertices again. Beyond
    /// this number, particles go to the nearest of the places, and those of their instances' origins come first.
    pub places: u32,
}

impl Default for ParticleCamera {
    fn default() -> Self {
        Self { resolution: ParticleResolution::Full, splats: true, culling: false, places: 8 }
    }
}

/// How many pixels share one shading of a large soft particle.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Clone, Debug, Default)]
pub enum ParticleResolution {
    /// Each pixel is shaded.
    #[default]
    Full,
    /// 2×2 pixels share one.
    Half,
    /// 4×4 pixels share one.
    Quarter,
}

/// One number from 0 to 1 for a settings menu. Below 1, smoke has half the resolution, and below 0.75 a quarter. Below 0.5
/// there are also fewer and larger particles.
#[derive(Resource, Reflect, Clone, Copy, Debug, PartialEq, Deref, DerefMut)]
#[reflect(Resource, Clone, Debug, Default)]
pub struct ParticleDetail(pub f32);

impl Default for ParticleDetail {
    fn default() -> Self {
        Self(1.0)
    }
}

/// Insert this resource to let small effects share dispatches even if they need different kernels. That pays when many
/// different effects play at once. Most of their kernels are then compiled twice.
#[derive(Resource, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Resource, Clone, Debug, Default)]
pub struct FuseParticleKernels;

/// Bevy's images, by the names that effects' materials give their textures. A name that begins with `host:` needs no file,
/// and any other replaces that file's image.
#[derive(Resource, Reflect, Clone, Debug, Default, Deref, DerefMut)]
#[reflect(Resource, Clone, Debug, Default)]
pub struct ParticleTextures(pub HashMap<String, Handle<Image>>);

/// What the engine holds, as of the last frame.
#[derive(Resource, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Resource, Clone, Debug, Default)]
pub struct ParticleStats {
    /// The instances that are playing, including those that fade after their entities.
    pub instances: usize,
    /// The effects that are ready to play.
    pub effects: usize,
    /// The effects and the kinds of camera whose shaders are still being built. An effect counts from when it has loaded.
    /// [Fusing kernels](FuseParticleKernels) counts as one more.
    pub building: usize,
    /// Bytes in the buffers and textures of the engine and its views.
    pub gpu_bytes: u64,
}
