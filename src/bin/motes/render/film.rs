//! Animations: a GIF, an APNG, or a folder of frames.

use std::io::Write;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use anyhow::{Context, Result};
use image::RgbaImage;

use super::Args;
use crate::files::{self, Inputs};
use crate::{args::Usage, output, studio::Studio};

#[derive(Clone, Copy)]
pub enum Medium {
    Gif,
    Apng,
    Folder,
}

pub struct Film<'a> {
    args: &'a Args,
    inputs: &'a Inputs,
    medium: Medium,
    size: [u32; 2],
    fps: f64,
    /// Frames in the whole animation.
    total: u32,
    /// Those that are written.
    frames: RangeInclusive<u32>,
}

impl<'a> Film<'a> {
    pub fn new(
        args: &'a Args,
        inputs: &'a Inputs,
        medium: Medium,
        seconds: f32,
        size: [u32; 2],
    ) -> Result<Self, Usage> {
        let fps = args.fps.unwrap_or(25.0);
        let total = (seconds * fps).round().max(1.0) as u32;
        let frames = args.frames.clone().unwrap_or(1..=total);
        if *frames.start() > total {
            return Err(Usage(format!("--frames begins after the last frame, which is {total}")));
        }
        // So that a job can be cut into equal shares without knowing where it ends.
        let frames = *frames.start()..=total.min(*frames.end());
        let film = Self { args, inputs, medium, size, fps: fps.into(), total, frames };
        if let Medium::Folder = medium {
            let mut paths = film.frames.clone().map(|frame| film.frame_path(frame));
            paths.try_for_each(|path| inputs.refuse_to_replace(&path))?;
        }
        Ok(film)
    }

    fn frame_path(&self, frame: u32) -> PathBuf {
        let digits = self.total.to_string().len().max(4);
        self.args.output.join(format!("frame_{frame:0digits$}.png"))
    }

    pub fn shoot(&self, studio: &mut Studio) -> Result<()> {
        let path = &self.args.output;
        match self.medium {
            Medium::Gif => files::write(path, self.inputs, |file| self.gif(studio, file)),
            Medium::Apng => files::write(path, self.inputs, |file| self.apng(studio, file)),
            Medium::Folder => {
                std::fs::create_dir_all(path)
                    .with_context(|| format!("cannot make {}", path.display()))?;
                self.each_frame(studio, |frame, picture| {
                    files::write_png(&self.frame_path(frame), self.inputs, || Ok(picture))
                })
            }
        }
    }

    /// Earlier frames are played just as if they were written, so a range has the very pictures of the whole.
    fn each_frame(
        &self,
        studio: &mut Studio,
        mut write: impl FnMut(u32, RgbaImage) -> Result<()>,
    ) -> Result<()> {
        let progress = output::progress(self.frames.clone().count(), "frames");
        for frame in 1..=*self.frames.end() {
            studio.play_to(f64::from(frame) / self.fps)?;
            if self.frames.contains(&frame) {
                write(frame, studio.picture(self.args.background)?)?;
                progress.inc(1);
            }
        }
        Ok(())
    }

    fn gif(&self, studio: &mut Studio, file: &mut dyn Write) -> Result<()> {
        let [width, height] = self.size.map(|side| side as u16);
        let mut encoder = gif::Encoder::new(file, width, height, &[])?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        // A GIF counts hundredths. Rounding the times, and not the delays, keeps the total right.
        let hundredths = |frame: u32| (f64::from(frame) / self.fps * 100.0).round() as u64;
        self.each_frame(studio, |index, mut picture| {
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

    fn apng(&self, studio: &mut Studio, file: &mut dyn Write) -> Result<()> {
        let mut encoder = png::Encoder::new(file, self.size[0], self.size[1]);
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_animated(self.frames.clone().count() as u32, 0)?;
        encoder.set_frame_delay(100, (self.fps * 100.0).round() as u16)?;
        let mut writer = encoder.write_header()?;
        self.each_frame(studio, |_, picture| Ok(writer.write_image_data(&picture)?))?;
        Ok(writer.finish()?)
    }
}
