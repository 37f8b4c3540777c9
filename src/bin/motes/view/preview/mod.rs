//! Plays the effect on the GPU, and renders the picture that the window shows.

mod backdrop;
mod loading;
mod orbit;
mod player;
mod snapshots;
mod stats;

use anyhow::{Context, Result};
use motes::glam::Vec3;
use motes::{Effect, Error, Gpu, View, effect::Image, wgpu};

use super::ViewArgs;
use crate::auto_frame::AutoFrame;

use crate::framebuffer::{Framebuffer, TargetConfig};
use crate::stage::{StageChoice, StageLayout};
use backdrop::Backdrop;
pub use backdrop::grid_scale;
use loading::{FRAMED_SECONDS, Loading};
pub use orbit::Orbit;
pub use player::PreviewPlayer;
use stats::Stats;

pub const BACKGROUNDS: [(&str, [u8; 3]); 5] = [
    ("Night", [14, 14, 18]),
    ("Black", [0; 3]),
    ("Grey", [110; 3]),
    ("Sky", [135, 175, 220]),
    ("White", [255; 3]),
];

pub struct Preview<'a> {
    pub gpu: Gpu,
    pub args: &'a ViewArgs,
    /// The playing effect's volumes, with their grids.
    pub volumes: Vec<motes::effect::Volume>,
    /// The effect that is playing, with its muted parts left out.
    pub effect: Effect,
    pub player: PreviewPlayer,
    pub stats: Stats,
    pub orbit: Orbit,
    /// The picture's size in pixels.
    pub size: [u32; 2],
    /// The background colour, in sRGB.
    pub background: [u8; 3],
    pub grid: bool,
    pub bloom: bool,
    /// Whether the picture shows how many layers cover each pixel.
    pub overdraw: bool,
    loading: Loading,
    pub stage: StageChoice,
    layout: StageLayout,
    pub measures_bounds: bool,
    /// Whether the picture has stood still for a while, because the driver has not finished a frame.
    pub is_stalled: bool,
    /// `None` until an effect is loaded.
    targets: Option<PreviewTargets>,
}

/// Everything that must be rebuilt when the `TargetConfig` changes.
struct PreviewTargets {
    config: TargetConfig,
    view: View,
    framebuffer: Framebuffer,
    backdrop: Backdrop,
}

impl<'a> Preview<'a> {
    pub fn new(gpu: &Gpu, args: &'a ViewArgs) -> Result<Self> {
        Ok(Self {
            gpu: gpu.clone(),
            args,
            volumes: Vec::new(),
            effect: Effect::default(),
            player: PreviewPlayer::new(gpu, args.playback.placement(), args.playback.seed)?,
            stats: Stats::default(),
            orbit: Orbit::new(Vec3::ONE, Vec3::ZERO),
            size: [1, 1],
            background: BACKGROUNDS[0].1,
            grid: true,
            bloom: true,
            overdraw: false,
            loading: Loading::default(),
            stage: StageChoice::None,
            layout: StageLayout::default(),
            measures_bounds: false,
            is_stalled: false,
            targets: None,
        })
    }

    /// The stage is left out of the overdraw view.
    fn shown_stage(&self) -> StageChoice {
        if self.overdraw { StageChoice::None } else { self.stage }
    }

    /// Makes the targets again if the effect or the stage needs others.
    fn update_targets(&mut self) -> Result<()> {
        let config = TargetConfig::new(&self.effect, &self.args.drawing, self.loading.stage);
        if self.targets.as_ref().is_none_or(|targets| targets.config != config) {
            let mut view = self.player.particles.view(config.target())?;
            view.set_lighting(config.lighting())?;
            self.targets = Some(PreviewTargets {
                config,
                view,
                framebuffer: Framebuffer::new(
                    &self.gpu,
                    &mut self.player.particles,
                    config,
                    self.size,
                )?,
                backdrop: Backdrop::new(&self.gpu.device, config.format),
            });
        }
        Ok(())
    }

    /// Moves the camera so that it sees every instance.
    pub fn frame_all(&mut self) -> Result<()> {
        let (eye, target) =
            AutoFrame::new(&self.effect, &self.args.playback, FRAMED_SECONDS)?.frame(self.size);
        let moved = self.home_offset();
        self.orbit = Orbit::new(eye + moved, target + moved);
        let corner = self.player.reach() * std::f32::consts::SQRT_2;
        self.orbit.distance += corner / (motes::Camera::FIELD_OF_VIEW / 2.0).tan();
        Ok(())
    }

    /// How far the first instance has been dragged.
    pub fn home_offset(&self) -> Vec3 {
        self.player.placement.transform.translation
            - self.args.playback.placement().transform.translation
    }

    /// Until there is an effect, frames would only slow its build.
    pub fn is_moving(&self) -> bool {
        self.player.effect.is_some() && (self.player.is_moving() || self.is_loading())
    }

    /// Plays `elapsed` seconds, and draws the picture.
    pub fn frame(&mut self, elapsed: f32) -> Result<()> {
        let Self { gpu, player, stats, orbit, targets: Some(targets), .. } = self else {
            return Ok(());
        };
        let size =
            self.size.map(|side| side.clamp(1, gpu.device.limits().max_texture_dimension_2d));
        let resized = size != targets.framebuffer.size();
        if resized {
            targets.framebuffer.resize(size);
        }
        player.particles.set_camera(Some(orbit.eye()))?;
        let queries = stats.begin(gpu, &mut player.particles, elapsed)?;
        let background = Vec3::from(self.background.map(f32::from)) / 255.0;

        gpu.submit(|encoder| {
            player.update(encoder, elapsed)?;
            if !player.seeking || resized {
                targets.framebuffer.prepare(
                    encoder,
                    (&mut player.particles, &mut targets.view),
                    &orbit.camera(size),
                    self.layout,
                )?;
                if self.grid && targets.config.stage == StageChoice::None {
                    targets.backdrop.draw(
                        gpu,
                        encoder,
                        targets.framebuffer.colour_target(),
                        orbit,
                        background,
                    );
                }
                let timestamps =
                    queries.as_ref().map(|query_set| wgpu::RenderPassTimestampWrites {
                        query_set,
                        beginning_of_pass_write_index: Some(0),
                        end_of_pass_write_index: Some(1),
                    });
                let clear = (!self.grid).then_some(background);
                targets.framebuffer.draw(
                    encoder,
                    (&player.particles, &mut targets.view),
                    clear,
                    timestamps,
                )?;
                queries.iter().for_each(|queries| stats.request_draw_time(gpu, encoder, queries));
                targets.framebuffer.resolve(encoder, self.bloom && !self.overdraw);
            }
            if let Some(first) = player.instances.first() {
                stats.sample_emitters(encoder, &mut player.particles, &self.effect, *first)?;
            }
            Ok(stats.request(
                encoder,
                (&mut player.particles, player.effect),
                self.measures_bounds,
                queries.is_some(),
            )?)
        })
    }

    pub fn picture(&self) -> Option<&wgpu::TextureView> {
        self.targets.as_ref().map(|targets| &targets.framebuffer.picture)
    }

    /// Reads the picture back. Even submitting that copy can wait for a software driver, so only the future does so.
    pub fn read_picture(&self) -> Result<impl Future<Output = Result<Image, Error>> + use<>> {
        let (gpu, picture) =
            (self.gpu.clone(), self.picture().context("nothing was drawn")?.clone());
        Ok(async move { gpu.request_image(picture.texture())?.wait_async().await })
    }

    /// The dispatches and draws in a frame, and the bytes of GPU memory in use.
    pub fn usage(&self) -> (u32, u32, u64) {
        let engine = self.player.particles.usage();
        let view = self.targets.as_ref().map(|targets| targets.view.usage()).unwrap_or_default();
        (
            engine.dispatches + view.dispatches,
            view.draws,
            engine.gpu_bytes + view.gpu_bytes + view.screen_bytes,
        )
    }
}
