//! `motes bench`: medians of wall time, with the GPU drained after each step or frame.

pub mod suite;
mod variety;

use std::io::{Write, stdout};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use motes::effect::Stepping;
use motes::glam::{Vec3, vec3};
use motes::{
    Camera, Effect, EffectId, Gpu, Instance, Particles, Pipelines, Reference, Transform, View, wgpu,
};
use serde_json::{Value, json};
use web_time::Instant;

use crate::args::{self, BackendChoice, CameraArgs, PlaybackArgs};
use crate::device::{AdapterDescription, open_gpu};
use crate::framebuffer::{Framebuffer, TargetConfig};
use crate::stage::{StageChoice, StageLayout};
use crate::{auto_frame::AutoFrame, output};

const EXAMPLES: &str = "\
Examples:
  motes bench fountain.ron
  motes bench sparks.ron --instances 1000 --splat off --json
  motes bench --suite > report.md";

#[derive(clap::Parser)]
#[command(after_help = EXAMPLES)]
pub struct BenchArgs {
    /// A .ron, .particle or .pu file, or a folder of them
    #[arg(required_unless_present = "suite")]
    file: Option<PathBuf>,
    /// Time the built-in workloads with each tuning, and print a Markdown table; TEXT picks some by their titles
    #[arg(long, value_name = "TEXT", num_args = 0..=1, default_missing_value = "", conflicts_with_all = ["file", "json", "backend"])]
    suite: Option<String>,
    /// Frames of 1/60 s to play, undrawn, before measuring
    #[arg(long, value_name = "N", default_value_t = 150)]
    warmup: u32,
    /// Frames to measure
    #[arg(long, value_name = "N", default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..))]
    frames: u32,
    /// Copies of the effect, set out on a grid and placed again in every frame
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    instances: u32,
    /// Fuse the kernels of the effect's templates, so that their small pools share dispatches
    #[arg(long)]
    fuse: bool,
    /// In pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = args::size)]
    size: [u32; 2],
    /// The GPU, or the reference stepper on one thread
    #[arg(long, default_value = "gpu")]
    backend: BackendChoice,
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    drawing: args::DrawingArgs,
    #[command(flatten)]
    camera_args: CameraArgs,
    #[command(flatten)]
    playback: PlaybackArgs,
}

const DT: f32 = Stepping::STANDARD;
const TIMED_FRAMES: u32 = 5;
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;

pub fn run(args: &BenchArgs) -> Result<()> {
    if let Some(filter) = &args.suite {
        let (workloads, gpu) = (suite::workloads(filter)?, open_gpu()?);
        let print = |line: String| Ok(writeln!(stdout(), "{line}")?);
        return pollster::block_on(suite::run(
            &workloads,
            args.frames,
            &gpu,
            &AdapterDescription::of(&gpu),
            print,
        ));
    }
    let (effect, _) = args.playback.effect(args.file.as_deref())?;
    let results = match args.backend {
        BackendChoice::Gpu => {
            let gpu = open_gpu()?;
            pollster::block_on(on_gpu(
                args,
                &[effect],
                &gpu,
                &Pipelines::new(&gpu.device, &gpu.queue),
            ))?
        }
        BackendChoice::Cpu => on_cpu(args, &effect)?,
    };
    if args.json {
        return output::print_json(&results);
    }
    for (key, value) in results.as_object().into_iter().flatten() {
        match value {
            Value::Object(parts) => {
                writeln!(stdout(), "{key}")?;
                parts
                    .iter()
                    .try_for_each(|(name, value)| writeln!(stdout(), "  {name:16} {value}"))?;
            }
            Value::String(text) => writeln!(stdout(), "{key:12} {text}")?,
            number => writeln!(stdout(), "{key:12} {number}")?,
        }
    }
    Ok(())
}

impl BenchArgs {
    /// An instance's transform in a frame. Several instances stand on a grid.
    fn transform(&self, instance: u32, frame: u32) -> Transform {
        let mut placement = self.playback.placement();
        if self.instances > 1 {
            let (column, row) = ((instance % 40) as f32, (instance / 40) as f32);
            placement.transform.translation += vec3(column * 0.2 - 4.0, 0.0, row * 0.1 - 1.25);
        }
        placement.advance(frame as f32 * DT)
    }

    fn seed(&self, instance: u32) -> u32 {
        self.playback.seed.wrapping_add(instance)
    }

    fn measured(&self) -> impl Iterator<Item = u32> {
        (1..=self.frames).map(|frame| self.warmup.saturating_add(frame))
    }
}

fn timed<T, E>(work: impl FnOnce() -> Result<T, E>) -> Result<Duration, E> {
    let start = Instant::now();
    work().map(|_| start.elapsed())
}

/// The median in milliseconds, rounded to a tenth of a microsecond.
fn median(mut times: Vec<Duration>) -> f64 {
    times.sort();
    (times[times.len() / 2].as_secs_f64() * 1e7).round() / 1e4
}

fn on_cpu(args: &BenchArgs, effect: &Effect) -> Result<Value> {
    let mut reference = Reference::new();
    let id = reference.add(effect)?;
    let spawn = |index| reference.spawn_seeded(id, args.transform(index, 0), args.seed(index));
    let instances = (0..args.instances).map(spawn).collect::<Result<Vec<_>, _>>()?;
    let mut step = |frame| {
        for (instance, index) in instances.iter().zip(0..) {
            reference.set_transform(*instance, args.transform(index, frame))?;
        }
        reference.update(DT)
    };
    (1..=args.warmup).try_for_each(&mut step)?;
    let times = args.measured().map(|frame| timed(|| step(frame))).collect::<Result<_, _>>()?;
    Ok(json!({ "live": reference.counts().live, "simulate_ms": median(times) }))
}

struct GpuBench<'a> {
    args: &'a BenchArgs,
    gpu: &'a Gpu,
    particles: Particles,
    effects: Vec<EffectId>,
    instances: Vec<Instance>,
    framebuffer: Framebuffer,
    view: View,
    camera: Camera,
}

impl GpuBench<'_> {
    /// Respawns every instance and plays the warm-up, so that every measurement covers the same frames.
    async fn warm_up(&mut self) -> Result<()> {
        self.instances.drain(..).rev().try_for_each(|instance| self.particles.kill(instance))?;
        for (index, effect) in (0..self.args.instances).zip(self.effects.iter().cycle()) {
            let (transform, seed) = (self.args.transform(index, 0), self.args.seed(index));
            self.instances.push(self.particles.spawn_seeded(*effect, transform, seed)?);
        }
        for frame in 1..=self.args.warmup {
            time_until_idle(self.gpu, |encoder| self.step(encoder, frame)).await?;
        }
        Ok(())
    }

    fn step(&mut self, encoder: &mut wgpu::CommandEncoder, frame: u32) -> Result<(), motes::Error> {
        for (instance, index) in self.instances.iter().zip(0..) {
            self.particles.set_transform(*instance, self.args.transform(index, frame))?;
        }
        self.particles.update(encoder, DT)
    }

    fn prepare(&mut self, encoder: &mut wgpu::CommandEncoder) -> Result<(), motes::Error> {
        self.framebuffer.prepare(
            encoder,
            (&mut self.particles, &mut self.view),
            &self.camera,
            StageLayout::default(),
        )
    }
}

/// The wall time to record some work, submit it and wait for it to finish.
async fn time_until_idle(
    gpu: &Gpu,
    record: impl FnOnce(&mut wgpu::CommandEncoder) -> Result<(), motes::Error>,
) -> Result<Duration> {
    let start = Instant::now();
    gpu.submit(record)?;
    gpu.wait_async().await?;
    Ok(start.elapsed())
}

/// The instances take turns among the `effects`. The first effect decides the camera and the target.
async fn on_gpu(
    args: &BenchArgs,
    effects: &[Effect],
    gpu: &Gpu,
    pipelines: &Pipelines,
) -> Result<Value> {
    let effect = &effects[0];
    let seconds = args.warmup.saturating_add(args.frames) as f32 * DT;
    let framed = || Ok(AutoFrame::new(effect, &args.playback, seconds)?.frame(args.size));
    let camera = args.camera_args.camera(args.size, framed)?;
    let mut particles = Particles::with_pipelines(pipelines)?;
    let mut config = TargetConfig::new(effect, &args.drawing, StageChoice::None);
    config.format = FORMAT;
    let framebuffer = Framebuffer::new(gpu, &mut particles, config, args.size)?;
    let mut view = particles.view(config.target())?;
    view.set_lighting(config.lighting())?;
    let effects = effects.iter().map(|effect| particles.add(effect)).collect::<Result<_, _>>()?;
    if args.fuse {
        particles.effect_builder().fuse_kernels()?;
    }
    let mut bench = GpuBench {
        args,
        gpu,
        particles,
        effects,
        instances: Vec::new(),
        framebuffer,
        view,
        camera,
    };
    let [mut simulate, mut expand, mut host, mut whole] = [const { Vec::new() }; 4];

    bench.warm_up().await?;
    for frame in args.measured() {
        simulate.push(time_until_idle(gpu, |encoder| bench.step(encoder, frame)).await?);
        expand.push(time_until_idle(gpu, |encoder| bench.prepare(encoder)).await?);
    }
    let counts = gpu.submit(|encoder| bench.particles.read_counts(encoder)).wait_async().await?;

    bench.warm_up().await?;
    for frame in args.measured() {
        whole.push(
            time_until_idle(gpu, |encoder| {
                host.push(timed(|| {
                    bench.step(encoder, frame)?;
                    bench.prepare(encoder)?;
                    bench.framebuffer.draw(
                        encoder,
                        (&bench.particles, &mut bench.view),
                        Some(Vec3::ZERO),
                        None,
                    )
                })?);
                Ok(())
            })
            .await?,
        );
    }

    // Passes are timed in separate frames, since timestamp queries change what is recorded.
    let mut passes = Vec::new();
    for frame in
        (1..=TIMED_FRAMES).map(|nth| args.warmup.saturating_add(args.frames).saturating_add(nth))
    {
        if bench.particles.start_timing().is_err() {
            break;
        }
        let readback = gpu.submit(|encoder| {
            bench.step(encoder, frame)?;
            bench.prepare(encoder)?;
            bench.particles.read_timings(encoder)
        });
        passes.extend(readback?.wait_async().await?);
    }
    let mut passes_ms = serde_json::Map::new();
    for name in passes.iter().map(|pass| pass.name) {
        let times = passes.iter().filter(|pass| pass.name == name).map(|pass| pass.time);
        passes_ms.entry(name).or_insert_with(|| median(times.collect()).into());
    }

    let (engine, view) = (bench.particles.usage(), bench.view.usage());
    Ok(json!({
        "adapter": gpu.adapter.get_info().name,
        "live": counts.live,
        "dropped": counts.dropped,
        "dispatches": engine.dispatches + view.dispatches,
        "draws": view.draws,
        "gpu_bytes": engine.gpu_bytes + view.gpu_bytes,
        "screen_bytes": view.screen_bytes,
        "host_ms": median(host),
        "simulate_ms": median(simulate),
        "expand_ms": median(expand),
        "frame_ms": median(whole),
        "passes_ms": passes_ms,
    }))
}
