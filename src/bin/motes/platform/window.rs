//! The editor's native window.

use std::sync::Arc;

use anyhow::{Context, Result};
use motes::{Gpu, wgpu};
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::Window;

use crate::device::{open_gpu, request_gpu};
use crate::files;
use crate::view::{App, OpenWindow, Recovery, ViewArgs, Workspace};

/// Whether the editor can quit, and can start the process that exports.
pub const IS_NATIVE: bool = true;

pub fn run_editor(args: &ViewArgs) -> Result<()> {
    let state = dirs::state_dir().or_else(dirs::data_local_dir).filter(|_| args.frames.is_none());
    // The effect is loaded first, so that bad input is reported even where there is no display.
    let mut workspace = Workspace::new(
        &args.playback.loading,
        args.path.as_deref(),
        args.playback.system.as_deref(),
        Recovery::new(state.map(|state| state.join("motes/unsaved"))),
    )?;
    workspace.waits = args.frames.is_some();
    args.screenshot.iter().try_for_each(|path| files::check_output(path, &workspace.inputs()))?;
    let events = EventLoop::new().ok().context(
        "cannot open a window: there is no display, or its libraries are missing\n\
         `motes render -o explosion.gif` needs none.",
    )?;
    let mut app = App::new(args, workspace);
    events.run_app(&mut app)?;
    app.failure.map_or(Ok(()), Err)
}

pub fn open(events: &ActiveEventLoop, size: Option<[u32; 2]>) -> Result<OpenWindow> {
    let size = size.map_or(Size::from(LogicalSize::new(1280, 760)), |pixels| {
        PhysicalSize::<u32>::from(pixels).into()
    });
    let window =
        Arc::new(events.create_window(
            Window::default_attributes().with_title("motes").with_inner_size(size),
        )?);
    let display = Box::new(events.owned_display_handle());
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(display));
    let surface = instance.create_surface(window.clone());
    let surface = surface.map_err(|error| motes::Error::NoAdapter(error.to_string()))?;
    let gpu = pollster::block_on(request_gpu(&instance, Some(&surface)))?;
    Ok(OpenWindow { window, instance, surface, gpu })
}

/// Opens a second device for the preview, if the window's is a software one. That compiles each shader at its first use, which
/// holds up all later work on its queue for seconds.
pub fn separate_gpu(window: &Gpu) -> Result<Option<Gpu>> {
    (window.adapter.get_info().device_type == wgpu::DeviceType::Cpu).then(open_gpu).transpose()
}
