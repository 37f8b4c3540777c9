//! The event loop, and the order of a frame.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use motes::effect::Stepping;
use web_time::Instant;
use winit::application::ApplicationHandler;
use winit::event::{StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::window::WindowId;

use super::relay::PictureRelay;
use super::{ViewArgs, panels::Panels, preview::Preview, screen::Screen, workspace::Workspace};
use crate::{files, framebuffer, output, platform};

/// The time between frames while nothing moves, and so between checks for changed files.
const IDLE: Duration = Duration::from_millis(100);
/// The time between checks for a picture from the preview's own device.
const POLL: Duration = Duration::from_millis(2);

/// The time that a frame of the preview may take before the window says why the picture stands still.
const STALL: Duration = Duration::from_secs(1);

pub struct App<'a> {
    args: &'a ViewArgs,
    pub workspace: Workspace<'a>,
    panels: Panels,
    /// `None` until the window opens.
    open: Option<(Preview<'a>, Screen)>,
    relay: Option<PictureRelay>,
    frames: u32,
    /// Whether an effect that cannot be played ends the program, as it does until one has played.
    pub quits_on_error: bool,
    /// Whether the user has done anything since the preview's last frame.
    has_input: bool,
    last_frame: Instant,
    last_preview_frame: Option<Instant>,
    pub failure: Option<anyhow::Error>,
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.open.is_none() {
            let opened = self.open_window(events);
            self.quit_on_failure(events, opened);
        }
    }

    fn new_events(&mut self, events: &ActiveEventLoop, cause: StartCause) {
        if let StartCause::ResumeTimeReached { .. } = cause {
            let woken = self.wake(events);
            self.quit_on_failure(events, woken);
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some((_, screen)) = &mut self.open else { return };
        if event != WindowEvent::RedrawRequested {
            screen.take_event(&event);
            self.has_input = true;
        }
        match event {
            WindowEvent::CloseRequested => self.panels.ask_to_quit(&self.workspace),
            WindowEvent::Destroyed => events.exit(),
            WindowEvent::DroppedFile(path) => self.drop_file(&path),
            WindowEvent::RedrawRequested if !events.exiting() => {
                let drawn = self.frame(events);
                self.quit_on_failure(events, drawn);
            }
            _ => {}
        }
        if self.panels.quit {
            self.panels.finish_screenshot(&mut self.workspace);
            let closed = self.workspace.close();
            self.quit_on_failure(events, closed);
            events.exit();
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must go before the connection to the display does.
        (self.relay, self.open) = (None, None);
    }
}

impl<'a> App<'a> {
    pub fn new(args: &'a ViewArgs, workspace: Workspace<'a>) -> Self {
        Self {
            args,
            workspace,
            panels: Panels::default(),
            open: None,
            relay: None,
            frames: 0,
            quits_on_error: true,
            has_input: false,
            last_frame: Instant::now(),
            last_preview_frame: None,
            failure: None,
        }
    }

    pub fn drop_file(&mut self, path: &Path) {
        self.panels.drop_file(path, &mut self.workspace);
    }

    fn open_window(&mut self, events: &ActiveEventLoop) -> Result<()> {
        let screen = Screen::new(platform::window::open(events, self.args.size)?)?;
        // A run of counted frames must draw every one.
        let separate = if self.args.frames.is_none() {
            platform::window::separate_gpu(&screen.gpu)?
        } else {
            None
        };
        self.relay = separate.as_ref().map(|gpu| PictureRelay::new(gpu, &screen.gpu));
        self.open =
            Some((Preview::new(separate.as_ref().unwrap_or(&screen.gpu), self.args)?, screen));
        Ok(())
    }

    fn quit_on_failure(&mut self, events: &ActiveEventLoop, result: Result<()>) {
        if let Err(error) = result {
            self.failure.get_or_insert(error);
            events.exit();
        }
    }

    fn is_preview_busy(&self) -> bool {
        self.relay.as_ref().is_some_and(PictureRelay::is_busy)
    }

    /// Asks for a frame, unless the last is recent and the preview has no new picture yet.
    fn wake(&mut self, events: &ActiveEventLoop) -> Result<()> {
        self.relay.iter_mut().try_for_each(PictureRelay::receive)?;
        let is_early = self.is_preview_busy() && self.last_frame.elapsed() < IDLE;
        events.set_control_flow(ControlFlow::wait_duration(if is_early { POLL } else { IDLE }));
        self.open
            .iter()
            .filter(|_| !is_early)
            .for_each(|(_, screen)| screen.window.request_redraw());
        Ok(())
    }

    fn frame(&mut self, events: &ActiveEventLoop) -> Result<()> {
        events.set_control_flow(ControlFlow::wait_duration(IDLE));
        self.last_frame = Instant::now();
        self.relay.iter_mut().try_for_each(PictureRelay::receive)?;
        self.workspace.watch();
        let is_stalled = self.is_preview_busy()
            && self.last_preview_frame.is_some_and(|last| last.elapsed() > STALL);
        let Some((preview, screen)) = &mut self.open else { return Ok(()) };
        preview.is_stalled = is_stalled;
        let Some(surface) = screen.acquire()? else { return Ok(()) };
        let ui_frame = screen
            .lay_out(|ui, picture| self.panels.show(ui, picture, &mut self.workspace, preview));
        self.workspace.take_update().into_iter().for_each(|update| preview.load(update));
        self.play()?;

        let is_busy = self.is_preview_busy();
        let Some((preview, screen)) = &mut self.open else { return Ok(()) };
        screen.present(
            surface,
            ui_frame,
            self.relay.as_ref().map_or(preview.picture(), |relay| relay.picture.as_ref()),
        );
        screen.set_title(title(&self.workspace, preview));
        if is_busy {
            events.set_control_flow(ControlFlow::wait_duration(POLL));
        }
        if (preview.is_moving() && !is_busy) || self.workspace.is_loading() || screen.is_animating()
        {
            screen.window.request_redraw();
        }

        self.frames += 1;
        if self.args.frames.is_some_and(|last| self.frames >= last) {
            events.exit();
            if let Some(path) = &self.args.screenshot {
                files::write_png(path, &self.workspace.inputs(), || {
                    framebuffer::opaque(&pollster::block_on(preview.read_picture()?)?)
                })?;
            }
        }
        Ok(())
    }

    /// Gives the preview a frame, unless its device is busy.
    fn play(&mut self) -> Result<()> {
        let (is_busy, elapsed) =
            (self.is_preview_busy(), self.last_preview_frame.map(|last| last.elapsed()));
        let Some((preview, _)) = &mut self.open else { return Ok(()) };
        // The frame that shows a relayed picture must not ask for another of a scene that stands still.
        let is_current = self.relay.is_some()
            && !preview.is_moving()
            && !self.has_input
            && elapsed.is_some_and(|elapsed| elapsed < IDLE);
        if is_busy || is_current {
            return Ok(());
        }
        match preview.continue_loading(self.workspace.waits) {
            Err(error) if self.quits_on_error => return Err(error),
            Err(error) => self.workspace.notices.edit_error = Some(output::describe(&error)),
            Ok(()) => self.quits_on_error &= preview.player.effect.is_none(),
        }
        (self.last_preview_frame, self.has_input) = (Some(Instant::now()), false);
        let elapsed = elapsed.filter(|_| self.args.frames.is_none());
        preview.frame(elapsed.map_or(Stepping::STANDARD, |elapsed| elapsed.as_secs_f32()))?;
        if let Some((relay, picture)) = self.relay.as_mut().zip(preview.picture()) {
            relay.request(picture);
        }
        Ok(())
    }
}

fn title(workspace: &Workspace, preview: &Preview) -> String {
    let (document, notices) = (&workspace.document, &workspace.notices);
    let states = [
        (preview.player.paused, ", paused"),
        (document.is_edited(), ", edited"),
        (notices.load_error.is_some() || notices.edit_error.is_some(), ", has errors"),
    ];
    let states: String =
        states.into_iter().filter_map(|(holds, words)| holds.then_some(words)).collect();
    let name = document.name.replace(char::is_control, " ");
    format!("motes: {name} ({} particles{states})", preview.stats.counts.live)
}
