//! The measurements that `motes bench` does not make.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use motes::glam::{Vec3, vec3};
use motes::wgpu::{self, CommandEncoder, TextureFormat};
use motes::{
    Camera, Effect, Gpu, Library, LoadOptions, Memory, Particles, Splats, Target, Transform, View,
};
use serde_json::{Value, json};

use crate::{ceiling::Ceiling, median, variety};

#[derive(clap::Subcommand)]
pub enum Probe {
    /// Times an effect's steps, and draws nothing
    Step {
        file: PathBuf,
        system: Option<String>,
        /// Also time expansion
        #[arg(long)]
        expand: bool,
        /// Also time the plain kernels, in turn with the steps
        #[arg(long)]
        ceiling: bool,
    },
    /// Times the steps and expansion of 50 instances, shared among this many effects that each need their own kernels
    Variety {
        effects: usize,
        #[arg(long)]
        fuse: bool,
    },
    /// Times the steps and expansion of the gallery's effects all at once, apart from those with a pool of 100,000
    Gallery {
        #[arg(long)]
        fuse: bool,
    },
    /// Times the steps of 50 instances of 200 particles, shared among this many effects that differ only in a number
    Alike { effects: u32 },
    /// Times the frames of 30 effects of 100 particles that overlap, with this blend and sorting
    Clouds { blend: String, sorting: String },
    /// Times the frames of the fountain of a million
    Fountain {
        /// With a puff of smoke beside it
        #[arg(long)]
        smoke: bool,
        #[arg(long)]
        splats: bool,
        /// Tested against a scene's depth, as in a game
        #[arg(long)]
        depth: bool,
    },
    /// Times everything from opening a file to the end of its first frame, on an open device
    FirstFrame { file: PathBuf },
}

const WARM_UP: u32 = 130;
const REPEATS: usize = 15;
const FORMAT: TextureFormat = TextureFormat::Rgba8UnormSrgb;
const DEPTH: TextureFormat = TextureFormat::Depth32Float;
const SIZE: [u32; 2] = [1280, 720];

impl Probe {
    pub fn run(&self) -> Result<Value> {
        let gpu = &Gpu::open_with(&Gpu::instance(), None, |most| most)?;
        match self {
            Self::Step { file, system, expand, ceiling } => {
                let effect = Library::open(file)?.load(system.as_deref())?.effect;
                steps(
                    gpu,
                    &[effect],
                    1,
                    StepOptions { expand: *expand, ceiling: *ceiling, fuse: false },
                )
            }
            Self::Variety { effects, fuse } => {
                steps(gpu, &variety::effects(*effects)?, 50, StepOptions::expanding(*fuse))
            }
            Self::Gallery { fuse } => {
                let gallery = Library::builtin();
                let names =
                    gallery.names().into_iter().filter(|name| !["flock", "galaxy"].contains(name));
                let effects =
                    names.map(|name| gallery.effect(name)).collect::<Result<Vec<_>, _>>()?;
                steps(gpu, &effects, effects.len(), StepOptions::expanding(*fuse))
            }
            Self::Alike { effects } => {
                let sparks = (0..*effects).map(sparks).collect::<Result<Vec<_>>>()?;
                steps(gpu, &sparks, 50, StepOptions::default())
            }
            Self::Clouds { blend, sorting } => {
                let place = |nth: u32| vec3((nth % 6) as f32 - 2.5, 2.0, (nth / 6) as f32 - 2.0);
                let clouds = (0..30).map(|nth| Ok((cloud(blend, sorting)?, place(nth))));
                frames(gpu, &clouds.collect::<Result<Vec<_>>>()?, Splats::Never, false)
            }
            Self::Fountain { smoke, splats, depth } => {
                let mut effects =
                    vec![(Library::open("fountain.pu")?.effect("Fountain1M")?, Vec3::ZERO)];
                if *smoke {
                    effects.push((cloud("Alpha", "Depth")?, vec3(3.0, 2.0, 0.0)));
                }
                frames(gpu, &effects, if *splats { Splats::Auto } else { Splats::Never }, *depth)
            }
            Self::FirstFrame { file } => {
                let start = Instant::now();
                first_frame(gpu, &Library::open(file)?.load(None)?.effect)?;
                Ok(json!({ "frame_ms": start.elapsed().as_secs_f64() * 1e3 }))
            }
        }
    }
}

fn camera() -> Camera {
    Camera::look_at(vec3(0.0, 3.0, 14.0), Vec3::Y * 3.0, SIZE)
}

/// The milliseconds taken to record some work, submit it and wait for the GPU to finish it.
fn time_ms(
    gpu: &Gpu,
    record: impl FnOnce(&mut CommandEncoder) -> Result<(), motes::Error>,
) -> Result<f64> {
    let start = Instant::now();
    gpu.submit(record)?;
    gpu.wait()?;
    Ok(start.elapsed().as_secs_f64() * 1e3)
}

/// The flags of [`Probe::Step`], and whether the effects' kernels are fused.
#[derive(Default)]
struct StepOptions {
    expand: bool,
    ceiling: bool,
    fuse: bool,
}

impl StepOptions {
    fn expanding(fuse: bool) -> Self {
        Self { expand: true, ceiling: false, fuse }
    }
}

fn steps(gpu: &Gpu, effects: &[Effect], instances: usize, options: StepOptions) -> Result<Value> {
    let StepOptions { expand, ceiling, fuse } = options;
    let mut particles = Particles::new(&gpu.device, &gpu.queue)?;
    let mut view = particles.view(Target::new(FORMAT).with_splats(Splats::Never))?;
    let ids = effects.iter().map(|effect| particles.add(effect)).collect::<Result<Vec<_>, _>>()?;
    if fuse {
        particles.effect_builder().fuse_kernels()?;
    }
    for id in ids.into_iter().cycle().take(instances) {
        particles.spawn(id, Transform::IDENTITY)?;
    }
    let step =
        |particles: &mut Particles| time_ms(gpu, |encoder| particles.update(encoder, 1.0 / 60.0));
    for _ in 0..WARM_UP {
        step(&mut particles)?;
    }
    let live = gpu.submit(|encoder| particles.read_counts(encoder)).wait()?.live;

    let kernels = if ceiling { Ceiling::all(&gpu.device, live) } else { Vec::new() };
    let (mut steps, mut expansions) = (Vec::new(), Vec::new());
    let mut ceilings = vec![Vec::new(); kernels.len()];
    for _ in 0..REPEATS {
        // Each kernel is timed on its second run in a row, so that all of them find the caches equally warm.
        steps.push(step(&mut particles).and_then(|_| step(&mut particles))?);
        for (kernel, times) in kernels.iter().zip(&mut ceilings) {
            let run = || {
                time_ms(gpu, |encoder| {
                    kernel.record(encoder);
                    Ok(())
                })
            };
            times.push(run().and_then(|_| run())?);
        }
        if expand {
            expansions
                .push(time_ms(gpu, |encoder| particles.prepare(encoder, &mut view, &camera()))?);
        }
    }
    Ok(json!({
        "live": live,
        "simulate_ms": median(&steps),
        "expand_ms": expand.then(|| median(&expansions)),
        "ceiling_ms": ceilings.iter().map(|times| median(times)).reduce(f64::min),
    }))
}

/// An effect of 200 particles, which start at this speed.
fn sparks(speed: u32) -> Result<Effect> {
    load(format!(
        r#"(
            version: 2,
            templates: [(life: 2, size: 0.03)],
            emitters: [(emission: Rate(100), angle: 180, speed: {speed}, fields: ["gravity"])],
            fields: [(name: "gravity", force: Gravity())],
        )"#
    ))
}

/// A puff of 100 particles of smoke.
fn cloud(blend: &str, sorting: &str) -> Result<Effect> {
    load(format!(
        r#"(
            version: 2,
            templates: [(life: 2, size: 0.2, speed: 0.5, renderers: [Billboard(sorting: {sorting}, material: (blend: {blend}))])],
            emitters: [(emission: Rate(50), angle: 180)],
        )"#
    ))
}

fn load(text: String) -> Result<Effect> {
    let files = Memory::default().with("effect.ron", text.into_bytes());
    Ok(Library::from_resources(files, &LoadOptions::default()).load(None)?.effect)
}

/// Times whole frames of an instance of each effect, at its position.
fn frames(gpu: &Gpu, effects: &[(Effect, Vec3)], splats: Splats, has_depth: bool) -> Result<Value> {
    let mut particles = Particles::new(&gpu.device, &gpu.queue)?;
    let target = Target::new(FORMAT).with_splats(splats);
    let mut view = particles.view(if has_depth {
        target.with_depth(DEPTH).with_scene_depth(1)
    } else {
        target
    })?;
    if has_depth {
        view.set_scene_depth(cleared_depth(gpu).texture())?;
    }
    for (effect, position) in effects {
        let id = particles.add(effect)?;
        particles.spawn(id, Transform::at(*position))?;
    }
    for _ in 0..WARM_UP {
        time_ms(gpu, |encoder| particles.update(encoder, 1.0 / 60.0))?;
    }
    let (screen, depth) = (screen(gpu, FORMAT), has_depth.then(|| cleared_depth(gpu)));
    let times =
        (0..REPEATS).map(|_| frame(gpu, &mut particles, &mut view, &screen, depth.as_ref()));
    let frame_ms = median(&times.collect::<Result<Vec<_>>>()?);
    let live = gpu.submit(|encoder| particles.read_counts(encoder)).wait()?.live;
    Ok(
        json!({ "live": live, "frame_ms": frame_ms, "dispatches": view.usage().dispatches, "draws": view.usage().draws }),
    )
}

fn cleared_depth(gpu: &Gpu) -> wgpu::TextureView {
    let depth = screen(gpu, DEPTH);
    let pass = wgpu::RenderPassDescriptor {
        depth_stencil_attachment: Some(depth_attachment(&depth, wgpu::LoadOp::Clear(1.0))),
        ..Default::default()
    };
    gpu.submit(|encoder| drop(encoder.begin_render_pass(&pass)));
    depth
}

fn depth_attachment(
    view: &wgpu::TextureView,
    load: wgpu::LoadOp<f32>,
) -> wgpu::RenderPassDepthStencilAttachment<'_> {
    wgpu::RenderPassDepthStencilAttachment {
        view,
        depth_ops: Some(wgpu::Operations { load, store: wgpu::StoreOp::Store }),
        stencil_ops: None,
    }
}

fn screen(gpu: &Gpu, format: TextureFormat) -> wgpu::TextureView {
    let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: SIZE[0], height: SIZE[1], depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}

fn first_frame(gpu: &Gpu, effect: &Effect) -> Result<f64> {
    let mut particles = Particles::new(&gpu.device, &gpu.queue)?;
    let mut view = particles.view(Target::new(FORMAT))?;
    let id = particles.add(effect)?;
    particles.spawn(id, Transform::IDENTITY)?;
    frame(gpu, &mut particles, &mut view, &screen(gpu, FORMAT), None)
}

/// The milliseconds of a step, expansion and drawing.
fn frame(
    gpu: &Gpu,
    particles: &mut Particles,
    view: &mut View,
    screen: &wgpu::TextureView,
    depth: Option<&wgpu::TextureView>,
) -> Result<f64> {
    let attachment = wgpu::RenderPassColorAttachment {
        view: screen,
        depth_slice: None,
        resolve_target: None,
        ops: Default::default(),
    };
    let pass = wgpu::RenderPassDescriptor {
        color_attachments: &[Some(attachment)],
        depth_stencil_attachment: depth.map(|depth| depth_attachment(depth, wgpu::LoadOp::Load)),
        ..Default::default()
    };
    time_ms(gpu, |encoder| {
        particles.update(encoder, 1.0 / 60.0)?;
        particles.prepare(encoder, view, &camera())?;
        particles.draw(&mut encoder.begin_render_pass(&pass), view)
    })
}
