//! Code shared by the examples that have no window. `headless.rs` shows the same steps in full.

use motes::{Camera, Gpu, Particles, View, wgpu};

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;

/// Draws the last update's particles on black, and saves the picture.
pub fn save(
    gpu: &Gpu,
    particles: &mut Particles,
    view: &mut View,
    camera: &Camera,
    path: &str,
) -> Result<()> {
    let [width, height] = camera.viewport;
    let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: FORMAT,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
    });
    gpu.submit(|encoder| {
        particles.prepare(encoder, view, camera)?;
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &texture.create_view(&Default::default()),
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations {
                    load: wgpu::LoadOp::Clear(wgpu::Color::BLACK),
                    store: wgpu::StoreOp::Store,
                },
            })],
            ..Default::default()
        });
        particles.draw(&mut pass, view)
    })?;
    image::save_buffer(
        path,
        gpu.read_image(&texture)?.rgba(),
        width,
        height,
        image::ColorType::Rgba8,
    )?;
    println!("wrote {path}");
    Ok(())
}
