//! The game's own renderer, which knows nothing of particles. It draws boxes, with depth, multisampling
//! and shadows.

use motes::Camera;
use motes::glam::{Vec3, Vec4, camera::rh::proj::directx, vec3};
use motes::wgpu::{self, Device, TextureFormat, TextureUsages};

pub const DEPTH: TextureFormat = TextureFormat::Depth32Float;
pub const SAMPLES: u32 = 4;
const SHADOW_SIZE: [u32; 2] = [2048; 2];
const CLEAR_DEPTH: wgpu::Operations<f32> =
    wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store: wgpu::StoreOp::Store };

pub const SUN: Vec3 = vec3(0.48, 0.6, 0.64);
pub const SUNLIGHT: Vec3 = vec3(0.9, 0.75, 0.6);
pub const AMBIENT: Vec3 = vec3(0.12, 0.15, 0.22);
pub const LAMP: Vec3 = vec3(-2.6, 2.6, 0.5);
pub const LAMPLIGHT: Vec3 = vec3(0.4, 2.0, 2.6);
pub const FOG: Vec3 = vec3(0.1, 0.13, 0.2);
pub const FOG_DENSITY: f32 = 0.025;

#[derive(Clone, Copy)]
pub struct Block {
    pub centre: Vec3,
    pub size: Vec3,
    pub colour: Vec3,
}

/// Its depth is reversed, as the other camera's is.
pub fn sun_camera() -> Camera {
    let view = Camera::look_at(SUN * 20.0, Vec3::ZERO, SHADOW_SIZE).view;
    Camera::new(view, directx::orthographic(-12.0, 12.0, -12.0, 12.0, 50.0, 0.0), SHADOW_SIZE)
}

pub struct Renderer {
    /// These draw the picture and then the shadow map.
    pipelines: [wgpu::RenderPipeline; 2],
    groups: [wgpu::BindGroup; 2],
    frame: wgpu::Buffer,
    blocks: u32,
    colour: wgpu::Texture,
    pub depth: wgpu::Texture,
    pub shadow_map: wgpu::Texture,
}

fn attachment(
    device: &Device,
    format: TextureFormat,
    [width, height]: [u32; 2],
    samples: u32,
) -> wgpu::Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: samples,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    })
}

impl Renderer {
    pub fn new(device: &Device, format: TextureFormat) -> Self {
        let module = &device.create_shader_module(wgpu::include_wgsl!("scene.wgsl"));
        let targets = [Some(format.into())];
        let pipeline = |vertex, has_colour: bool| {
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: None,
                layout: None,
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some(vertex),
                    compilation_options: Default::default(),
                    buffers: &[],
                },
                fragment: has_colour.then(|| wgpu::FragmentState {
                    module,
                    entry_point: None,
                    compilation_options: Default::default(),
                    targets: &targets,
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
                multisample: wgpu::MultisampleState {
                    count: if has_colour { SAMPLES } else { 1 },
                    ..Default::default()
                },
                multiview_mask: None,
                cache: None,
            })
        };
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        let frame = device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: 1024,
            usage,
            mapped_at_creation: false,
        });
        let shadow_map = attachment(device, DEPTH, SHADOW_SIZE, 1);
        let shadow_view = shadow_map.create_view(&Default::default());
        let entries = [
            wgpu::BindGroupEntry { binding: 0, resource: frame.as_entire_binding() },
            wgpu::BindGroupEntry {
                binding: 1,
                resource: wgpu::BindingResource::TextureView(&shadow_view),
            },
        ];
        let group = |pipeline: &wgpu::RenderPipeline, entries| {
            let layout = &pipeline.get_bind_group_layout(0);
            device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
        };
        let pipelines = [pipeline("vertex", true), pipeline("shadow_vertex", false)];
        let groups = [group(&pipelines[0], &entries), group(&pipelines[1], &entries[..1])];
        let [colour, depth] =
            [format, DEPTH].map(|format| attachment(device, format, [1, 1], SAMPLES));
        Self { pipelines, groups, frame, blocks: 0, colour, depth, shadow_map }
    }

    pub fn resize(&mut self, device: &Device, size: [u32; 2]) {
        [self.colour, self.depth] =
            [self.colour.format(), DEPTH].map(|format| attachment(device, format, size, SAMPLES));
    }

    pub fn begin_frame(&mut self, queue: &wgpu::Queue, camera: &Camera, blocks: &[Block]) {
        let to_clip =
            |camera: &Camera| (camera.projection * camera.view).to_cols_array_2d().map(Vec4::from);
        let mut rows = [to_clip(camera), to_clip(&sun_camera())].concat();
        rows.extend([
            camera.view.inverse().w_axis,
            SUN.extend(0.0),
            SUNLIGHT.extend(0.0),
            AMBIENT.extend(0.0),
            LAMP.extend(0.0),
            LAMPLIGHT.extend(0.0),
            FOG.extend(FOG_DENSITY),
        ]);
        for block in blocks {
            rows.extend([block.centre, block.size, block.colour].map(|row| row.extend(0.0)));
        }
        queue.write_buffer(&self.frame, 0, bytemuck::cast_slice(&rows));
        self.blocks = blocks.len() as u32;
    }

    /// Draws the boxes into the shadow map, and leaves the pass open for other casters.
    pub fn shadow_pass<'a>(&self, encoder: &'a mut wgpu::CommandEncoder) -> wgpu::RenderPass<'a> {
        let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.shadow_map.create_view(&Default::default()),
                depth_ops: Some(CLEAR_DEPTH),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        self.draw_blocks(pass, 1)
    }

    /// Draws the boxes, and leaves the pass open for other opaque draws.
    pub fn opaque_pass<'a>(&self, encoder: &'a mut wgpu::CommandEncoder) -> wgpu::RenderPass<'a> {
        let [r, g, b] = FOG.to_array().map(f64::from);
        let clear = wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a: 1.0 });
        self.draw_blocks(self.begin(encoder, clear, Some(CLEAR_DEPTH), None), 0)
    }

    fn draw_blocks<'a>(
        &self,
        mut pass: wgpu::RenderPass<'a>,
        pipeline: usize,
    ) -> wgpu::RenderPass<'a> {
        pass.set_pipeline(&self.pipelines[pipeline]);
        pass.set_bind_group(0, &self.groups[pipeline], &[]);
        pass.draw(0..36, 0..self.blocks);
        pass
    }

    /// Begins a pass that tests depth without writing it, and resolves the picture into `output`.
    pub fn blended_pass<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        output: &wgpu::TextureView,
    ) -> wgpu::RenderPass<'a> {
        self.begin(encoder, wgpu::LoadOp::Load, None, Some(output))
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
