//! Checks the pixels that the indirect draws produce against the reference's quads.
//!
//! Every quad must add [`RED_PER_QUAD`] to the red of its pixels, so that red counts the quads that cover a pixel.

use glam::{Vec2, Vec3, Vec3Swizzles, uvec2};

use super::Difference;
use crate::effect::Image;
use crate::{Camera, Error, Gpu, Particles, Quad, Reference, Splats, Target};

const RED_PER_QUAD: u8 = 8;
pub(super) const SIDE: u32 = 256;
pub(super) const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
/// A pixel centre within this many pixels of an edge may fall on either side, because a rasteriser may snap corners to
/// sixteenths of a pixel.
pub(super) const MARGIN: f32 = 0.125;

/// Draws the particles as quads and then as splats, and checks both pictures.
pub(super) async fn compare(
    gpu: &Gpu,
    particles: &mut Particles,
    reference: &Reference,
) -> Result<Result<(), Difference>, Error> {
    let camera = Camera::look_at(Vec3::Z * 120.0, Vec3::ZERO, [SIDE; 2]);
    let expected = coverage(&reference.quads(&camera)?, &camera);
    for (splats, drawn_as) in [(Splats::Never, "quads"), (Splats::Always, "splats")] {
        let image = draw(gpu, particles, &camera, Target::new(FORMAT).with_splats(splats)).await?;
        let counts = image
            .rgba()
            .iter()
            .step_by(4)
            .map(|red| red.saturating_add(RED_PER_QUAD / 2) / RED_PER_QUAD);
        for ((found, [least, most]), pixel) in counts.zip(&expected).zip(0..) {
            if !(least..=most).contains(&&found) {
                let message = format!("{found} {drawn_as} cover it, not {least} to {most}");
                let place = format!("pixel {}, {}", pixel % SIDE, pixel / SIDE);
                return Ok(Err(Difference::new("coverage", message).within(place)));
            }
        }
    }
    Ok(Ok(()))
}

/// For each pixel, the fewest and the most quads that can cover it.
fn coverage(quads: &[Quad], camera: &Camera) -> Vec<[u8; 2]> {
    let mut counts = vec![[0u8; 2]; (SIDE * SIDE) as usize];
    for (pixel, inside) in quads.iter().flat_map(|quad| pixels_near(quad, camera)) {
        let [least, most] = &mut counts[pixel];
        *least = least.saturating_add((inside > MARGIN).into());
        *most = most.saturating_add((inside > -MARGIN).into());
    }
    counts
}

/// The index of each pixel around a quad, and how many pixels its centre lies inside the nearest edge.
pub(super) fn pixels_near(
    quad: &Quad,
    camera: &Camera,
) -> impl Iterator<Item = (usize, f32)> + use<> {
    let to_clip = camera.projection * camera.view;
    let on_screen =
        |corner| (to_clip.project_point3(corner).xy() * Vec2::new(0.5, -0.5) + 0.5) * SIDE as f32;
    // The corners in clockwise order, with y pointing down.
    let corners = [0, 1, 3, 2].map(|corner| on_screen(quad.corners[corner]));
    let [low, high] =
        [Vec2::min, Vec2::max].map(|pick| corners.into_iter().fold(corners[0], pick).as_uvec2());
    let span = move |axis: usize| low[axis]..=high[axis].min(SIDE - 1);
    span(1).flat_map(move |y| span(0).map(move |x| uvec2(x, y))).map(move |pixel| {
        let inside = |side: usize| {
            let along = (corners[(side + 1) % 4] - corners[side]).normalize();
            along.perp_dot(pixel.as_vec2() + 0.5 - corners[side])
        };
        ((pixel.y * SIDE + pixel.x) as usize, (0..4).map(inside).fold(f32::MAX, f32::min))
    })
}

pub(super) async fn draw(
    gpu: &Gpu,
    particles: &mut Particles,
    camera: &Camera,
    target: Target,
) -> Result<Image, Error> {
    let mut view = particles.view(target)?;
    let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: Some("motes case"),
        size: wgpu::Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: FORMAT,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
    });
    let cleared = wgpu::RenderPassColorAttachment {
        view: &texture.create_view(&Default::default()),
        depth_slice: None,
        resolve_target: None,
        ops: Default::default(),
    };
    let pass = wgpu::RenderPassDescriptor {
        label: Some("motes case"),
        color_attachments: &[Some(cleared)],
        ..Default::default()
    };
    gpu.submit(|encoder| {
        particles.prepare(encoder, &mut view, camera)?;
        particles.draw(&mut encoder.begin_render_pass(&pass), &view)
    })?;
    gpu.request_image(&texture)?.wait_async().await
}
