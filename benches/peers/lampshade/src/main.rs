//! Sorts (depth, index) pairs with lampshade, as motes does for a sorted renderer: `lampshade-peer PAIRS`.

use std::{error::Error, time::Instant};

use lampshade::{Context, KeyValueSorter};
use wgpu::util::{BufferInitDescriptor, DeviceExt};

fn main() -> Result<(), Box<dyn Error>> {
    let count: u32 = std::env::args().nth(1).ok_or("expected PAIRS")?.parse()?;
    let context = pollster::block_on(Context::init())?;
    let Context { device, queue, .. } = &context;

    let mut random = fastrand::Rng::with_seed(1);
    let pairs: Vec<_> =
        (0..count).map(|index| [(7.0 + 14.0 * random.f32()).to_bits(), index]).collect();
    let [input, output] = [(); 2].map(|()| {
        let usage = wgpu::BufferUsages::STORAGE
            | wgpu::BufferUsages::COPY_SRC
            | wgpu::BufferUsages::COPY_DST;
        let contents = bytemuck::cast_slice(&pairs);
        device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
    });

    let mut sorter = KeyValueSorter::from_context(&context);
    let mut times = Vec::new();
    for _ in 0..5 {
        let start = Instant::now();
        let mut encoder = device.create_command_encoder(&Default::default());
        sorter.record_sort(&mut encoder, &input, &output, count)?;
        queue.submit([encoder.finish()]);
        device.poll(wgpu::PollType::wait_indefinitely())?;
        times.push(start.elapsed());
    }
    times.sort();
    println!(r#"{{"live": {count}, "sort_ms": {}}}"#, times[times.len() / 2].as_secs_f64() * 1e3);
    Ok(())
}
