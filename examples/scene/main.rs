//! A small lit scene in a window, with its own renderer, reversed depth, multisampling, a lamp and shadows. The camera
//! orbits a campfire in snow, rain runs off a pavilion, and a click sets off an explosion. This file handles only the
//! window: `game.rs` has all the calls to motes.

mod game;
mod renderer;

use std::{sync::Arc, time::Instant};

use motes::glam::Vec2;
use motes::{Gpu, wgpu};
use winit::application::ApplicationHandler;
use winit::event::{ElementState, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

struct Running {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    gpu: Gpu,
    game: game::Game,
    cursor: Vec2,
    last_frame: Instant,
}

impl Running {
    fn start(events: &ActiveEventLoop) -> Result<Self> {
        let window =
            Arc::new(events.create_window(
                Window::default_attributes().with_title("motes: click the ground"),
            )?);
        let display = Box::new(events.owned_display_handle());
        let instance = wgpu::Instance::new(
            wgpu::InstanceDescriptor::new_with_display_handle_from_env(display),
        );
        let surface = instance.create_surface(window.clone())?;
        let gpu = Gpu::open_with(&instance, Some(&surface), |_| wgpu::Limits::default())?;
        let mut config = surface
            .get_default_config(&gpu.adapter, 1, 1)
            .ok_or("the window cannot be drawn to")?;
        let formats = surface.get_capabilities(&gpu.adapter).formats;
        config.format =
            formats.into_iter().find(|format| format.is_srgb()).unwrap_or(config.format);
        // Distortion copies the picture.
        config.usage |= wgpu::TextureUsages::COPY_SRC;
        let game = game::Game::new(&gpu, config.format)?;
        let mut running = Self {
            window,
            surface,
            config,
            gpu,
            game,
            cursor: Vec2::ZERO,
            last_frame: Instant::now(),
        };
        running.resize().map(|()| running)
    }

    fn resize(&mut self) -> Result<()> {
        let size = <[u32; 2]>::from(self.window.inner_size()).map(|side| side.max(1));
        [self.config.width, self.config.height] = size;
        self.surface.configure(&self.gpu.device, &self.config);
        self.game.resize(&self.gpu, size)
    }

    fn redraw(&mut self) -> Result<()> {
        self.window.request_redraw();
        let wgpu::CurrentSurfaceTexture::Success(output) = self.surface.get_current_texture()
        else {
            return self.resize();
        };
        let dt = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed();
        self.game.frame(&self.gpu, &output.texture, dt.as_secs_f32())?;
        self.gpu.queue.present(output);
        Ok(())
    }

    fn handle(&mut self, events: &ActiveEventLoop, event: WindowEvent) -> Result<()> {
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::Resized(_) => self.resize()?,
            WindowEvent::CursorMoved { position, .. } => {
                self.cursor = Vec2::new(position.x as f32, position.y as f32)
            }
            WindowEvent::MouseInput { state: ElementState::Pressed, .. } => {
                self.game.click(self.cursor)?
            }
            WindowEvent::RedrawRequested => self.redraw()?,
            _ => {}
        }
        Ok(())
    }
}

/// Holds `None` until the window opens, and then the running game or the error that ended it.
struct App(Option<Result<Running>>);

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.0.get_or_insert_with(|| Running::start(events));
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if let Some(Ok(running)) = &mut self.0
            && let Err(error) = running.handle(events, event)
        {
            self.0 = Some(Err(error));
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        if matches!(self.0, Some(Err(_))) {
            events.exit();
        }
    }
}

fn main() -> Result<()> {
    let mut app = App(None);
    EventLoop::new()?.run_app(&mut app)?;
    app.0.transpose().map(drop)
}
