//! The order of dispatches in an update.
//!
//! ```text
//! [publish → enlist → relink → escort → govern]
//!     → update (emit-last) → scan → plan → list → emit → update (the rest) → scan
//!     → [judge → act] → close ranks → chains → trails → [collect → obey]
//! ```
//!
//! What is in brackets runs only while a stateful template plays. `publish`, `emit`, `update`, `act`,
//! ranks, chains and trails run once for each segment of each template, however many instances it has,
//! and the rest once for all effects. While the host has fields, `nudge` comes before each `update`.
//!
//! The host's bursts have a round of their own before those: plan → list → emit → scan → trails.

use bytemuck::Zeroable;
use wgpu::CommandEncoder;

use super::pool::Stepping;
use super::tables::Governing;
use super::{Bound, Recorder, Simulation, Uploader};
use crate::abi;
use crate::abi::{BLOCK, arguments_of, bytes};
use crate::compile::CompiledTemplate;
use crate::effect::StepOrder;
use crate::instances::{BurstRequest, Host};

/// The templates that take part in one round.
struct Cast<'a> {
    simulation: &'a Simulation,
    /// One for each segment, with its row.
    members: Vec<(&'a CompiledTemplate, u32, &'a Stepping<Bound>)>,
}

impl Simulation {
    /// Records the host's `bursts` and then `rounds` rounds, and returns the number of dispatches.
    pub fn update(
        &mut self,
        encoder: &mut CommandEncoder,
        uploader: &mut Uploader,
        host: &mut Host,
        bursts: &[BurstRequest],
        rounds: u32,
    ) -> u32 {
        let mut dispatches = 0;
        if self.synchronise(encoder, uploader, host, bursts.len()) {
            // A round in which nobody is due makes the counts and lists right again.
            uploader.write(
                encoder,
                &self.tables.round,
                0,
                &[abi::Round { index: u32::MAX, ..self.placed }],
            );
            let pass = &mut Recorder::begin(encoder, "motes recount", &mut dispatches);
            self.scan(pass);
            self.plan(pass, &self.planning.plan);
        }
        if !bursts.is_empty() {
            let pools = self.write_bursts(encoder, uploader, bursts);
            self.cast(|pool, _| pools[pool]).burst(&mut Recorder::begin(
                encoder,
                "motes bursts",
                &mut dispatches,
            ));
        }
        let due = host.seats.iter().map(|seat| &seat.frame).filter(|frame| frame.due > 0);
        let (world_fields, substeps) = due.fold((false, 0), |(world_fields, substeps), frame| {
            (world_fields || frame.world_fields != 0, frame.substeps.max(substeps))
        });
        let collects = rounds > 0 && self.open_outbox(encoder, uploader);
        let casts = [false, true]
            .map(|extra| self.cast(|_, template| !extra || template.config.timing.paced != 0));
        for index in 0..rounds {
            let weather = host.world.weather(index);
            uploader.write(encoder, &self.tables.world_fields, 0, &weather.fields);
            uploader.write(encoder, &self.tables.colliders, 0, &weather.colliders);
            let (fields, colliders) = (weather.fields.len() as u32, weather.colliders.len() as u32);
            for extra in 0..=substeps {
                let cast = &casts[usize::from(extra > 0)];
                uploader.write(
                    encoder,
                    &self.tables.round,
                    0,
                    &[abi::Round { index, extra, fields, colliders, ..self.placed }],
                );
                if cast.any(|template| template.neighbours.neighbour_slots()) {
                    encoder.clear_buffer(
                        &self.tables.neighbour_slots.buffer,
                        0,
                        Some(bytes::<abi::NeighbourSlot>(self.placed.neighbour_slots)),
                    );
                }
                cast.round(
                    &mut Recorder::begin(encoder, "motes step", &mut dispatches),
                    world_fields,
                    collects,
                );
            }
        }
        dispatches
    }

    /// Ends an update, and returns the number of dispatches.
    pub fn survey(&self, encoder: &mut CommandEncoder) -> u32 {
        let mut dispatches = 0;
        encoder.clear_buffer(&self.tables.busy.buffer, 0, None);
        Recorder::begin(encoder, "motes survey", &mut dispatches)
            .threads(&self.planning.survey, self.placed.populations.max(self.placed.pools));
        dispatches
    }

    /// Each becomes an event spawner with one event. Returns whether each pool has any.
    fn write_bursts(
        &self,
        encoder: &mut CommandEncoder,
        uploader: &mut Uploader,
        bursts: &[BurstRequest],
    ) -> Vec<bool> {
        let [_, first_burst, _, first_event] = self.ledger.rows.each_ref().map(|runs| runs.room());
        let mut pools = vec![false; self.pools.len()];
        let inlet = |(request, mailbox): (&BurstRequest, u32)| {
            let (BurstRequest { emitter, count, .. }, berth) =
                (*request, &self.ledger.berths(request.instance)[request.unit]);
            pools[berth.pool] = true;
            abi::SpawnerRow {
                emitter,
                population: berth.rows[0],
                births: count,
                per_event: count,
                mailbox,
                inherits: BurstRequest::INHERITS,
                ..Zeroable::zeroed()
            }
        };
        let mut event_spawners: Vec<_> = bursts.iter().zip(first_event..).map(inlet).collect();
        event_spawners.sort_by_key(|inlet| inlet.population);
        uploader.write(encoder, &self.tables.sources.buffer, first_burst, &event_spawners);
        uploader.write(
            encoder,
            &self.tables.events.buffer,
            first_event,
            &bursts.iter().map(|request| request.event).collect::<Vec<_>>(),
        );
        uploader.write(
            encoder,
            &self.tables.round,
            0,
            &[abi::Round { first_burst, bursts: bursts.len() as u32, ..self.placed }],
        );
        pools
    }

    fn cast(&self, wanted: impl Fn(usize, &CompiledTemplate) -> bool) -> Cast<'_> {
        let mut members = Vec::new();
        for (_, lot, pool) in self.playing().filter(|(index, lot, _)| wanted(*index, &lot.template))
        {
            members.extend(pool.segments.iter().filter_map(|segment| {
                Some((&*lot.template, segment.row, segment.bound.as_ref()?))
            }));
        }
        Cast { simulation: self, members }
    }

    fn scan(&self, pass: &mut Recorder) {
        pass.threads(&self.planning.scan_blocks, self.placed.scanned / BLOCK);
        pass.threads(&self.planning.scan_table, 1);
    }

    fn plan(&self, pass: &mut Recorder, planner: &Bound) {
        pass.threads(planner, self.placed.populations);
        pass.threads(&self.planning.list, self.placed.scanned);
        pass.threads(&self.planning.size_dispatches, self.placed.pools);
    }
}

impl Cast<'_> {
    fn burst(&self, pass: &mut Recorder) {
        self.emit(pass, &self.simulation.planning.plan_bursts);
        self.simulation.scan(pass);
        self.per_page(pass, |_, kernels| kernels.update_trails.as_slice());
    }

    /// Starts and ends with the counts of the last scan up to date.
    fn round(&self, pass: &mut Recorder, world_fields: bool, collects: bool) {
        let Simulation { planning, governing, placed, .. } = self.simulation;
        let governing = governing.as_ref().filter(|_| self.any(CompiledTemplate::is_stateful));
        governing.into_iter().for_each(|kernels| self.govern(pass, kernels));
        if self.any(emits_last) {
            self.update(pass, true, world_fields);
            self.compact_order(pass, true);
        }
        self.emit(pass, &planning.plan);
        self.update(pass, false, world_fields);
        let judging =
            governing.filter(|_| self.any(|template| !template.triggers.rules.is_empty()));
        if let Some(kernels) = judging {
            pass.threads(&kernels.judge, placed.populations);
            self.per_page(pass, |_, kernels| kernels.act.as_slice());
        }
        self.compact_order(pass, false);
        self.per_page(pass, |_, kernels| &kernels.chains);
        self.per_page(pass, |_, kernels| kernels.update_trails.as_slice());
        if let Some(kernels) = judging {
            if collects {
                pass.threads(&kernels.collect, placed.populations.min(1024) * 64);
            }
            // Last, since a switch changes what the other kernels take this step's frame to be.
            pass.threads(&kernels.obey, placed.populations);
        }
        for measure_carriers in
            self.members.iter().flat_map(|(.., kernels)| &kernels.measure_carriers)
        {
            pass.threads(measure_carriers, placed.sources);
        }
    }

    fn govern(&self, pass: &mut Recorder, kernels: &Governing<Bound>) {
        let placed = &self.simulation.placed;
        self.per_page(pass, |_, kernels| kernels.publish.as_slice());
        if self.any(|template| template.neighbours.grid.is_some() || template.neighbours.centre) {
            pass.threads(&kernels.enlist, placed.neighbour_slots);
            pass.threads(&kernels.relink, placed.neighbour_slots);
        }
        if self.any(|template| template.neighbours.shows && template.capacity.carriers > 0) {
            pass.threads(&kernels.escort, placed.populations);
        }
        pass.threads(&kernels.govern, placed.populations);
    }

    fn emit(&self, pass: &mut Recorder, planner: &Bound) {
        self.simulation.plan(pass, planner);
        for (_, row, kernels) in &self.members {
            pass.indirect(
                &kernels.emit,
                &self.simulation.tables.arguments.buffer,
                arguments_of!(*row, per_birth),
            );
        }
    }

    /// For those that emit `last`, or for the rest.
    fn update(&self, pass: &mut Recorder, last: bool, world_fields: bool) {
        let only = |wanted: bool, kernel| if wanted { std::slice::from_ref(kernel) } else { &[] };
        self.per_page(pass, |template, kernels| {
            only(
                emits_last(template) == last && world_fields && template.channels != 0,
                &kernels.nudge,
            )
        });
        self.per_page(pass, |template, kernels| {
            only(emits_last(template) == last, &kernels.update)
        });
        self.simulation.scan(pass);
    }

    fn compact_order(&self, pass: &mut Recorder, last: bool) {
        self.per_page(pass, |template, kernels| {
            if emits_last(template) == last { kernels.compact_order.as_slice() } else { &[] }
        });
    }

    /// Runs some of each member's kernels over its pages in use.
    fn per_page<'a>(
        &'a self,
        pass: &mut Recorder,
        some: impl Fn(&CompiledTemplate, &'a Stepping<Bound>) -> &'a [Bound],
    ) {
        for (template, row, kernels) in &self.members {
            for kernel in some(template, kernels) {
                pass.indirect(
                    kernel,
                    &self.simulation.tables.arguments.buffer,
                    arguments_of!(*row, per_page),
                );
            }
        }
    }

    fn any(&self, wanted: impl Fn(&CompiledTemplate) -> bool) -> bool {
        self.members.iter().any(|(template, ..)| wanted(template))
    }
}

fn emits_last(template: &CompiledTemplate) -> bool {
    template.order == StepOrder::EmitLast
}
