//! A render pass that runs a fragment shader over a whole texture.

use motes::wgpu::{self, BindingResource, CommandEncoder, Device, TextureFormat, TextureView};

pub struct FullscreenPass {
    device: Device,
    pipeline: wgpu::RenderPipeline,
}

impl FullscreenPass {
    /// `wgsl` is appended to `fullscreen.wgsl`. An `additive` pass adds to its target, and others replace it.
    pub fn new(
        device: &Device,
        wgsl: &str,
        entry: &str,
        format: TextureFormat,
        additive: bool,
    ) -> Self {
        let sum = wgpu::BlendComponent { dst_factor: wgpu::BlendFactor::One, ..Default::default() };
        let blend = additive.then_some(wgpu::BlendState { color: sum, alpha: sum });
        Self::build(
            device,
            wgsl,
            entry,
            &[Some(wgpu::ColorTargetState { blend, ..format.into() })],
            None,
        )
    }

    /// A pass that replaces the depth, and any `colour`.
    pub fn with_depth(
        device: &Device,
        wgsl: &str,
        entry: &str,
        colour: Option<TextureFormat>,
    ) -> Self {
        let depth = wgpu::DepthStencilState {
            format: super::DEPTH,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Always),
            stencil: Default::default(),
            bias: Default::default(),
        };
        Self::build(
            device,
            wgsl,
            entry,
            &Vec::from_iter(colour.map(|format| Some(format.into()))),
            Some(depth),
        )
    }

    fn build(
        device: &Device,
        wgsl: &str,
        entry: &str,
        targets: &[Option<wgpu::ColorTargetState>],
        depth_stencil: Option<wgpu::DepthStencilState>,
    ) -> Self {
        let label = Some(entry);
        let source =
            wgpu::ShaderSource::Wgsl([include_str!("fullscreen.wgsl"), wgsl].concat().into());
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label,
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(entry),
                compilation_options: Default::default(),
                targets,
            }),
            primitive: Default::default(),
            depth_stencil,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        Self { device: device.clone(), pipeline }
    }

    /// `inputs` are in the order of their bindings.
    pub fn run(
        &self,
        encoder: &mut CommandEncoder,
        inputs: &[BindingResource],
        target: &TextureView,
    ) {
        let descriptor = wgpu::RenderPassDescriptor {
            label: Some("fullscreen pass"),
            color_attachments: &[super::attach(target, None)],
            ..Default::default()
        };
        self.draw(&mut encoder.begin_render_pass(&descriptor), inputs);
    }

    /// As [`FullscreenPass::run`], within a render pass that has other draws.
    pub fn draw(&self, pass: &mut wgpu::RenderPass, inputs: &[BindingResource]) {
        let entry = |(resource, binding)| wgpu::BindGroupEntry { binding, resource };
        let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("fullscreen pass"),
            layout: &self.pipeline.get_bind_group_layout(0),
            entries: &inputs.iter().cloned().zip(0..).map(entry).collect::<Vec<_>>(),
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..3, 0..1);
    }
}
