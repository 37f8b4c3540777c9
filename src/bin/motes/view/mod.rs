//! `motes view`: effects in a window, edited as they play.
//!
//! `editing` changes an effect, and `workspace` keeps it in step with its files. `preview` plays the effect. `panels`
//! and `inspector` are the interface to those. Only `window` and `screen` know of winit. Files and threads come from
//! `crate::platform`, so that all this runs in a browser too. The exception is `export`, which a browser does not offer.

mod editing;
mod export;
mod inspector;

mod panels;
mod preview;
mod relay;
mod screen;
mod ticks;
mod window;
mod workspace;

use std::path::PathBuf;

use crate::args::{self, CameraArgs, DrawingArgs, PlaybackArgs};
pub use screen::OpenWindow;
pub use window::App;
pub use workspace::{Recovery, Workspace};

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
    pub path: Option<PathBuf>,
    /// The window's size at first, in pixels [default: 1280x760, scaled as the desktop is]
    #[arg(long, value_name = "WxH", value_parser = args::size)]
    size: Option<[u32; 2]>,
    /// Quit after this many frames, each 1/60 s long whatever the clock says
    #[arg(long, value_name = "N")]
    pub frames: Option<u32>,
    /// Save the last frame's picture, without the panels, as a .png
    #[arg(long, value_name = "FILE", requires = "frames")]
    pub screenshot: Option<PathBuf>,
    #[command(flatten)]
    drawing: DrawingArgs,
    #[command(flatten)]
    staging: crate::stage::StageArgs,
    #[command(flatten)]
    camera_args: CameraArgs,
    #[command(flatten)]
    pub playback: PlaybackArgs,
}

#[test]
fn the_editor_reaches_files_threads_and_clocks_only_through_the_platform() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/src/bin/motes/view");
    let native = regex_lite::Regex::new(r"\bfs::|thread::|std::time::\{?(Duration, )?Instant|\.(is_file|is_dir|exists|canonicalize|metadata|read_dir)\(\)").unwrap();
    for file in walkdir::WalkDir::new(folder)
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file())
    {
        let is_exempt =
            ["tests.rs", "reference.rs", "export.rs"].contains(&file.file_name().to_str().unwrap());
        let text = std::fs::read_to_string(file.path()).unwrap();
        let found = native.find(text.split("#[test]").next().unwrap()).filter(|_| !is_exempt);
        assert!(found.is_none(), "{}: {found:?}", file.path().display());
    }
}
