//! The four shared tables in which each instance is allocated rows.

use std::ops::{Index, IndexMut};

use crate::abi;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum RowTable {
    Populations,
    Spawners,
    TriggerCounters,
    Events,
}

impl RowTable {
    pub const ALL: [Self; 4] =
        [Self::Populations, Self::Spawners, Self::TriggerCounters, Self::Events];

    pub fn row_bytes(self) -> u64 {
        match self {
            Self::Populations => abi::bytes::<abi::PopulationRow>(1u32),
            Self::Spawners => abi::bytes::<abi::SpawnerRow>(1u32),
            Self::TriggerCounters => abi::bytes::<abi::TriggerCounters>(1u32),
            Self::Events => abi::bytes::<abi::ParticleEvent>(1u32),
        }
    }

    /// Whether each of the host's bursts takes a row, after the instances' rows.
    pub fn holds_bursts(self) -> bool {
        matches!(self, Self::Spawners | Self::Events)
    }

    /// What its rows hold, for error messages.
    pub fn description(self) -> &'static str {
        match self {
            Self::Populations => "templates of instances",
            Self::Spawners => "emitters",
            Self::TriggerCounters => "triggers",
            Self::Events => "events, which triggers' `capacity` sets,",
        }
    }
}

/// A value for each [`RowTable`].
#[derive(Clone, Copy, Default)]
pub(super) struct PerTable<T> {
    pub populations: T,
    pub spawners: T,
    pub trigger_counters: T,
    pub events: T,
}

impl<T> Index<RowTable> for PerTable<T> {
    type Output = T;

    fn index(&self, table: RowTable) -> &T {
        match table {
            RowTable::Populations => &self.populations,
            RowTable::Spawners => &self.spawners,
            RowTable::TriggerCounters => &self.trigger_counters,
            RowTable::Events => &self.events,
        }
    }
}

impl<T> IndexMut<RowTable> for PerTable<T> {
    fn index_mut(&mut self, table: RowTable) -> &mut T {
        match table {
            RowTable::Populations => &mut self.populations,
            RowTable::Spawners => &mut self.spawners,
            RowTable::TriggerCounters => &mut self.trigger_counters,
            RowTable::Events => &mut self.events,
        }
    }
}
