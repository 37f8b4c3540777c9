//! The smallest complete host: plays a third of a second of the explosion, and saves the last
//! frame as `headless.png`. A game makes the same calls with its own device and render target.

use motes::glam::{Vec3, vec3};
use motes::{Camera, Gpu, Library, Particles, Target, Transform, wgpu};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let gpu = Gpu::open()?;
    let (format, [width, height]) = (wgpu::TextureFormat::Rgba8Unorm, [640, 480]);
    let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
    });

    // Do this once, while loading. Pipelines are built here, and never in a frame.
    let mut particles = Particles::new(&gpu.device, &gpu.queue)?;
    let mut view = particles.view(Target::new(format))?;
    let explosion = particles.add(&Library::builtin().effect("explosion")?)?;
    particles.spawn(explosion, Transform::IDENTITY)?;
    let camera = Camera::look_at(vec3(0.0, 4.0, 24.0), Vec3::ZERO, [width, height]);

    for _frame in 0..20 {
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        particles.update(&mut encoder, 1.0 / 60.0)?;
        particles.prepare(&mut encoder, &mut view, &camera)?;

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
        particles.draw(&mut pass, &view)?;
        drop(pass);
        gpu.queue.submit([encoder.finish()]);
    }

    // Save only RGB. A script's material blends alpha like colour, so alpha need not be coverage.
    let rgba = gpu.read_image(&texture)?;
    let rgb: Vec<u8> = rgba.rgba().chunks(4).flat_map(|pixel| &pixel[..3]).copied().collect();
    image::save_buffer("headless.png", &rgb, width, height, image::ColorType::Rgb8)?;
    println!("wrote headless.png");
    Ok(())
}
