//! `motes bake`: an effect as a flipbook.

mod matte;

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use image::RgbaImage;
use motes::effect::{
    Affector, Billboard, Blend, BlendFactor, Blending, Emission, Emitter, Material, Playback, Size,
    Template,
};
use motes::glam::Vec3;
use motes::{Camera, Effect, Gpu, limits};

use crate::args::{self, UsageError, number_in};
use crate::offscreen::{CaptureArgs, Offscreen};
use crate::{auto_frame::AutoFrame, files, output, player::open_gpu};
use matte::Matting;

const EXAMPLES: &str = "\
It prints an effect that plays the sheet, to be saved beside it. An effect that adds light also needs
SHEET-premultiplied.png, and one that tints its background also needs SHEET-tint.png. They are written too.

Examples:
  motes bake explosion.ron -o boom.png --grid 8x8 > boom.ron
  motes bake campfire.ron -o campfire-sheet.png --grid 8x4 --size 128x256 --loop --duration 1.5";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct BakeArgs {
    /// A .ron, .particle or .pu file, or a folder of them
    file: PathBuf,
    /// The .png file to write
    #[arg(short, long, value_name = "SHEET.png")]
    output: PathBuf,
    /// Columns and rows of cells, which count along rows from the top left
    #[arg(long, value_name = "CxR", value_parser = args::size)]
    grid: [u32; 2],
    /// Pixels of one cell
    #[arg(long, value_name = "WxH", default_value = "256x256", value_parser = args::size)]
    size: [u32; 2],
    /// Seconds to play first [default: 0, or for a loop until the effect is at its fullest]
    #[arg(long, value_name = "T", value_parser = number_in(0.0, 3600.0))]
    start: Option<f32>,
    /// Seconds that the cells cover [default: until the effect ends, or else 2]
    #[arg(long, value_name = "D", value_parser = number_in(0.01, 3600.0))]
    duration: Option<f32>,
    /// Fade what follows the last cell into the first ones, so that there is no seam
    #[arg(long = "loop")]
    looping: bool,
    #[command(flatten)]
    capture: CaptureArgs,
}

/// The camera's distance as a multiple of that for a still, so that few particles touch a cell's edge.
const CAMERA_MARGIN: f32 = 1.15;

pub fn run(args: &BakeArgs) -> Result<()> {
    files::expect_extension(&args.output, "png")?;
    let ([columns, rows], size, playback) = (args.grid, args.size, &args.capture.playback);
    let [width, height] = [columns * size[0], rows * size[1]];
    if width.max(height) > limits::IMAGE_SIDE {
        let most = limits::IMAGE_SIDE;
        let why = format!(
            "the sheet would be {width}x{height} pixels, and a texture's limit is {most} a side"
        );
        return Err(UsageError(format!("{why}; --size is that of one cell")).into());
    }
    let (effect, inputs) = playback.effect(Some(&args.file))?;
    let paths = args.sheet_paths();
    paths.iter().try_for_each(|path| files::check_output(path, &inputs))?;
    let auto_frame = AutoFrame::new(
        &effect,
        playback,
        args.start.unwrap_or(0.0) + args.duration.unwrap_or(2.0),
    )?;
    let steady = if args.looping && auto_frame.end.is_none() { auto_frame.fullest } else { 0.0 };
    let start = args.start.unwrap_or(steady);
    let duration = args
        .duration
        .or(auto_frame.end.map(|end| end - start).filter(|left| *left >= 0.01))
        .unwrap_or(2.0);
    let (eye, target) = args.capture.camera_args.place(|| {
        let (eye, target) = auto_frame.frame(size);
        Ok((target.lerp(eye, CAMERA_MARGIN), target))
    })?;
    let camera = Camera::look_at(eye, target, size);
    let mut offscreen =
        Offscreen::new(&open_gpu(&Gpu::instance(), None)?, &effect, camera, &args.capture)?;

    let (matting, cells) = (Matting::new(&effect), columns * rows);
    let mut sheets = [(); 3].map(|()| RgbaImage::new(width, height));
    let (mut early_frames, mut glows) = (Vec::new(), false);
    // An effect that ends within the sheet loops without a cross-fade.
    let ended = start == 0.0 && auto_frame.end.is_some_and(|end| end <= duration);
    let overlap = if args.looping && !ended { cells / 2 } else { 0 };
    let progress = output::progress((cells + overlap) as usize, "frames");
    for frame in 0..cells + overlap {
        let time = f64::from(start) + f64::from(duration) * f64::from(frame + 1) / f64::from(cells);
        let (mut matte, cell) = (matting.measure(offscreen.play_to(time)?)?, frame % cells);
        progress.inc(1);
        if frame < overlap {
            early_frames.push(matte);
            continue;
        } else if frame >= cells {
            let early_weight = (cell + 1) as f32 / (overlap + 1) as f32;
            let pairs = matte.iter_mut().zip(&early_frames[cell as usize]);
            pairs.for_each(|(late, early)| *late = late.lerp(*early, early_weight));
        }
        for (pixel, nth) in matte.into_iter().zip(0..) {
            let at = (
                cell % columns * size[0] + nth % size[0],
                cell / columns * size[1] + nth / size[0],
            );
            let texels =
                [matting.straight(pixel), matting.premultiplied(pixel), matting.tint(pixel)];
            sheets.iter_mut().zip(texels).for_each(|(sheet, texel)| sheet[at] = texel);
            glows |= pixel.glows();
        }
    }
    drop(progress);

    let needed = if matting.tints { 3 } else { 1 + usize::from(glows) };
    for (path, sheet) in paths.iter().zip(sheets).take(needed) {
        files::write_png(path, &inputs, || Ok(sheet))?;
        output::print_message(format!("wrote {}", path.display()));
    }
    let mut flipbook = args.flipbook_effect(material(&paths[..needed]), duration, eye, target);
    // The sheets were measured in the source's colour space, so they must be blended in it too.
    flipbook.colour_space = effect.colour_space;
    Ok(write!(std::io::stdout(), "{}", flipbook.to_ron()?)?)
}

/// The material that draws the sheets that were written, out of [`BakeArgs::sheet_paths`].
fn material(sheets: &[PathBuf]) -> Material {
    let sprite = |path: &PathBuf, blending| {
        Material::sprite(path.file_name().unwrap_or_default().to_string_lossy(), blending)
    };
    let mut material = match sheets.get(1) {
        Some(premultiplied) => sprite(premultiplied, Blending::Premultiplied),
        None => sprite(&sheets[0], Blending::Alpha),
    };
    if let Some(tint) = sheets.get(2) {
        let mut pass = sprite(tint, Blending::Add).passes.remove(0);
        pass.blend = Blend::new(BlendFactor::Zero, BlendFactor::SourceColour);
        material.passes.insert(0, pass);
    }
    material
}

impl BakeArgs {
    /// Where the sheets go: with straight alpha, with premultiplied alpha, and with the background's tint.
    fn sheet_paths(&self) -> [PathBuf; 3] {
        let beside = |ending| {
            let mut name = self.output.file_stem().unwrap_or_default().to_owned();
            name.push(ending);
            self.output.with_file_name(name)
        };
        [self.output.clone(), beside("-premultiplied.png"), beside("-tint.png")]
    }

    /// An effect that plays the sheet on one quad, at the position and size of the original.
    fn flipbook_effect(
        &self,
        material: Material,
        duration: f32,
        eye: Vec3,
        target: Vec3,
    ) -> Effect {
        let mut quad = Billboard::default();
        (quad.material, quad.sheet) = (material, self.grid);

        let height = 2.0 * eye.distance(target) * (Camera::FIELD_OF_VIEW / 2.0).tan();
        let width = height * self.size[0] as f32 / self.size[1] as f32;
        let (life, playback) = match self.looping {
            true => (*limits::TIMELINE.end(), Playback::Seconds(duration)),
            false => (duration, Playback::Life),
        };
        let count = self.grid[0] * self.grid[1];
        let mut template = Template::default();
        (template.life, template.speed) = (life.into(), 0.0.into());
        template.size = Size::Each(width.into(), height.into());
        template.affectors =
            vec![Affector::Flipbook { first: 0, count, playback, random_start: false }];
        template.renderers = vec![quad.into()];

        let mut emitter = Emitter::default();
        (emitter.emission, emitter.position) = (Emission::Burst(1.0.into()), target.into());
        Effect::new("", vec![template], vec![emitter])
    }
}
