//! A material's passes become render pipelines and bind groups.

use std::collections::HashMap;

use glam::Vec4;
use wgpu::{BindGroup, BindingResource, Device, Queue, RenderPipeline, ShaderModule};

use super::Target;
use super::layouts::Layouts;
use super::splat::Splatter;
use super::state::{State, sampler};
use super::texture::Textures;
use crate::Error;
use crate::abi::PassUniform;
use crate::compile::{CompiledRenderer, CompiledTemplate};
use crate::effect::{Layer, Material, Pass, Soft};
use crate::sim::{Pipelines, source, uniform};

impl PassUniform {
    fn new(pass: &Pass, soft: Soft) -> Self {
        Self {
            soft: Vec4::new(soft.distance, soft.contrast.unwrap_or(0.0), soft.relative.into(), 0.0),
            numbers: std::array::from_fn(|nth| {
                pass.shader.as_ref().and_then(|own| own.numbers.get(nth)).copied().unwrap_or(0.0)
            }),
            colour: pass.colour.unwrap_or(Vec4::ONE),
            borders: std::array::from_fn(|i| pass.layers.get(i).map_or(Vec4::ZERO, |l| l.border)),
            attenuation: pass.point.attenuation.unwrap_or_default().into(),
            alpha_reference: pass.alpha_test.1,
            point_size: pass.point.size,
            point_min: pass.point.min,
            point_max: pass.point.max.unwrap_or(f32::MAX),
            padding: 0.0,
        }
    }
}

/// One pass of a material, ready for one target.
pub(super) struct ShadedPass {
    pub pipeline: RenderPipeline,
    /// Those of the scene's depth, if it reads that.
    pub scene_samples: Option<u32>,
    pub shading: wgpu::Buffer,
    pub layers: Vec<Animation>,
    pub splatter: Option<Splatter>,
}

/// The frames of a texture layer.
pub(super) struct Animation {
    frames: Vec<(BindGroup, wgpu::TextureView)>,
    pub sampler: wgpu::Sampler,
    period: f64,
}

impl Animation {
    pub fn frame_at(&self, seconds: f64) -> &(BindGroup, wgpu::TextureView) {
        let fraction = if self.period > 0.0 { (seconds / self.period).fract() } else { 0.0 };
        &self.frames[(fraction * self.frames.len() as f64) as usize % self.frames.len()]
    }
}

pub(super) struct Materials {
    device: Device,
    pub layouts: Layouts,
    pub textures: Textures,
    pipelines: HashMap<(ShaderModule, State), RenderPipeline>,
}

impl Materials {
    pub fn new(device: &Device, queue: &Queue) -> Self {
        let textures = Textures::new(device, queue);
        Self {
            device: device.clone(),
            layouts: Layouts::new(device),
            textures,
            pipelines: HashMap::new(),
        }
    }

    pub fn pipeline_count(&self) -> usize {
        self.pipelines.len()
    }

    /// Refuses textures that are too large for the device.
    pub fn check(&self, material: &Material) -> Result<(), Error> {
        let allowed = self.device.limits().max_texture_dimension_2d.into();
        let layers = material.passes.iter().flat_map(|pass| &pass.layers);
        for texture in layers.flat_map(|layer| &layer.frames) {
            let [width, height] = texture.image.as_ref().map_or([1, 1], |image| image.size());
            let needed = width.max(height).into();
            if needed > allowed {
                let what = format!("texture `{}`, in pixels along a side,", texture.name);
                return Err(Error::DeviceLimit { what, needed, allowed });
            }
        }
        Ok(())
    }

    pub fn build(
        &mut self,
        pipelines: &mut Pipelines,
        template: &CompiledTemplate,
        renderer: &CompiledRenderer,
        target: &Target,
    ) -> Result<Vec<ShadedPass>, Error> {
        let material = &renderer.material;
        let label = format!("motes material {}", material.name);
        // A render pass cannot both write a depth texture and read it.
        let scene_samples =
            target.scene_samples.filter(|_| material.soft.is_some() && !renderer.writes_depth());
        let build = |(pass, custom): (&Pass, &Option<String>)| {
            let shader = pipelines.shader(
                "draw",
                &source::draw(renderer, (pass, custom.as_deref()), scene_samples, target.fog),
            )?;
            let state = State::new(pass, renderer, target);
            let groups = [self.layouts.shaded(scene_samples)]
                .into_iter()
                .chain(std::iter::repeat_n(&self.layouts.texture, pass.layers.len()));
            let pipeline =
                self.pipeline(&shader.module, state, &groups.cloned().collect::<Vec<_>>());
            let composite = self.layouts.composite.clone();
            let splatter =
                Splatter::new(pipelines, template, renderer, target, |module, state| {
                    self.pipeline(module, state, &[composite])
                })?;
            let layers =
                pass.layers.iter().map(|layer| self.animation(layer, target.is_linear())).collect();
            let shading = uniform(
                &self.device,
                &label,
                bytemuck::bytes_of(&PassUniform::new(pass, material.soft.unwrap_or_default())),
            );
            Ok(ShadedPass { pipeline, scene_samples, shading, layers, splatter })
        };
        material.passes.iter().zip(&renderer.shaders).map(build).collect()
    }

    /// The `groups` follow from the module.
    fn pipeline(
        &mut self,
        module: &ShaderModule,
        state: State,
        groups: &[wgpu::BindGroupLayout],
    ) -> RenderPipeline {
        let build = |(module, state): &(ShaderModule, State)| {
            let layout = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label: Some("motes draw"),
                bind_group_layouts: &groups.iter().map(Some).collect::<Vec<_>>(),
                immediate_size: 0,
            });
            self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some("motes draw"),
                layout: Some(&layout),
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some(state.entries[0]),
                    compilation_options: Default::default(),
                    buffers: &[],
                },
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: Some(state.entries[1]),
                    compilation_options: Default::default(),
                    targets: &[Some(state.colour.clone())],
                }),
                primitive: wgpu::PrimitiveState { cull_mode: state.cull, ..Default::default() },
                depth_stencil: state.depth.clone(),
                multisample: wgpu::MultisampleState { count: state.samples, ..Default::default() },
                multiview_mask: None,
                cache: None,
            })
        };
        self.pipelines.entry((module.clone(), state)).or_insert_with_key(build).clone()
    }

    fn animation(&mut self, layer: &Layer, linear: bool) -> Animation {
        let sampler = self.device.create_sampler(&sampler(layer));
        let frames = layer.frames.iter().filter_map(|texture| {
            let view = self.textures.view(&texture.name, texture.image.as_ref()?, linear);
            let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: Some(&texture.name),
                layout: &self.layouts.texture,
                entries: &[
                    wgpu::BindGroupEntry {
                        binding: 0,
                        resource: BindingResource::TextureView(view),
                    },
                    wgpu::BindGroupEntry {
                        binding: 1,
                        resource: BindingResource::Sampler(&sampler),
                    },
                ],
            });
            Some((group, view.clone()))
        });
        Animation { frames: frames.collect(), sampler, period: layer.period.into() }
    }
}
