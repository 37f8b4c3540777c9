//! The order of dispatches in an update.
//!
//! ```text
//! [publish → enlist → relink → escort → govern]
//!     → update (emit-last) → scan → plan → list → emit → update (the rest) → scan
//!     → [judge → act] → close ranks → chains → trails → [collect → obey]
//! ```
//!
//! What is in brackets runs only while a governed technique plays. `publish`, `emit`, `update`,
//! `act`, ranks, chains and trails run once for each technique, however many instances it has, and
//! the rest once for all effects.
//!
//! While the host has fields, `nudge` comes before each `update`.

use wgpu::CommandEncoder;

use super::pool::Stepping;
use super::rows::{self, BLOCK, arguments_of, bytes};
use super::{Bound, Pool, Recorder, Simulation, Uploader, tables::Governing};
use crate::compile::Program;
use crate::effect::StepOrder;
use crate::host::{Frame, World};

impl Simulation {
    /// Records `rounds` rounds, and returns the number of dispatches.
    pub fn update(
        &mut self,
        encoder: &mut CommandEncoder,
        uploader: &mut Uploader,
        frames: &[Frame],
        world: &World,
        rounds: u32,
    ) -> u32 {
        let mut dispatches = 0;
        let changed = self.synchronise(encoder, uploader, frames, world);
        let nudged = frames.iter().any(|frame| frame.due > 0 && frame.nudged != 0);
        let collects = rounds > 0 && self.open_outbox(encoder, uploader);
        // After a change, a round in which nobody is due makes the counts and lists right again.
        let idle = changed.then_some(u32::MAX);
        let extras = frames
            .iter()
            .filter(|frame| frame.due > 0)
            .map(|frame| frame.extras)
            .max()
            .unwrap_or(0);
        let all = (0..rounds).flat_map(|index| (0..=extras).map(move |extra| (index, extra)));
        let mut indices = idle.map(|index| (index, 0)).into_iter().chain(all).peekable();
        while let Some((index, extra)) = indices.next() {
            self.placed.extra = extra;
            let fields = if index < rounds { world.weather(index).fields } else { Vec::new() };
            uploader.write(encoder, &self.tables.world_fields, 0, &fields);
            let (owners, sources, fields) =
                (self.rows.owner, self.rows.source, fields.len() as u32);
            let round = rows::Round { index, owners, sources, fields, ..self.placed };
            uploader.write(encoder, &self.tables.round, 0, &[round]);
            if index < rounds && self.any_plays(|program| program.sights.beacons()) {
                encoder.clear_buffer(
                    &self.tables.beacons.buffer,
                    0,
                    Some(bytes::<rows::Beacon>(round.beacons)),
                );
            }

            let mut pass = Recorder::begin(encoder, "motes step", &mut dispatches);
            if Some(index) == idle {
                self.scan(&mut pass);
                self.plan(&mut pass);
            } else {
                self.round(&mut pass, nudged, collects);
            }
            if indices.peek().is_none() {
                pass.threads(&self.planning.size_draws, round.pools);
            }
        }
        dispatches
    }

    /// Starts and ends with the counts of the last scan up to date.
    fn round(&self, pass: &mut Recorder, nudged: bool, collects: bool) {
        let governing = self.governing.as_ref().filter(|_| self.any_plays(Program::is_governed));
        governing.into_iter().for_each(|kernels| self.govern(pass, kernels));
        if self.playing(Some(true)).next().is_some() {
            self.update_pools(pass, true, nudged);
            self.per_page(pass, Some(true), |kernels| kernels.close_ranks.as_slice());
        }
        self.plan(pass);
        for (pool, kernels) in self.playing(None) {
            pass.indirect(
                &kernels.emit,
                &self.tables.arguments.buffer,
                arguments_of!(pool.index, per_birth),
            );
        }
        self.update_pools(pass, false, nudged);
        let judging = governing.filter(|_| self.any_plays(|p| !p.triggers.rules.is_empty()));
        if let Some(kernels) = judging {
            pass.threads(&kernels.judge, self.rows.owner);
            self.per_page(pass, None, |kernels| kernels.act.as_slice());
        }
        self.per_page(pass, Some(false), |kernels| kernels.close_ranks.as_slice());
        self.per_page(pass, None, |kernels| &kernels.finish);
        if let Some(kernels) = judging {
            if collects {
                pass.threads(&kernels.collect, self.rows.owner.min(1024) * 64);
            }
            // Last, since a switch changes what the other kernels take this step's frame to be.
            pass.threads(&kernels.obey, self.rows.owner);
        }
        for pace_carriers in self.playing(None).flat_map(|(_, kernels)| &kernels.pace_carriers) {
            pass.threads(pace_carriers, self.rows.source);
        }
    }

    fn govern(&self, pass: &mut Recorder, kernels: &Governing<Bound>) {
        self.per_page(pass, None, |kernels| kernels.publish.as_slice());
        if self.any_plays(|program| program.sights.grid.is_some() || program.sights.centre) {
            pass.threads(&kernels.enlist, self.placed.beacons);
            pass.threads(&kernels.relink, self.placed.beacons);
        }
        if self.any_plays(|program| program.sights.shows && program.capacity.carriers > 0) {
            pass.threads(&kernels.escort, self.rows.owner);
        }
        pass.threads(&kernels.govern, self.rows.owner);
    }

    fn update_pools(&self, pass: &mut Recorder, emits_last: bool, nudged: bool) {
        let arguments = &self.tables.arguments.buffer;
        for (pool, kernels) in self.playing(Some(emits_last)) {
            if nudged && pool.program.channels != 0 {
                pass.indirect(&kernels.nudge, arguments, arguments_of!(pool.index, per_page));
            }
            pass.indirect(&kernels.update, arguments, arguments_of!(pool.index, per_page));
        }
        self.scan(pass);
    }

    /// Runs some of each pool's kernels over its pages in use.
    fn per_page(
        &self,
        pass: &mut Recorder,
        emits_last: Option<bool>,
        some: fn(&Stepping<Bound>) -> &[Bound],
    ) {
        for (pool, kernels) in self.playing(emits_last) {
            for kernel in some(kernels) {
                pass.indirect(
                    kernel,
                    &self.tables.arguments.buffer,
                    arguments_of!(pool.index, per_page),
                );
            }
        }
    }

    fn scan(&self, pass: &mut Recorder) {
        pass.threads(&self.planning.scan_blocks, self.placed.scanned / BLOCK);
        pass.threads(&self.planning.scan_table, 1);
    }

    fn plan(&self, pass: &mut Recorder) {
        pass.threads(&self.planning.plan, self.rows.owner);
        pass.threads(&self.planning.list, self.placed.scanned);
        pass.threads(&self.planning.size_dispatches, self.placed.pools);
    }

    fn any_plays(&self, wanted: impl Fn(&Program) -> bool) -> bool {
        self.playing(None).any(|(pool, _)| wanted(&pool.program))
    }

    /// The pools that have instances, and that emit last or not if that is given.
    fn playing(&self, emits_last: Option<bool>) -> impl Iterator<Item = (&Pool, &Stepping<Bound>)> {
        (self.pools.iter())
            .filter(move |pool| {
                pool.is_occupied()
                    && (self.placed.extra == 0 || pool.program.regime.tempo.paced != 0)
                    && emits_last
                        .is_none_or(|last| last == (pool.program.order == StepOrder::EmitLast))
            })
            .filter_map(|pool| Some((pool, pool.bound.as_ref()?)))
    }
}
