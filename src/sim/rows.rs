//! The four shared tables in which each instance is allocated rows.

use std::ops::{Index, IndexMut, Range};

use crate::compile::CompiledTemplate;
use crate::instances::Room;
use crate::{abi, limits};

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
            Self::Events => "events",
        }
    }
}

/// A value for each [`RowTable`].
#[derive(Clone, Copy, Default, PartialEq)]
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

/// Where a population's rows are.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Placement {
    pub first_row: PerTable<u32>,
    /// The numbers of its spawner rows of each kind, which are in this order.
    pub emitters: u32,
    pub event_spawners: u32,
    pub carriers: u32,
    pub triggers: u32,
    pub events: u32,
}

impl Placement {
    /// The rows that a population of `template` needs, with no place yet. None of `old`'s room is lost, and room that
    /// must grow does so by at least half, since it is likely to grow again.
    pub fn new(template: &CompiledTemplate, room: Room, old: &Self) -> Self {
        let grown =
            |needed: u32, old: u32| if needed > old { needed.max(old + old / 2) } else { old };
        Self {
            first_row: old.first_row,
            emitters: template.emitter_descs.len() as u32,
            event_spawners: template.event_spawners(),
            carriers: grown(room.carriers, old.carriers),
            triggers: template.triggers.trigger_descs.len() as u32,
            events: grown(room.events, old.events).min(limits::EVENTS),
        }
    }

    pub fn counts(&self) -> PerTable<u32> {
        let spawners = self.emitters + self.event_spawners + self.carriers;
        PerTable { populations: 1, spawners, trigger_counters: self.triggers, events: self.events }
    }

    /// Each run of rows that moves as one, with its table.
    pub fn runs(&self) -> [(RowTable, Range<u32>); 6] {
        let run = |table, skipped, count| {
            (table, self.first_row[table] + skipped..self.first_row[table] + skipped + count)
        };
        let Self { emitters, event_spawners, carriers, .. } = *self;
        [
            run(RowTable::Populations, 0, 1),
            run(RowTable::Spawners, 0, emitters),
            run(RowTable::Spawners, emitters, event_spawners),
            run(RowTable::Spawners, emitters + event_spawners, carriers),
            run(RowTable::TriggerCounters, 0, self.triggers),
            run(RowTable::Events, 0, self.events),
        ]
    }
}
