//! The slots that all instances of one technique share, and the kernels that work on them.

use std::sync::Arc;

use glam::Vec4;
use wgpu::{Buffer, BufferUsages, Device};

use super::rows::{self, PAGE};
use super::{Bound, Kernel, Pipelines, Resource, Table, source, tables::Tables, uniform, whole};
use crate::compile::{Look, Program};
use crate::{Error, effect::Sharing};

pub(crate) struct Pool {
    pub program: Arc<Program>,
    /// Its row in the shared tables.
    pub index: u32,
    /// Instances that it has pages for, once the next update has run.
    pub(super) room: u32,
    pub(super) berths: Vec<Berth>,
    pub(super) vacant: Vec<u32>,
    /// Its row as last uploaded.
    pub(super) row: rows::Pool,
    pub(super) columns: Table,
    constants: Buffer,
    kernels: Stepping<Kernel>,
    pub(super) bound: Option<Stepping<Bound>>,
}

/// A run of pages and its rows in the shared tables: what one instance needs of a pool.
#[derive(Clone, Copy)]
pub(super) struct Berth {
    pub owner: u32,
    pub first_source: u32,
    pub tenant: Option<Tenant>,
}

#[derive(Clone, Copy)]
pub(super) struct Tenant {
    pub instance: u32,
    pub seed: u32,
}

/// A technique's own kernels, as [`Kernel`]s or [`Bound`].
pub(super) struct Stepping<K> {
    pub emit: K,
    pub update: K,
    pub close_ranks: Option<K>,
}

impl Pool {
    pub fn new(
        pipelines: &mut Pipelines,
        program: Arc<Program>,
        index: u32,
    ) -> Result<Self, Error> {
        let device = &pipelines.device.clone();
        let mut constants = program.constants.clone();
        constants.resize(source::constant_count(&program), Vec4::ZERO);
        let update = source::update(&program);
        let label = format!("motes {}", program.label);
        let pool = Self {
            index,
            room: 0,
            berths: Vec::new(),
            vacant: Vec::new(),
            row: rows::Pool::default(),
            constants: uniform(device, &label, bytemuck::cast_slice(&constants)),
            columns: Table::new(device, label, BufferUsages::empty()),
            kernels: Stepping {
                emit: pipelines.kernel(&source::emit(&program), "emit")?,
                update: pipelines.kernel(&update, "update")?,
                close_ranks: (program.ranked().then(|| pipelines.kernel(&update, "close_ranks")))
                    .transpose()?,
            },
            bound: None,
            program,
        };
        pool.check_room(device, 1)?;
        Ok(pool)
    }

    /// Pages that each instance gets.
    pub fn pages_each(&self) -> u32 {
        self.program.capacity.div_ceil(PAGE).max(1)
    }

    /// Sources that each instance gets.
    pub(super) fn sources_each(&self) -> u32 {
        self.program.schedules.len() as u32 + self.program.carriers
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

    /// Bytes that one instance needs in the largest buffer: the columns, or a view's records.
    fn bytes_each(&self) -> u64 {
        let records = self.program.looks.iter().map(Look::record_length);
        let widest = records.fold(self.program.layout.columns(), u32::max);
        rows::bytes::<Vec4>(u64::from(self.pages_each() * PAGE) * u64::from(widest))
    }

    /// The most instances that the device's limits allow.
    pub(super) fn most_room(&self, device: &Device) -> u32 {
        (Table::largest(device) / self.bytes_each()) as u32
    }

    pub(super) fn check_room(&self, device: &Device, instances: u32) -> Result<(), Error> {
        if instances <= self.most_room(device) {
            return Ok(());
        }
        Err(Error::DeviceLimit {
            what: format!(
                "{}, in bytes of one buffer for {instances} instance(s),",
                self.program.label
            ),
            needed: self.bytes_each() * u64::from(instances),
            allowed: Table::largest(device),
        })
    }

    /// Its row, if its parts of the shared tables start at these places.
    pub(super) fn row_at(&self, page: u32, constant: usize, schedule: usize) -> rows::Pool {
        rows::Pool {
            first_page: page,
            page_count: self.room * self.pages_each(),
            first_constant: constant as u32,
            first_schedule: schedule as u32,
            emitters: self.program.schedules.len() as u32,
            quota: self.program.quota,
            carrier_quota: self.program.carrier_quota,
            proportional: (self.program.sharing == Sharing::Proportional).into(),
            ..rows::Pool::default()
        }
    }

    /// All that a kernel of this technique may bind.
    pub fn resources<'a>(&'a self, tables: &'a Tables) -> Vec<Resource<'a>> {
        let own = [
            tables.pool(self.index),
            whole("constants", &self.constants),
            whole("columns", &self.columns.buffer),
        ];
        tables.shared().into_iter().chain(own).collect()
    }

    pub(super) fn bind(&mut self, device: &Device, tables: &Tables) {
        let resources = self.resources(tables);
        let bind = |kernel: &Kernel| kernel.bind(device, &resources);
        self.bound = self.is_placed().then(|| Stepping {
            emit: bind(&self.kernels.emit),
            update: bind(&self.kernels.update),
            close_ranks: self.kernels.close_ranks.as_ref().map(bind),
        });
    }

    pub(super) fn bytes(&self) -> u64 {
        self.columns.buffer.size() + self.constants.size()
    }
}
