//! Which pages and rows each instance has. This only takes notes: buffers change in the next update,
//! through its encoder.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use super::lot::{Lot, Rows};
use super::room::Store;
use super::runs::Runs;
use crate::abi::PAGE;
use crate::compile::CompiledEffect;
use crate::instances::{Backend, Playing};
use crate::{EffectId, Error, Instance};

#[derive(Clone)]
pub(crate) struct Ledger {
    /// One for each pool, by its row. Those of removed effects are used again.
    pub lots: Vec<Option<Lot>>,
    /// The pool of each of an effect's templates.
    pub lodgings: HashMap<EffectId, Vec<usize>>,
    /// One for each seat.
    pub leases: Vec<Option<Lease>>,
    /// As [`Rows`]. Owner 0 stays vacant, for pages that belong to nobody.
    pub(super) rows: [Runs; 4],
    /// The seats whose leases are not as the GPU has them.
    pub(super) changed: BTreeSet<usize>,
    /// What the GPU still takes to be in use: rows of populations, and pages of pools.
    pub(super) vacated_populations: Vec<Range<u32>>,
    pub(super) vacated_pages: Vec<(usize, Range<u32>)>,
    /// Whether the tables must be laid out again.
    pub(super) outgrown: bool,
    /// Whether the host has ever had a field.
    pub(super) has_world_fields: bool,
    /// The most bytes in one binding, and in all that [`Ledger::reserved`] counts.
    pub(super) largest: u64,
    pub budget: u64,
}

/// An instance's places. Units find each other by the distance between their rows, so those are one run.
#[derive(Clone)]
pub(crate) struct Lease {
    pub instance: Instance,
    pub(super) rows: [Range<u32>; 4],
    /// One for each unit.
    pub berths: Vec<Berth>,
    /// Whether the GPU has its rows.
    pub settled: bool,
    /// Whether the host has set anything since they were written.
    pub(super) retuned: bool,
}

#[derive(Clone)]
pub(crate) struct Berth {
    pub pool: usize,
    pub(super) rows: Rows,
    pub(super) pages: Range<u32>,
    /// The pages in which the GPU has its particles.
    pub placed: Range<u32>,
}

impl Ledger {
    pub fn new(largest: u64) -> Self {
        let mut rows: [Runs; 4] = Default::default();
        rows[0].grow_to(1);
        rows[0].take(1);
        let (lots, lodgings, leases, changed, vacated_populations, vacated_pages) =
            Default::default();
        Self {
            lots,
            lodgings,
            leases,
            rows,
            changed,
            vacated_populations,
            vacated_pages,
            outgrown: true,
            has_world_fields: false,
            largest,
            budget: u64::MAX,
        }
    }

    /// That of a pool that some effect has.
    pub fn lot(&self, pool: usize) -> &Lot {
        self.lots[pool].as_ref().expect("a pool goes only with its effect and that one's instances")
    }

    pub(super) fn lot_mut(&mut self, pool: usize) -> &mut Lot {
        self.lots[pool].as_mut().expect("a pool goes only with its effect and that one's instances")
    }

    /// Those of an instance that is playing.
    pub fn berths(&self, instance: Instance) -> &[Berth] {
        self.leases
            .get(instance.index())
            .and_then(Option::as_ref)
            .map_or(&[], |lease| &lease.berths)
    }

    /// Gives an effect empty pools, unless even one instance would not fit.
    pub fn open(&mut self, id: EffectId, effect: &CompiledEffect) -> Result<(), Error> {
        let lots: Vec<_> = effect
            .templates
            .iter()
            .map(|template| Lot::new(template.clone(), self.largest))
            .collect();
        for Lot { template, .. } in &lots {
            let copies = effect
                .units
                .iter()
                .filter(|template_index| **template_index == template.index)
                .count();
            let pages =
                pages_for(template.capacity.slots(template.capacity.quota, Default::default()));
            self.check_binding(&lots[template.index], u64::from(pages) * copies as u64)?;
        }
        let place = |lot| {
            let pool = self.lots.iter().position(Option::is_none).unwrap_or(self.lots.len());
            self.lots.resize_with(self.lots.len().max(pool + 1), || None);
            self.lots[pool] = Some(lot);
            pool
        };
        let pools = lots.into_iter().map(place).collect();
        self.lodgings.insert(id, pools);
        self.outgrown = true;
        Ok(())
    }

    /// Hands an effect's pools, with what is in them, to one that stores its particles alike.
    pub fn reopen(&mut self, id: EffectId, effect: &CompiledEffect) {
        for (pool, template) in self.lodgings[&id].clone().into_iter().zip(&effect.templates) {
            self.lot_mut(pool).template = template.clone();
        }
        self.outgrown = true;
    }

    /// Ends the leases of any `instances` of an effect, and takes its pools away.
    pub fn close(&mut self, id: EffectId, instances: &[Instance]) {
        instances.iter().for_each(|instance| self.end_lease(instance.index()));
        for pool in self.lodgings.remove(&id).unwrap_or_default() {
            self.vacated_pages.retain(|(own, _)| *own != pool);
            (self.lots[pool], self.outgrown) = (None, true);
        }
    }

    /// Trusts nothing that is on the GPU: the next update sets it all up again, empty.
    pub fn forget(&mut self) {
        (0..self.leases.len()).for_each(|seat| self.unsettle(seat));
        self.lots.iter_mut().flatten().for_each(|lot| lot.row.page_count = 0);
        (self.vacated_populations, self.vacated_pages) =
            (std::iter::once(0..self.rows[0].room()).collect(), Vec::new());
        self.outgrown = true;
    }

    /// Goes back to an `earlier` copy of itself. Pools that have come or changed since are emptied.
    pub(super) fn restore(&mut self, earlier: &Self) {
        let mut restored = Self {
            lodgings: std::mem::take(&mut self.lodgings),
            budget: self.budget,
            outgrown: true,
            ..earlier.clone()
        };
        restored.lots.resize(self.lots.len(), None);
        for (pool, lot) in
            self.lots.iter().enumerate().filter(|(pool, _)| !self.shares(earlier, *pool))
        {
            restored.lots[pool] =
                lot.as_ref().map(|lot| Lot::new(lot.template.clone(), self.largest));
            restored.vacated_pages.retain(|(own, _)| *own != pool);
        }
        *self = restored;
    }

    /// Whether a pool is the same template's in both.
    pub(super) fn shares(&self, other: &Self, pool: usize) -> bool {
        let [own, others] =
            [self, other].map(|ledger| ledger.lots.get(pool).and_then(Option::as_ref));
        own.zip(others).is_some_and(|(a, b)| std::sync::Arc::ptr_eq(&a.template, &b.template))
    }

    /// Rows for an instance, and berths with no pages yet.
    fn begin_lease(&mut self, playing: &Playing) -> Result<(), Error> {
        let (seat, pools) = (playing.handle.index(), &self.lodgings[&playing.id]);
        self.check_seats(seat as u64 + 1)?;
        let mut total = [0u32; 4];
        let mut berth = |template_index: &usize| {
            let (pool, rows) = (pools[*template_index], total);
            total
                .iter_mut()
                .zip(self.lot(pool).rows_each())
                .for_each(|(sum, each)| *sum = sum.saturating_add(each));
            Berth { pool, rows, pages: 0..0, placed: 0..0 }
        };
        let mut berths: Vec<_> = playing.effect.units.iter().map(&mut berth).collect();
        let mut rows: [Range<u32>; 4] = Default::default();
        for table in 0..rows.len() {
            let undo = |this: &mut Self| {
                this.rows.iter_mut().zip(&rows).for_each(|(runs, run)| runs.give_back(run.clone()))
            };
            rows[table] =
                self.take(Store::Rows(table), total[table]).inspect_err(|_| undo(self))?;
            berths.iter_mut().for_each(|berth| berth.rows[table] += rows[table].start);
        }
        berths.iter().for_each(|berth| self.lot_mut(berth.pool).tenants += 1);
        self.leases.resize_with(self.leases.len().max(seat + 1), || None);
        self.leases[seat] =
            Some(Lease { instance: playing.handle, rows, berths, settled: false, retuned: false });
        Ok(())
    }

    fn end_lease(&mut self, seat: usize) {
        self.unsettle(seat);
        let Some(lease) = self.leases.get_mut(seat).and_then(Option::take) else { return };
        self.rows.iter_mut().zip(lease.rows).for_each(|(runs, run)| runs.give_back(run));
        for berth in lease.berths {
            self.lot_mut(berth.pool).runs.give_back(berth.pages);
            self.lot_mut(berth.pool).tenants -= 1;
        }
    }

    /// Gives up what a seat has on the GPU.
    fn unsettle(&mut self, seat: usize) {
        let Some(Some(lease)) = self.leases.get_mut(seat) else { return };
        if std::mem::take(&mut lease.settled) {
            self.vacated_populations.push(lease.rows[0].clone());
            self.vacated_pages.extend(
                lease
                    .berths
                    .iter_mut()
                    .map(|berth| (berth.pool, std::mem::take(&mut berth.placed))),
            );
        }
        self.changed.insert(seat);
    }

    /// Gives each of an instance's units at least the pages that it needs, or else none of them more.
    fn lengthen(&mut self, playing: &Playing) -> Result<(), Error> {
        let (seat, mut longer) = (playing.handle.index(), Vec::new());
        let mut outcome = Ok(());
        for (unit, template) in playing.effect.unit_templates().enumerate() {
            let Berth { pool, pages, .. } = self.berths(playing.handle)[unit].clone();
            let needed = pages_for(playing.slots(template));
            if needed > pages.len() as u32 && outcome.is_ok() {
                // One that has grown may well grow again.
                let most = pages_for(playing.quota(template) + template.capacity.carriers);
                let ample = needed.max((pages.len() as u32 * 3 / 2).min(most));
                // Given back first, so that it can grow where it is.
                self.lot_mut(pool).runs.give_back(pages.clone());
                let run = self
                    .take(Store::Pages(pool), ample)
                    .or_else(|_| self.take(Store::Pages(pool), needed));
                longer.push((unit, pool, pages.len() as u32, run.clone().unwrap_or_default()));
                outcome = run.map(drop);
            }
        }
        if outcome.is_err() {
            longer
                .iter()
                .for_each(|(_, pool, _, run)| self.lot_mut(*pool).runs.give_back(run.clone()));
            for (_, pool, had, run) in &mut longer {
                // Runs as long as those that were given back are sure to be free.
                *run = self.lot_mut(*pool).runs.take(*had).unwrap_or_default();
            }
        }
        if let Some(lease) = self.leases[seat].as_mut().filter(|_| !longer.is_empty()) {
            longer.into_iter().for_each(|(unit, .., run)| lease.berths[unit].pages = run);
            self.changed.insert(seat);
        }
        outcome
    }

    fn try_to_house(&mut self, playing: &Playing) -> Result<(), Error> {
        if !self.berths(playing.handle).is_empty() {
            return self.lengthen(playing);
        }
        self.begin_lease(playing)?;
        self.changed.insert(playing.handle.index());
        self.lengthen(playing).inspect_err(|_| self.end_lease(playing.handle.index()))
    }
}

fn pages_for(slots: u32) -> u32 {
    slots.div_ceil(PAGE).max(1)
}

impl Backend for Ledger {
    fn house(&mut self, playing: &Playing) -> Result<(), Error> {
        // What is reserved and unused may be all that is in the way, and a failure must leave none.
        self.try_to_house(playing).or_else(|_| {
            self.trim();
            self.try_to_house(playing).inspect_err(|_| self.trim())
        })
    }

    fn retune(&mut self, playing: &Playing) {
        self.leases[playing.handle.index()].iter_mut().for_each(|lease| lease.retuned = true);
        self.changed.insert(playing.handle.index());
    }

    fn clear(&mut self, playing: &Playing) {
        self.unsettle(playing.handle.index());
    }

    fn evict(&mut self, playing: &Playing) {
        self.end_lease(playing.handle.index());
    }

    fn allow_fields(&mut self) -> Result<(), Error> {
        if !std::mem::replace(&mut self.has_world_fields, true) {
            let (needed, allowed) = (self.reserved(), self.budget);
            (self.has_world_fields, self.outgrown) = (needed <= allowed, true);
            if needed > allowed {
                return Err(Error::MemoryBudget { needed, allowed });
            }
        }
        Ok(())
    }
}
