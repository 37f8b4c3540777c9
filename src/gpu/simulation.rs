//! Gives instances their places in the pools.
//!
//! Spawning, growing and killing only take notes. Buffers change in the next update, through its
//! encoder.

use std::collections::BTreeSet;
use std::ops::Range;

use bytemuck::Zeroable;
use glam::Vec4;
use wgpu::Device;

use super::berth::{Berth, Place, Rows, Tenant};
use super::rows::{self, BLOCK, PAGE, bytes};
use super::tables::{Governing, Planning, Tables};
use super::{Bound, Kernel, Pipelines, Pool, Table, outbox::Outbox};
use crate::cpu::{self, child_key};
use crate::{Error, Instance, compile::Compiled, host::Frame};

pub(crate) struct Simulation {
    pub device: Device,
    pub tables: Tables,
    pub pools: Vec<Pool>,
    pub outbox: Outbox,
    /// One for each effect.
    lodgings: Vec<Lodging>,
    /// Changes whenever a buffer is replaced, so that views know to bind again.
    pub version: u64,
    pub(super) kernels: Planning<Kernel>,
    pub(super) planning: Planning<Bound>,
    /// Built when the first effect that needs them is added.
    pub(super) governors: Option<Governing<Kernel>>,
    pub(super) governing: Option<Governing<Bound>>,
    /// Rows given out. Owner 0 stays vacant, for pages that belong to nobody.
    pub(super) rows: Rows,
    /// The sizes of the tables, as last laid out.
    pub(super) placed: rows::Round,
    /// Whether a pool has been given more room since then.
    pub(super) outgrown: bool,
    /// `(pool, berth)`, wherever the tenant, its pages or its quota have changed.
    pub(super) changed: BTreeSet<(u32, u32)>,
    /// Whether the host has ever had a field, and the version of its grids that the GPU has.
    pub(super) nudging: bool,
    pub(super) grids_version: Option<u64>,
}

/// Where an effect's instances go. Units find each other by the distance between their rows, so
/// an instance's berths are made and handed on together.
struct Lodging {
    /// The pool of each unit.
    pools: Vec<usize>,
    vacant: Vec<Vec<Place>>,
}

/// The most threads in a dispatch of one dimension, as those over pages and owners are.
const WIDEST_DISPATCH: u64 = 65_535 * 64;

impl Simulation {
    pub fn new(pipelines: &mut Pipelines) -> Result<Self, Error> {
        let device = pipelines.device.clone();
        let (tables, kernels) = (Tables::new(&device), Planning::new(pipelines)?);
        Ok(Self {
            planning: kernels.bind(&device, &tables),
            device,
            tables,
            kernels,
            pools: Vec::new(),
            version: 0,
            rows: Rows { owner: 1, ..Rows::default() },
            placed: rows::Round::zeroed(),
            lodgings: Vec::new(),
            outbox: Outbox::default(),
            governors: None,
            governing: None,
            outgrown: false,
            changed: BTreeSet::new(),
            nudging: false,
            grids_version: None,
        })
    }

    /// Builds an effect's pools. Nothing changes until they are [added](Self::add).
    pub fn build(
        &mut self,
        pipelines: &mut Pipelines,
        effect: &Compiled,
    ) -> Result<Vec<Pool>, Error> {
        if self.governors.is_none() && effect.programs.iter().any(|program| program.is_governed()) {
            self.governors = Some(Governing::new(pipelines)?);
        }
        let programs = effect.programs.iter().zip(self.pools.len() as u32..);
        let copies =
            |technique: usize| effect.units.iter().filter(|own| **own == technique).count();
        programs
            .map(|(program, index)| {
                Pool::new(pipelines, program.clone(), index, copies(program.index))
            })
            .collect()
    }

    pub fn add(&mut self, effect: &Compiled, pools: Vec<Pool>) {
        let units = effect.units.iter().map(|technique| self.pools.len() + technique);
        self.lodgings.push(Lodging { pools: units.collect(), vacant: Vec::new() });
        self.pools.extend(pools);
    }

    /// Gives an instance a berth for each of its units, or else none.
    pub fn admit(
        &mut self,
        effect: usize,
        instance: Instance,
        seed: u32,
    ) -> Result<Vec<Place>, Error> {
        self.check_table::<Frame>("instances", instance.index() as u64 + 1)?;
        let places =
            self.lodgings[effect].vacant.pop().map_or_else(|| self.make_berths(effect), Ok)?;
        for (&place, unit) in places.iter().zip(0..) {
            let pool = &self.pools[place.pool];
            let quota = pool.program.capacity.quota;
            let pages = self
                .take_pages(place.pool, pool.pages_for(quota, 0.0))
                .inspect_err(|_| self.evict(effect, places.clone()))?;
            let (seed, attachments) = (child_key(seed, unit), Default::default());
            self.berth(place).tenant = Some(Tenant { instance, attachments, seed, quota, pages });
            self.pools[place.pool].tenants += 1;
        }
        Ok(places)
    }

    pub fn evict(&mut self, effect: usize, places: Vec<Place>) {
        for &place in &places {
            self.berth(place).settled = false;
            if let Some(tenant) = self.berth(place).tenant.take() {
                self.pools[place.pool].runs.give_back(tenant.pages);
                self.pools[place.pool].tenants -= 1;
            }
        }
        self.lodgings[effect].vacant.push(places);
    }

    /// A berth, to be changed.
    fn berth(&mut self, Place { pool, berth }: Place) -> &mut Berth {
        self.changed.insert((pool as u32, berth));
        &mut self.pools[pool].berths[berth as usize]
    }

    /// Sets the quota of those of an instance's units that are copies of one technique. `distance`
    /// is how far it has travelled lately.
    pub fn set_quota(
        &mut self,
        places: &[Place],
        technique: usize,
        quota: u32,
        distance: f64,
    ) -> Result<(), Error> {
        let mut places = places.to_vec();
        places.retain(|place| self.pools[place.pool].program.index == technique);
        for place in &places {
            self.lengthen(
                place.pool,
                place.berth,
                self.pools[place.pool].pages_for(quota, distance),
            )?;
        }
        for place in places {
            self.berth(place).tenant.iter_mut().for_each(|tenant| tenant.quota = quota);
        }
        Ok(())
    }

    pub fn attach(&mut self, place: Place, index: usize, row: Vec4) {
        self.berth(place).tenant.iter_mut().for_each(|tenant| tenant.attachments[index] = row);
    }

    /// Makes room for what an instance emits by the `distance` that it has travelled lately. Where
    /// the device has none, births are dropped and counted.
    pub fn keep_up(&mut self, places: &[Place], distance: f64) {
        for &Place { pool: index, berth } in places {
            let pool = &self.pools[index];
            let tenant = pool.berths[berth as usize].tenant.as_ref();
            let Some(tenant) = tenant.filter(|_| pool.program.capacity.travels()) else { continue };
            let [needed, ample] =
                [1.0, 1.5].map(|more| pool.pages_for(tenant.quota, distance * more));
            if needed > tenant.pages.len() as u32 && self.lengthen(index, berth, ample).is_err() {
                let _ = self.lengthen(index, berth, needed);
            }
        }
    }

    /// Gives a berth's tenant at least `count` pages. Its particles move there in the next update.
    fn lengthen(&mut self, index: usize, berth: u32, count: u32) -> Result<(), Error> {
        let pool = &mut self.pools[index];
        let Some(mut tenant) = pool.berths[berth as usize].tenant.clone() else { return Ok(()) };
        let had = tenant.pages.len() as u32;
        if count <= had {
            return Ok(());
        }
        // Given back first, so that it can grow where it is. A run as long is then sure to be free.
        pool.runs.give_back(tenant.pages);
        let longer = self.take_pages(index, count);
        tenant.pages = longer.clone().or_else(|_| self.take_pages(index, had))?;
        self.pools[index].berths[berth as usize].tenant = Some(tenant);
        self.changed.insert((index as u32, berth));
        longer.map(drop)
    }

    fn take_pages(&mut self, index: usize, count: u32) -> Result<Range<u32>, Error> {
        let (pool, device) = (&self.pools[index], &self.device);
        let (room, in_binding) = (pool.runs.room(), pool.most_pages(device));
        // Each shared table, with the rows that a page of a pool takes in it.
        let with_marks: fn(&Pool) -> u32 = |pool| 1 + pool.marks();
        let tables = [
            ("pages", self.most_rows::<[u32; PAGE as usize]>(), with_marks),
            ("particles that others see", self.most_rows::<rows::Beacon>(), Pool::beacons),
        ];
        let shares =
            tables.into_iter().filter(|table| table.2(pool) > 0).map(|(what, allowed, each)| {
                let all: u32 = self.pools.iter().map(|pool| pool.runs.room() * each(pool)).sum();
                let (each, elsewhere) = (u64::from(each(pool)), u64::from(all - room * each(pool)));
                (allowed.saturating_sub(elsewhere) / each, what, each, elsewhere, allowed)
            });
        let (in_table, what, each, elsewhere, allowed) = shares.min().unwrap_or_default();
        let pool = &mut self.pools[index];
        let run = pool.runs.take(count, in_binding.min(in_table as u32)).map_err(|needed| {
            match needed > in_binding.into() {
                true => pool.too_large(device, needed),
                false => too_many(what, needed * each + elsewhere, allowed),
            }
        })?;
        self.outgrown |= pool.runs.room() != room;
        Ok(run)
    }

    /// Trusts nothing that is on the GPU: the next update sets it all up again, empty.
    pub fn forget(&mut self) {
        (self.outgrown, self.grids_version) = (true, None);
        for pool in &mut self.pools {
            pool.row = rows::Pool::default();
            for (berth, index) in pool.berths.iter_mut().zip(0..) {
                (berth.placed, berth.settled) = (0..0, false);
                self.changed.insert((pool.index, index));
            }
        }
    }

    /// Berths for one more instance of an effect.
    fn make_berths(&mut self, effect: usize) -> Result<Vec<Place>, Error> {
        let pools = self.lodgings[effect].pools.clone();
        let total = |each: fn(Rows) -> u32| {
            u64::from(each(self.rows))
                + pools
                    .iter()
                    .map(|&pool| u64::from(each(self.pools[pool].rows_each())))
                    .sum::<u64>()
        };
        self.check_table::<rows::Owner>("templates of instances", total(|rows| rows.owner))?;
        self.check_table::<rows::Source>("emitters", total(|rows| rows.source))?;
        self.check_table::<cpu::Tally>("triggers", total(|rows| rows.tally))?;
        self.check_table::<cpu::Event>(
            "events, which triggers' `capacity` sets,",
            total(|rows| rows.event),
        )?;
        let make = |index: usize| {
            let (pool, rows) = (&mut self.pools[index], &mut self.rows);
            pool.berths.push(Berth { rows: *rows, tenant: None, placed: 0..0, settled: false });
            let Rows { owner, source, tally, event } = pool.rows_each();
            *rows = Rows {
                owner: rows.owner + owner,
                source: rows.source + source,
                tally: rows.tally + tally,
                event: rows.event + event,
            };
            Place { pool: index, berth: pool.berths.len() as u32 - 1 }
        };
        Ok(pools.into_iter().map(make).collect())
    }

    fn most_rows<Row>(&self) -> u64 {
        // The page table is rounded up to whole blocks.
        (Table::largest(&self.device) / bytes::<Row>(1u32)).min(WIDEST_DISPATCH) - u64::from(BLOCK)
    }

    fn check_table<Row>(&self, what: &str, needed: u64) -> Result<(), Error> {
        let allowed = self.most_rows::<Row>();
        if needed <= allowed { Ok(()) } else { Err(too_many(what, needed, allowed)) }
    }

    pub fn bytes(&self) -> u64 {
        let tables = self.tables.all().into_iter().map(|(_, binding)| binding.buffer.size());
        tables.chain(self.pools.iter().map(Pool::bytes)).sum()
    }
}

fn too_many(what: &str, needed: u64, allowed: u64) -> Error {
    Error::DeviceLimit { what: format!("the table of {what}, in rows,"), needed, allowed }
}
