//! The system that is on show, and its neighbours in the library.

use anyhow::{Context, Result};
use motes::effect::Image;
use motes::glam::Vec3;
use motes::{Counts, Effect, Library, Readback, wgpu};

use super::{Args, orbit::Orbit, screen::Screen};
use crate::canvas::{Scene, Style};
use crate::player::{OnGpu, Player};
use crate::{args, output, render, survey::Survey};

const BACKGROUND: Vec3 = Vec3::new(0.03, 0.03, 0.04);
/// Seconds between the end of an effect and its next start.
const INTERMISSION: f32 = 0.5;

pub struct Show<'a> {
    pub orbit: Orbit,
    pub paused: bool,
    args: &'a Args,
    library: Library,
    /// An index into the library's names.
    current: usize,
    effect: Effect,
    /// Seconds after which the effect is over, if it ends.
    end: Option<f32>,
    time: f32,
    player: Option<OnGpu>,
    counts: Option<Readback<Counts>>,
    title: String,
}

impl<'a> Show<'a> {
    pub fn new(args: &'a Args) -> Result<Self> {
        let library = args.playing.loading.open(args.path.as_deref())?;
        let names = library.names();
        let playable = || names.iter().copied().find(|name| library.load(Some(name)).is_ok());
        let name = args.playing.system.as_deref().or_else(playable).or(names.first().copied());
        let effect = args::load(&library, name)?;
        let mut show = Self {
            orbit: Orbit::default(),
            paused: false,
            args,
            current: names.iter().position(|name| *name == effect.name).unwrap_or(0),
            library,
            effect: Effect::default(),
            end: None,
            time: 0.0,
            player: None,
            counts: None,
            title: String::new(),
        };
        show.put_on(effect)?;
        Ok(show)
    }

    fn put_on(&mut self, effect: Effect) -> Result<()> {
        let survey = Survey::new(&effect, &self.args.playing, 10.0)?;
        let (eye, target) = self.args.looking.place(|| Ok(survey.frame(self.args.size)))?;
        (self.orbit, self.end, self.effect) = (Orbit::new(eye, target), survey.end, effect);
        self.leave_gpu();
        Ok(())
    }

    /// Moves on to the next or the previous system that loads.
    pub fn skip(&mut self, direction: isize) {
        let count = self.library.names().len();
        for _ in 0..count {
            self.current = (self.current as isize + direction).rem_euclid(count as isize) as usize;
            let effect = args::load(&self.library, Some(self.library.names()[self.current]));
            match effect.and_then(|effect| self.put_on(effect)) {
                Ok(()) => return,
                Err(error) => output::complain(&error),
            }
        }
    }

    pub fn restart(&mut self) {
        self.time = f32::INFINITY;
    }

    pub fn leave_gpu(&mut self) {
        (self.player, self.counts, self.time) = (None, None, 0.0);
    }

    /// Puts the effect on the GPU if it is not there yet, and says whether it had to.
    pub fn get_ready(&mut self, screen: &Screen) -> Result<bool> {
        let (absent, playing) = (self.player.is_none(), &self.args.playing);
        if absent {
            let (gpu, target) = (
                screen.gpu.clone(),
                Style::new(&self.effect, self.args.splat).target(screen.format()),
            );
            self.player =
                Some(OnGpu::new(gpu, target, &self.effect, playing.node(), playing.seed)?);
        }
        Ok(absent)
    }

    pub fn frame(&mut self, screen: &Screen, texture: &wgpu::Texture, dt: f32) -> Result<()> {
        let Some(player) = &mut self.player else { return Ok(()) };
        if self.time > self.end.map_or(f32::MAX, |end| end + INTERMISSION) {
            player.restart()?;
            self.time = 0.0;
        }
        // A slow frame is not made up, or it would make the next one slower.
        let dt = if self.paused { 0.0 } else { dt.min(0.1) };
        self.time += dt;
        let camera = self.orbit.camera(screen.size());
        player.particles.set_camera(Some(camera.view.inverse().w_axis.truncate()))?;
        player.frame(dt)?;

        let OnGpu { gpu, particles, view, .. } = player;
        gpu.submit(|encoder| {
            self.counts.get_or_insert_with(|| particles.read_counts(encoder));
            particles.prepare(encoder, view, &camera)?;
            let style = Style::new(&self.effect, self.args.splat);
            screen.canvas.draw_to(
                texture,
                encoder,
                Scene { particles, view, style, background: BACKGROUND },
            )
        })?;
        self.update_title(screen)
    }

    fn update_title(&mut self, screen: &Screen) -> Result<()> {
        let Some(counts) = self.counts.as_mut().map_or(Ok(None), Readback::try_take)? else {
            return Ok(());
        };
        self.counts = None;
        let name = self.effect.name.replace(char::is_control, " ");
        let paused = if self.paused { ", paused" } else { "" };
        let title = format!("motes: {name} ({} particles{paused})", counts.live);
        if title != self.title {
            screen.window.set_title(&title);
            self.title = title;
        }
        Ok(())
    }

    /// The last frame again, offscreen.
    pub fn picture(&self, screen: &Screen) -> Result<Image> {
        let OnGpu { gpu, particles, view, .. } =
            self.player.as_ref().context("nothing was drawn")?;
        let scene = Scene {
            particles,
            view,
            style: Style::new(&self.effect, self.args.splat),
            background: BACKGROUND,
        };
        gpu.submit(|encoder| screen.canvas.draw(encoder, scene))?;
        let [width, height] = screen.size();
        let rgba = render::opaque(&gpu.read_image(&screen.canvas.colour)?);
        Image::new(width, height, rgba).context("the picture has the wrong size")
    }
}
