//! Finds a box about all that each instance draws, and counts what a view can see by those.

use bytemuck::Zeroable;
use glam::Vec3;
use wgpu::{Buffer, CommandEncoder};

use super::{Drawable, Painter};
use crate::abi::{BLOCK, ViewUniform, arguments_of};
use crate::sim::readback::{rows_in, stage};
use crate::sim::{Bound, Kernel, Pipelines, Recorder, Simulation, source, uniform, whole};
use crate::{Bounds, Error, Instance, Readback};

/// Kernels, and the same bound for one version of the simulation's buffers.
struct Binding<K> {
    kernels: K,
    version: Option<u64>,
    bound: Vec<Bound>,
}

impl<K> Binding<K> {
    fn new(kernels: K) -> Self {
        Self { kernels, version: None, bound: Vec::new() }
    }

    fn get(&mut self, simulation: &Simulation, bind: impl FnOnce(&K) -> Vec<Bound>) -> &[Bound] {
        if self.version.replace(simulation.version) != Some(simulation.version) {
            self.bound = bind(&self.kernels);
        }
        &self.bound
    }
}

/// One renderer's `measure`, with a viewpoint that nothing depends on, since it shares code with expansion.
pub(super) struct Gauge(Binding<(Kernel, Buffer)>);

/// One view's scan.
pub(super) struct Culler(Binding<[Kernel; 2]>);

impl Drawable {
    pub(super) fn build_gauge(&mut self, pipelines: &mut Pipelines) -> Result<(), Error> {
        if self.gauge.is_none() && !self.renderer().is_light() {
            let kernel =
                pipelines.kernel(&source::measure(&self.template, self.renderer()), "measure")?;
            let view_uniform = uniform(
                &pipelines.device,
                "motes no view_uniform",
                bytemuck::bytes_of(&ViewUniform::zeroed()),
            );
            self.gauge = Some(Gauge(Binding::new((kernel, view_uniform))));
        }
        Ok(())
    }
}

impl Culler {
    pub fn new(pipelines: &mut Pipelines) -> Result<Self, Error> {
        let mut kernel = |entry_point| pipelines.kernel(&source::cull(), entry_point);
        Ok(Self(Binding::new([kernel("scan_blocks")?, kernel("scan_table")?])))
    }

    pub fn record(&mut self, pass: &mut Recorder, simulation: &Simulation, view_uniform: &Buffer) {
        let bound = self.0.get(simulation, |kernels| {
            let resources =
                [&simulation.tables.shared()[..], &[whole("view_uniform", view_uniform)]].concat();
            kernels.iter().map(|kernel| kernel.bind(&simulation.device, &resources)).collect()
        });
        bound
            .iter()
            .zip([simulation.placed.scanned / BLOCK, 1])
            .for_each(|(kernel, threads)| pass.threads(kernel, threads));
    }
}

impl Painter {
    pub(super) fn build_gauges(&mut self, pipelines: &mut Pipelines) -> Result<(), Error> {
        self.drawables.values_mut().try_for_each(|drawable| drawable.build_gauge(pipelines))
    }

    /// Brings the bounds up to the last update.
    pub(super) fn measure(
        &mut self,
        encoder: &mut CommandEncoder,
        simulation: &Simulation,
        dispatches: &mut u32,
    ) {
        if std::mem::replace(&mut self.measured, true) {
            return;
        }
        encoder.clear_buffer(&simulation.tables.bounds.buffer, 0, None);
        let mut pass = Recorder::begin(encoder, "motes bounds", dispatches);
        for Drawable { pool, billboard, gauge, .. } in self.drawables.values_mut() {
            let Some(Gauge(binding)) =
                gauge.as_mut().filter(|_| simulation.ledger.lot(*pool).is_playing())
            else {
                continue;
            };
            let pool = simulation.pool(*pool);
            let bound = binding.get(simulation, |(kernel, view_uniform)| {
                let own = [whole("view_uniform", view_uniform), whole("billboard", billboard)];
                let bind = |segment| {
                    kernel.bind(
                        &simulation.device,
                        &[&pool.resources(&simulation.tables, segment)[..], &own].concat(),
                    )
                };
                pool.segments.iter().map(bind).collect()
            });
            for (kernel, segment) in bound.iter().zip(&pool.segments) {
                pass.indirect(
                    kernel,
                    &simulation.tables.arguments.buffer,
                    arguments_of!(segment.row, per_page),
                );
            }
        }
    }

    pub fn read_bounds(
        &mut self,
        encoder: &mut CommandEncoder,
        pipelines: &mut Pipelines,
        simulation: &Simulation,
    ) -> Result<Readback<Vec<(Instance, Bounds)>>, Error> {
        self.build_gauges(pipelines)?;
        self.measure(encoder, simulation, &mut 0);
        let instances: Vec<_> = simulation
            .ledger
            .leases
            .iter()
            .map(|lease| Some(lease.as_ref().filter(|own| own.settled)?.instance))
            .collect();
        let staged = stage(&simulation.device, encoder, &simulation.tables.bounds.buffer);
        Ok(Readback::new(&simulation.device, encoder, vec![staged], |buffers| {
            // As `shaders/shared/bounds.wgsl` keeps them.
            let number =
                |bits: u32| f32::from_bits(if bits >> 31 != 0 { bits ^ 1 << 31 } else { !bits });
            let corner = |bits: [u32; 3]| Vec3::from(bits.map(number));
            let each = instances
                .into_iter()
                .zip(rows_in::<[[u32; 3]; 2]>(buffers[0]))
                .filter(|(_, [max, _])| max[0] != 0);
            each.filter_map(|(instance, [max, min])| {
                Some((instance?, Bounds { min: -corner(min), max: corner(max) }))
            })
            .collect()
        }))
    }
}
