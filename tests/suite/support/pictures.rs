//! Ways to draw effects, and to look at the pictures.

use motes::glam::{Vec2, Vec3, Vec4, camera::rh::proj::directx};
use motes::wgpu::{self, TextureFormat};
use motes::*;

use super::{GPU, advance, assert_near3, engine, load_clean, png};

/// Draws effects to a 16-pixel square picture of x and y from −8 to 8, seen from z = 10. Depth is 0.5 at z = 0.
pub struct Offscreen {
    particles: Particles,
    pub format: TextureFormat,
    pub background: Vec4,
    pub reversed_depth: bool,
    pub cleared_depth: f32,
    /// The depth of a scene for soft particles.
    pub scene_depth: Option<f32>,
    pub splats: Splats,
    /// Gives the view its lights before it is prepared.
    pub configure: Box<dyn Fn(&mut View)>,
    /// Whether the picture is distorted after it is drawn.
    pub distorts: bool,
    /// The target, if it is not a plain one of `format`.
    pub target: Option<Target>,
}

#[derive(Clone, PartialEq, Debug)]
pub struct Picture(motes::effect::Image);

impl Picture {
    /// A pixel, counted from the top left, with channels from 0 to 1.
    pub fn at(&self, x: usize, y: usize) -> Vec4 {
        Vec4::from([0, 1, 2, 3].map(|c| f32::from(self.0.rgba()[(y * 16 + x) * 4 + c]) / 255.0))
    }

    /// How many pixels are not black.
    pub fn lit(&self) -> usize {
        self.0.rgba().chunks(4).filter(|pixel| pixel[..3] != [0; 3]).count()
    }

    #[track_caller]
    pub fn expect(&self, [x, y]: [usize; 2], rgb: [f32; 3]) {
        assert_near3(self.at(x, y).truncate(), rgb.into(), 2.0 / 255.0);
    }
}

impl Offscreen {
    pub fn new() -> Self {
        Self {
            particles: engine(),
            format: TextureFormat::Rgba8Unorm,
            background: Vec4::W,
            reversed_depth: false,
            cleared_depth: 1.0,
            scene_depth: None,
            splats: Splats::Never,
            configure: Box::new(|_| {}),
            distorts: false,
            target: None,
        }
    }

    /// Plays `effect` for a step, and draws it.
    pub fn render(&mut self, effect: &Effect) -> Picture {
        let (particles, depth) = (&mut self.particles, TextureFormat::Depth32Float);
        let id = particles.add(effect).unwrap();
        particles.spawn(id, Transform::IDENTITY).unwrap();
        advance(particles, 1.0 / 60.0);

        let target = self.target.unwrap_or(Target::new(self.format));
        let (target, [near, far]) = match self.reversed_depth {
            true => (target.with_reversed_depth(depth), [20.0, 0.0]),
            false => (target.with_depth(depth), [0.0, 20.0]),
        };
        let target = target.with_splats(self.splats);
        let mut camera = Camera::look_at(Vec3::Z * 10.0, Vec3::ZERO, [16, 16]);
        camera.projection = directx::orthographic(-8.0, 8.0, -8.0, 8.0, near, far);
        let mut view = particles
            .view(self.scene_depth.map_or(target, |_| target.with_scene_depth(1)))
            .unwrap();
        if let Some(value) = self.scene_depth {
            let scene = attachment(depth);
            GPU.submit(|encoder| {
                let scene = scene.create_view(&Default::default());
                let depth_stencil_attachment = Some(cleared(&scene, value));
                encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                    depth_stencil_attachment,
                    ..Default::default()
                });
            });
            view.set_scene_depth(&scene).unwrap();
        }
        (self.configure)(&mut view);
        let [colour, depth] = [self.format, depth].map(attachment);
        let [r, g, b, a] = self.background.to_array().map(f64::from);
        GPU.submit(|encoder| {
            particles.prepare(encoder, &mut view, &camera).unwrap();
            let store = wgpu::StoreOp::Store;
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                    view: &colour.create_view(&Default::default()),
                    depth_slice: None,
                    resolve_target: None,
                    ops: wgpu::Operations {
                        load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }),
                        store,
                    },
                })],
                depth_stencil_attachment: Some(cleared(
                    &depth.create_view(&Default::default()),
                    self.cleared_depth,
                )),
                ..Default::default()
            });
            particles.draw(&mut pass, &view).unwrap();
            drop(pass);
            if self.distorts {
                particles
                    .distort(encoder, &mut view, &colour.create_view(&Default::default()))
                    .unwrap();
            }
        });
        // An effect that stayed would have its pipelines built for every later target.
        particles.remove(id).unwrap();
        Picture(GPU.read_image(&colour).unwrap())
    }
}

pub fn srgb_to_linear(c: f32) -> f32 {
    if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) }
}

pub fn linear_to_srgb(c: f32) -> f32 {
    if c <= 0.003_130_8 { c * 12.92 } else { 1.055 * c.powf(1.0 / 2.4) - 0.055 }
}

pub fn cleared(view: &wgpu::TextureView, depth: f32) -> wgpu::RenderPassDepthStencilAttachment<'_> {
    let depth_ops =
        Some(wgpu::Operations { load: wgpu::LoadOp::Clear(depth), store: wgpu::StoreOp::Store });
    wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None }
}

pub fn attachment(format: TextureFormat) -> wgpu::Texture {
    square_texture(format, 1, 16)
}

pub fn square_texture(format: TextureFormat, sample_count: u32, side: u32) -> wgpu::Texture {
    let copied = if sample_count == 1 {
        wgpu::TextureUsages::COPY_SRC | wgpu::TextureUsages::COPY_DST
    } else {
        wgpu::TextureUsages::empty()
    };
    GPU.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: side, height: side, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT
            | copied
            | wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    })
}

/// The camera of [`Offscreen`], with depth that is not reversed.
pub fn flat_camera() -> Camera {
    let mut camera = Camera::look_at(Vec3::Z * 10.0, Vec3::ZERO, [16, 16]);
    camera.projection = directx::orthographic(-8.0, 8.0, -8.0, 8.0, 0.0, 20.0);
    camera
}

/// The target that `draw_picture` draws to.
pub fn plain_target() -> Target {
    Target::new(TextureFormat::Rgba8Unorm)
}

/// Begins a pass that clears `colour` and draws into it, with no depth attachment.
pub fn colour_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    colour: &wgpu::Texture,
) -> wgpu::RenderPass<'a> {
    let attached = wgpu::RenderPassColorAttachment {
        view: &colour.create_view(&Default::default()),
        depth_slice: None,
        resolve_target: None,
        ops: Default::default(),
    };
    let descriptor =
        wgpu::RenderPassDescriptor { color_attachments: &[Some(attached)], ..Default::default() };
    encoder.begin_render_pass(&descriptor)
}

/// Prepares a view that was made for `plain_target`, and lets `draw` draw into a black picture.
pub fn draw_picture(
    particles: &mut Particles,
    view: &mut View,
    camera: &Camera,
    draw: impl FnOnce(&mut Particles, &mut wgpu::RenderPass, &View),
) -> Picture {
    let colour = attachment(TextureFormat::Rgba8Unorm);
    GPU.submit(|encoder| {
        particles.prepare(encoder, view, camera).unwrap();
        draw(particles, &mut colour_pass(encoder, &colour), view);
    });
    Picture(GPU.read_image(&colour).unwrap())
}

pub fn draw_all(particles: &mut Particles, view: &mut View, camera: &Camera) -> Picture {
    draw_picture(particles, view, camera, |particles, pass, view| {
        particles.draw(pass, view).unwrap()
    })
}

/// A depth texture of 16 by 16 pixels with `samples` samples each, cleared to `depth`.
pub fn depth_texture(depth: f32, samples: u32) -> wgpu::Texture {
    let texture = square_texture(TextureFormat::Depth32Float, samples, 16);
    GPU.submit(|encoder| {
        let view = texture.create_view(&Default::default());
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            depth_stencil_attachment: Some(cleared(&view, depth)),
            ..Default::default()
        });
    });
    texture
}

/// The place of a pixel's centre on a quad that fills the picture of [`Offscreen`].
pub fn place_of([x, y]: [usize; 2]) -> Vec2 {
    (Vec2::new(x as f32, y as f32) + 0.5) / 16.0
}

/// An effect with encoded colours, and one still particle of size 16 for each of the `templates`' fields. It can name these
/// textures: `ramp.png`, whose red and green are `u` and `v`; `right.png` and `up.png`, which hold those vectors; and
/// `a.png` and `b.png`, which hold the colours [`A`] and [`B`]. `shade.wgsl` has the `code`.
pub fn still_life(templates: &[&str], code: &str) -> Effect {
    let named = |(nth, fields): (usize, &&str)| {
        format!(
            r#"(name: "{nth}", life: 1, speed: 0, {} {fields})"#,
            if fields.contains("size:") { "" } else { "size: 16," }
        )
    };
    let emitters: Vec<_> = (0..templates.len())
        .map(|nth| format!(r#"(template: "{nth}", emission: Burst(1))"#))
        .collect();
    let templates: Vec<_> = templates.iter().enumerate().map(named).collect();
    let text = format!(
        "(version: 2, colour_space: Encoded, templates: [{}], emitters: [{}])",
        templates.join(","),
        emitters.join(",")
    );
    let ramp: Vec<_> = (0..64 * 64)
        .map(|nth| [nth % 64, nth / 64].map(|at| (at * 4 + 2) as u8))
        .map(|[u, v]| [u, v, 0, 255])
        .collect();
    let flat = |colour: Vec4| png(1, &[(colour * 255.0).round().as_u8vec4().to_array()]);
    load_clean(&[
        ("a.ron", text.as_bytes()),
        ("shade.wgsl", code.as_bytes()),
        ("ramp.png", &png(64, &ramp)),
        ("right.png", &png(1, &[[255, 128, 255, 255]])),
        ("up.png", &png(1, &[[128, 255, 255, 255]])),
        ("a.png", &flat(A)),
        ("b.png", &flat(B)),
    ])
}

pub const A: Vec4 = Vec4::new(0.8, 0.6, 0.2, 1.0);
pub const B: Vec4 = Vec4::new(0.4, 0.2, 1.0, 0.6);
