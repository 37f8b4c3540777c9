//! Takes pictures of an effect as it plays, with no window.

use anyhow::Result;
use image::RgbaImage;
use motes::effect::Stepping;
use motes::glam::{Vec3, Vec4};
use motes::{Camera, Effect, Gpu};

use crate::args::{Looking, Playing};
use crate::canvas::{Canvas, Style};
use crate::player::{OnGpu, Player};

/// The flags of the commands that take pictures.
#[derive(clap::Args)]
pub struct Shooting {
    /// Let linear colours beyond 1 glow, as they do in the window
    #[arg(long)]
    bloom: bool,
    #[command(flatten)]
    splatting: crate::args::Splatting,
    #[command(flatten)]
    pub looking: Looking,
    #[command(flatten)]
    pub playing: Playing,
}

pub struct Studio {
    player: OnGpu,
    canvas: Canvas,
    camera: Camera,
    bloom: bool,
    /// Seconds played.
    time: f64,
}

impl Studio {
    pub fn new(gpu: &Gpu, effect: &Effect, camera: Camera, flags: &Shooting) -> Result<Self> {
        let (style, playing) = (Style::new(effect, flags.splatting.splats()), &flags.playing);
        let mut player =
            OnGpu::new(gpu.clone(), style.target(), effect, playing.node(), playing.seed)?;
        // A camera that only frames the effect could be beyond all its levels of detail.
        player.particles.set_camera(flags.looking.eye)?;
        let canvas = Canvas::new(&gpu.device, style, camera.viewport);
        Ok(Self { player, canvas, camera, bloom: flags.bloom, time: 0.0 })
    }

    /// In short frames, so that a moving instance leaves an even trail.
    pub fn play_to(&mut self, time: f64) -> Result<&mut Self> {
        let frames = ((time - self.time) / f64::from(Stepping::STANDARD) - 1e-3).ceil().max(1.0);
        for _ in 0..frames as u64 {
            self.player.frame(((time - self.time) / frames) as f32)?;
        }
        self.time = time;
        Ok(self)
    }

    /// `background` is sRGB with straight alpha, as the picture is.
    pub fn picture(&mut self, background: Vec4) -> Result<RgbaImage> {
        let OnGpu { gpu, particles, view, .. } = &mut self.player;
        gpu.submit(|encoder| particles.prepare(encoder, view, &self.camera))?;
        let mut over = |colour| {
            gpu.submit(|encoder| {
                (self.canvas.draw(encoder, (particles, view), Some(colour), None))
                    .map(|()| self.canvas.develop(encoder, self.bloom))
            })?;
            self.canvas.read(gpu)
        };
        if background.w == 1.0 {
            return over(background.truncate());
        }
        // Coverage is how little the backdrop shows through, which suits every kind of blending.
        let (mut picture, on_white) = (over(Vec3::ZERO)?, over(Vec3::ONE)?);
        let behind = (background.truncate() * background.w).extend(background.w);
        for (pixel, white) in picture.pixels_mut().zip(on_white.pixels()) {
            let [black, white] = [&*pixel, white].map(|own| premultiplied(*own).truncate());
            let through = (white - black).min_element().clamp(0.0, 1.0);
            *pixel = straight(black.extend(1.0 - through) + behind * through);
        }
        Ok(picture)
    }
}

pub fn premultiplied(pixel: image::Rgba<u8>) -> Vec4 {
    let colour = Vec4::from(pixel.0.map(f32::from)) / 255.0;
    (colour.truncate() * colour.w).extend(colour.w)
}

pub fn straight(premultiplied: Vec4) -> image::Rgba<u8> {
    let colour = (premultiplied.truncate() / premultiplied.w.max(1e-6)).extend(premultiplied.w);
    colour.to_array().map(|channel| (channel * 255.0).round() as u8).into()
}
