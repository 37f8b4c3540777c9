//! `motes bake`: an effect as a flipbook.

mod cells;
mod fit;
mod flipbook;
mod flow;
mod lightmaps;
mod matte;
mod sheets;

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use image::Rgba;
use motes::glam::{Vec3, Vec4};
use motes::{Effect, limits};

use crate::args::{self, UsageError, number_in};
use crate::offscreen::{CaptureArgs, Offscreen};
use crate::stage::StageChoice;
use crate::{auto_frame::AutoFrame, device::open_gpu, files};
use cells::Cells;
use fit::Framing;
use sheets::Baker;

const EXAMPLES: &str = "\
It prints an effect that plays the sheet, to be saved beside it. An effect that adds light also needs
SHEET-premultiplied.png, and one that tints its background also needs SHEET-tint.png. They are written too.

Examples:
  motes bake explosion.ron -o boom.png --grid 8x8 > boom.ron
  motes bake campfire.ron -o campfire-sheet.png --grid 8x4 --size 128x256 --loop --duration 1.5
  motes bake smoke.ron -o puff.png --grid 4x4 --maps motion,six-way > puff.ron";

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
    /// Also write these, with commas between them
    #[arg(long, value_name = "MAPS", value_delimiter = ',')]
    maps: Vec<Map>,
    /// Also write SHEET.dds, in 16-bit floating point, which keeps light beyond 1
    #[arg(long)]
    float: bool,
    #[command(flatten)]
    capture: CaptureArgs,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Map {
    /// SHEET-motion.png, with how far each pixel moves by the next cell
    Motion,
    /// SHEET-normals.png
    Normals,
    /// SHEET-positive.png and SHEET-negative.png, with the effect lit from six sides, and SHEET-glow.png if it adds light
    SixWay,
}

pub fn run(args: &BakeArgs) -> Result<()> {
    files::expect_extension(&args.output, "png")?;
    let [width, height] = [0, 1].map(|axis| args.grid[axis] * args.size[axis]);
    if width.max(height) > limits::IMAGE_SIDE {
        let most = limits::IMAGE_SIDE;
        let why = format!(
            "the sheet would be {width}x{height} pixels, and a texture's limit is {most} a side"
        );
        return Err(UsageError(format!("{why}; --size is that of one cell")).into());
    }
    let playback = &args.capture.playback;
    let (effect, inputs) = playback.effect(Some(&args.file))?;
    args.endings().try_for_each(|ending| files::check_output(&args.beside(ending), &inputs))?;
    let start = args.start.unwrap_or(0.0);
    let auto_frame = match args.duration {
        Some(duration) => AutoFrame::new(&effect, playback, start + duration)?,
        None => AutoFrame::to_the_end(&effect, playback, start + 2.0)?,
    };
    let cells = args.cells(&auto_frame);

    let gpu = open_gpu()?;
    let open = |effect: &Effect, camera| {
        Offscreen::new(&gpu, effect, camera, &args.capture, (StageChoice::None, Default::default()))
    };
    let camera_args = &args.capture.camera_args;
    let (eye, target) = camera_args.place(|| Ok(auto_frame.frame(args.size)))?;
    let mut framing = Framing::whole(eye, target);
    if camera_args.eye.is_none() {
        framing = framing.fitted(cells, |camera| open(&effect, camera))?;
    }
    let camera = framing.camera(args.size);

    let baker = Baker { args, inputs: &inputs, cells };
    let (mut look, mut glow) = (baker.write_colours(&effect, open(&effect, camera)?)?, None);
    if args.maps.contains(&Map::Normals) || args.maps.contains(&Map::SixWay) {
        glow =
            baker.write_lightmaps(open(&lightmaps::relit(&effect), camera)?, &camera, &mut look)?;
    }
    let mut flipbook =
        flipbook::effect([look].into_iter().chain(glow), cells, args.looping, framing);
    // The sheets were measured in the source's colour space, so they must be blended in it too.
    flipbook.colour_space = effect.colour_space;
    Ok(write!(std::io::stdout(), "{}", flipbook.to_ron()?)?)
}

impl BakeArgs {
    fn cells(&self, auto_frame: &AutoFrame) -> Cells {
        let steady =
            if self.looping && auto_frame.end.is_none() { auto_frame.fullest } else { 0.0 };
        let start = self.start.unwrap_or(steady);
        let left = auto_frame.end.map(|end| end - start).filter(|left| *left >= 0.01);
        let duration = self.duration.or(left).unwrap_or(2.0);
        // An effect that ends within the sheet loops without a cross-fade.
        let ended = start == 0.0 && auto_frame.end.is_some_and(|end| end <= duration);
        let overlap = if self.looping && !ended { self.grid[0] * self.grid[1] / 2 } else { 0 };
        // At the effect's very end, the last cell would be empty.
        let lead = if self.duration.is_none() && left.is_some() { 0.5 } else { 0.0 };
        Cells { grid: self.grid, size: self.size, start, duration, lead, overlap }
    }

    /// What follows the output's stem in the name of each file that may be written.
    fn endings(&self) -> impl Iterator<Item = &str> {
        let of_maps = self.maps.iter().flat_map(|map| match map {
            Map::Motion => [sheets::MOTION].as_slice(),
            Map::Normals => &[sheets::NORMALS],
            Map::SixWay => &sheets::SIX_WAY,
        });
        sheets::COLOURS.iter().chain(of_maps).copied().chain(self.float.then_some(sheets::FLOAT))
    }

    /// With no ending, this is the output itself.
    fn beside(&self, ending: &str) -> PathBuf {
        let mut name = self.output.file_stem().unwrap_or_default().to_owned();
        name.push(ending);
        if ending.is_empty() { self.output.clone() } else { self.output.with_file_name(name) }
    }
}

fn bytes(texel: Vec4) -> Rgba<u8> {
    Rgba((texel * 255.0).round().as_u8vec4().to_array())
}

/// Stores a vector whose components are from −1 to 1, with 128 for 0.
fn signed_bytes(vector: Vec3) -> Rgba<u8> {
    bytes(((vector * 127.0 + 128.0) / 255.0).extend(1.0))
}
