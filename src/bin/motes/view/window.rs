//! The event loop, and the order of a frame.

use std::time::{Duration, Instant};

use anyhow::Result;
use motes::effect::Stepping;
use winit::application::ApplicationHandler;
use winit::event::{StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::window::WindowId;

use super::{ViewArgs, panels::Panels, preview::Preview, screen::Screen, workspace::Workspace};
use crate::output;

/// The time between frames while nothing moves, and so between checks for changed files.
const IDLE: Duration = Duration::from_millis(100);

pub struct App<'a> {
    args: &'a ViewArgs,
    workspace: Workspace<'a>,
    panels: Panels,
    /// `None` until the window opens.
    open: Option<(Preview<'a>, Screen)>,
    frames: u32,
    /// Until an effect has played, one that cannot be played ends the program.
    has_played: bool,

    last_frame: Option<Instant>,
    pub failure: Option<anyhow::Error>,
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.open.is_none() {
            let opened = Screen::open(events, self.args.size).and_then(|screen| {
                self.open = Some((Preview::new(&screen.gpu, self.args)?, screen));
                Ok(())
            });
            self.quit_on_failure(events, opened);
        }
    }

    fn new_events(&mut self, _: &ActiveEventLoop, cause: StartCause) {
        if let (Some((_, screen)), StartCause::ResumeTimeReached { .. }) = (&self.open, cause) {
            screen.window.request_redraw();
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some((_, screen)) = &mut self.open else { return };
        if event != WindowEvent::RedrawRequested {
            screen.take_event(&event);
        }
        match event {
            WindowEvent::CloseRequested => self.panels.ask_to_quit(&self.workspace),
            WindowEvent::Destroyed => events.exit(),
            WindowEvent::DroppedFile(path) => self.panels.drop_file(&path, &mut self.workspace),
            WindowEvent::RedrawRequested if !events.exiting() => {
                let drawn = self.frame(events);
                self.quit_on_failure(events, drawn);
            }
            _ => {}
        }
        if self.panels.quit {
            let closed = self.workspace.close();
            self.quit_on_failure(events, closed);
            events.exit();
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must go before the connection to the display does.
        self.open = None;
    }
}

impl<'a> App<'a> {
    pub fn new(args: &'a ViewArgs, workspace: Workspace<'a>) -> Self {
        Self {
            args,
            workspace,
            panels: Panels::default(),
            open: None,
            frames: 0,
            has_played: false,

            last_frame: None,
            failure: None,
        }
    }

    fn quit_on_failure(&mut self, events: &ActiveEventLoop, result: Result<()>) {
        if let Err(error) = result {
            self.failure.get_or_insert(error);
            events.exit();
        }
    }

    fn frame(&mut self, events: &ActiveEventLoop) -> Result<()> {
        let Some((preview, screen)) = &mut self.open else { return Ok(()) };
        events.set_control_flow(ControlFlow::wait_duration(IDLE));
        self.workspace.watch();
        let Some(surface) = screen.acquire()? else { return Ok(()) };
        let ui_frame = screen
            .lay_out(|ui, picture| self.panels.show(ui, picture, &mut self.workspace, preview));

        self.workspace.take_update().into_iter().for_each(|update| preview.load(update));
        match preview.continue_loading(self.workspace.waits) {
            Err(error) if !self.has_played => return Err(error),
            Err(error) => self.workspace.notices.edit_error = Some(output::describe(&error)),
            Ok(()) => self.has_played |= preview.player.effect.is_some(),
        }
        let now = Instant::now();
        let elapsed = self.last_frame.replace(now).map(|last| (now - last).as_secs_f32());
        preview
            .frame(elapsed.filter(|_| self.args.frames.is_none()).unwrap_or(Stepping::STANDARD))?;
        screen.present(surface, ui_frame, preview.picture());
        screen.set_title(title(&self.workspace, preview));
        if preview.is_moving() || self.workspace.is_loading() || screen.is_animating() {
            screen.window.request_redraw();
        }

        self.frames += 1;
        if self.args.frames.is_some_and(|last| self.frames >= last) {
            events.exit();
            if let Some(path) = &self.args.screenshot {
                preview.save_picture(path, &self.workspace.inputs())?;
            }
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
