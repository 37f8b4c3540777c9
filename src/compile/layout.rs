//! Decides which attributes a template stores on the GPU, and in which columns, from what its ops read and write.
//!
//! An attribute is *derived* instead of stored when replaying the birth, and then taking one step as long as the
//! particle's age, gives what many steps would. It then costs a step nothing. The reference stepper stores
//! everything, so conformance checks these rules.

use std::cmp::Reverse;

use crate::abi::attribute::{
    BIRTH_POSITION, FIRED, FLAGS, PARENT_POSITION, REST_POSITION, VELOCITY,
};
use crate::abi::{AttributeRow, Attributes, HISTORY, HistoryRows, StorageRule};
use crate::ops::{Op, Replay};

/// Everything that reads or writes a template's attributes.
pub(super) struct AttributeUse<'a> {
    /// The ops of all emitters, and then the affectors' ops at birth.
    pub birth: Vec<&'a Op>,
    /// The attributes that newborns take from their parents, or that the `emit` kernel sets itself.
    pub inherited: Attributes,
    /// The attributes that are drawn as of the frame's time.
    pub shown: Attributes,
    pub step: &'a [Op],
    /// The attributes that anything else reads and writes after birth: fields, colliders, triggers and the kernels.
    pub other_reads: Attributes,
    pub other_writes: Attributes,
    /// Whether a particle's age is the time that it has been stepped for, and its life never changes.
    pub ages_steadily: bool,
    /// Whether ages are accurate enough to stand for a sum of steps.
    pub ages_accurately: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Layout {
    /// The attributes in each column after the [core](Storage::Core) ones.
    pub packed: Vec<Attributes>,
    pub derived: Attributes,
    /// The stored attributes that change after birth.
    pub changing: Attributes,
    /// The attributes that drawing interpolates because a step changes them.
    pub interpolated: Vec<HistoryRows>,
    /// Those of them that are not derived, whose last values the GPU therefore stores.
    pub history: Vec<HistoryRows>,
    /// How many columns the trail or the beam has. They come last.
    strip_columns: u32,
}

impl Layout {
    /// The columns that every particle has: position, velocity and identity.
    pub const CORE_COLUMNS: u32 = 3;

    pub(super) fn new(uses: &AttributeUse, strip_columns: u32) -> Self {
        let (derived, changing) = (uses.derived(), uses.step_writes() | uses.other_writes);
        let written = uses.birth.iter().map(|op| op.writes).collect::<Attributes>()
            | uses.inherited
            | changing;
        let stored = (written & uses.wanted()) - derived;
        let is_moving = |[now, _]: &[Attributes; 2]| {
            ((uses.step_writes() | VELOCITY) & uses.shown).contains(*now)
        };
        let rows = |pair: [Attributes; 2]| Some([pair[0].rows().next()?, pair[1].rows().next()?]);
        let interpolated: Vec<_> = HISTORY.into_iter().filter(is_moving).filter_map(rows).collect();
        let history: Vec<_> =
            interpolated.iter().copied().filter(|[now, _]| !derived.contains(now.set)).collect();
        let last: Attributes = history.iter().map(|[_, last]| last.set).collect();
        Self {
            packed: pack(stored | last),
            derived,
            changing: (changing & stored) | last,
            interpolated,
            history,
            strip_columns,
        }
    }

    pub fn stored(&self) -> Attributes {
        self.packed.iter().copied().collect()
    }

    /// Whether an op is replayed when particles are read, instead of running when they are born or stepped.
    pub fn derives(&self, op: &Op) -> bool {
        op.writes.intersects(self.derived)
    }

    /// The column whose first word is a particle's flags, if it has any.
    pub fn state_column(&self) -> Option<u32> {
        Some(
            Self::CORE_COLUMNS
                + self.packed.iter().position(|column| column.contains(FLAGS))? as u32,
        )
    }

    /// A bit for each column that starts with a point of simulation space.
    pub fn point_columns(&self) -> u32 {
        let packed = self.packed.iter().zip(Self::CORE_COLUMNS..);
        let points = packed.filter(|(column, _)| {
            column.intersects(BIRTH_POSITION | REST_POSITION | PARENT_POSITION)
        });
        points.fold(1, |bits, (_, column)| bits | 1 << column)
    }

    /// The first column of the trail or the beam.
    pub fn strip_column(&self) -> u32 {
        Self::CORE_COLUMNS + self.packed.len() as u32
    }

    /// How many vec4s a particle stores.
    pub fn columns(&self) -> u32 {
        self.strip_column() + self.strip_columns
    }
}

/// Fills columns of four words, largest attribute first. The flags get their own column, since other threads read it.
fn pack(stored: Attributes) -> Vec<Attributes> {
    let words = |column: Attributes| column.rows().map(|row| row.words).sum::<usize>();
    let mut rows: Vec<_> = (stored - FLAGS - FIRED).rows().collect();
    rows.sort_by_key(|row| Reverse(row.words));
    let mut columns = Vec::new();
    for row in rows {
        match columns.iter_mut().find(|column| words(**column) + row.words <= 4) {
            Some(column) => *column |= row.set,
            None => columns.push(row.set),
        }
    }
    columns.extend(stored.contains(FLAGS).then_some(FLAGS | FIRED));
    columns
}

/// Every attribute that is in the same derivable group as one of `attributes`.
fn groups_of(attributes: Attributes) -> Attributes {
    let is_grouped_with =
        |row: &AttributeRow| attributes.rows().any(|other| other.derivable == row.derivable);
    Attributes::matching(|row| row.derivable.is_some() && is_grouped_with(row))
}

impl AttributeUse<'_> {
    fn step_writes(&self) -> Attributes {
        self.step.iter().map(|op| op.writes).collect()
    }

    /// The attributes beyond the core whose values matter after birth.
    fn wanted(&self) -> Attributes {
        let read = self.step.iter().map(|op| op.reads).collect::<Attributes>() | self.other_reads;
        Attributes::matching(|row| {
            row.storage == StorageRule::IfWritten
                || (row.storage == StorageRule::IfRead && read.contains(row.set))
        })
    }

    /// The attributes that can be derived. Storing one group can force another to be stored, so this removes groups
    /// until the set stops changing.
    fn derived(&self) -> Attributes {
        let mut derived = (Attributes::appearance() & self.wanted()).only_if(self.ages_steadily);
        loop {
            let kept = derived - groups_of(self.not_replayable(derived));
            if std::mem::replace(&mut derived, kept) == kept {
                return derived;
            }
        }
    }

    /// The attributes that a replay would get wrong, or that something needs stored, if `derived` were derived.
    fn not_replayable(&self, derived: Attributes) -> Attributes {
        let relevant = self.wanted() | Attributes::matching(|row| row.storage == StorageRule::Core);
        // An op can run in a replay only if all that it writes is in one derived group.
        let is_confined = |op: &Op| {
            let writes = op.writes & relevant;
            let one_group = writes.rows().all(|row| groups_of(row.set).contains(writes));
            op.predicate.is_steady() && derived.contains(writes) && one_group
        };
        let mut needed = self.other_reads | (self.other_writes & relevant);

        let mut lost_at_birth = self.inherited;
        for op in self.birth.iter().filter(|op| !op.previews_step) {
            needed |= (op.writes & relevant).only_if(!is_confined(op));
            lost_at_birth |=
                op.writes.only_if(!op.is_repeatable() || op.reads.intersects(lost_at_birth));
        }

        // An attribute that a step writes depends on the step before, until an op gives it a known value.
        let mut known = derived - lost_at_birth - self.step_writes();
        for op in self.step {
            if !is_confined(op) {
                needed |= op.reads | (op.writes & relevant);
                continue;
            }
            let writers = self.step.iter().filter(|other| other.writes.intersects(op.writes));
            let starts_from_birth = writers.count() == 1 && !op.writes.intersects(lost_at_birth);
            let is_known = known.contains(op.reads)
                && match op.replay {
                    Replay::Never => false,
                    Replay::Exact => {
                        op.predicate.excluded == 0 || starts_from_birth || known.contains(op.writes)
                    }
                    Replay::Linear => starts_from_birth && self.ages_accurately,
                };
            known = if is_known { known | op.writes } else { known - op.writes };
        }
        needed | (derived - known)
    }
}
