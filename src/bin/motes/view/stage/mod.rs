//! The effect on the GPU, and the picture of it.

mod backdrop;
mod meter;
mod orbit;
mod player;

use std::path::Path;

use anyhow::{Context, Result};
use motes::glam::Vec3;
use motes::{Effect, Gpu, View, wgpu};

use super::{Args, workspace::Change};
use crate::canvas::{Canvas, Style};
use crate::files::{self, Inputs};
use crate::survey::Survey;
use backdrop::Backdrop;
pub use backdrop::grid_scale;
use meter::Meter;
pub use orbit::Orbit;
use player::Player;

pub const BACKGROUNDS: [(&str, [u8; 3]); 5] = [
    ("Night", [14, 14, 18]),
    ("Black", [0; 3]),
    ("Grey", [110; 3]),
    ("Sky", [135, 175, 220]),
    ("White", [255; 3]),
];

pub struct Stage<'a> {
    pub gpu: Gpu,
    args: &'a Args,
    /// As it plays, with its muted parts left out.
    pub effect: Effect,
    pub player: Player,
    pub meter: Meter,
    pub orbit: Orbit,
    /// The picture's, in pixels.
    pub size: [u32; 2],
    /// sRGB.
    pub background: [u8; 3],
    pub grid: bool,
    pub bloom: bool,
    pub measures_bounds: bool,
    /// From the first effect on.
    set: Option<Set>,
}

/// All that depends on the effect's style.
struct Set {
    style: Style,
    view: View,
    canvas: Canvas,
    backdrop: Backdrop,
}

impl<'a> Stage<'a> {
    pub fn new(gpu: &Gpu, args: &'a Args) -> Result<Self> {
        Ok(Self {
            gpu: gpu.clone(),
            args,
            effect: Effect::default(),
            player: Player::new(gpu, args.playing.node(), args.playing.seed)?,
            meter: Meter::default(),
            orbit: Orbit::new(Vec3::ONE, Vec3::ZERO),
            size: [1, 1],
            background: BACKGROUNDS[0].1,
            grid: true,
            bloom: true,
            measures_bounds: false,
            set: None,
        })
    }

    /// If this fails, the last effect plays on.
    pub fn put_on(&mut self, Change { effect, another }: &Change) -> Result<()> {
        if *another {
            let survey = Survey::new(effect, &self.args.playing, 10.0)?;
            let (eye, target) = self.args.looking.place(|| Ok(survey.frame(self.size)))?;
            self.player.start(effect, survey.end)?;
            self.orbit = Orbit::new(eye, target);
            self.player.spacing = survey.width();
            self.player.node = self.args.playing.node();
            self.player.seek(0.0);
        } else {
            self.player.replace(effect)?;
        }
        self.effect = effect.clone();

        let style = Style::new(effect, self.args.splatting.splats());
        if self.set.as_ref().is_none_or(|set| set.style != style) {
            self.set = Some(Set {
                style,
                view: self.player.particles.view(style.target())?,
                canvas: Canvas::new(&self.gpu.device, style, self.size),
                backdrop: Backdrop::new(&self.gpu.device, style.format),
            });
        }
        Ok(())
    }

    /// Turns the camera to take in every instance.
    pub fn frame_all(&mut self) -> Result<()> {
        let (eye, target) = Survey::new(&self.effect, &self.args.playing, 10.0)?.frame(self.size);
        let moved = self.home_offset();
        self.orbit = Orbit::new(eye + moved, target + moved);
        let corner = self.player.reach() * std::f32::consts::SQRT_2;
        self.orbit.distance += corner / (motes::Camera::FIELD_OF_VIEW / 2.0).tan();
        Ok(())
    }

    /// How far the first instance has been dragged.
    pub fn home_offset(&self) -> Vec3 {
        self.player.node.transform.translation - self.args.playing.node().transform.translation
    }

    pub fn is_moving(&self) -> bool {
        self.player.is_moving()
    }

    /// Plays `elapsed` seconds, and draws the picture.
    pub fn frame(&mut self, elapsed: f32) -> Result<()> {
        let Self { gpu, player, meter, orbit, set: Some(set), .. } = self else { return Ok(()) };
        let size =
            self.size.map(|side| side.clamp(1, gpu.device.limits().max_texture_dimension_2d));
        let resized = size != set.canvas.size();
        if resized {
            set.canvas.resize(size);
        }
        player.particles.set_camera(Some(orbit.eye()))?;
        let queries = meter.begin(gpu, &mut player.particles, elapsed)?;
        let background = Vec3::from(self.background.map(f32::from)) / 255.0;

        gpu.submit(|encoder| {
            player.update(encoder, elapsed)?;
            if !player.seeking || resized {
                player.particles.prepare(encoder, &mut set.view, &orbit.camera(size))?;
                if self.grid {
                    set.backdrop.paint(gpu, encoder, set.canvas.ground(), orbit, background);
                }
                let timestamps =
                    queries.as_ref().map(|query_set| wgpu::RenderPassTimestampWrites {
                        query_set,
                        beginning_of_pass_write_index: Some(0),
                        end_of_pass_write_index: Some(1),
                    });
                let clear = (!self.grid).then_some(background);
                set.canvas.draw(encoder, (&player.particles, &set.view), clear, timestamps)?;
                queries.iter().for_each(|queries| meter.ask_drawing(gpu, encoder, queries));
                set.canvas.develop(encoder, self.bloom);
            }
            Ok(meter.ask(
                encoder,
                &mut player.particles,
                self.measures_bounds,
                queries.is_some(),
            )?)
        })
    }

    pub fn picture(&self) -> Option<&wgpu::TextureView> {
        self.set.as_ref().map(|set| &set.canvas.picture)
    }

    pub fn save_picture(&self, path: &Path, inputs: &Inputs) -> Result<()> {
        files::write_png(path, inputs, || {
            self.set.as_ref().context("nothing was drawn")?.canvas.read(&self.gpu)
        })
    }

    /// Dispatches and draws in a frame, and bytes held.
    pub fn usage(&self) -> (u32, u32, u64) {
        let engine = self.player.particles.usage();
        let view = self.set.as_ref().map(|set| set.view.usage()).unwrap_or_default();
        (
            engine.dispatches + view.dispatches,
            view.draws,
            engine.gpu_bytes + view.gpu_bytes + view.screen_bytes,
        )
    }
}
