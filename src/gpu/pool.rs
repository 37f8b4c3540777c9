//! The slots that all instances of one technique share, and the kernels that work on them.

use std::ops::Range;
use std::sync::Arc;

use glam::Vec4;
use wgpu::{Buffer, BufferUsages, Device};

use super::berth::{Berth, Rows, Runs};
use super::rows::{self, PAGE};
use super::{Bound, Kernel, Pipelines, Resource, Table, source, tables::Tables};
use super::{buffer::storage, uniform, whole};
use crate::compile::{Look, NONE, Program, Stage};
use crate::{Error, effect::Sharing};

pub(crate) struct Pool {
    pub program: Arc<Program>,
    /// Its row in the shared tables.
    pub index: u32,
    pub(super) runs: Runs,
    pub(super) berths: Vec<Berth>,
    /// Berths that are taken.
    pub(super) tenants: u32,
    /// Its row as last uploaded.
    pub(super) row: rows::Pool,
    pub(super) columns: Table,
    pub(super) nudges: Table,
    constants: Buffer,
    grids: Buffer,
    kernels: Stepping<Kernel>,
    pub(super) bound: Option<Stepping<Bound>>,
}

/// The kernels that step a technique, as [`Kernel`]s or [`Bound`].
pub(super) struct Stepping<K> {
    pub emit: K,
    pub nudge: K,
    pub update: K,
    pub publish: Option<K>,
    pub act: Option<K>,
    pub close_ranks: Option<K>,
    /// Those that end a round, with a thread for each stripe, in order.
    pub finish: Vec<K>,
    pub pace_carriers: Option<K>,
}

impl Stepping<Kernel> {
    fn new(pipelines: &mut Pipelines, program: &Program) -> Result<Self, Error> {
        let chains =
            |wanted: fn(&Stage) -> bool| program.chain.iter().any(|call| wanted(&call.stage));
        let (emit, nudge, update) =
            (source::emit(program), source::nudge(), source::update(program));
        let (emit, nudge) = (pipelines.kernel(&emit, "emit")?, pipelines.kernel(&nudge, "nudge")?);
        let mut optional = |needed: bool, source: fn(&Program) -> String, entry_point| {
            needed.then(|| pipelines.kernel(&source(program), entry_point)).transpose()
        };
        let finish = [
            optional(program.sights.chained, source::update, "line_up")?,
            optional(
                chains(|stage| matches!(stage, Stage::Chain { .. })),
                source::update,
                "pull_chains",
            )?,
            optional(
                chains(|stage| matches!(stage, Stage::Align { .. })),
                source::update,
                "align_all",
            )?,
            optional(program.remembers(), source::lay_trails, "lay_trails")?,
        ];
        Ok(Self {
            emit,
            nudge,
            publish: optional(program.sights.shows, source::update, "publish")?,
            act: optional(program.triggers.watch_particles(), source::update, "act")?,
            close_ranks: optional(program.ranked(), source::update, "close_ranks")?,
            finish: finish.into_iter().flatten().collect(),
            pace_carriers: optional(program.paces_carriers(), source::update, "pace_carriers")?,
            update: pipelines.kernel(&update, "update")?,
        })
    }
}

impl Pool {
    /// vec4s that each slot has in `nudges`.
    pub(super) const NUDGES: u32 = 2;

    /// An instance has `copies` units of it.
    pub fn new(
        pipelines: &mut Pipelines,
        program: Arc<Program>,
        index: u32,
        copies: usize,
    ) -> Result<Self, Error> {
        let device = &pipelines.device.clone();
        let mut constants = program.constants.clone();
        constants.resize(source::constant_count(&program), Vec4::ZERO);
        let label = format!("motes {}", program.label);
        let pool = Self {
            index,
            runs: Runs::new(),
            berths: Vec::new(),
            tenants: 0,
            row: rows::Pool::default(),
            constants: uniform(device, &label, bytemuck::cast_slice(&constants)),
            grids: storage(device, &label, bytemuck::cast_slice(&program.grids)),
            nudges: Table::new(device, format!("{label} nudges"), BufferUsages::empty()),
            columns: Table::new(device, label, BufferUsages::empty()),
            kernels: Stepping::new(pipelines, &program)?,
            bound: None,
            program,
        };
        match pool.pages_for(pool.program.capacity.quota, 0.0) as u64 * copies as u64 {
            pages if pages > pool.most_pages(device).into() => Err(pool.too_large(device, pages)),
            _ => Ok(pool),
        }
    }

    /// Pages for an instance with this quota, that has lately travelled `distance`.
    pub(super) fn pages_for(&self, quota: u32, distance: f64) -> u32 {
        self.program.capacity.slots(quota, distance).div_ceil(PAGE).max(1)
    }

    /// The pages in which the GPU has the particles of a berth's tenant.
    pub fn pages_of(&self, berth: u32) -> Range<u32> {
        let berth = &self.berths[berth as usize];
        if berth.settled { berth.placed.clone() } else { 0..0 }
    }

    /// Rows that each berth gets.
    pub(super) fn rows_each(&self) -> Rows {
        let Program { schedules, capacity, triggers, .. } = &*self.program;
        let source = schedules.len() as u32 + self.program.inlets() + capacity.carriers;
        Rows { owner: 1, source, tally: triggers.rules.len() as u32, event: triggers.events }
    }

    /// Marks for each page.
    pub(super) fn marks(&self) -> u32 {
        if self.program.triggers.watch_particles() { self.rows_each().tally } else { 0 }
    }

    /// Beacons for each page.
    pub(super) fn beacons(&self) -> u32 {
        if self.program.sights.beacons() { PAGE } else { 0 }
    }

    /// Slots on the GPU, as of the last update.
    pub fn slots(&self) -> u32 {
        self.row.page_count * PAGE
    }

    /// Whether any instance plays it.
    pub fn is_occupied(&self) -> bool {
        self.tenants > 0
    }

    /// Whether the last update gave it a place in the shared tables.
    pub fn is_placed(&self) -> bool {
        self.row.page_count > 0
    }

    /// Bytes that a page needs in the largest buffer: the columns, or a view's records.
    fn page_bytes(&self) -> u64 {
        let records = self.program.looks.iter().map(Look::record_length);
        rows::bytes::<Vec4>(PAGE * records.fold(self.program.layout.columns(), u32::max))
    }

    /// The most that the device's limit on a binding allows.
    pub(super) fn most_pages(&self, device: &Device) -> u32 {
        // A view's lights follow a row with their number.
        let header = rows::bytes::<Vec4>(self.program.looks.iter().any(Look::is_lamp));
        ((Table::largest(device) - header) / self.page_bytes()) as u32
    }

    pub(super) fn too_large(&self, device: &Device, pages: u64) -> Error {
        Error::DeviceLimit {
            what: format!("{}, in bytes of one buffer for all its instances,", self.program.label),
            needed: self.page_bytes() * pages,
            allowed: Table::largest(device),
        }
    }

    /// Its row, with the places of its parts of the shared tables yet to be set.
    pub(super) fn unplaced_row(&self) -> rows::Pool {
        let program = &self.program;
        rows::Pool {
            page_count: self.runs.room(),
            emitters: program.schedules.len() as u32,
            inlets: program.inlets(),
            carriers: program.capacity.carriers,
            proportional: (program.sharing == Sharing::Proportional).into(),
            columns: program.layout.columns(),
            space: program.space as u32,
            order: program.order as u32,
            channels: program.channels,
            state_column: program.layout.state_column().unwrap_or(NONE),
            triggers: program.triggers.rules.len() as u32,
            orders: program.orders.len() as u32,
            centred: program.sights.centre.into(),
            regime: program.regime,
            ..rows::Pool::default()
        }
    }

    /// All that a kernel of this technique may bind, grids aside.
    pub fn resources<'a>(&'a self, tables: &'a Tables) -> Vec<Resource<'a>> {
        let own = [
            tables.pool(self.index),
            whole("constants", &self.constants),
            whole("columns", &self.columns.buffer),
            whole("nudges", &self.nudges.buffer),
        ];
        tables.shared().into_iter().chain(own).collect()
    }

    pub(super) fn bind(&mut self, device: &Device, tables: &Tables) {
        let resources = self.resources(tables);
        let own = [&resources[..], &[whole("grids", &self.grids)]].concat();
        let (bind, kernels) = (|kernel: &Kernel| kernel.bind(device, &own), &self.kernels);
        self.bound = self.is_placed().then(|| Stepping {
            emit: bind(&kernels.emit),
            nudge: kernels.nudge.bind(device, &[&resources[..], &tables.world()].concat()),
            update: bind(&kernels.update),
            close_ranks: kernels.close_ranks.as_ref().map(bind),
            publish: kernels.publish.as_ref().map(bind),
            act: kernels.act.as_ref().map(bind),
            finish: kernels.finish.iter().map(bind).collect(),
            pace_carriers: kernels.pace_carriers.as_ref().map(bind),
        });
    }

    pub(super) fn bytes(&self) -> u64 {
        [&self.columns.buffer, &self.nudges.buffer, &self.constants, &self.grids]
            .map(Buffer::size)
            .iter()
            .sum()
    }
}
