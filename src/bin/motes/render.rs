//! `motes render`: a still or an animation, with no window.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use motes::effect::{Image, Stepping};
use motes::glam::{Vec3, Vec4};
use motes::{Camera, Gpu, wgpu::TextureFormat};

use crate::args::{self, Looking, Playing, Usage, number_in};
use crate::canvas::{Canvas, Scene, Style};
use crate::player::{OnGpu, Player, open_gpu};
use crate::{output, survey::Survey};

#[derive(clap::Args)]
pub struct Args {
    /// A .ron, .particle or .pu file, or a folder of them [default: the built-in explosion]
    file: Option<PathBuf>,
    /// A .png for a still, or a .gif for an animation
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// For a still: seconds after the start [default: when the effect is at its fullest]
    #[arg(long, value_name = "T", conflicts_with_all = ["duration", "fps"], value_parser = number_in(0.0, 3600.0))]
    time: Option<f32>,
    /// For an animation: its seconds [default: until the effect ends, or else 4]
    #[arg(long, value_name = "D", value_parser = number_in(0.001, 3600.0))]
    duration: Option<f32>,
    /// For an animation: frames per second [default: 25]
    #[arg(long, value_name = "F", value_parser = number_in(0.01, 100.0))]
    fps: Option<f32>,
    /// In pixels
    #[arg(long, value_name = "WxH", default_value = "640x480", value_parser = args::size)]
    size: [u32; 2],
    /// sRGB and alpha, each from 0 to 1
    #[arg(long, value_name = "r,g,b,a", default_value = "0,0,0,1", value_parser = colour)]
    background: Vec4,
    /// The compute rasteriser for small additive particles
    #[arg(long, default_value = "auto")]
    splat: args::Splat,
    #[command(flatten)]
    looking: Looking,
    #[command(flatten)]
    playing: Playing,
}

/// Not sRGB, so that blending works on encoded values as it does in Ogre.
const FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;

fn colour(text: &str) -> Result<Vec4, String> {
    let opaque = args::numbers(text).map(|[r, g, b]| [r, g, b, 1.0]);
    let colour = Vec4::from(opaque.or_else(|_| args::numbers(text))?);
    if colour == colour.saturate() { Ok(colour) } else { Err("each must be from 0 to 1".into()) }
}

impl Args {
    fn is_animation(&self) -> Result<bool, Usage> {
        let extension = self.output.extension().unwrap_or_default().to_ascii_lowercase();
        let refuse = |why: &str| Err(Usage(format!("{}: {why}", self.output.display())));
        match extension.to_str() {
            Some("png") if self.duration.is_none() && self.fps.is_none() => Ok(false),
            Some("gif") if self.time.is_none() => Ok(true),
            Some("png") => refuse("a .png is a still; use --time, or write a .gif"),
            Some("gif") => refuse("a .gif is an animation; use --duration, or write a .png"),
            _ => refuse("the output must be a .png or a .gif"),
        }
    }
}

pub fn run(args: &Args) -> Result<()> {
    let animated = args.is_animation()?;
    let effect = args.playing.effect(args.file.as_deref())?;
    let asked = args.time.or(args.duration);
    let survey = Survey::new(&effect, &args.playing, asked.unwrap_or(4.0))?;
    let camera = args.looking.camera(args.size, || Ok(survey.frame(args.size)))?;

    let gpu = open_gpu(&Gpu::instance(), None)?;
    let (node, seed) = (args.playing.node(), args.playing.seed);
    let style = Style::new(&effect, args.splat);
    let mut studio = Studio {
        canvas: Canvas::new(&gpu.device, FORMAT, args.size),
        player: OnGpu::new(gpu, style.target(FORMAT), &effect, node, seed)?,
        camera,
        background: args.background,
        style,
        time: 0.0,
    };
    // A camera that only frames the effect could be beyond all its levels of detail.
    studio.player.particles.set_camera(args.looking.eye)?;
    output::write_file(&args.output, |file| {
        if animated {
            let duration = asked.or(survey.end).unwrap_or(4.0);
            studio.film(file, duration, args.fps.unwrap_or(25.0))
        } else {
            output::write_png(file, &studio.picture(asked.unwrap_or(survey.fullest).into())?)
        }
    })?;
    output::say(format!("wrote {}", args.output.display()));
    Ok(())
}

struct Studio {
    player: OnGpu,
    canvas: Canvas,
    camera: Camera,
    background: Vec4,
    style: Style,
    /// Seconds played.
    time: f64,
}

impl Studio {
    fn film(&mut self, file: &mut dyn Write, duration: f32, fps: f32) -> Result<()> {
        let [width, height] = self.camera.viewport.map(|side| side as u16);
        let mut encoder = gif::Encoder::new(file, width, height, &[])?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        let frames = (duration * fps).round().max(1.0) as u64;
        let progress = indicatif::ProgressBar::new(frames);
        let time = |frame: u64| frame as f64 / f64::from(fps);
        // A GIF counts hundredths. Rounding the times, and not the delays, keeps the total right.
        let hundredths = |frame| (time(frame) * 100.0).round() as u64;
        for index in 1..=frames {
            let mut rgba = self.picture(time(index))?.rgba().to_vec();
            // A GIF's pixel is either clear or opaque.
            rgba.chunks_mut(4).for_each(|pixel| pixel[3] = if pixel[3] < 128 { 0 } else { 255 });
            let mut frame = gif::Frame::from_rgba_speed(width, height, &mut rgba, 10);
            frame.delay = (hundredths(index) - hundredths(index - 1)) as u16;
            frame.dispose = gif::DisposalMethod::Background;
            encoder.write_frame(&frame)?;
            progress.inc(1);
        }
        progress.finish_and_clear();
        encoder.into_inner()?;
        Ok(())
    }

    fn picture(&mut self, time: f64) -> Result<Image> {
        // In short frames, so that a moving instance leaves an even trail.
        let frames = ((time - self.time) / f64::from(Stepping::STANDARD) - 1e-3).ceil().max(1.0);
        for _ in 0..frames as u64 {
            self.player.frame(((time - self.time) / frames) as f32)?;
        }
        self.time = time;

        let OnGpu { gpu, particles, view, .. } = &mut self.player;
        gpu.submit(|encoder| particles.prepare(encoder, view, &self.camera))?;
        let over = |background| {
            let scene = Scene { particles, view, style: self.style, background };
            gpu.submit(|encoder| self.canvas.draw(encoder, scene))?;
            gpu.read_image(&self.canvas.colour)
        };
        let rgba = match self.background.w {
            1.0 => opaque(&over(self.background.truncate())?),
            _ => matte(&over(Vec3::ZERO)?, &over(Vec3::ONE)?, self.background),
        };
        let [width, height] = self.camera.viewport;
        Image::new(width, height, rgba).context("the picture has the wrong size")
    }
}

/// Materials blend the alpha channel as they do the others, which says nothing of coverage.
pub fn opaque(image: &Image) -> Vec<u8> {
    image.rgba().chunks(4).flat_map(|pixel| [pixel[0], pixel[1], pixel[2], 255]).collect()
}

/// Coverage is how little the backdrop shows through, which suits every kind of blending.
fn matte(on_black: &Image, on_white: &Image, background: Vec4) -> Vec<u8> {
    let rgb = |pixel: &[u8]| Vec3::from([0, 1, 2].map(|c| f32::from(pixel[c]) / 255.0));
    let pixels = on_black.rgba().chunks(4).zip(on_white.rgba().chunks(4));
    let each = pixels.flat_map(|(black, white)| {
        let through = (rgb(white) - rgb(black)).min_element().clamp(0.0, 1.0);
        let alpha = 1.0 - through * (1.0 - background.w);
        let colour =
            (rgb(black) + background.truncate() * background.w * through) / alpha.max(1e-6);
        colour.extend(alpha).to_array().map(|channel| (channel * 255.0).round() as u8)
    });
    each.collect()
}
