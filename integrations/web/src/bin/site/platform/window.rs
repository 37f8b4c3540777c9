//! The editor's canvas.

use std::cell::RefCell;
use std::sync::Arc;

use anyhow::{Context, Result};
use motes::{Gpu, wgpu};
use web_sys::HtmlCanvasElement;
use winit::event_loop::ActiveEventLoop;
use winit::platform::web::WindowAttributesExtWebSys;
use winit::window::Window;

use crate::view::OpenWindow;

pub const IS_NATIVE: bool = false;

thread_local! {
    /// What [`open`] uses. A device cannot be waited for within the event loop, so it is opened first.
    pub static PREPARED: RefCell<Option<(HtmlCanvasElement, wgpu::Instance, Gpu)>> = const { RefCell::new(None) };
}

/// The page's style decides the size.
pub fn open(events: &ActiveEventLoop, _size: Option<[u32; 2]>) -> Result<OpenWindow> {
    let (canvas, instance, gpu) = PREPARED.take().context("the editor is open already")?;
    let window =
        Arc::new(events.create_window(Window::default_attributes().with_canvas(Some(canvas)))?);
    Ok(OpenWindow { surface: instance.create_surface(window.clone())?, window, instance, gpu })
}

/// A browser compiles pipelines in the background, so the preview shares the canvas's device.
pub fn separate_gpu(_window: &Gpu) -> Result<Option<Gpu>> {
    Ok(None)
}
