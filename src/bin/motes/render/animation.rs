//! Animations: a GIF, an APNG, or a folder of frames.

use std::io::Write;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use anyhow::{Context, Result};
use image::RgbaImage;

use super::RenderArgs;
use crate::files::{self, InputFiles};
use crate::{args::UsageError, offscreen::Offscreen, output};

#[derive(Clone, Copy)]
pub enum AnimationFormat {
    Gif,
    Apng,
    Folder,
}

pub struct AnimationWriter<'a> {
    args: &'a RenderArgs,
    inputs: &'a InputFiles,
    format: AnimationFormat,
    size: [u32; 2],
    fps: f64,
    /// Frames in the whole animation.
    total: u32,
    /// The frames that are written, counted from 1.
    frames: RangeInclusive<u32>,
}

impl<'a> AnimationWriter<'a> {
    pub fn new(
        args: &'a RenderArgs,
        inputs: &'a InputFiles,
        format: AnimationFormat,
        seconds: f32,
        size: [u32; 2],
    ) -> Result<Self, UsageError> {
        let fps = args.fps.unwrap_or(25.0);
        let total = (seconds * fps).round().max(1.0) as u32;
        let frames = args.frames.clone().unwrap_or(1..=total);
        if *frames.start() > total {
            return Err(UsageError(format!(
                "--frames begins after the last frame, which is {total}"
            )));
        }
        // The range may run past the end, so that a job can be split evenly without knowing its length.
        let frames = *frames.start()..=total.min(*frames.end());
        let animation = Self { args, inputs, format, size, fps: fps.into(), total, frames };
        if let AnimationFormat::Folder = format {
            let mut paths = animation.frames.clone().map(|frame| animation.frame_path(frame));
            paths.try_for_each(|path| inputs.refuse_to_replace(&path))?;
        }
        Ok(animation)
    }

    fn frame_path(&self, frame: u32) -> PathBuf {
        let digits = self.total.to_string().len().max(4);
        self.args.output.join(format!("frame_{frame:0digits$}.png"))
    }

    pub fn write(&self, offscreen: &mut Offscreen) -> Result<()> {
        let path = &self.args.output;
        match self.format {
            AnimationFormat::Gif => {
                files::write(path, self.inputs, |file| self.gif(offscreen, file))
            }
            AnimationFormat::Apng => {
                files::write(path, self.inputs, |file| self.apng(offscreen, file))
            }
            AnimationFormat::Folder => {
                std::fs::create_dir_all(path)
                    .with_context(|| format!("cannot make {}", path.display()))?;
                self.each_frame(offscreen, |frame, picture| {
                    files::write_png(&self.frame_path(frame), self.inputs, || Ok(picture))
                })?;
                self.warn_of_other_frames();
                Ok(())
            }
        }
    }

    /// Names the files that a video encoder would take for frames of this animation, though they are not. They may be
    /// all that is left of an earlier render, so they are not removed.
    fn warn_of_other_frames(&self) {
        let is_other_frame = |name: &String| {
            let number = name.strip_prefix("frame_").and_then(|rest| rest.strip_suffix(".png"));
            number.and_then(|number| number.parse().ok()).is_some_and(|frame| {
                !(1..=self.total).contains(&frame) || !self.frame_path(frame).ends_with(name)
            })
        };
        let entries = self.args.output.read_dir().into_iter().flatten().flatten();
        let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
        let mut others: Vec<_> = names.filter(is_other_frame).collect();
        others.sort();
        let files = match &others[..] {
            [] => return,
            [only] => only.clone(),
            [first, .., last] => format!("{} files from {first} to {last}", others.len()),
        };
        output::print_message(format!(
            "warning: this animation has {} frames, but {} also has {files}, which motes has left alone",
            self.total,
            self.args.output.display(),
        ));
    }

    /// Calls `write` for each frame in the range. Earlier frames are simulated too, so the pictures match a full
    /// run's.
    fn each_frame(
        &self,
        offscreen: &mut Offscreen,
        mut write: impl FnMut(u32, RgbaImage) -> Result<()>,
    ) -> Result<()> {
        let progress = crate::progress::bar(self.frames.clone().count(), "frames");
        for frame in 1..=*self.frames.end() {
            offscreen.play_to(f64::from(frame) / self.fps)?;
            if self.frames.contains(&frame) {
                write(frame, offscreen.picture(self.args.background())?)?;
                crate::progress::advance(&progress);
            }
        }
        Ok(())
    }

    fn gif(&self, offscreen: &mut Offscreen, file: &mut dyn Write) -> Result<()> {
        let [width, height] = self.size.map(|side| side as u16);
        let mut encoder = gif::Encoder::new(file, width, height, &[])?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        // A GIF's delays are in hundredths of a second. Rounding the times, and not the delays, keeps the total
        // right.
        let hundredths = |frame: u32| (f64::from(frame) / self.fps * 100.0).round() as u64;
        self.each_frame(offscreen, |index, mut picture| {
            // A GIF's pixel is either clear or opaque.
            picture.pixels_mut().for_each(|pixel| pixel[3] = if pixel[3] < 128 { 0 } else { 255 });
            let mut frame = gif::Frame::from_rgba_speed(width, height, &mut picture, 10);
            frame.delay = (hundredths(index) - hundredths(index - 1)) as u16;
            frame.dispose = gif::DisposalMethod::Background;
            Ok(encoder.write_frame(&frame)?)
        })?;
        encoder.into_inner()?;
        Ok(())
    }

    fn apng(&self, offscreen: &mut Offscreen, file: &mut dyn Write) -> Result<()> {
        let mut encoder = png::Encoder::new(file, self.size[0], self.size[1]);
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_animated(self.frames.clone().count() as u32, 0)?;
        encoder.set_frame_delay(100, (self.fps * 100.0).round() as u16)?;
        let mut writer = encoder.write_header()?;
        self.each_frame(offscreen, |_, picture| Ok(writer.write_image_data(&picture)?))?;
        Ok(writer.finish()?)
    }
}
