//! `motes dump` and `motes quads`: print particles or quads as CSV, frame by frame.

use std::io::{BufWriter, Write};
use std::path::PathBuf;

use anyhow::Result;
use motes::effect::Stepping;
use motes::glam::camera::rh::proj::directx;
use motes::limits::{LONGEST_STEP, SHORTEST_STEP};
use motes::{Camera, Effect, Reference, Target, wgpu};

use crate::args::{BackendChoice, CameraArgs, PlaybackArgs, UsageError, number_in};
use crate::auto_frame::AutoFrame;
use crate::device::open_gpu;
use crate::player::{CpuPlayer, GpuPlayer, Player};

const MOST_STEPS_IN_A_FRAME: f32 = 10_000.0;

#[derive(clap::Args)]
pub struct DumpArgs {
    /// A .ron, .particle or .pu file, or a folder of them
    file: PathBuf,
    /// How many frames to play; frame k is the state after k of them
    #[arg(long, value_name = "N")]
    frames: u32,
    /// Print only these frames
    #[arg(long, value_name = "f1,f2", value_delimiter = ',')]
    at: Vec<u32>,
    /// Seconds in a frame
    #[arg(long, value_name = "S", default_value_t = 0.015625, value_parser = number_in(SHORTEST_STEP, LONGEST_STEP))]
    dt: f32,
    /// Seconds in a step [default: the script's iteration_interval, or else one frame]
    #[arg(long, value_name = "S", value_parser = number_in(SHORTEST_STEP, LONGEST_STEP))]
    step: Option<f32>,
    /// The GPU, or the reference stepper
    #[arg(long, default_value = "gpu")]
    backend: BackendChoice,
    #[command(flatten)]
    playback: PlaybackArgs,
}

#[derive(clap::Args)]
pub struct QuadsArgs {
    #[command(flatten)]
    dump: DumpArgs,
    #[command(flatten)]
    camera_args: CameraArgs,
}

pub fn particles(args: &DumpArgs) -> Result<()> {
    let header = "frame,px,py,pz,vx,vy,vz,r,g,b,a,width,height,rotation,age,lifetime";
    let effect = args.effect()?;
    let columns = attribute_columns(&effect)?;
    let header =
        columns.iter().fold(header.to_owned(), |header, column| header + "," + &column.name);
    args.play(&effect, &header, |player, frame, out| {
        for p in player.particles()?.iter().filter(|p| !p.carrier) {
            write!(out, "{frame}")?;
            let rest = [p.size.x, p.size.y, p.spin, p.age, p.lifetime];
            write_cells(
                out,
                &[p.position.as_ref(), p.velocity.as_ref(), p.colour.as_ref(), &rest],
            )?;
            for column in &columns {
                match column.places[p.template] {
                    Some(place) => write_cells(out, &[&[p.attributes[place]]])?,
                    None => write!(out, ",")?,
                }
            }
            writeln!(out)?;
        }
        Ok(())
    })
}

/// One number of an attribute. Templates that give an attribute the same name share its columns.
struct AttributeColumn {
    name: String,
    /// For each template, the number's index in a particle's attributes.
    places: Vec<Option<usize>>,
}

fn attribute_columns(effect: &Effect) -> Result<Vec<AttributeColumn>> {
    let (mut reference, mut columns) = (Reference::new(), Vec::<AttributeColumn>::new());
    let id = reference.add(effect)?;
    for template in 0..effect.templates.len() {
        for (name, places) in reference.attributes(id, template)? {
            let suffixes: &[&str] =
                if places.len() == 1 { &[""] } else { &[".x", ".y", ".z", ".w"] };
            for (place, suffix) in places.zip(suffixes) {
                let name = format!("{name}{suffix}");
                let index =
                    columns.iter().position(|column| column.name == name).unwrap_or_else(|| {
                        columns.push(AttributeColumn {
                            name,
                            places: vec![None; effect.templates.len()],
                        });
                        columns.len() - 1
                    });
                columns[index].places[template] = Some(place);
            }
        }
    }
    Ok(columns)
}

pub fn quads(QuadsArgs { dump: args, camera_args }: &QuadsArgs) -> Result<()> {
    let (effect, size) = (args.effect()?, [640, 480]);
    let framed =
        || Ok(AutoFrame::new(&effect, &args.playback, args.frames as f32 * args.dt)?.frame(size));
    let mut camera = camera_args.camera(size, framed)?;
    // The projection affects only which quads `cull_each` hides. This one is Ogre's default.
    camera.projection = directx::perspective(Camera::FIELD_OF_VIEW, 4.0 / 3.0, 0.1, 100_000.0);
    args.play(&effect, "frame,quad,corner,x,y,z,u,v,r,g,b,a", |player, frame, out| {
        for (index, quad) in player.quads(&camera)?.iter().enumerate() {
            for corner in 0..4 {
                let (position, uv) = (quad.corners[corner], quad.uvs[corner]);
                write!(out, "{frame},{index},{corner}")?;
                write_cells(out, &[position.as_ref(), uv.as_ref(), quad.colours[corner].as_ref()])?;
                writeln!(out)?;
            }
        }
        Ok(())
    })
}

fn write_cells(out: &mut dyn Write, fields: &[&[f32]]) -> std::io::Result<()> {
    // Adding zero turns −0 into 0.
    fields.iter().copied().flatten().try_for_each(|value| write!(out, ",{}", value + 0.0))
}

impl DumpArgs {
    fn effect(&self) -> Result<Effect> {
        if let Some(frame) = self.at.iter().find(|frame| !(1..=self.frames).contains(*frame)) {
            return Err(UsageError(format!(
                "--at {frame} is not among frames 1 to {}",
                self.frames
            ))
            .into());
        }
        let (mut effect, _) = self.playback.effect(Some(&self.file))?;
        effect.stepping = match (self.step, effect.stepping) {
            (Some(step), _) => Stepping::Fixed(step),
            (None, Stepping::Standard) => Stepping::Fixed(self.dt),
            (None, scripted) => scripted,
        };
        if effect.stepping.length().is_some_and(|step| self.dt > step * MOST_STEPS_IN_A_FRAME) {
            let message = format!("--dt {} is more than {MOST_STEPS_IN_A_FRAME} steps", self.dt);
            return Err(UsageError(message).into());
        }
        Ok(effect)
    }

    fn play(
        &self,
        effect: &Effect,
        header: &str,
        print: impl Fn(&mut dyn Player, u32, &mut dyn Write) -> Result<()>,
    ) -> Result<()> {
        let (placement, seed) = (self.playback.placement(), self.playback.seed);
        let mut player: Box<dyn Player> = match self.backend {
            BackendChoice::Cpu => Box::new(CpuPlayer::new(effect, placement, seed)?),
            BackendChoice::Gpu => {
                let target =
                    Target::new(wgpu::TextureFormat::Rgba8Unorm).with_splats(motes::Splats::Never);
                let mut player = GpuPlayer::new(open_gpu()?, target, effect, placement, seed)?;
                player.particles.set_interpolation(false);
                Box::new(player)
            }
        };
        let mut out = BufWriter::new(std::io::stdout().lock());
        writeln!(out, "{header}")?;
        for frame in 1..=self.at.iter().copied().max().unwrap_or(self.frames) {
            player.frame(self.dt)?;
            if self.at.is_empty() || self.at.contains(&frame) {
                print(&mut *player, frame, &mut out)?;
            }
        }
        Ok(out.flush()?)
    }
}
