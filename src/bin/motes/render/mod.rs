//! `motes render`: a still, an animation or a contact sheet, with no window.

mod animation;
mod sheet;

use crate::stage::StageArgs;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use anyhow::Result;
use motes::{Camera, Effect, Gpu, glam::Vec4};

use crate::args::{self, UsageError, number_in};
use crate::offscreen::{CaptureArgs, Offscreen};
use crate::{auto_frame::AutoFrame, device::open_gpu, files, output};
use animation::{AnimationFormat, AnimationWriter};

const EXAMPLES: &str = "\
Examples:
  motes render -o explosion.gif
  motes render fire.ron -o still.png --time 2 --background 0,0,0,0
  motes render fire.ron -o fire.apng --duration 3 --fps 30 --bloom
  motes render sword.ron -o swing.gif --stage day --path swing
  motes render fire.ron -o frames/ --duration 60 --frames 501-1000
  motes render scripts/ -o contact-sheet.png";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct RenderArgs {
    /// A .ron, .particle or .pu file, or a folder of them [default: the built-in explosion, or another that --system names]
    file: Option<PathBuf>,
    /// A .png for a still; a .gif, an .apng or a folder for an animation
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// For a still: seconds after the start [default: when the effect is at its fullest]
    #[arg(long, value_name = "T", conflicts_with_all = ["duration", "fps", "frames"], value_parser = number_in(0.0, 3600.0))]
    time: Option<f32>,
    /// For an animation: its seconds [default: until the effect ends, or else 4]
    #[arg(long, value_name = "D", value_parser = number_in(0.001, 3600.0))]
    duration: Option<f32>,
    /// For an animation: frames per second [default: 25]
    #[arg(long, value_name = "F", value_parser = number_in(0.01, 240.0))]
    fps: Option<f32>,
    /// Only these of an animation's frames, which count from 1
    #[arg(long, value_name = "FIRST-LAST", value_parser = range)]
    frames: Option<RangeInclusive<u32>>,
    /// A contact sheet, with a still of every system [default: for a folder with no --system]
    #[arg(long, conflicts_with_all = ["system", "duration", "fps", "frames"])]
    sheet: bool,
    /// In pixels [default: 640x480, or 320x240 for each system on a sheet]
    #[arg(long, value_name = "WxH", value_parser = args::size)]
    size: Option<[u32; 2]>,
    /// sRGB and alpha, each from 0 to 1 [default: black]
    #[arg(long, value_name = "r,g,b,a", conflicts_with = "stage", value_parser = colour)]
    background: Option<Vec4>,
    #[command(flatten)]
    staging: StageArgs,
    #[command(flatten)]
    capture: CaptureArgs,
}

fn colour(text: &str) -> Result<Vec4, String> {
    let opaque = args::numbers(text).map(|[r, g, b]| [r, g, b, 1.0]);
    let colour = Vec4::from(opaque.or_else(|_| args::numbers(text))?);
    if colour == colour.saturate() { Ok(colour) } else { Err("each must be from 0 to 1".into()) }
}

fn range(text: &str) -> Result<RangeInclusive<u32>, &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    match (first.parse(), last.parse()) {
        (Ok(first @ 1..), Ok(last)) if first <= last => Ok(first..=last),
        _ => Err("expected a frame, or the first and the last as in 1-100"),
    }
}

impl RenderArgs {
    fn background(&self) -> Vec4 {
        self.background.unwrap_or(Vec4::W)
    }

    fn offscreen(
        &self,
        gpu: &Gpu,
        effect: &Effect,
        camera: Camera,
        auto_frame: &AutoFrame,
    ) -> Result<Offscreen> {
        let stage = self.staging.choose(effect, self.background.is_some());
        Offscreen::new(
            gpu,
            effect,
            camera,
            &self.capture,
            (stage, auto_frame.stage_layout(self.staging.stage_scale)),
        )
    }

    /// The animation format that the output's name asks for, or `None` for a still.
    fn animation_format(&self) -> Result<Option<AnimationFormat>, UsageError> {
        let refuse = |why: &str| Err(UsageError(format!("{}: {why}", self.output.display())));
        let is_folder = self.output.is_dir()
            || self.output.to_string_lossy().ends_with(std::path::is_separator);
        let extension = self.output.extension().filter(|_| !is_folder).unwrap_or_default();
        let format = match extension.to_ascii_lowercase().to_str() {
            Some("png") => None,
            Some("gif") => Some(AnimationFormat::Gif),
            Some("apng") => Some(AnimationFormat::Apng),
            Some("") => Some(AnimationFormat::Folder),
            _ => return refuse("the output must be a .png, a .gif, an .apng or a folder"),
        };
        match format {
            None if self.duration.is_some() || self.fps.is_some() || self.frames.is_some() => {
                refuse("a .png is a still; use --time, or write a .gif, an .apng or a folder")
            }
            Some(_) if self.time.is_some() || self.sheet => {
                refuse("this is for an animation; a still is a .png")
            }
            Some(AnimationFormat::Gif) if self.fps > Some(100.0) => {
                refuse("a .gif has at most 100 frames a second")
            }
            _ => Ok(format),
        }
    }
}

pub fn run(args: &RenderArgs) -> Result<()> {
    let (format, playback) = (args.animation_format()?, &args.capture.playback);
    let whole_folder = args.file.as_deref().is_some_and(Path::is_dir) && playback.system.is_none();
    if format.is_none() && (args.sheet || whole_folder) {
        return sheet::run(args);
    }
    let (effect, inputs) = playback.effect(args.file.as_deref())?;
    if !matches!(format, Some(AnimationFormat::Folder)) {
        files::check_output(&args.output, &inputs)?;
    }
    let (asked, size) = (args.time.or(args.duration), args.size.unwrap_or([640, 480]));
    let auto_frame = match asked {
        None if format.is_some() => AutoFrame::to_the_end(&effect, playback, 4.0)?,
        _ => AutoFrame::new(&effect, playback, asked.unwrap_or(4.0))?,
    };
    let camera = args.capture.camera_args.camera(size, || Ok(auto_frame.frame(size)))?;
    let animation = format.map(|format| {
        AnimationWriter::new(args, &inputs, format, asked.or(auto_frame.end).unwrap_or(4.0), size)
    });
    let animation = animation.transpose()?;

    let mut offscreen = args.offscreen(&open_gpu()?, &effect, camera, &auto_frame)?;
    match animation {
        Some(animation) => animation.write(&mut offscreen)?,
        None => files::write_png(&args.output, &inputs, || {
            offscreen
                .play_to(asked.unwrap_or(auto_frame.fullest).into())?
                .picture(args.background())
        })?,
    }
    output::print_message(format!("wrote {}", args.output.display()));
    Ok(())
}
