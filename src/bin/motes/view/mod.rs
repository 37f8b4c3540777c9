//! `motes view`: effects in a window, edited as they play.
//!
//! `editing` changes an effect, and `workspace` keeps it in step with its files. `preview` plays the effect. `panels`
//! and `inspector` are the interface to those. Only `window` and `screen` know of the native window.

mod editing;
mod export;
mod inspector;
mod job;
mod panels;
mod preview;
mod screen;
mod ticks;
mod window;
mod workspace;

use std::path::PathBuf;

use anyhow::{Context, Result};
use winit::event_loop::EventLoop;

use crate::args::{self, CameraArgs, DrawingArgs, PlaybackArgs};
use crate::files;
use workspace::{Recovery, Workspace};

const EXAMPLES: &str = "\
Saving a script, a material or a texture reloads it. F1 lists the keys.

Examples:
  motes view
  motes view fire.ron    starts a new effect if there is no such file
  motes view scripts/ --resources media/ --system Examples/Smoke";

#[derive(clap::Parser)]
#[command(after_help = EXAMPLES)]
pub struct ViewArgs {
    /// A .ron, .particle or .pu file, or a folder of them [default: the built-in effects]
    #[arg(value_name = "FILE|DIR")]
    path: Option<PathBuf>,
    /// The window's size at first, in pixels [default: 1280x760, scaled as the desktop is]
    #[arg(long, value_name = "WxH", value_parser = args::size)]
    size: Option<[u32; 2]>,
    /// Quit after this many frames, each 1/60 s long whatever the clock says
    #[arg(long, value_name = "N")]
    frames: Option<u32>,
    /// Save the last frame's picture, without the panels, as a .png
    #[arg(long, value_name = "FILE", requires = "frames")]
    screenshot: Option<PathBuf>,
    #[command(flatten)]
    drawing: DrawingArgs,
    #[command(flatten)]
    staging: crate::stage::StageArgs,
    #[command(flatten)]
    camera_args: CameraArgs,
    #[command(flatten)]
    playback: PlaybackArgs,
}

pub fn run(args: &ViewArgs) -> Result<()> {
    // The effect is loaded first, so that bad input is reported even where there is no display.
    let mut workspace = Workspace::new(
        &args.playback.loading,
        args.path.as_deref(),
        args.playback.system.as_deref(),
        if args.frames.is_some() { Recovery::default() } else { Recovery::of_user() },
    )?;
    workspace.waits = args.frames.is_some();
    args.screenshot.iter().try_for_each(|path| files::check_output(path, &workspace.inputs()))?;
    let events = EventLoop::new().ok().context(
        "cannot open a window: there is no display, or its libraries are missing\n\
         `motes render -o explosion.gif` needs none.",
    )?;
    let mut app = window::App::new(args, workspace);
    events.run_app(&mut app)?;
    app.failure.map_or(Ok(()), Err)
}
