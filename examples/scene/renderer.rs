//! The game's own renderer, which knows nothing of particles. It draws boxes, with depth and
//! multisampling.

use motes::Camera;
use motes::glam::{Vec3, Vec4, vec3};
use motes::wgpu::{self, Device, TextureFormat, TextureUsages};

pub const DEPTH: TextureFormat = TextureFormat::Depth32Float;
pub const SAMPLES: u32 = 4;

pub const SUN: Vec3 = vec3(0.48, 0.6, 0.64);
pub const SUNLIGHT: Vec3 = vec3(0.9, 0.75, 0.6);
pub const AMBIENT: Vec3 = vec3(0.12, 0.15, 0.22);
pub const FOG: Vec3 = vec3(0.1, 0.13, 0.2);
pub const FOG_DENSITY: f32 = 0.025;

#[derive(Clone, Copy)]
pub struct Block {
    pub centre: Vec3,
    pub size: Vec3,
    pub colour: Vec3,
}

pub struct Renderer {
    pipeline: wgpu::RenderPipeline,
    frame: wgpu::Buffer,
    group: wgpu::BindGroup,
    colour: wgpu::Texture,
    pub depth: wgpu::Texture,
}

fn attachment(device: &Device, format: TextureFormat, [width, height]: [u32; 2]) -> wgpu::Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: SAMPLES,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    })
}

impl Renderer {
    pub fn new(device: &Device, format: TextureFormat) -> Self {
        let module = &device.create_shader_module(wgpu::include_wgsl!("scene.wgsl"));
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(format.into())],
            }),
            primitive: Default::default(),
            // Depth is reversed, so 1 is nearest.
            depth_stencil: Some(wgpu::DepthStencilState {
                format: DEPTH,
                depth_write_enabled: Some(true),
                depth_compare: Some(wgpu::CompareFunction::Greater),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState { count: SAMPLES, ..Default::default() },
            multiview_mask: None,
            cache: None,
        });
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        let frame = device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: 1024,
            usage,
            mapped_at_creation: false,
        });
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: frame.as_entire_binding() }],
        });
        let [colour, depth] = [format, DEPTH].map(|format| attachment(device, format, [1, 1]));
        Self { pipeline, frame, group, colour, depth }
    }

    pub fn resize(&mut self, device: &Device, size: [u32; 2]) {
        [self.colour, self.depth] =
            [self.colour.format(), DEPTH].map(|format| attachment(device, format, size));
    }

    /// Draws the boxes, and leaves the pass open for other opaque draws.
    pub fn opaque_pass<'a>(
        &self,
        queue: &wgpu::Queue,
        encoder: &'a mut wgpu::CommandEncoder,
        camera: &Camera,
        blocks: &[Block],
    ) -> wgpu::RenderPass<'a> {
        let mut rows =
            (camera.projection * camera.view).to_cols_array_2d().map(Vec4::from).to_vec();
        rows.extend([
            camera.view.inverse().w_axis,
            SUN.extend(0.0),
            SUNLIGHT.extend(0.0),
            AMBIENT.extend(0.0),
            FOG.extend(FOG_DENSITY),
        ]);
        for block in blocks {
            rows.extend([block.centre, block.size, block.colour].map(|row| row.extend(0.0)));
        }
        queue.write_buffer(&self.frame, 0, bytemuck::cast_slice(&rows));
        let [r, g, b] = FOG.to_array().map(f64::from);
        let clear_depth =
            wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store: wgpu::StoreOp::Store };
        let mut pass = self.begin(
            encoder,
            wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a: 1.0 }),
            Some(clear_depth),
            None,
        );
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.group, &[]);
        pass.draw(0..36, 0..blocks.len() as u32);
        pass
    }

    /// Begins a pass that tests depth without writing it, and resolves the picture into `output`.
    pub fn blended_pass<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        output: &wgpu::Texture,
    ) -> wgpu::RenderPass<'a> {
        self.begin(
            encoder,
            wgpu::LoadOp::Load,
            None,
            Some(&output.create_view(&Default::default())),
        )
    }

    fn begin<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        load: wgpu::LoadOp<wgpu::Color>,
        depth_ops: Option<wgpu::Operations<f32>>,
        resolve_target: Option<&wgpu::TextureView>,
    ) -> wgpu::RenderPass<'a> {
        let [colour, depth] =
            [&self.colour, &self.depth].map(|texture| texture.create_view(&Default::default()));
        let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &colour,
                depth_slice: None,
                resolve_target,
                ops,
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &depth,
                depth_ops,
                stencil_ops: None,
            }),
            ..Default::default()
        })
    }
}
