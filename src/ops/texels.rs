//! Colours of 8-bit channels in a template's grids. Twin: `shaders/ops/texels.wgsl`.

use glam::{UVec3, Vec3, uvec3};

use crate::math::srgb_to_linear;

/// Packs red, green and blue into a whole number. A float holds that exactly, and no driver changes its bits.
pub(super) fn pack_texel([r, g, b, _]: [u8; 4]) -> f32 {
    u32::from_le_bytes([r, g, b, 0]) as f32
}

/// With `decodes`, the result is linear light.
pub(super) fn unpack_texel(packed: f32, decodes: bool) -> Vec3 {
    let colour = ((UVec3::splat(packed as u32) >> uvec3(0, 8, 16)) & 255).as_vec3() / 255.0;
    if decodes { colour.map(srgb_to_linear) } else { colour }
}
