//! The order of dispatches in an update.
//!
//! ```text
//! [publish → enlist → relink → escort → govern]
//!     → update (emit-last) → scan → plan → list → emit → update (the rest) → scan
//!     → [judge → act] → close ranks → chains → trails → [collect → obey]
//! ```
//!
//! What is in brackets runs only while a governed technique plays. `publish`, `emit`, `update`, `act`,
//! ranks, chains and trails run once for each segment of each technique, however many instances it has,
//! and the rest once for all effects. While the host has fields, `nudge` comes before each `update`.
//!
//! The host's bursts have a round of their own before those: plan → list → emit → scan → trails.

use bytemuck::Zeroable;
use wgpu::CommandEncoder;

use super::pool::Stepping;
use super::rows::{self, BLOCK, arguments_of, bytes};
use super::{Bound, Recorder, Simulation, Uploader, tables::Governing};
use crate::compile::Program;
use crate::effect::StepOrder;
use crate::host::{Host, Request};

/// The techniques that take part in one round.
struct Cast<'a> {
    simulation: &'a Simulation,
    /// One for each segment, with its row.
    members: Vec<(&'a Program, u32, &'a Stepping<Bound>)>,
}

impl Simulation {
    /// Records the host's `bursts` and then `rounds` rounds, and returns the number of dispatches.
    pub fn update(
        &mut self,
        encoder: &mut CommandEncoder,
        uploader: &mut Uploader,
        host: &mut Host,
        bursts: &[Request],
        rounds: u32,
    ) -> u32 {
        let mut dispatches = 0;
        if self.synchronise(encoder, uploader, host, bursts.len()) {
            // A round in which nobody is due makes the counts and lists right again.
            uploader.write(
                encoder,
                &self.tables.round,
                0,
                &[rows::Round { index: u32::MAX, ..self.placed }],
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
        let (nudged, extras) = due.fold((false, 0), |(nudged, extras), frame| {
            (nudged || frame.nudged != 0, frame.extras.max(extras))
        });
        let collects = rounds > 0 && self.open_outbox(encoder, uploader);
        let casts = [false, true]
            .map(|extra| self.cast(|_, program| !extra || program.regime.tempo.paced != 0));
        for index in 0..rounds {
            let weather = host.world.weather(index);
            uploader.write(encoder, &self.tables.world_fields, 0, &weather.fields);
            uploader.write(encoder, &self.tables.obstacles, 0, &weather.obstacles);
            let (fields, obstacles) = (weather.fields.len() as u32, weather.obstacles.len() as u32);
            for extra in 0..=extras {
                let cast = &casts[usize::from(extra > 0)];
                uploader.write(
                    encoder,
                    &self.tables.round,
                    0,
                    &[rows::Round { index, extra, fields, obstacles, ..self.placed }],
                );
                if cast.any(|program| program.sights.beacons()) {
                    encoder.clear_buffer(
                        &self.tables.beacons.buffer,
                        0,
                        Some(bytes::<rows::Beacon>(self.placed.beacons)),
                    );
                }
                cast.round(
                    &mut Recorder::begin(encoder, "motes step", &mut dispatches),
                    nudged,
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
            .threads(&self.planning.survey, self.placed.owners.max(self.placed.pools));
        dispatches
    }

    /// Each becomes an inlet with one event. Returns whether each pool has any.
    fn write_bursts(
        &self,
        encoder: &mut CommandEncoder,
        uploader: &mut Uploader,
        bursts: &[Request],
    ) -> Vec<bool> {
        let [_, first_burst, _, first_event] = self.ledger.rows.each_ref().map(|runs| runs.room());
        let mut pools = vec![false; self.pools.len()];
        let inlet = |(request, mailbox): (&Request, u32)| {
            let (Request { emitter, count, .. }, berth) =
                (*request, &self.ledger.berths(request.instance)[request.unit]);
            pools[berth.pool] = true;
            rows::Source {
                emitter,
                owner: berth.rows[0],
                births: count,
                per_event: count,
                mailbox,
                inherits: Request::INHERITS,
                ..Zeroable::zeroed()
            }
        };
        let mut inlets: Vec<_> = bursts.iter().zip(first_event..).map(inlet).collect();
        inlets.sort_by_key(|inlet| inlet.owner);
        uploader.write(encoder, &self.tables.sources.buffer, first_burst, &inlets);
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
            &[rows::Round { first_burst, bursts: bursts.len() as u32, ..self.placed }],
        );
        pools
    }

    fn cast(&self, wanted: impl Fn(usize, &Program) -> bool) -> Cast<'_> {
        let mut members = Vec::new();
        for (_, lot, pool) in self.playing().filter(|(index, lot, _)| wanted(*index, &lot.program))
        {
            members.extend(
                pool.segments.iter().filter_map(|segment| {
                    Some((&*lot.program, segment.row, segment.bound.as_ref()?))
                }),
            );
        }
        Cast { simulation: self, members }
    }

    fn scan(&self, pass: &mut Recorder) {
        pass.threads(&self.planning.scan_blocks, self.placed.scanned / BLOCK);
        pass.threads(&self.planning.scan_table, 1);
    }

    fn plan(&self, pass: &mut Recorder, planner: &Bound) {
        pass.threads(planner, self.placed.owners);
        pass.threads(&self.planning.list, self.placed.scanned);
        pass.threads(&self.planning.size_dispatches, self.placed.pools);
    }
}

impl Cast<'_> {
    fn burst(&self, pass: &mut Recorder) {
        self.emit(pass, &self.simulation.planning.plan_bursts);
        self.simulation.scan(pass);
        self.per_page(pass, |_, kernels| kernels.lay_trails.as_slice());
    }

    /// Starts and ends with the counts of the last scan up to date.
    fn round(&self, pass: &mut Recorder, nudged: bool, collects: bool) {
        let Simulation { planning, governing, placed, .. } = self.simulation;
        let governing = governing.as_ref().filter(|_| self.any(Program::is_governed));
        governing.into_iter().for_each(|kernels| self.govern(pass, kernels));
        if self.any(emits_last) {
            self.update(pass, true, nudged);
            self.close_ranks(pass, true);
        }
        self.emit(pass, &planning.plan);
        self.update(pass, false, nudged);
        let judging = governing.filter(|_| self.any(|program| !program.triggers.rules.is_empty()));
        if let Some(kernels) = judging {
            pass.threads(&kernels.judge, placed.owners);
            self.per_page(pass, |_, kernels| kernels.act.as_slice());
        }
        self.close_ranks(pass, false);
        self.per_page(pass, |_, kernels| &kernels.chains);
        self.per_page(pass, |_, kernels| kernels.lay_trails.as_slice());
        if let Some(kernels) = judging {
            if collects {
                pass.threads(&kernels.collect, placed.owners.min(1024) * 64);
            }
            // Last, since a switch changes what the other kernels take this step's frame to be.
            pass.threads(&kernels.obey, placed.owners);
        }
        for pace_carriers in self.members.iter().flat_map(|(.., kernels)| &kernels.pace_carriers) {
            pass.threads(pace_carriers, placed.sources);
        }
    }

    fn govern(&self, pass: &mut Recorder, kernels: &Governing<Bound>) {
        let placed = &self.simulation.placed;
        self.per_page(pass, |_, kernels| kernels.publish.as_slice());
        if self.any(|program| program.sights.grid.is_some() || program.sights.centre) {
            pass.threads(&kernels.enlist, placed.beacons);
            pass.threads(&kernels.relink, placed.beacons);
        }
        if self.any(|program| program.sights.shows && program.capacity.carriers > 0) {
            pass.threads(&kernels.escort, placed.owners);
        }
        pass.threads(&kernels.govern, placed.owners);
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
    fn update(&self, pass: &mut Recorder, last: bool, nudged: bool) {
        let only = |wanted: bool, kernel| if wanted { std::slice::from_ref(kernel) } else { &[] };
        self.per_page(pass, |program, kernels| {
            only(emits_last(program) == last && nudged && program.channels != 0, &kernels.nudge)
        });
        self.per_page(pass, |program, kernels| only(emits_last(program) == last, &kernels.update));
        self.simulation.scan(pass);
    }

    fn close_ranks(&self, pass: &mut Recorder, last: bool) {
        self.per_page(pass, |program, kernels| {
            if emits_last(program) == last { kernels.close_ranks.as_slice() } else { &[] }
        });
    }

    /// Runs some of each member's kernels over its pages in use.
    fn per_page<'a>(
        &'a self,
        pass: &mut Recorder,
        some: impl Fn(&Program, &'a Stepping<Bound>) -> &'a [Bound],
    ) {
        for (program, row, kernels) in &self.members {
            for kernel in some(program, kernels) {
                pass.indirect(
                    kernel,
                    &self.simulation.tables.arguments.buffer,
                    arguments_of!(*row, per_page),
                );
            }
        }
    }

    fn any(&self, wanted: impl Fn(&Program) -> bool) -> bool {
        self.members.iter().any(|(program, ..)| wanted(program))
    }
}

fn emits_last(program: &Program) -> bool {
    program.order == StepOrder::EmitLast
}
