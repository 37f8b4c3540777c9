//! Reads particles and counts back from the GPU.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use wgpu::CommandEncoder;

use super::tables::Tables;
use super::{Allocator, Simulation, shaders};
use crate::abi::{Atomic, Counters, Particle};
use crate::error::Error;
use crate::gpu::{Device, Inspection, Pipelines, Readback, Recorder, rows_in, stage};
use crate::instances::{Counts, Instance};

/// Reads the particles of each of an instance's populations, in the order of their slots.
pub(crate) fn read_particles(
    gpu: &mut Recorder,
    pipelines: &Pipelines,
    simulation: &Simulation,
    allocator: &Allocator,
    instance: Instance,
) -> Result<Readback<Vec<Vec<Particle>>>, Error> {
    let (mut inspection, mut kernels) = (Inspection::default(), HashMap::new());
    for population in allocator.populations(instance) {
        let (pool, template) =
            (simulation.pool(population.pool), &allocator.pool(population.pool).template);
        let kernel = match kernels.entry(population.pool) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                entry.insert(pipelines.kernel(&shaders::inspection(template), "inspect")?)
            }
        };
        inspection.start_list();
        for segment in &pool.segments {
            let buffers = pool.buffers(&simulation.tables, segment);
            let pages = segment.clip(&population.gpu_pages);
            inspection.add::<Particle>(gpu, kernel, &buffers, pages, instance.index() as u32);
        }
    }
    Ok(inspection.finish(gpu, |particle: &Particle| particle.alive != 0))
}

pub(crate) fn read_counts(
    device: &Device,
    encoder: &mut CommandEncoder,
    tables: &Tables,
) -> Readback<Counts> {
    let staged = vec![stage(device, encoder, &tables.counters)];
    Readback::new(device, encoder, staged, |buffers| {
        let counters = buffers[0];
        let wide =
            |[Atomic(low), Atomic(high)]: [Atomic; 2]| u64::from(low) + (u64::from(high) << 32);
        Counts {
            live: rows_in(counters).map(|row: Counters| u64::from(row.live.0)).sum(),
            dropped: rows_in(counters).map(|row: Counters| wide(row.lost[0])).sum(),
            lost_events: rows_in(counters).map(|row: Counters| wide(row.lost[1])).sum(),
        }
    })
}

/// Reads the number of living particles in each of these pools.
pub(crate) fn read_pool_counts(
    device: &Device,
    encoder: &mut CommandEncoder,
    tables: &Tables,
    pools: Vec<usize>,
) -> Readback<Vec<u32>> {
    let staged = vec![stage(device, encoder, &tables.counters)];
    Readback::new(device, encoder, staged, move |buffers| {
        let rows: Vec<Counters> = rows_in(buffers[0]).collect();
        pools.iter().map(|pool| rows.get(*pool).map_or(0, |row| row.live.0)).collect()
    })
}
