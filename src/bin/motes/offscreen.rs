//! Renders an effect to images as it plays, with no window.

use std::collections::HashSet;

use anyhow::Result;
use image::RgbaImage;
use motes::effect::{Renderer, Sorting, Stepping};
use motes::glam::{Vec3, Vec4};
use motes::{Camera, Effect, Gpu};

use crate::args::{CameraArgs, PlaybackArgs};
use crate::framebuffer::{Framebuffer, TargetConfig};
use crate::player::{GpuPlayer, Player};

/// The flags that `render` and `bake` share.
#[derive(clap::Args)]
pub struct CaptureArgs {
    /// Let linear colours beyond 1 glow, as they do in the window
    #[arg(long)]
    bloom: bool,
    #[command(flatten)]
    splatting: crate::args::SplatArgs,
    #[command(flatten)]
    pub camera_args: CameraArgs,
    #[command(flatten)]
    pub playback: PlaybackArgs,
}

pub struct Offscreen {
    player: GpuPlayer,
    framebuffer: Framebuffer,
    camera: Camera,
    bloom: bool,
    /// Seconds played.
    time: f64,
}

impl Offscreen {
    pub fn new(gpu: &Gpu, effect: &Effect, camera: Camera, flags: &CaptureArgs) -> Result<Self> {
        let (config, playback) =
            (TargetConfig::new(effect, flags.splatting.splats()), &flags.playback);
        // A render adds no world fields, so their kernel need not be built.
        let mut effect = effect.clone();
        effect.templates.iter_mut().for_each(|template| template.channels = 0);
        let mut player = GpuPlayer::new(
            gpu.clone(),
            if sorts_renderers_together(&effect) {
                config.target()
            } else {
                config.target().with_slices(0)
            },
            &effect,
            playback.placement(),
            playback.seed,
        )?;
        // Levels of detail use only an explicit --eye, since an automatic camera could be beyond all of them.
        player.particles.set_camera(flags.camera_args.eye)?;
        let framebuffer = Framebuffer::new(&gpu.device, config, camera.viewport);
        Ok(Self { player, framebuffer, camera, bloom: flags.bloom, time: 0.0 })
    }

    /// Plays up to `time` seconds, in short frames so that a moving instance leaves an even trail.
    pub fn play_to(&mut self, time: f64) -> Result<&mut Self> {
        let frames = ((time - self.time) / f64::from(Stepping::STANDARD) - 1e-3).ceil().max(1.0);
        for _ in 0..frames as u64 {
            self.player.frame(((time - self.time) / frames) as f32)?;
        }
        self.time = time;
        Ok(self)
    }

    /// Renders the current frame. Both `background` and the result are sRGB with straight alpha.
    pub fn picture(&mut self, background: Vec4) -> Result<RgbaImage> {
        let GpuPlayer { gpu, particles, view, .. } = &mut self.player;
        gpu.submit(|encoder| particles.prepare(encoder, view, &self.camera))?;
        let mut over = |colour| {
            gpu.submit(|encoder| {
                (self.framebuffer.draw(encoder, (particles, view), Some(colour), None))
                    .map(|()| self.framebuffer.resolve(encoder, self.bloom))
            })?;
            self.framebuffer.read(gpu)
        };
        if background.w == 1.0 {
            return over(background.truncate());
        }
        // Alpha comes from the difference between drawing over black and over white, which works for every blend
        // mode.
        let (mut picture, on_white) = (over(Vec3::ZERO)?, over(Vec3::ONE)?);
        let behind = (background.truncate() * background.w).extend(background.w);
        for (pixel, white) in picture.pixels_mut().zip(on_white.pixels()) {
            let [black, white] = [&*pixel, white].map(|pixel| premultiplied(*pixel).truncate());
            let through = (white - black).min_element().clamp(0.0, 1.0);
            *pixel = straight(black.extend(1.0 - through) + behind * through);
        }
        Ok(picture)
    }
}

fn premultiplied(pixel: image::Rgba<u8>) -> Vec4 {
    let colour = Vec4::from(pixel.0.map(f32::from)) / 255.0;
    (colour.truncate() * colour.w).extend(colour.w)
}

fn straight(premultiplied: Vec4) -> image::Rgba<u8> {
    let colour = (premultiplied.truncate() / premultiplied.w.max(1e-6)).extend(premultiplied.w);
    colour.to_array().map(|channel| (channel * 255.0).round() as u8).into()
}

/// Whether the particles of two renderers may be sorted together. If not, a view of one instance needs no slices, and
/// starts sooner without their kernels.
fn sorts_renderers_together(effect: &Effect) -> bool {
    let sorted_layer = |renderer: &Renderer| {
        let ((layer, sorting), material) = renderer.order().zip(renderer.material())?;

        (sorting == Sorting::Auto && material.shows_order()).then_some(layer)
    };
    let renderers = effect.templates.iter().flat_map(|template| &template.renderers);
    let mut layers = HashSet::new();
    renderers.filter_map(sorted_layer).any(|layer| !layers.insert(layer))
}
