//! A contact sheet: a labelled still of every system.

use anyhow::{Result, bail};
use image::{Pixel, Rgba, RgbaImage, imageops};
use motes::{Effect, Gpu};
use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};

use super::Args;
use crate::args::Usage;
use crate::{files, output, player::open_gpu, studio::Studio, survey::Survey};

/// The longest side, in pixels.
const LARGEST: u32 = 16_384;
const PAPER: Rgba<u8> = Rgba([34, 34, 38, 255]);
const INK: Rgba<u8> = Rgba([220, 220, 220, 255]);
const RED_INK: Rgba<u8> = Rgba([255, 110, 100, 255]);
/// Pixels beside each still, and under it.
const MARGIN: [u32; 2] = [4, 24];

pub fn run(args: &Args) -> Result<()> {
    let (entries, inputs) = args.shooting.playing.loading.all(args.file.as_deref(), true)?;
    files::check_output(&args.output, &inputs)?;
    if entries.is_empty() {
        bail!("there is no particle system to show");
    }
    let (count, size) = (entries.len() as u32, args.size.unwrap_or([320, 240]));
    let columns = f64::from(count).sqrt().ceil() as u32;
    let pitch = [size[0] + MARGIN[0], size[1] + MARGIN[1]];
    let [width, height] =
        [columns * pitch[0] + MARGIN[0], count.div_ceil(columns) * pitch[1] + MARGIN[0]];
    if width.max(height) > LARGEST {
        let why = format!(
            "{count} stills need {width}x{height} pixels, and the limit is {LARGEST} a side"
        );
        return Err(Usage(format!("{why}; give a smaller --size")).into());
    }

    let (gpu, mut failed) = (open_gpu(&Gpu::instance(), None)?, 0);
    files::write_png(&args.output, &inputs, || {
        let mut sheet = RgbaImage::from_pixel(width, height, PAPER);
        let progress = output::progress(entries.len(), "systems");
        for ((name, effect), nth) in entries.iter().zip(0..) {
            let [x, y] =
                [nth % columns * pitch[0] + MARGIN[0], nth / columns * pitch[1] + MARGIN[0]];
            let ink = match effect.as_ref().map(|effect| still(&gpu, effect, size, args)) {
                Some(Ok(still)) => {
                    imageops::replace(&mut sheet, &still, x.into(), y.into());
                    INK
                }
                Some(Err(error)) if error.is::<Usage>() => return Err(error),
                broken => {
                    if let Some(Err(error)) = broken {
                        progress.suspend(|| output::complain(&error.context(name.clone())));
                    }
                    failed += 1;
                    label(&mut sheet, "cannot be played", [x, y + size[1] / 2], size[0], RED_INK);
                    RED_INK
                }
            };
            label(&mut sheet, name, [x, y + size[1] + 2], size[0], ink);
            progress.inc(1);
        }
        Ok(sheet)
    })?;
    output::say(format!("wrote {}", args.output.display()));
    if failed > 0 {
        bail!("{failed} of {count} system(s) cannot be played, and are marked so");
    }
    Ok(())
}

fn still(gpu: &Gpu, effect: &Effect, size: [u32; 2], args: &Args) -> Result<RgbaImage> {
    let survey = Survey::new(effect, &args.shooting.playing, args.time.unwrap_or(4.0))?;
    let camera = args.shooting.looking.camera(size, || Ok(survey.frame(size)))?;
    let mut studio = Studio::new(gpu, effect, camera, &args.shooting)?;
    studio.play_to(args.time.unwrap_or(survey.fullest).into())?.picture(args.background)
}

/// Centres `text` in `width` pixels. One that is too long loses its start, which names tend to share.
fn label(sheet: &mut RgbaImage, text: &str, [left, top]: [u32; 2], width: u32, ink: Rgba<u8>) {
    let raster = |letter| get_raster(letter, FontWeight::Regular, RasterHeight::Size16);
    let advance = get_raster_width(FontWeight::Regular, RasterHeight::Size16) as u32;
    let mut letters: Vec<_> = text.chars().filter_map(|c| raster(c).or(raster('?'))).collect();
    letters.drain(..letters.len().saturating_sub((width / advance) as usize));
    let start = left + (width - letters.len() as u32 * advance) / 2;
    for (letter, nth) in letters.iter().zip(0..) {
        for (row, y) in letter.rows().zip(top..) {
            for (&cover, x) in row.iter().zip(start + nth * advance..) {
                sheet[(x, y)].blend(&Rgba([ink[0], ink[1], ink[2], cover]));
            }
        }
    }
}
