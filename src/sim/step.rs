//! The order of dispatches in an update. In each round, every instance that has a step due takes one.
//!
//! ```text
//! [write neighbours → build the grid → sum neighbours → update children → update populations]
//!     → update (emit-last templates) → scan → count births → build lists → emit → update (the rest) → scan
//!     → [count triggers → apply triggers] → compact order → chains → trails → [collect events → apply commands]
//! ```
//!
//! The parts in brackets run only while a stateful template plays. A template's own kernels run once for
//! each of its segments, however many instances it has, or once for several small pools in a
//! [merged dispatch](super::merging). The others run once for all effects. While the host has world fields, they are
//! applied before each update.
//!
//! Before the steps come the corrections for moved instances. Then their `Distance` births, and the host's bursts, each
//! have a *stepless* round: count births → build lists → emit → scan → trails.

use bytemuck::Zeroable;

use super::kernels::{StatefulKernels, TemplateKernels};
use super::merging::StepKernel;
use super::pool::PoolSegment;
use super::{Allocator, Simulation};
use crate::abi::{BLOCK, Correction, NeighbourPage, PAGE, Round, SpawnerRow, bytes};
use crate::compile::CompiledTemplate;
use crate::gpu::{BoundKernel, KernelPass, Recorder};
use crate::instances::{BurstRequest, Instances};

/// Records rounds, once the buffers are up to date.
pub(super) struct StepRecorder<'a> {
    pub simulation: &'a Simulation,
    pub allocator: &'a Allocator,
}

impl StepRecorder<'_> {
    /// Moves the particles of instances that the host has moved.
    pub fn corrections(&self, gpu: &mut Recorder) {
        let Simulation { tables, stateful, .. } = self.simulation;
        let moved = self.active_pools(|pool, template| {
            self.allocator.pool(pool).work.corrections & template.corrections() != 0
        });
        let shifted = self.active_pools(|pool, template| {
            self.allocator.pool(pool).work.corrections
                & (Correction::MOVES_ALL | Correction::JUMPED)
                != 0
                && template.is_stateful()
        });
        if moved.segments.is_empty() && shifted.segments.is_empty() {
            return;
        }
        gpu.write(&tables.round, 0, &[tables.sizes]);
        let pass = &mut gpu.pass("motes corrections");
        moved.per_page(pass, |kernels| kernels.correct_particles.as_slice());
        if let Some(kernels) = stateful.as_ref().filter(|_| !shifted.segments.is_empty()) {
            pass.folded(&kernels.correct_populations, tables.sizes.populations);
        }
    }

    /// Lets `Distance` emitters emit along the stretch that their instances moved during steps already taken.
    pub fn travel(&self, gpu: &mut Recorder) {
        let pools = self.active_pools(|pool, template| {
            self.allocator.pool(pool).work.has_travelled && template.capacity.travels()
        });
        if !pools.segments.is_empty() {
            pools.stepless_round(gpu, self.simulation.tables.sizes);
        }
    }

    /// Rebuilds the counts and lists, with a round in which no instance has a step due.
    pub fn recount(&self, gpu: &mut Recorder) {
        let tables = &self.simulation.tables;
        gpu.write(&tables.round, 0, &[Round { index: u32::MAX, ..tables.sizes }]);
        let (none, pass) = (self.active_pools(|_, _| false), &mut gpu.pass("motes recount"));
        none.scan(pass);
        none.emit(pass);
    }

    /// Each burst becomes an event spawner with one event.
    pub fn bursts(&self, gpu: &mut Recorder, bursts: &[BurstRequest]) {
        let tables = &self.simulation.tables;
        let first_burst = self.allocator.rows.spawners.capacity();
        let first_event = self.allocator.rows.events.capacity();
        let mut has_bursts = vec![false; self.allocator.pools.len()];
        let spawner = |(request, event): (&BurstRequest, u32)| {
            let population = &self.allocator.populations(request.instance)[request.population];
            has_bursts[population.pool] = true;
            SpawnerRow {
                emitter: request.emitter,
                population: population.rows.first_row.populations,
                births: request.count,
                per_event: request.count,
                first_event: event,
                inherits: BurstRequest::INHERITS,
                ..Zeroable::zeroed()
            }
        };
        let mut spawners: Vec<_> = bursts.iter().zip(first_event..).map(spawner).collect();
        spawners.sort_by_key(|spawner| spawner.population);
        let events: Vec<_> = bursts.iter().map(|request| request.event).collect();
        gpu.write(&tables.rows.spawners, first_burst, &spawners);
        gpu.write(&tables.rows.events, first_event, &events);
        let round = Round { first_burst, bursts: bursts.len() as u32, ..tables.sizes };
        self.active_pools(|pool, _| has_bursts[pool]).stepless_round(gpu, round);
    }

    /// With `collects`, each round also gathers its events for the host.
    pub fn rounds(&self, gpu: &mut Recorder, instances: &Instances, rounds: u32, collects: bool) {
        let tables = &self.simulation.tables;
        let works = || self.allocator.pools.iter().flatten().map(|info| info.work);
        let world_fields = works().any(|work| work.has_world_fields);
        let substeps = works().map(|work| work.substeps).max().unwrap_or(0);
        for index in 0..rounds {
            let is_due = |pool: usize| index < self.allocator.pool(pool).work.steps;
            let all = self.active_pools(|pool, _| is_due(pool));
            let substepped = self
                .active_pools(|pool, template| is_due(pool) && template.config.timing.paced != 0);
            tables.upload_step_values(gpu, instances, index);
            let world = instances.world.forces(index);
            gpu.write(&tables.world_fields, 0, &world.fields);
            gpu.write(&tables.colliders, 0, &world.colliders);
            let (fields, colliders) = (world.fields.len() as u32, world.colliders.len() as u32);
            for substep in 0..=if substepped.segments.is_empty() { 0 } else { substeps } {
                let pools = if substep == 0 { &all } else { &substepped };
                gpu.write(
                    &tables.round,
                    0,
                    &[Round { index, extra: substep, fields, colliders, ..tables.sizes }],
                );
                for buffer in
                    pools.segments.iter().flat_map(|(_, segment, _)| segment.neighbour_buffers())
                {
                    gpu.encoder.clear_buffer(buffer, 0, None);
                }
                if pools.any(|template| {
                    template.neighbours.neighbour_slots() && !template.has_own_grid()
                }) {
                    let size = bytes::<NeighbourPage>(tables.sizes.neighbour_pages);
                    gpu.encoder.clear_buffer(&tables.neighbour_pages, 0, Some(size));
                }
                pools.round(&mut gpu.pass("motes step"), world_fields, collects);
            }
        }
    }

    /// `wanted` is given each active pool's index and template.
    fn active_pools(&self, wanted: impl Fn(usize, &CompiledTemplate) -> bool) -> ActivePools<'_> {
        let mut segments = Vec::new();
        for (index, info) in self.allocator.pools.iter().enumerate() {
            let Some(info) =
                info.as_ref().filter(|info| info.is_active() && wanted(index, &info.template))
            else {
                continue;
            };
            for segment in &self.simulation.pool(index).segments {
                segments.extend(
                    segment.bound.as_ref().map(|kernels| (&*info.template, segment, kernels)),
                );
            }
        }
        ActivePools { simulation: self.simulation, segments }
    }
}

/// The pools that take part in one round.
struct ActivePools<'a> {
    simulation: &'a Simulation,
    /// Each of their segments, with its template and kernels.
    segments: Vec<(&'a CompiledTemplate, &'a PoolSegment, &'a TemplateKernels<BoundKernel>)>,
}

impl ActivePools<'_> {
    fn stepless_round(&self, gpu: &mut Recorder, round: Round) {
        gpu.write(&self.simulation.tables.round, 0, &[Round { stepless: 1, ..round }]);
        let pass = &mut gpu.pass("motes stepless round");
        self.emit(pass);
        self.scan(pass);
        self.per_page(pass, |kernels| kernels.update_trails.as_slice());
    }

    /// The scan's counts must be up to date before a round, and are so again after it.
    fn round(&self, pass: &mut KernelPass, world_fields: bool, collects: bool) {
        let Simulation { stateful, tables, .. } = self.simulation;
        let populations = tables.sizes.populations;
        let stateful = stateful.as_ref().filter(|_| self.any(CompiledTemplate::is_stateful));
        stateful.into_iter().for_each(|kernels| self.update_state(pass, kernels));
        if self.any(CompiledTemplate::emits_last) {
            self.update(pass, true, world_fields);
            self.compact_order(pass, true);
        }
        self.emit(pass);
        self.update(pass, false, world_fields);
        let triggers =
            stateful.filter(|_| self.any(|template| !template.triggers.trigger_descs.is_empty()));
        if let Some(kernels) = triggers {
            pass.folded(&kernels.count_triggers, populations);
            self.per_page(pass, |kernels| kernels.apply_triggers.as_slice());
        }
        self.compact_order(pass, false);
        self.per_page(pass, |kernels| &kernels.chains);
        self.per_page(pass, |kernels| kernels.update_trails.as_slice());
        if let Some(kernels) = triggers {
            if collects {
                pass.threads(&kernels.collect_events, populations.min(1024) * 64);
            }
            // Commands come last, because a switch changes the frame that the other kernels compute.
            pass.folded(&kernels.apply_commands, populations);
        }
        for kernel in self.segments.iter().flat_map(|(.., kernels)| &kernels.measure_carriers) {
            pass.folded(kernel, tables.sizes.spawners);
        }
    }

    /// Updates the neighbour grid, and the state of each population.
    fn update_state(&self, pass: &mut KernelPass, kernels: &StatefulKernels<BoundKernel>) {
        let sizes = &self.simulation.tables.sizes;
        self.per_page(pass, |kernels| kernels.write_neighbours.as_slice());
        for (_, segment, kernels) in &self.segments {
            let pages = segment.pages.len() as u32;
            let threads = [pages * PAGE, pages, 1, pages * PAGE, pages * PAGE];
            for (kernel, threads) in kernels.grid.iter().flatten().zip(threads) {
                pass.threads(kernel, threads);
            }
            kernels.sum_neighbours.iter().for_each(|kernel| pass.folded(kernel, pages * PAGE));
        }
        if self.any(|template| template.neighbours.centre) {
            pass.threads(&kernels.sum_positions, sizes.neighbour_pages);
        }
        if self.any(|template| template.neighbours.shows && template.capacity.carriers > 0) {
            pass.folded(&kernels.update_children, sizes.populations);
        }
        for kernel in self.segments.iter().flat_map(|(.., kernels)| &kernels.pass_to_children) {
            pass.folded(kernel, sizes.populations);
        }
        pass.folded(&kernels.update_populations, sizes.populations);
    }

    /// Counts the living particles in every pool.
    fn scan(&self, pass: &mut KernelPass) {
        let Simulation { counting, tables, .. } = self.simulation;
        pass.threads(&counting.scan_blocks, tables.sizes.scanned / BLOCK);
        pass.threads(&counting.scan_table, 1);
    }

    /// Counts births, lists the pages in use and the free slots, and emits.
    fn emit(&self, pass: &mut KernelPass) {
        let Simulation { counting, tables, .. } = self.simulation;
        pass.folded(&counting.count_spawns, tables.sizes.populations);
        pass.threads(&counting.build_lists, tables.sizes.scanned);
        pass.threads(&counting.size_dispatches, tables.sizes.pools);
        self.run_mergeable(pass, StepKernel::Emit, |_| true);
    }

    /// Updates the templates that emit last, or with `last` false, the others.
    fn update(&self, pass: &mut KernelPass, last: bool, world_fields: bool) {
        let wanted = |template: &CompiledTemplate| template.emits_last() == last;
        if world_fields {
            self.run_mergeable(pass, StepKernel::ApplyWorldFields, wanted);
        }
        self.run_mergeable(pass, StepKernel::Update, wanted);
        self.scan(pass);
    }

    fn compact_order(&self, pass: &mut KernelPass, last: bool) {
        self.run_mergeable(pass, StepKernel::CompactOrder, |template| {
            template.emits_last() == last
        });
    }

    /// Runs a kernel for each `wanted` template, in merged dispatches where those cost less. A merged dispatch also covers
    /// pools that sit out this round. That changes nothing, since each kernel leaves alone the instances that do.
    fn run_mergeable(
        &self,
        pass: &mut KernelPass,
        kind: StepKernel,
        wanted: impl Fn(&CompiledTemplate) -> bool,
    ) {
        let Simulation { merged, tables, .. } = self.simulation;
        let segments = || self.segments.iter().filter(|(template, ..)| wanted(template));
        let mut busy_pools = vec![0; merged.len()];
        for nth in segments().filter_map(|(_, segment, _)| segment.merged[kind as usize]) {
            busy_pools[nth] += 1;
        }
        let runs_merged = |nth: usize| merged[nth].is_worthwhile(busy_pools[nth]);
        (0..merged.len()).filter(|&nth| runs_merged(nth)).for_each(|nth| merged[nth].run(pass));
        for (_, segment, kernels) in segments() {
            match kind
                .of(kernels)
                .filter(|_| !segment.merged[kind as usize].is_some_and(runs_merged))
            {
                Some(kernel) if kind == StepKernel::Emit => {
                    segment.run_per_birth(pass, kernel, tables)
                }
                Some(kernel) => segment.run_per_page(pass, kernel, tables),
                None => {}
            }
        }
    }

    /// Runs the kernels that `choose` picks over each segment's pages in use.
    fn per_page<'a>(
        &'a self,
        pass: &mut KernelPass,
        choose: impl Fn(&'a TemplateKernels<BoundKernel>) -> &'a [BoundKernel],
    ) {
        for (_, segment, kernels) in &self.segments {
            for kernel in choose(kernels) {
                segment.run_per_page(pass, kernel, &self.simulation.tables);
            }
        }
    }

    fn any(&self, test: impl Fn(&CompiledTemplate) -> bool) -> bool {
        self.segments.iter().any(|(template, ..)| test(template))
    }
}
