//! Reads particles, quads, lights and counts back, for tools and tests.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use bytemuck::Pod;
use glam::UVec4;
use wgpu::{Buffer, BufferUsages, CommandEncoder, Device};

use super::readback::{rows_in, stage};
use super::{
    Kernel, Pipelines, Readback, Recorder, Resource, Simulation, Table, source, uniform, whole,
};
use crate::abi::{PAGE, Particle, bytes};
use crate::{Counts, Error, Instance, ParticleLight, abi};

/// Several lists of rows, each copied out by a kernel with a `window` and an `inspected` binding.
pub(crate) struct Inspection<'a> {
    device: &'a Device,
    encoder: &'a mut CommandEncoder,
    staged: Vec<Buffer>,
    /// How many of those make up each list.
    lists: Vec<usize>,
}

impl<'a> Inspection<'a> {
    /// Pages in one dispatch, which keeps its output far below the limit on a binding.
    const WINDOW: u32 = 4096;

    pub fn new(device: &'a Device, encoder: &'a mut CommandEncoder) -> Self {
        Self { device, encoder, staged: Vec::new(), lists: Vec::new() }
    }

    /// Starts another list.
    pub fn open(&mut self) {
        self.lists.push(0);
    }

    /// Adds a row to it for each slot of `pages`.
    pub fn add<Row>(
        &mut self,
        kernel: &Kernel,
        resources: &[Resource],
        pages: std::ops::Range<u32>,
        instance: u32,
    ) {
        let windows = pages.clone().step_by(Self::WINDOW as usize);
        self.lists.last_mut().into_iter().for_each(|count| *count += windows.len());
        for first in windows {
            let slots = (pages.end - first).min(Self::WINDOW) * PAGE;
            let window = UVec4::new(first, instance, 0, 0);
            let window = uniform(self.device, "motes window", bytemuck::bytes_of(&window));
            let mut output = Table::new(self.device, "motes inspection", BufferUsages::empty());
            output.make_room(self.device, bytes::<Row>(slots));
            let own = [whole("window", &window), whole("inspected", &output.buffer)];
            let bound = kernel.bind(self.device, &[resources, &own].concat());
            Recorder::begin(self.encoder, "motes inspection", &mut 0).threads(&bound, slots);
            self.staged.push(stage(self.device, self.encoder, &output.buffer));
        }
    }

    /// The lists, with only the rows that are `wanted`.
    pub fn finish<Row: Pod>(self, wanted: fn(&Row) -> bool) -> Readback<Vec<Vec<Row>>> {
        let lists = self.lists;
        Readback::new(self.device, self.encoder, self.staged, move |buffers| {
            let mut buffers = buffers.iter();
            let list = |count| {
                buffers.by_ref().take(count).flat_map(|b| rows_in(b)).filter(wanted).collect()
            };
            lists.into_iter().map(list).collect()
        })
    }
}

impl Simulation {
    /// For each of an instance's units, the particles in it, in the order of their slots.
    pub fn read_particles(
        &self,
        encoder: &mut CommandEncoder,
        pipelines: &mut Pipelines,
        instance: Instance,
    ) -> Result<Readback<Vec<Vec<Particle>>>, Error> {
        let mut inspection = Inspection::new(&self.device, encoder);
        let mut kernels = HashMap::new();
        for berth in self.ledger.berths(instance) {
            let kernel =
                match kernels.entry(berth.pool) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(room) => room.insert(pipelines.kernel(
                        &source::inspect(&self.ledger.lot(berth.pool).template),
                        "inspect",
                    )?),
                };
            let pool = self.pool(berth.pool);
            inspection.open();
            for segment in &pool.segments {
                let resources = pool.resources(&self.tables, segment);
                inspection.add::<Particle>(
                    kernel,
                    &resources,
                    segment.share_of(&berth.placed),
                    instance.index() as u32,
                );
            }
        }
        Ok(inspection.finish(|particle: &Particle| particle.alive != 0))
    }

    /// The lights in each of these buffers.
    pub fn read_lights<'a>(
        &self,
        encoder: &mut CommandEncoder,
        buffers: impl Iterator<Item = &'a Buffer>,
    ) -> Readback<Vec<ParticleLight>> {
        let staged = buffers.map(|buffer| stage(&self.device, encoder, buffer)).collect();
        Readback::new(&self.device, encoder, staged, |buffers| {
            let lights = buffers.iter().flat_map(|bytes| {
                let (header, rest) = bytes.split_at(size_of::<UVec4>());
                rows_in(rest).take(rows_in::<u32>(header).next().unwrap_or_default() as usize)
            });
            lights.collect()
        })
    }

    pub fn read_counts(&self, encoder: &mut CommandEncoder) -> Readback<Counts> {
        let staged = [&self.tables.pools.buffer, &self.tables.counters.buffer]
            .map(|table| stage(&self.device, encoder, table));
        Readback::new(&self.device, encoder, staged.into(), |tables| {
            let wide = |[low, high]: [u32; 2]| u64::from(low) + (u64::from(high) << 32);
            Counts {
                live: rows_in(tables[0]).map(|pool: abi::PoolRow| u64::from(pool.live)).sum(),
                dropped: rows_in(tables[1]).map(|row: abi::Counters| wide(row.dropped)).sum(),
                lost_events: rows_in(tables[1]).map(|row: abi::Counters| wide(row.lost)).sum(),
            }
        })
    }
}
