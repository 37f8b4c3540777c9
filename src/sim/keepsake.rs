//! The GPU's part of a snapshot: the ledger, and a copy of each buffer that lasts from step to step.

use std::collections::HashMap;

use wgpu::CommandEncoder;

use super::{Ledger, Points, Simulation, SubmitWatch, Table};
use crate::Instance;

pub(crate) struct Keepsake {
    ledger: Ledger,
    points: HashMap<Instance, Points>,
    tables: Vec<Table>,
    /// For each pool, those of each segment.
    pools: Vec<Vec<[Table; 2]>>,
    pub watch: SubmitWatch,
}

impl Simulation {
    pub fn keep(&mut self, encoder: &mut CommandEncoder) -> Keepsake {
        let mut copy = |table: &Table| table.duplicate(&self.device, encoder);
        let segments = self.pools.iter().map(|pool| pool.iter().flat_map(|pool| &pool.segments));
        let pools = segments
            .map(|own| own.map(|segment| segment.tables.each_ref().map(&mut copy)).collect())
            .collect();
        let tables = self.tables.lasting().into_iter().map(|table| copy(table)).collect();
        let keepsake = Keepsake {
            ledger: self.ledger.clone(),
            points: self.points.clone(),
            tables,
            pools,
            watch: SubmitWatch::default(),
        };
        keepsake.watch.watch(encoder);
        keepsake
    }

    /// The next update lays the tables out again.
    pub fn restore(&mut self, encoder: &mut CommandEncoder, keepsake: &Keepsake) {
        self.ledger.restore(&keepsake.ledger);
        self.points.clone_from(&keepsake.points);
        for (table, kept) in self.tables.lasting().into_iter().zip(&keepsake.tables) {
            table.copy_from(&self.device, encoder, kept);
        }
        for (index, pool) in self.pools.iter_mut().enumerate() {
            let Some(pool) = pool.as_mut().filter(|_| self.ledger.shares(&keepsake.ledger, index))
            else {
                continue;
            };
            pool.divide(
                &self.device,
                &self.ledger.lot(index).template,
                keepsake.pools[index].len(),
            );
            let tables = pool.segments.iter_mut().flat_map(|segment| &mut segment.tables);
            tables
                .zip(keepsake.pools[index].as_flattened())
                .for_each(|(table, kept)| table.copy_from(&self.device, encoder, kept));
        }
    }
}
