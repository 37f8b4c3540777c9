//! What a view's lit passes read besides the sun: point and spot lights, and the sun's shadow map.

use std::ops::Range;

use bytemuck::Zeroable;
use glam::{DMat4, Mat4, Vec3};
use wgpu::{BindGroup, BindingResource, TextureView};

use super::DrawableBuilder;
use super::layouts::{SCENE_LIGHTS, SUN_SHADOW};
use crate::abi::{SceneLight, SceneLights, ViewUniform};
use crate::error::Error;
use crate::gpu::{Device, GrowableBuffer, Recorder, depth_array_view, depth_view};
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
    /// The same for up to three further cascades, which are in the layers after `layer`. A point takes the first cascade
    /// that holds it. The view's target needs [`with_cascades`](crate::Target::with_cascades).
    pub further_cascades: &'a [Mat4],
    /// Whether 1 is nearest in the map. It is `false` at first.
    pub reversed_depth: bool,
    /// How far a point is moved towards the sun and along its normal, so that a surface does not shade itself. It is 0.05
    /// units at first, and should be the width of about three texels. It grows with the texels of further cascades.
    pub bias: f32,
}

impl<'a> SunShadow<'a> {
    /// A shadow map in which 0 is nearest.
    pub fn new(map: &'a wgpu::Texture, to_clip: Mat4) -> Self {
        Self { map, layer: 0, to_clip, further_cascades: &[], reversed_depth: false, bias: 0.05 }
    }
}

struct ShadowMap {
    view: TextureView,
    layers: Range<u32>,
    /// One for each cascade.
    to_clip: Vec<Mat4>,
    sign: f32,
    bias: f32,
}

pub(super) struct ViewLighting {
    host_lights: Vec<PointLight>,
    shadow: Option<ShadowMap>,
    /// Whether shaders read the shadow map as an array.
    has_cascades: bool,
    /// One [`SceneLights`].
    pub buffer: GrowableBuffer,
    /// Group 2 of lit passes. It is made when the first is prepared.
    pub group: Option<BindGroup>,
    /// Whether `group` has an earlier shadow map. Draws keep that until the next `prepare`.
    is_stale: bool,
}

impl ViewLighting {
    pub fn new(device: &Device, has_cascades: bool) -> Self {
        let buffer =
            GrowableBuffer::with_size(device, "scene lights", size_of::<SceneLights>() as u64);
        Self {
            host_lights: Vec::new(),
            shadow: None,
            has_cascades,
            buffer,
            group: None,
            is_stale: false,
        }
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
        let check = |shadow: SunShadow| {
            let SunShadow { map, layer, to_clip, further_cascades, reversed_depth, bias } = shadow;
            let to_clip = [&[to_clip], further_cascades].concat();
            if !(to_clip.iter().all(Mat4::is_finite) && bias.is_finite()) || map.sample_count() != 1
            {
                return Err(Error::InvalidArgument(
                    "the shadow map is multisampled, or a number of it is not finite",
                ));
            } else if to_clip.len() > if self.has_cascades { limits::CASCADES } else { 1 } {
                return Err(Error::InvalidArgument(
                    "the shadow map has more than `limits::CASCADES`, or the target was made without `Target::with_cascades`",
                ));
            }
            let layers = layer..layer.saturating_add(to_clip.len() as u32);
            let view = match last.filter(|last| last.view.texture() == map && last.layers == layers)
            {
                Some(last) => last.view.clone(),
                None if self.has_cascades => depth_array_view(map, layers.clone())?,
                None => depth_view(map, layer)?,
            };
            Ok(ShadowMap {
                view,
                layers,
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
        let (to_world, environment) =
            (DMat4::from_translation(camera.origin.as_dvec3()), &mut camera.environment);
        let texels_per_unit = |to_clip: &Mat4| to_clip.row(0).truncate().length().max(1e-20);
        for (nth, to_clip) in shadow.to_clip.iter().enumerate() {
            environment.to_shadow[nth] = (to_clip.as_dmat4() * to_world).as_mat4();
            environment.cascade_scales[nth] =
                texels_per_unit(&shadow.to_clip[0]) / texels_per_unit(to_clip);
        }
        (environment.shadow_sign, environment.shadow_bias) = (shadow.sign, shadow.bias);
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
            let dimension = self.has_cascades.then_some(wgpu::TextureViewDimension::D2Array);
            let descriptor = wgpu::TextureViewDescriptor { dimension, ..Default::default() };
            let placeholder = builder.white_texel.texture().create_view(&descriptor);
            let map = self.shadow.as_ref().map_or(&placeholder, |shadow| &shadow.view);
            let resources = [
                (SCENE_LIGHTS, self.buffer.as_entire_binding()),
                (SUN_SHADOW, BindingResource::TextureView(map)),
            ];
            self.group = Some(
                gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
                    label: Some("motes lighting"),
                    layout: builder.layouts.lighting(self.has_cascades),
                    entries: &resources
                        .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }),
                }),
            );
        }
    }
}
