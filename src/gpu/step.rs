//! The order of dispatches in an update.
//!
//! ```text
//! update (emit-last) → scan → plan → list → emit → update (emit-first) → scan
//! ```
//!
//! `scan`, `plan` and `list` run once for all effects, and the rest once for each technique,
//! however many instances it has.

use wgpu::CommandEncoder;

use super::pool::Stepping;
use super::rows::{self, BLOCK, arguments_of};
use super::{Bound, Pool, Recorder, Simulation, Uploader};
use crate::{effect::StepOrder, host::Frame};

impl Simulation {
    /// Records `rounds` rounds, and returns the number of dispatches.
    pub fn update(
        &mut self,
        encoder: &mut CommandEncoder,
        uploader: &mut Uploader,
        frames: &[Frame],
        rounds: u32,
    ) -> u32 {
        let mut dispatches = 0;
        let changed = self.synchronise(encoder, uploader, frames);
        // After a change, a round in which nobody is due makes the counts and lists right again.
        let idle = changed.then_some(u32::MAX);
        let mut indices = idle.into_iter().chain(0..rounds).peekable();
        while let Some(index) = indices.next() {
            let (pools, owners, pages) = (self.placed_pools, self.owners, self.placed_pages);
            let round = rows::Round { index, pools, owners, pages };
            uploader.write(encoder, &self.tables.round, 0, &[round]);

            let mut pass = Recorder::begin(encoder, "motes step", &mut dispatches);
            if Some(index) == idle {
                self.scan(&mut pass);
                self.plan(&mut pass);
            } else {
                self.round(&mut pass);
            }
            if indices.peek().is_none() {
                pass.threads(&self.planning.size_draws, pools);
            }
        }
        dispatches
    }

    /// Starts and ends with the counts of the last scan up to date.
    fn round(&self, pass: &mut Recorder) {
        if self.playing(Some(StepOrder::EmitLast)).next().is_some() {
            self.update_pools(pass, StepOrder::EmitLast);
        }
        self.plan(pass);
        for (pool, kernels) in self.playing(None) {
            let births = arguments_of!(pool.index, per_birth);
            pass.indirect(&kernels.emit, &self.tables.arguments.buffer, births);
        }
        self.update_pools(pass, StepOrder::EmitFirst);
    }

    fn update_pools(&self, pass: &mut Recorder, order: StepOrder) {
        let arguments = &self.tables.arguments.buffer;
        for (pool, kernels) in self.playing(Some(order)) {
            pass.indirect(&kernels.update, arguments, arguments_of!(pool.index, per_page));
        }
        self.scan(pass);
        for (pool, kernels) in self.playing(Some(order)) {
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

    /// The pools that have instances, and that step in `order` if one is given.
    fn playing(&self, order: Option<StepOrder>) -> impl Iterator<Item = (&Pool, &Stepping<Bound>)> {
        (self.pools.iter())
            .filter(move |pool| pool.is_occupied() && order.is_none_or(|o| o == pool.program.order))
            .filter_map(|pool| Some((pool, pool.bound.as_ref()?)))
    }
}
