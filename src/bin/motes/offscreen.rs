//! Renders an effect to images as it plays, with no window.

use std::collections::HashSet;

use anyhow::Result;
use image::RgbaImage;
use motes::effect::{Renderer, Sorting, Stepping};
use motes::glam::{Vec3, Vec4};
use motes::{Camera, Effect, Gpu, Lighting};

use crate::args::{CameraArgs, PlaybackArgs};
use crate::framebuffer::{Framebuffer, TargetConfig};
use crate::player::{GpuPlayer, Player};
use crate::stage::{StageChoice, StageLayout};

/// The flags that `render` and `bake` share.
#[derive(clap::Args)]
pub struct CaptureArgs {
    /// Let linear colours beyond 1 glow, as they do in the window and on a stage
    #[arg(long)]
    bloom: bool,
    #[command(flatten)]
    drawing: crate::args::DrawingArgs,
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
    layout: StageLayout,
    /// Seconds played.
    time: f64,
}

impl Offscreen {
    pub fn new(
        gpu: &Gpu,
        effect: &Effect,
        camera: Camera,
        flags: &CaptureArgs,
        (stage, layout): (StageChoice, StageLayout),
    ) -> Result<Self> {
        let (config, playback) =
            (TargetConfig::new(effect, &flags.drawing, stage), &flags.playback);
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
        player.view.set_lighting(config.lighting())?;
        let framebuffer = Framebuffer::new(gpu, &mut player.particles, config, camera.viewport)?;
        Ok(Self {
            player,
            framebuffer,
            camera,
            bloom: flags.bloom || stage != StageChoice::None,
            layout,
            time: 0.0,
        })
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

    pub fn set_lighting(&mut self, lighting: Lighting) -> Result<()> {
        Ok(self.player.view.set_lighting(Some(lighting))?)
    }

    /// Draws the current frame over an sRGB colour.
    fn draw(&mut self, background: Vec3) -> Result<()> {
        let GpuPlayer { gpu, particles, view, .. } = &mut self.player;
        Ok(gpu.submit(|encoder| {
            self.framebuffer.prepare(encoder, (particles, view), &self.camera, self.layout)?;
            self.framebuffer
                .draw(encoder, (particles, view), Some(background), None)
                .map(|()| self.framebuffer.resolve(encoder, self.bloom))
        })?)
    }

    /// Returns the current frame's linear light over an sRGB colour. The effect's colours must be linear.
    pub fn light_over(&mut self, background: Vec3) -> Result<Vec<Vec3>> {
        self.draw(background)?;
        self.framebuffer.read_light()
    }

    /// Returns the light that the current frame adds, and as alpha the share of the background that it hides.
    pub fn premultiplied_light(&mut self) -> Result<Vec<Vec4>> {
        let pairs = self.light_over(Vec3::ZERO)?.into_iter().zip(self.light_over(Vec3::ONE)?);
        // The darkest channel is the most finely measured.
        let through =
            |black: Vec3, white: Vec3| (white - black)[black.min_position()].clamp(0.0, 1.0);
        Ok(pairs.map(|(black, white)| black.extend(1.0 - through(black, white))).collect())
    }

    /// Renders the current frame. Both `background` and the result are sRGB with straight alpha.
    pub fn picture(&mut self, background: Vec4) -> Result<RgbaImage> {
        let mut over = |colour| self.draw(colour).and_then(|()| self.framebuffer.read());
        if background.w == 1.0 {
            return over(background.truncate());
        }
        // Alpha comes from the difference between drawing over black and over white, which works for every blend
        // mode.
        let (mut picture, on_white) = (over(Vec3::ZERO)?, over(Vec3::ONE)?);
        let behind = (background.truncate() * background.w).extend(background.w);
        for (pixel, white) in picture.pixels_mut().zip(on_white.pixels()) {
            let [black, white] = [&*pixel, white].map(|pixel| colour_of(*pixel));
            let through = (white - black).min_element().clamp(0.0, 1.0);
            *pixel = straight(black.extend(1.0 - through) + behind * through);
        }
        Ok(picture)
    }
}

fn colour_of(pixel: image::Rgba<u8>) -> Vec3 {
    Vec3::from_slice(&pixel.0.map(f32::from)) / 255.0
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
