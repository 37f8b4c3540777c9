//! A contact sheet: a labelled still of every system.

use anyhow::{Result, bail};
use image::{Pixel, Rgba, RgbaImage, imageops};
use motes::{Effect, Gpu};
use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};

use super::RenderArgs;
use crate::args::UsageError;
use crate::{auto_frame::AutoFrame, device::open_gpu, files, output};

/// The longest side that a sheet may have, in pixels.
const LARGEST: u32 = 16_384;
const BACKGROUND: Rgba<u8> = Rgba([34, 34, 38, 255]);
const TEXT: Rgba<u8> = Rgba([220, 220, 220, 255]);
const ERROR_TEXT: Rgba<u8> = Rgba([255, 110, 100, 255]);
/// Pixels beside each still, and under it.
const MARGIN: [u32; 2] = [4, 24];

pub fn run(args: &RenderArgs) -> Result<()> {
    let (mut entries, inputs) = args.capture.playback.loading.all(args.file.as_deref(), true)?;
    args.capture
        .playback
        .set_parameters(&mut Vec::from_iter(entries.iter_mut().flat_map(|(_, effect)| effect)))?;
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
        return Err(UsageError(format!("{why}; give a smaller --size")).into());
    }

    let (gpu, mut failed) = (open_gpu()?, 0);
    files::write_png(&args.output, &inputs, || {
        let mut sheet = RgbaImage::from_pixel(width, height, BACKGROUND);
        let progress = crate::progress::bar(entries.len(), "systems");
        for ((name, effect), nth) in entries.iter().zip(0..) {
            let [x, y] =
                [nth % columns * pitch[0] + MARGIN[0], nth / columns * pitch[1] + MARGIN[0]];
            let colour = match effect.as_ref().map(|effect| still(&gpu, effect, size, args)) {
                Some(Ok(still)) => {
                    imageops::replace(&mut sheet, &still, x.into(), y.into());
                    TEXT
                }
                Some(Err(error)) if error.is::<UsageError>() => return Err(error),
                broken => {
                    if let Some(Err(error)) = broken {
                        progress.suspend(|| output::print_error(&error.context(name.clone())));
                    }
                    failed += 1;
                    label(
                        &mut sheet,
                        "cannot be played",
                        [x, y + size[1] / 2],
                        size[0],
                        ERROR_TEXT,
                    );
                    ERROR_TEXT
                }
            };
            label(&mut sheet, name, [x, y + size[1] + 2], size[0], colour);
            progress.inc(1);
        }
        Ok(sheet)
    })?;
    output::print_message(format!("wrote {}", args.output.display()));
    if failed > 0 {
        bail!("{failed} of {count} system(s) cannot be played, and are marked so");
    }
    Ok(())
}

fn still(gpu: &Gpu, effect: &Effect, size: [u32; 2], args: &RenderArgs) -> Result<RgbaImage> {
    let auto_frame = AutoFrame::new(effect, &args.capture.playback, args.time.unwrap_or(4.0))?;
    let camera = args.capture.camera_args.camera(size, || Ok(auto_frame.frame(size)))?;
    let mut offscreen = args.offscreen(gpu, effect, camera, &auto_frame)?;
    offscreen.play_to(args.time.unwrap_or(auto_frame.fullest).into())?.picture(args.background())
}

/// Centres `text` in `width` pixels. Text that is too long loses its start, since names tend to share that.
fn label(sheet: &mut RgbaImage, text: &str, [left, top]: [u32; 2], width: u32, colour: Rgba<u8>) {
    let raster = |letter| get_raster(letter, FontWeight::Regular, RasterHeight::Size16);
    let advance = get_raster_width(FontWeight::Regular, RasterHeight::Size16) as u32;
    let mut letters: Vec<_> = text.chars().filter_map(|c| raster(c).or(raster('?'))).collect();
    letters.drain(..letters.len().saturating_sub((width / advance) as usize));
    let start = left + (width - letters.len() as u32 * advance) / 2;
    for (letter, nth) in letters.iter().zip(0..) {
        for (row, y) in letter.rows().zip(top..) {
            for (&cover, x) in row.iter().zip(start + nth * advance..) {
                sheet[(x, y)].blend(&Rgba([colour[0], colour[1], colour[2], cover]));
            }
        }
    }
}
