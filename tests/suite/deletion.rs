//! Freed buffers and textures are destroyed, but only after the commands that use them.

use motes::*;

use crate::support::*;

/// Whether the device refuses a command that uses `buffer`.
fn is_destroyed(gpu: &Gpu, buffer: &wgpu::Buffer) -> bool {
    let scope = gpu.device.push_error_scope(wgpu::ErrorFilter::Validation);
    gpu.submit(|encoder| encoder.clear_buffer(buffer, 0, None));
    pollster::block_on(scope.pop()).is_some_and(|error| error.to_string().contains("destroyed"))
}

#[test]
fn a_freed_buffer_is_destroyed_once_every_earlier_encoder_has_run_or_been_dropped() {
    // Other tests' encoders would delay the destruction.
    let (gpu, mut particles) = (&*GPU, cold_engine());
    let id = particles.add(&ron("templates: [(renderers: [Light()])], emitters: [()]")).unwrap();
    particles.spawn(id, Transform::IDENTITY).unwrap();
    advance(&mut particles, 0.1);
    for submits in [true, false] {
        let mut view = particles.view(plain_target()).unwrap();
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        particles.prepare(&mut encoder, &mut view, &flat_camera()).unwrap();
        let lights = view.lights().next().unwrap().clone();
        drop(view);
        advance(&mut particles, 0.1);
        gpu.wait().unwrap();
        assert!(!is_destroyed(gpu, &lights));
        gpu.queue.submit(submits.then(|| encoder.finish()));
        // Another test's thread may be the one that runs the callback.
        assert!((0..10_000).any(|_| gpu.wait().is_ok() && is_destroyed(gpu, &lights)));
    }
}

#[test]
fn a_draw_can_be_submitted_after_all_that_it_uses_has_been_freed() {
    let mut particles = cold_engine();
    let id = particles.add(&ron("templates: [(size: 8, renderers: [Billboard(), Model()])], emitters: [(emission: Burst(1))]")).unwrap();
    particles.spawn(id, Transform::IDENTITY).unwrap();
    advance(&mut particles, 0.1);
    let mut view = particles.view(plain_target()).unwrap();
    let expected = draw_all(&mut particles, &mut view, &flat_camera());
    GPU.wait().unwrap();
    let colour = attachment(wgpu::TextureFormat::Rgba8Unorm);
    GPU.submit(|encoder| {
        particles.draw(&mut colour_pass(encoder, &colour), &view).unwrap();
        drop((particles, view));
    });
    let lit = GPU
        .read_image(&colour)
        .unwrap()
        .rgba()
        .chunks(4)
        .filter(|pixel| pixel[..3] != [0; 3])
        .count();
    assert!(lit > 0 && lit == expected.lit());
}
