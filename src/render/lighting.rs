//! What a view's lit passes read besides the sun: point and spot lights, and the sun's shadow map.

use bytemuck::Zeroable;
use glam::{DMat4, Mat4, Vec3};
use wgpu::{BindGroup, BindingResource, TextureView};

use super::DrawableBuilder;
use super::layouts::{SCENE_LIGHTS, SUN_SHADOW};
use crate::abi::{SceneLight, SceneLights, ViewUniform};
use crate::error::Error;
use crate::gpu::{Device, GrowableBuffer, Recorder, depth_view};
use crate::instances::PointLight;
use crate::limits;

/// The host's shadow map of the sun of its [`Lighting`](crate::Lighting).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SunShadow<'a> {
    /// A depth or `R32Float` texture of one sample that can be bound.
    pub map: &'a wgpu::Texture,
    /// The layer of `map` that is read, if it is an array of cascades. It is 0 at first.
    pub layer: u32,
    /// From the world to the map's clip space: the sun's projection times its view matrix.
    pub to_clip: Mat4,
    /// Whether 1 is nearest in the map. It is `false` at first.
    pub reversed_depth: bool,
    /// How far a point is moved towards the sun and along its normal, so that a surface does not shade itself. It is 0.05
    /// units at first, and should be the width of about three texels.
    pub bias: f32,
}

impl<'a> SunShadow<'a> {
    /// A shadow map in which 0 is nearest.
    pub fn new(map: &'a wgpu::Texture, to_clip: Mat4) -> Self {
        Self { map, layer: 0, to_clip, reversed_depth: false, bias: 0.05 }
    }
}

struct ShadowMap {
    view: TextureView,
    layer: u32,
    to_clip: Mat4,
    sign: f32,
    bias: f32,
}

pub(super) struct ViewLighting {
    host_lights: Vec<PointLight>,
    shadow: Option<ShadowMap>,
    /// One [`SceneLights`].
    pub buffer: GrowableBuffer,
    /// Group 2 of lit passes. It is made when the first is prepared.
    pub group: Option<BindGroup>,
    /// Whether `group` has an earlier shadow map. Draws keep that until the next `prepare`.
    is_stale: bool,
}

impl ViewLighting {
    pub fn new(device: &Device) -> Self {
        let buffer =
            GrowableBuffer::with_size(device, "scene lights", size_of::<SceneLights>() as u64);
        Self { host_lights: Vec::new(), shadow: None, buffer, group: None, is_stale: false }
    }

    pub fn set_lights(&mut self, lights: &[PointLight]) -> Result<(), Error> {
        if lights.len() > limits::HOST_LIGHTS {
            return Err(Error::InvalidArgument("there are more lights than `limits::HOST_LIGHTS`"));
        }
        lights.iter().try_for_each(PointLight::check)?;
        lights.clone_into(&mut self.host_lights);
        Ok(())
    }

    pub fn set_shadow(&mut self, shadow: Option<SunShadow>) -> Result<(), Error> {
        let last = self.shadow.as_ref();
        let check = |SunShadow { map, layer, to_clip, reversed_depth, bias }| {
            if !(to_clip.is_finite() && bias.is_finite()) || map.sample_count() != 1 {
                return Err(Error::InvalidArgument(
                    "the shadow map is multisampled, or a number of it is not finite",
                ));
            }
            let view = last
                .filter(|last| last.view.texture() == map && last.layer == layer)
                .map_or_else(|| depth_view(map, layer), |last| Ok(last.view.clone()))?;
            Ok(ShadowMap {
                view,
                layer,
                to_clip,
                sign: if reversed_depth { -1.0 } else { 1.0 },
                bias,
            })
        };
        let shadow = shadow.map(check).transpose()?;
        self.is_stale |= shadow.as_ref().map(|shadow| &shadow.view) != last.map(|last| &last.view);
        self.shadow = shadow;
        Ok(())
    }

    /// Whether the host has given a light or a shadow map.
    pub fn has_any(&self) -> bool {
        self.shadow.is_some() || !self.host_lights.is_empty()
    }

    /// Adds the shadow map's settings to a camera's uniform.
    pub fn place_shadow(&self, camera: &mut ViewUniform) {
        let Some(shadow) = &self.shadow else { return };
        let to_shadow =
            shadow.to_clip.as_dmat4() * DMat4::from_translation(camera.origin.as_dvec3());
        let environment = &mut camera.environment;
        (environment.to_shadow, environment.shadow_sign, environment.shadow_bias) =
            (to_shadow.as_mat4(), shadow.sign, shadow.bias);
    }

    /// Starts the list with the host's lights, measured from the view's `origin`, and makes the bind group.
    pub fn prepare(&mut self, gpu: &mut Recorder, builder: &DrawableBuilder, origin: Vec3) {
        let count = self.host_lights.len() as u32;
        let mut list = SceneLights { count, host_count: count, ..Zeroable::zeroed() };
        for (row, light) in list.lights.iter_mut().zip(&self.host_lights) {
            *row = SceneLight { position: light.position - origin, ..light.row() };
        }
        gpu.write(&self.buffer, 0, &[list]);
        if std::mem::take(&mut self.is_stale) || self.group.is_none() {
            let map = self.shadow.as_ref().map_or(&builder.white_texel, |shadow| &shadow.view);
            let resources = [
                (SCENE_LIGHTS, self.buffer.as_entire_binding()),
                (SUN_SHADOW, BindingResource::TextureView(map)),
            ];
            self.group = Some(
                gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
                    label: Some("motes lighting"),
                    layout: &builder.layouts.lighting,
                    entries: &resources
                        .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }),
                }),
            );
        }
    }
}
