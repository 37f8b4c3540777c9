//! Makes a driver that compiles lazily compile the material passes now, with draws that show nothing.

use wgpu::util::DrawIndirectArgs;
use wgpu::{BufferUsages, Device, TextureFormat, TextureView};

use super::ParticleRenderer;
use super::layouts::draw_group;
use super::lighting::ViewLighting;
use crate::abi::{UNIFORM_STRIDE, ViewUniform};
use crate::gpu::{GrowableBuffer, Recorder, filled, uniform, whole};

impl ParticleRenderer {
    /// Draws one degenerate triangle with each installed material pass, to one pixel of each target.
    /// A driver specialises shaders for their textures, so the real ones are bound, and passes that
    /// read the scene's depth or write no colour are left out.
    pub fn precompile(&self, gpu: &mut Recorder) {
        let device = gpu.device;
        let storage = GrowableBuffer::new(device, "placeholder");
        let [batch, view] = [UNIFORM_STRIDE as usize, size_of::<ViewUniform>()]
            .map(|bytes| uniform(device, "motes placeholder", &vec![0; bytes]));
        // The draw is indirect, as real ones are, so that wgpu's own validation shader is compiled too.
        let triangle =
            DrawIndirectArgs { vertex_count: 3, instance_count: 1, ..Default::default() };
        let arguments =
            filled(device, "motes placeholder", triangle.as_bytes(), BufferUsages::INDIRECT);

        for (index, target) in self
            .builder
            .targets()
            .into_iter()
            .enumerate()
            .filter(|(_, target)| target.draws_colour())
        {
            let mut lighting = ViewLighting::new(device, target.cascades);
            lighting.prepare(gpu, &self.builder, glam::Vec3::ZERO);
            let colour = one_pixel(device, target.format, target.samples);
            let depth = target.depth.map(|format| one_pixel(device, format, target.samples));
            let mut pass = gpu.encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                label: Some("motes precompile"),
                color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                    view: &colour,
                    depth_slice: None,
                    resolve_target: None,
                    ops: Default::default(),
                })],
                depth_stencil_attachment: depth.as_ref().map(|view| {
                    wgpu::RenderPassDepthStencilAttachment {
                        view,
                        depth_ops: Some(Default::default()),
                        stencil_ops: None,
                    }
                }),
                ..Default::default()
            });
            pass.set_bind_group(2, &lighting.group, &[]);
            pass.set_bind_group(3, &self.builder.all_redrawn, &[]);
            for drawable in
                self.drawables.values().filter(|drawable| !drawable.renderer().material.distorts())
            {
                let passes = drawable.targets[index].passes.iter();
                for material_pass in passes.filter(|pass| pass.scene_samples.is_none()) {
                    let mut buffers = Vec::from(
                        ["records", "order", "vertices"].map(|name| whole(name, &storage)),
                    );
                    buffers.extend([
                        whole("batch", &batch),
                        whole("view_uniform", &view),
                        whole("billboard", &drawable.uniform),
                        whole("shading", &material_pass.uniform),
                    ]);
                    let group =
                        draw_group(device, self.builder.layouts.batch(None), &buffers, None);
                    pass.set_pipeline(&material_pass.pipeline);
                    pass.set_bind_group(
                        1,
                        &material_pass.textures(&self.builder, &self.host_textures, 0.0),
                        &[],
                    );
                    pass.set_bind_group(0, &group, &[0]);
                    pass.draw_indirect(&arguments, 0);
                }
            }
        }
    }
}

fn one_pixel(device: &Device, format: TextureFormat, sample_count: u32) -> TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("motes placeholder"),
        size: wgpu::Extent3d::default(),
        mip_level_count: 1,
        sample_count,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}
