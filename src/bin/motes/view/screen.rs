//! The window and its surface.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use motes::Gpu;
use motes::wgpu::{self, CurrentSurfaceTexture, SurfaceTexture, TextureFormat};
use winit::{dpi::PhysicalSize, event_loop::ActiveEventLoop, window::Window};

use crate::{canvas::Canvas, player::open_gpu};

pub struct Screen {
    pub window: Arc<Window>,
    pub gpu: Gpu,
    /// Of the window's size and format.
    pub canvas: Canvas,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    /// Whether the surface must be configured again.
    stale: bool,
}

impl Screen {
    pub fn open(events: &ActiveEventLoop, [width, height]: [u32; 2]) -> Result<Self> {
        let attributes = Window::default_attributes().with_title("motes");
        let attributes = attributes.with_inner_size(PhysicalSize::new(width, height));
        let window = Arc::new(events.create_window(attributes)?);
        let display = Box::new(events.owned_display_handle());
        let instance = wgpu::Instance::new(
            wgpu::InstanceDescriptor::new_with_display_handle_from_env(display),
        );
        let surface = instance.create_surface(window.clone());
        let surface = surface.map_err(|error| motes::Error::NoAdapter(error.to_string()))?;
        let gpu = open_gpu(&instance, Some(&surface))?;

        let config = surface.get_default_config(&gpu.adapter, width, height);
        let mut config = config.context("the adapter cannot draw to the window")?;
        // Not sRGB where there is a choice, so that effects blend as they do in Ogre.
        let plain =
            |f: &TextureFormat| matches!(f, TextureFormat::Bgra8Unorm | TextureFormat::Rgba8Unorm);
        let formats = surface.get_capabilities(&gpu.adapter).formats;
        config.format = formats.into_iter().find(plain).unwrap_or(config.format);
        config.present_mode = wgpu::PresentMode::AutoVsync;
        let canvas = Canvas::new(&gpu.device, config.format, [1, 1]);
        Ok(Self { window, gpu, canvas, surface, config, stale: true })
    }

    pub fn format(&self) -> TextureFormat {
        self.config.format
    }

    pub fn size(&self) -> [u32; 2] {
        [self.config.width, self.config.height]
    }

    /// The next texture to draw to, unless this frame has to be skipped.
    pub fn acquire(&mut self) -> Result<Option<SurfaceTexture>> {
        let largest = self.gpu.device.limits().max_texture_dimension_2d;
        let size = <[u32; 2]>::from(self.window.inner_size()).map(|side| side.min(largest));
        if size.contains(&0) {
            return Ok(None);
        }
        if std::mem::take(&mut self.stale) || size != self.size() {
            [self.config.width, self.config.height] = size;
            self.surface.configure(&self.gpu.device, &self.config);
            self.canvas = Canvas::new(&self.gpu.device, self.config.format, size);
        }
        let texture = self.surface.get_current_texture();
        use CurrentSurfaceTexture::*;
        self.stale = matches!(texture, Suboptimal(_) | Outdated | Lost);
        match texture {
            Success(texture) | Suboptimal(texture) => Ok(Some(texture)),
            Timeout | Occluded | Outdated | Lost => Ok(None),
            Validation => bail!("the window's surface cannot be drawn to"),
        }
    }

    pub fn present(&self, texture: SurfaceTexture) {
        self.window.pre_present_notify();
        self.gpu.queue.present(texture);
    }
}
