//! The slots that all instances of one technique share, and the kernels that work on them.

use std::ops::Range;
use std::sync::Arc;

use glam::Vec4;
use wgpu::{Buffer, BufferUsages, Device};

use super::berth::{Berth, Runs};
use super::rows::{self, PAGE};
use super::{Bound, Kernel, Pipelines, Resource, Table, source, tables::Tables};
use super::{buffer::storage, uniform, whole};
use crate::compile::{Look, Program};
use crate::{Error, effect::Sharing};

pub(crate) struct Pool {
    pub program: Arc<Program>,
    /// Its row in the shared tables.
    pub index: u32,
    pub(super) runs: Runs,
    pub(super) berths: Vec<Berth>,
    pub(super) vacant: Vec<u32>,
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
    pub close_ranks: Option<K>,
    pub lay_trails: Option<K>,
    pub pace_carriers: Option<K>,
}

impl Stepping<Kernel> {
    fn new(pipelines: &mut Pipelines, program: &Program) -> Result<Self, Error> {
        let update = source::update(program);
        let mut kernel = |source: &str, entry_point| pipelines.kernel(source, entry_point);
        let trails = program.trail().map(|strip| source::lay_trails(program, strip));
        Ok(Self {
            emit: kernel(&source::emit(program), "emit")?,
            nudge: kernel(&source::nudge(), "nudge")?,
            update: kernel(&update, "update")?,
            close_ranks: program.ranked().then(|| kernel(&update, "close_ranks")).transpose()?,
            lay_trails: trails.map(|source| kernel(&source, "lay_trails")).transpose()?,
            pace_carriers: (program.paces_carriers().then(|| kernel(&update, "pace_carriers")))
                .transpose()?,
        })
    }
}

impl Pool {
    /// vec4s that each slot has in `nudges`.
    pub(super) const NUDGES: u32 = 2;

    pub fn new(
        pipelines: &mut Pipelines,
        program: Arc<Program>,
        index: u32,
    ) -> Result<Self, Error> {
        let device = &pipelines.device.clone();
        let mut constants = program.constants.clone();
        constants.resize(source::constant_count(&program), Vec4::ZERO);
        let label = format!("motes {}", program.label);
        let pool = Self {
            index,
            runs: Runs::new(),
            berths: Vec::new(),
            vacant: Vec::new(),
            row: rows::Pool::default(),
            constants: uniform(device, &label, bytemuck::cast_slice(&constants)),
            grids: storage(device, &label, bytemuck::cast_slice(&program.grids)),
            nudges: Table::new(device, format!("{label} nudges"), BufferUsages::empty()),
            columns: Table::new(device, label, BufferUsages::empty()),
            kernels: Stepping::new(pipelines, &program)?,
            bound: None,
            program,
        };
        match pool.pages_for(pool.program.capacity.quota, 0.0) {
            pages if pages > pool.most_pages(device) => Err(pool.too_large(device, pages.into())),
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

    /// Sources that each instance gets.
    pub(super) fn sources_each(&self) -> u32 {
        self.program.schedules.len() as u32 + self.program.capacity.carriers
    }

    /// Slots on the GPU, as of the last update.
    pub fn slots(&self) -> u32 {
        self.row.page_count * PAGE
    }

    /// Whether any instance plays it.
    pub fn is_occupied(&self) -> bool {
        self.berths.len() > self.vacant.len()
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
        (Table::largest(device) / self.page_bytes()) as u32
    }

    pub(super) fn too_large(&self, device: &Device, pages: u64) -> Error {
        Error::DeviceLimit {
            what: format!("{}, in bytes of one buffer for all its instances,", self.program.label),
            needed: self.page_bytes() * pages,
            allowed: Table::largest(device),
        }
    }

    /// Its row, if its parts of the shared tables start at these places.
    pub(super) fn row_at(&self, page: u32, constant: usize, schedule: usize) -> rows::Pool {
        let program = &self.program;
        rows::Pool {
            first_page: page,
            page_count: self.runs.room(),
            first_constant: constant as u32,
            first_schedule: schedule as u32,
            emitters: program.schedules.len() as u32,
            carrier_quota: program.capacity.carrier_quota,
            carriers: program.capacity.carriers,
            proportional: (program.sharing == Sharing::Proportional).into(),
            columns: program.layout.columns(),
            space: program.space as u32,
            order: program.order as u32,
            channels: program.channels,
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
            lay_trails: kernels.lay_trails.as_ref().map(bind),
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
