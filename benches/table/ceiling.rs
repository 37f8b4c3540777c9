//! A step of an effect, beside the fastest plain kernel that reads and writes 32 bytes for each
//! of its live particles. They take turns, so that both meet the same machine.
//!
//! `cargo bench --bench step [-- FILE SYSTEM]`

use std::error::Error;
use std::time::{Duration, Instant};

use motes::{Gpu, Library, LoadOptions, Memory, Particles, Transform, wgpu};

const WARM_UP: u32 = 150;
const ROUNDS: usize = 41;

fn main() -> Result<(), Box<dyn Error>> {
    // Cargo passes `--bench`.
    let args: Vec<_> = std::env::args().skip(1).filter(|arg| !arg.starts_with("--")).collect();
    let effect = match &args[..] {
        [file, system] => Library::open(file)?.effect(system)?,
        [] => {
            let script = Memory::default().with("fountain.pu", include_bytes!("fountain.pu"));
            Library::from_resources(script, &LoadOptions::default()).effect("Fountain1M")?
        }
        _ => return Err("expected a file and a system, or neither".into()),
    };

    let gpu = Gpu::open_with(&Gpu::instance(), None, |most| most)?;
    let mut particles = Particles::new(&gpu.device, &gpu.queue)?;
    let id = particles.add(&effect)?;
    particles.spawn(id, Transform::IDENTITY)?;
    let step = |particles: &mut Particles| drained(&gpu, |e| particles.update(e, 1.0 / 60.0));
    for _ in 0..WARM_UP {
        step(&mut particles)?;
    }
    let live = gpu.submit(|encoder| particles.read_counts(encoder)).wait()?.live;

    let mut ceilings = Ceiling::all(&gpu.device, live);
    let mut steps = Vec::new();
    for _ in 0..ROUNDS {
        // Each is timed on its second run in a row, so that all find their data equally warm.
        steps.push(step(&mut particles).and_then(|_| step(&mut particles))?);
        for ceiling in &mut ceilings {
            ceiling.times.push(ceiling.run(&gpu).and_then(|_| ceiling.run(&gpu))?);
        }
    }

    let info = gpu.adapter.get_info();
    println!("{} ({}), {}: {live} live particles", info.name, info.driver_info, effect.name);
    let mut fastest = f64::INFINITY;
    for ceiling in ceilings {
        let time = median_ms(ceiling.times);
        println!("{:24} {time:8.3} ms", ceiling.name);
        fastest = fastest.min(time);
    }
    let time = median_ms(steps);
    println!(
        "{:24} {time:8.3} ms, {:.2} times the fastest plain kernel",
        "motes step",
        time / fastest
    );
    Ok(())
}

fn drained(
    gpu: &Gpu,
    record: impl FnOnce(&mut wgpu::CommandEncoder) -> Result<(), motes::Error>,
) -> Result<Duration, motes::Error> {
    let start = Instant::now();
    gpu.submit(record)?;
    gpu.wait()?;
    Ok(start.elapsed())
}

fn median_ms(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1e3
}

/// One kernel of `ceiling.wgsl`, at one workgroup size.
struct Ceiling {
    name: String,
    pipeline: wgpu::ComputePipeline,
    group: wgpu::BindGroup,
    workgroups: [u32; 2],
    times: Vec<Duration>,
}

impl Ceiling {
    /// Each kernel's name, the buffers that it binds, and its threads for each particle.
    const KERNELS: [(&str, usize, u32); 4] =
        [("columns", 2, 1), ("structs", 1, 1), ("copy", 2, 1), ("halves", 1, 2)];

    fn all(device: &wgpu::Device, particles: u64) -> Vec<Self> {
        let module = device.create_shader_module(wgpu::include_wgsl!("ceiling.wgsl"));
        let buffers = [(); 2].map(|()| {
            device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                // With room for the last workgroups to overshoot.
                size: (particles + 4096) * 32,
                usage: wgpu::BufferUsages::STORAGE,
                mapped_at_creation: false,
            })
        });
        let variants = Self::KERNELS.into_iter().flat_map(|kernel| [(kernel, 64), (kernel, 256)]);
        let build = |((name, bound, threads), width): ((&str, usize, u32), u32)| {
            let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(name),
                layout: None,
                module: &module,
                entry_point: Some(name),
                compilation_options: wgpu::PipelineCompilationOptions {
                    constants: &[("WIDTH", width.into())],
                    ..Default::default()
                },
                cache: None,
            });
            let entries: Vec<_> = (buffers[..bound].iter().zip(0..))
                .map(|(buffer, binding)| wgpu::BindGroupEntry {
                    binding,
                    resource: buffer.as_entire_binding(),
                })
                .collect();
            let layout = &pipeline.get_bind_group_layout(0);
            let descriptor = wgpu::BindGroupDescriptor { label: None, layout, entries: &entries };
            let groups = (particles as u32 * threads).div_ceil(width).max(1);
            let rows = groups.div_ceil(65_535);
            Self {
                name: format!("plain {name}, {width} wide"),
                group: device.create_bind_group(&descriptor),
                pipeline,
                workgroups: [groups.div_ceil(rows), rows],
                times: Vec::new(),
            }
        };
        variants.map(build).collect()
    }

    fn run(&self, gpu: &Gpu) -> Result<Duration, motes::Error> {
        drained(gpu, |encoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(0, &self.group, &[]);
            pass.dispatch_workgroups(self.workgroups[0], self.workgroups[1], 1);
            Ok(())
        })
    }
}
