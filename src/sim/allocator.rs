//! Decides which pages and rows each instance has. API calls change only this allocator, on the CPU, and
//! fail here if they are over budget. Buffers follow in the next update.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use super::PoolInfo;
use super::arena::Arena;
use super::budget::ArenaId;
use super::rows::{PerTable, Placement, RowTable};
use crate::abi::PAGE;
use crate::compile::CompiledEffect;
use crate::error::Error;
use crate::instances::{EffectId, Instance, InstanceState, Storage};
use crate::limits;

#[derive(Clone, Default)]
pub(crate) struct Allocator {
    /// By pool index. The indices of removed effects are reused.
    pub pools: Vec<Option<PoolInfo>>,
    /// The pool index of each of an effect's templates.
    pub effect_pools: HashMap<EffectId, Vec<usize>>,
    /// By instance index.
    pub instances: Vec<Option<InstanceAlloc>>,
    pub(super) rows: PerTable<Arena>,
    /// The indices of the instances whose allocations or settings differ from the GPU's copy.
    pub(super) dirty: BTreeSet<usize>,
    /// Freed rows of the population table that the GPU has yet to clear.
    pub(super) freed_populations: Vec<Range<u32>>,
    /// Freed pages that the GPU has yet to clear, with their pool indices.
    pub(super) freed_pages: Vec<(usize, Range<u32>)>,
    /// Whether the tables must be laid out again.
    pub needs_layout: bool,
    /// Whether the host has ever added a world field.
    pub(super) has_world_fields: bool,
    /// The most bytes in one binding.
    pub(super) max_binding: u64,
    /// The most bytes that [`Allocator::reserved`] may reach.
    pub budget: u64,
}

/// One instance's rows and pages.
#[derive(Clone)]
pub(crate) struct InstanceAlloc {
    pub instance: Instance,
    /// One range in each table, since an instance's populations find each other by relative row.
    pub(super) rows: PerTable<Range<u32>>,
    /// The rows that it has on the GPU. The next update moves them to `rows`.
    pub(super) gpu_rows: PerTable<Range<u32>>,
    pub populations: Vec<PopulationAlloc>,
    /// Whether its rows have been written to the GPU.
    pub uploaded: bool,
    /// Whether the host has changed a setting since then.
    pub(super) settings_changed: bool,
}

impl InstanceAlloc {
    /// Whether its rows are on the GPU in other places than they should be.
    pub(super) fn has_moved_rows(&self) -> bool {
        self.uploaded && self.populations.iter().any(|alloc| alloc.gpu_rows != Some(alloc.rows))
    }
}

/// One population's rows and pages.
#[derive(Clone, Default)]
pub(crate) struct PopulationAlloc {
    pub pool: usize,
    /// Its entry in [`CompiledEffect::population_keys`].
    key: u64,
    /// Its index in its instance when it started, which its seed comes from.
    pub(super) ordinal: u32,
    pub(super) rows: Placement,
    /// The rows that it has on the GPU, if any.
    pub(super) gpu_rows: Option<Placement>,
    pub(super) pages: Range<u32>,
    /// The pages that hold its particles on the GPU. The next update moves them to `pages`.
    pub gpu_pages: Range<u32>,
}

impl Allocator {
    pub fn new(max_binding: u64) -> Self {
        let mut allocator = Self {
            needs_layout: true,
            max_binding,
            budget: limits::MEMORY_BUDGET,
            ..Self::default()
        };
        // Population 0 is never used, so that a zeroed page belongs to nobody.
        allocator.rows.populations.grow_to(1);
        allocator.rows.populations.allocate(1);
        allocator
    }

    /// The bookkeeping for a pool. Panics if its effect was removed.
    pub fn pool(&self, index: usize) -> &PoolInfo {
        self.pools[index].as_ref().expect("a pool is removed only with its effect and instances")
    }

    pub(super) fn pool_mut(&mut self, index: usize) -> &mut PoolInfo {
        self.pools[index].as_mut().expect("a pool is removed only with its effect and instances")
    }

    /// The allocations of an instance's populations, or none if it has not been reserved.
    pub fn populations(&self, instance: Instance) -> &[PopulationAlloc] {
        let alloc = self.instances.get(instance.index()).and_then(Option::as_ref);
        alloc.map_or(&[], |alloc| &alloc.populations)
    }

    /// Gives an effect empty pools. Fails if even one instance would not fit.
    pub fn add_effect(&mut self, id: EffectId, effect: &CompiledEffect) -> Result<(), Error> {
        let mut pools = Vec::new();
        for template in &effect.templates {
            let info = PoolInfo::new(template.clone(), self.max_binding);

            let slots = template.capacity.slots(template.capacity.quota, Default::default());
            self.check_binding(&info, pages_for(slots))?;
            pools.push(info);
        }
        let insert = |info| {
            let index = self.pools.iter().position(Option::is_none).unwrap_or(self.pools.len());
            self.pools.resize_with(self.pools.len().max(index + 1), || None);
            self.pools[index] = Some(info);
            index
        };
        let indices = pools.into_iter().map(insert).collect();
        self.effect_pools.insert(id, indices);
        self.needs_layout = true;
        Ok(())
    }

    /// Frees an effect's `instances` and removes its pools.
    pub fn remove_effect(&mut self, id: EffectId, instances: &[Instance]) {
        instances.iter().for_each(|instance| self.free_instance(instance.index()));
        for index in self.effect_pools.remove(&id).unwrap_or_default() {
            self.freed_pages.retain(|(pool, _)| *pool != index);
            (self.pools[index], self.needs_layout) = (None, true);
        }
    }

    /// Assumes that the GPU's contents are lost. The next update sets every instance up again, empty.
    pub fn invalidate(&mut self) {
        (0..self.instances.len()).for_each(|index| self.discard_particles(index));
        self.pools.iter_mut().flatten().for_each(|info| info.row.page_count = 0);
        self.freed_populations = std::iter::once(0..self.rows.populations.capacity()).collect();
        self.freed_pages.clear();
        self.needs_layout = true;
    }

    /// Returns to an `earlier` clone. Pools that have been added or replaced since are emptied.
    pub(super) fn restore(&mut self, earlier: &Self) {
        let mut restored = Self {
            effect_pools: std::mem::take(&mut self.effect_pools),
            budget: self.budget,
            needs_layout: true,
            ..earlier.clone()
        };
        restored.pools.resize(self.pools.len(), None);
        for index in (0..self.pools.len()).filter(|index| !self.has_same_pool(earlier, *index)) {
            let emptied = |info: &PoolInfo| PoolInfo::new(info.template.clone(), self.max_binding);
            restored.pools[index] = self.pools[index].as_ref().map(emptied);
            restored.freed_pages.retain(|(pool, _)| *pool != index);
        }
        // A pool keeps its present template even if no instance returns.
        for (info, now) in restored.pools.iter_mut().zip(&self.pools) {
            if let Some((info, now)) = info.as_mut().zip(now.as_ref()) {
                info.template = now.template.clone();
            }
        }
        *self = restored;
    }

    /// Whether the pool at `index` stores particles in the same way in both allocators.
    pub(super) fn has_same_pool(&self, other: &Self, index: usize) -> bool {
        let [a, b] =
            [self, other].map(|allocator| allocator.pools.get(index).and_then(Option::as_ref));
        a.zip(b).is_some_and(|(a, b)| a.template.has_same_storage(&b.template))
    }

    /// Whether an effect has the same pools in both allocators.
    pub(super) fn has_same_pools(&self, other: &Self, id: EffectId) -> bool {
        self.effect_pools.get(&id) == other.effect_pools.get(&id)
    }

    /// Gives an instance the populations and rows that it needs. New populations have no pages yet.
    fn allocate_rows(&mut self, state: &InstanceState) -> Result<(), Error> {
        let (index, effect, old) =
            (state.handle.index(), &state.effect, self.populations(state.handle));
        let placement =
            |template, old: &Placement| Placement::new(template, state.room(template), old);
        let fits = |(template, alloc): (_, &PopulationAlloc)| {
            placement(template, &alloc.rows) == alloc.rows
        };
        if old.len() == effect.populations.len()
            && effect.population_templates().zip(old).all(fits)
            && self.instances.get(index).is_some_and(Option::is_some)
        {
            return Ok(());
        }
        self.check_instances(index as u64 + 1)?;
        let (pools, mut total) = (&self.effect_pools[&state.effect_id], PerTable::<u32>::default());
        let old: HashMap<_, _> = old.iter().map(|alloc| (alloc.key, alloc)).collect();
        let (mut populations, mut new_users) = (Vec::new(), Vec::new());
        for ((template, &key), ordinal) in
            effect.population_templates().zip(&effect.population_keys).zip(0..)
        {
            let pool = pools[template.index];
            new_users.extend((!old.contains_key(&key)).then_some(pool));
            let alloc = old
                .get(&key)
                .map_or(PopulationAlloc { pool, key, ordinal, ..Default::default() }, |old| {
                    (*old).clone()
                });
            let rows = Placement { first_row: total, ..placement(template, &alloc.rows) };
            for table in RowTable::ALL {
                total[table] = total[table].saturating_add(rows.counts()[table]);
            }
            populations.push(PopulationAlloc { rows, ..alloc });
        }
        let mut rows = PerTable::<Range<u32>>::default();
        for table in RowTable::ALL {
            let range = self.allocate(ArenaId::Rows(table), total[table]);
            rows[table] = range.inspect_err(|_| self.free_rows(&rows))?;
            populations
                .iter_mut()
                .for_each(|alloc| alloc.rows.first_row[table] += rows[table].start);
        }
        new_users.into_iter().for_each(|pool| self.pool_mut(pool).users += 1);
        self.instances.resize_with(self.instances.len().max(index + 1), || None);
        let old = self.instances[index].take().inspect(|old| self.free_rows(&old.rows));
        let (gpu_rows, uploaded) = old.map(|old| (old.gpu_rows, old.uploaded)).unwrap_or_default();
        self.instances[index] = Some(InstanceAlloc {
            instance: state.handle,
            rows,
            gpu_rows,
            populations,
            uploaded,
            settings_changed: true,
        });
        self.dirty.insert(index);
        Ok(())
    }

    fn free_rows(&mut self, rows: &PerTable<Range<u32>>) {
        RowTable::ALL.into_iter().for_each(|table| self.rows[table].free(rows[table].clone()));
    }

    fn free_instance(&mut self, index: usize) {
        self.discard_particles(index);
        let Some(alloc) = self.instances.get_mut(index).and_then(Option::take) else { return };
        self.free_rows(&alloc.rows);
        for population in alloc.populations {
            let info = self.pool_mut(population.pool);
            info.pages.free(population.pages);
            info.users -= 1;
        }
    }

    /// Has the next update clear all that an instance has on the GPU. It keeps its allocations.
    fn discard_particles(&mut self, index: usize) {
        let Some(Some(alloc)) = self.instances.get_mut(index) else { return };
        if std::mem::take(&mut alloc.uploaded) {
            self.freed_populations.push(std::mem::take(&mut alloc.gpu_rows).populations);
            for (population, ordinal) in alloc.populations.iter_mut().zip(0..) {
                (population.gpu_rows, population.ordinal) = (None, ordinal);
                self.freed_pages.push((population.pool, std::mem::take(&mut population.gpu_pages)));
            }
        }
        self.dirty.insert(index);
    }

    /// Gives each of an instance's populations the pages that it needs. On failure, none of them grows.
    fn allocate_pages(&mut self, state: &InstanceState) -> Result<(), Error> {
        let (mut grown, mut result) = (Vec::new(), Ok(()));
        for (population, template) in state.effect.population_templates().enumerate() {
            let PopulationAlloc { pool, pages, .. } =
                self.populations(state.handle)[population].clone();
            let (old_count, needed) = (pages.len() as u32, pages_for(state.room(template).slots));
            if needed > old_count && result.is_ok() {
                // A population that has grown is likely to grow again, so it gets half as much again.
                let most = pages_for(state.quota(template) + state.room(template).carriers);
                let generous = needed.max((old_count * 3 / 2).min(most));
                // Freeing the old range first lets the population grow in place.
                self.pool_mut(pool).pages.free(pages);
                let arena = ArenaId::Pages(pool);
                let range =
                    self.allocate(arena, generous).or_else(|_| self.allocate(arena, needed));
                grown.push((population, pool, old_count, range.clone().unwrap_or_default()));
                result = range.map(drop);
            }
        }
        if result.is_err() {
            for (_, pool, _, range) in &grown {
                self.pool_mut(*pool).pages.free(range.clone());
            }
            for (_, pool, old_count, range) in &mut grown {
                // This cannot fail, since a range of this length was freed above.
                *range = self.pool_mut(*pool).pages.allocate(*old_count).unwrap_or_default();
            }
        }
        let index = state.handle.index();
        if let Some(alloc) = self.instances[index].as_mut().filter(|_| !grown.is_empty()) {
            for (population, .., range) in grown {
                alloc.populations[population].pages = range;
            }
            self.dirty.insert(index);
        }
        result
    }

    fn try_reserve(&mut self, state: &InstanceState) -> Result<(), Error> {
        let is_new = self.populations(state.handle).is_empty();
        self.allocate_rows(state)?;
        self.allocate_pages(state).inspect_err(|_| {
            if is_new {
                self.free_instance(state.handle.index())
            }
        })
    }
}

fn pages_for(slots: u32) -> u32 {
    slots.div_ceil(PAGE).max(1)
}

impl Storage for Allocator {
    fn reserve(&mut self, state: &InstanceState) -> Result<(), Error> {
        // Spare capacity may be all that exceeds the budget, so trim and retry. The second trim
        // undoes any growth from a failed retry.
        self.try_reserve(state).or_else(|_| {
            self.trim();
            self.try_reserve(state).inspect_err(|_| self.trim())
        })
    }

    fn swap_effect(
        &mut self,
        id: EffectId,
        effect: &CompiledEffect,
        states: &[InstanceState],
    ) -> Result<(), Error> {
        let before = self.clone();
        for (index, template) in before.effect_pools[&id].iter().zip(&effect.templates) {
            let segment_pages = PoolInfo::new(template.clone(), self.max_binding).segment_pages;
            let info = self.pool_mut(*index);
            (info.template, info.segment_pages) = (template.clone(), segment_pages);
            info.pages.boundary = info.pages.boundary.map(|_| segment_pages);
        }
        self.needs_layout = true;
        states.iter().try_for_each(|state| self.reserve(state)).inspect_err(|_| *self = before)
    }

    fn apply_settings(&mut self, state: &InstanceState) {
        let index = state.handle.index();
        self.instances[index].iter_mut().for_each(|alloc| alloc.settings_changed = true);
        self.dirty.insert(index);
    }

    fn clear(&mut self, state: &InstanceState) {
        self.discard_particles(state.handle.index());
    }

    fn free(&mut self, state: &InstanceState) {
        self.free_instance(state.handle.index());
    }

    fn reserve_world_fields(&mut self) -> Result<(), Error> {
        if !std::mem::replace(&mut self.has_world_fields, true) {
            self.needs_layout = true;
            self.check_budget(0).inspect_err(|_| self.has_world_fields = false)?;
        }
        Ok(())
    }
}
