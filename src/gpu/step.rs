//! The order of dispatches in an update.
//!
//! ```text
//! update (emit-last) → scan → plan → list → emit → update (the rest) → scan → trails
//! ```
//!
//! `scan`, `plan` and `list` run once for all effects, and the rest once for each technique,
//! however many instances it has. While the host has fields, `nudge` comes before each `update`.

use wgpu::CommandEncoder;

use super::pool::Stepping;
use super::rows::{self, BLOCK, arguments_of};
use super::{Bound, Pool, Recorder, Simulation, Uploader};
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
        // After a change, a round in which nobody is due makes the counts and lists right again.
        let idle = changed.then_some(u32::MAX);
        let mut indices = idle.into_iter().chain(0..rounds).peekable();
        while let Some(index) = indices.next() {
            let (pools, owners, pages) = (self.placed_pools, self.owners, self.placed_pages);
            let fields = if index < rounds { world.weather(index).fields } else { Vec::new() };
            uploader.write(encoder, &self.tables.world_fields, 0, &fields);
            let (sources, fields) = (self.sources, fields.len() as u32);
            let round =
                rows::Round { index, pools, owners, pages, sources, fields, padding: [0; 2] };
            uploader.write(encoder, &self.tables.round, 0, &[round]);

            let mut pass = Recorder::begin(encoder, "motes step", &mut dispatches);
            if Some(index) == idle {
                self.scan(&mut pass);
                self.plan(&mut pass);
            } else {
                self.round(&mut pass, nudged);
            }
            if indices.peek().is_none() {
                pass.threads(&self.planning.size_draws, pools);
            }
        }
        dispatches
    }

    /// Starts and ends with the counts of the last scan up to date.
    fn round(&self, pass: &mut Recorder, nudged: bool) {
        let arguments = &self.tables.arguments.buffer;
        if self.playing(Some(true)).next().is_some() {
            self.update_pools(pass, true, nudged);
        }
        self.plan(pass);
        for (pool, kernels) in self.playing(None) {
            pass.indirect(&kernels.emit, arguments, arguments_of!(pool.index, per_birth));
        }
        self.update_pools(pass, false, nudged);
        for (pool, kernels) in self.playing(None) {
            if let Some(lay_trails) = &kernels.lay_trails {
                pass.indirect(lay_trails, arguments, arguments_of!(pool.index, per_page));
            }
            if let Some(pace_carriers) = &kernels.pace_carriers {
                pass.threads(pace_carriers, self.sources);
            }
        }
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
        for (pool, kernels) in self.playing(Some(emits_last)) {
            if let Some(close_ranks) = &kernels.close_ranks {
                pass.indirect(close_ranks, arguments, arguments_of!(pool.index, per_page));
            }
        }
    }

    fn scan(&self, pass: &mut Recorder) {
        pass.threads(&self.planning.scan_blocks, self.placed_pages / BLOCK);
        pass.threads(&self.planning.scan_table, 1);
    }

    fn plan(&self, pass: &mut Recorder) {
        pass.threads(&self.planning.plan, self.owners);
        pass.threads(&self.planning.list, self.placed_pages);
        pass.threads(&self.planning.size_dispatches, self.placed_pools);
    }

    /// The pools that have instances, and that emit last or not if that is given.
    fn playing(&self, emits_last: Option<bool>) -> impl Iterator<Item = (&Pool, &Stepping<Bound>)> {
        (self.pools.iter())
            .filter(move |pool| {
                pool.is_occupied()
                    && emits_last
                        .is_none_or(|last| last == (pool.program.order == StepOrder::EmitLast))
            })
            .filter_map(|pool| Some((pool, pool.bound.as_ref()?)))
    }
}
