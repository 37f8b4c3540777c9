//! `motes view`: effects in a window.

mod orbit;
mod screen;
mod show;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalPosition;
use winit::event::{ElementState, KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::{Key, NamedKey};
use winit::window::WindowId;

use crate::args::{self, Looking, Playing};
use crate::output;
use screen::Screen;
use show::Show;

const KEYS: &str = "Drag to orbit, scroll to zoom. Space pauses, R restarts, ← and → change the system, Esc quits.";

#[derive(clap::Parser)]
#[command(after_help = KEYS)]
pub struct Args {
    /// A .ron, .particle or .pu file, or a folder of them [default: the built-in effects]
    #[arg(value_name = "FILE|DIR")]
    path: Option<PathBuf>,
    /// The window's size at first, in pixels
    #[arg(long, value_name = "WxH", default_value = "960x600", value_parser = args::size)]
    size: [u32; 2],
    /// Quit after this many frames, each 1/60 s long whatever the clock says
    #[arg(long, value_name = "N")]
    frames: Option<u32>,
    /// Save the last frame as a .png
    #[arg(long, value_name = "FILE", requires = "frames")]
    screenshot: Option<PathBuf>,
    /// The compute rasteriser for small additive particles
    #[arg(long, default_value = "auto")]
    splat: args::Splat,
    #[command(flatten)]
    looking: Looking,
    #[command(flatten)]
    playing: Playing,
}

pub fn run(args: &Args) -> Result<()> {
    // Loaded first, so that bad input is reported even where there is no display.
    let show = Show::new(args)?;
    let events = EventLoop::new().ok().context(
        "cannot open a window: there is no display, or its libraries are missing\n\
         `motes render -o explosion.gif` needs none.",
    )?;
    output::say(KEYS);
    let mut app = App {
        args,
        show,
        screen: None,
        pointer: None,
        dragging: false,
        frames: 0,
        last_frame: None,
        failure: None,
    };
    events.run_app(&mut app)?;
    app.failure.map_or(Ok(()), Err)
}

struct App<'a> {
    args: &'a Args,
    show: Show<'a>,
    screen: Option<Screen>,
    pointer: Option<PhysicalPosition<f64>>,
    dragging: bool,
    frames: u32,
    last_frame: Option<Instant>,
    failure: Option<anyhow::Error>,
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.screen.is_none() {
            let opened =
                Screen::open(events, self.args.size).map(|screen| self.screen = Some(screen));
            self.quit_on_failure(events, opened);
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::KeyboardInput {
                event: KeyEvent { logical_key, state: ElementState::Pressed, .. },
                ..
            } => {
                self.press(events, &logical_key);
            }
            WindowEvent::MouseInput { button: MouseButton::Left, state, .. } => {
                self.dragging = state.is_pressed()
            }
            WindowEvent::CursorMoved { position, .. } => {
                if let Some(from) = self.pointer.replace(position).filter(|_| self.dragging) {
                    self.show
                        .orbit
                        .drag((position.x - from.x) as f32, (position.y - from.y) as f32);
                }
            }
            WindowEvent::MouseWheel { delta, .. } => self.show.orbit.zoom(match delta {
                MouseScrollDelta::LineDelta(_, lines) => lines,
                MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / 50.0,
            }),
            WindowEvent::RedrawRequested if !events.exiting() => {
                let drawn = self.redraw(events);
                self.quit_on_failure(events, drawn);
            }
            _ => {}
        }
    }

    fn about_to_wait(&mut self, _: &ActiveEventLoop) {
        if let Some(screen) = &self.screen {
            screen.window.request_redraw();
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must go before the connection to the display does.
        self.show.leave_gpu();
        self.screen = None;
    }
}

impl App<'_> {
    fn quit_on_failure(&mut self, events: &ActiveEventLoop, result: Result<()>) {
        if let Err(error) = result {
            self.failure.get_or_insert(error);
            events.exit();
        }
    }

    fn press(&mut self, events: &ActiveEventLoop, key: &Key) {
        match key.as_ref() {
            Key::Named(NamedKey::Escape) | Key::Character("q" | "Q") => events.exit(),
            Key::Named(NamedKey::Space) => self.show.paused = !self.show.paused,
            Key::Named(NamedKey::ArrowRight) => self.show.skip(1),
            Key::Named(NamedKey::ArrowLeft) => self.show.skip(-1),
            Key::Character("r" | "R") => self.show.restart(),
            _ => {}
        }
    }

    fn redraw(&mut self, events: &ActiveEventLoop) -> Result<()> {
        let Some(screen) = &mut self.screen else { return Ok(()) };
        let Some(frame) = screen.acquire()? else { return Ok(()) };
        // Building pipelines can take a while, which the effect should not play through.
        if self.show.get_ready(screen)? {
            self.last_frame = None;
        }
        let now = Instant::now();
        let elapsed = self.last_frame.replace(now).map(|last| (now - last).as_secs_f32());
        let dt = elapsed.filter(|_| self.args.frames.is_none()).unwrap_or(1.0 / 60.0);
        self.show.frame(screen, &frame.texture, dt)?;
        screen.present(frame);

        self.frames += 1;
        if self.args.frames.is_some_and(|last| self.frames >= last) {
            events.exit();
            if let Some(path) = &self.args.screenshot {
                output::write_file(path, |file| {
                    output::write_png(file, &self.show.picture(screen)?)
                })?;
            }
        }
        Ok(())
    }
}
