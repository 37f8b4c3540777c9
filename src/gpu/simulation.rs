//! Gives instances their places in the pools.
//!
//! Spawning, growing and killing only take notes. Buffers change in the next update, through its
//! encoder.

use std::collections::BTreeSet;
use std::ops::Range;

use wgpu::Device;

use super::berth::{Berth, Tenant};
use super::rows::{self, BLOCK, PAGE, bytes};
use super::tables::{Planning, Tables};
use super::{Bound, Kernel, Pipelines, Pool, Table};
use crate::{Error, cpu::child_key, host::Frame};

pub(crate) struct Simulation {
    pub device: Device,
    pub tables: Tables,
    pub pools: Vec<Pool>,
    /// Changes whenever a buffer is replaced, so that views know to bind again.
    pub version: u64,
    pub(super) kernels: Planning<Kernel>,
    pub(super) planning: Planning<Bound>,
    /// Rows given out. Owner 0 stays vacant, for pages that belong to nobody.
    pub(super) owners: u32,
    pub(super) sources: u32,
    /// Pools and pages in the tables, as last laid out.
    pub(super) placed_pools: u32,
    pub(super) placed_pages: u32,
    /// Whether a pool has been given more room since then.
    pub(super) outgrown: bool,
    /// `(pool, berth)`, wherever the tenant, its pages or its quota have changed.
    pub(super) changed: BTreeSet<(u32, u32)>,
    /// Whether the host has ever had a field, and the version of its grids that the GPU has.
    pub(super) nudging: bool,
    pub(super) grids_version: Option<u64>,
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
            owners: 1,
            sources: 0,
            placed_pools: 0,
            placed_pages: 0,
            outgrown: false,
            changed: BTreeSet::new(),
            nudging: false,
            grids_version: None,
        })
    }

    /// Gives an instance a berth in each of its effect's pools, or else in none.
    pub fn admit(
        &mut self,
        pools: Range<usize>,
        instance: u32,
        seed: u32,
    ) -> Result<Vec<u32>, Error> {
        self.check_table::<Frame>("instances", u64::from(instance) + 1)?;
        let mut berths = Vec::new();
        for (pool, technique) in pools.clone().zip(0..) {
            match self.admit_to(pool, instance, child_key(seed, technique)) {
                Ok(berth) => berths.push(berth),
                Err(error) => {
                    self.evict(pools, &berths);
                    return Err(error);
                }
            }
        }
        Ok(berths)
    }

    fn admit_to(&mut self, index: usize, instance: u32, seed: u32) -> Result<u32, Error> {
        let berth = self.vacant_berth(index)?;
        let quota = self.pools[index].program.capacity.quota;
        let pages = self.take_pages(index, self.pools[index].pages_for(quota, 0.0))?;
        let pool = &mut self.pools[index];
        pool.vacant.pop();
        pool.berths[berth as usize].tenant = Some(Tenant { instance, seed, quota, pages });
        self.changed.insert((pool.index, berth));
        Ok(berth)
    }

    pub fn evict(&mut self, pools: Range<usize>, berths: &[u32]) {
        for (pool, &index) in self.pools[pools].iter_mut().zip(berths) {
            let berth = &mut pool.berths[index as usize];
            berth.settled = false;
            if let Some(tenant) = berth.tenant.take() {
                pool.runs.give_back(tenant.pages);
            }
            pool.vacant.push(index);
            self.changed.insert((pool.index, index));
        }
    }

    /// `distance` is how far the berth's tenant has travelled lately.
    pub fn set_quota(
        &mut self,
        pool: usize,
        berth: u32,
        quota: u32,
        distance: f64,
    ) -> Result<(), Error> {
        self.lengthen(pool, berth, self.pools[pool].pages_for(quota, distance))?;
        if let Some(tenant) = &mut self.pools[pool].berths[berth as usize].tenant {
            tenant.quota = quota;
        }
        self.changed.insert((pool as u32, berth));
        Ok(())
    }

    /// Makes room for what an instance emits by the `distance` that it has travelled lately. Where
    /// the device has none, births are dropped and counted.
    pub fn keep_up(&mut self, pools: Range<usize>, berths: &[u32], distance: f64) {
        for (index, &berth) in pools.zip(berths) {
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
        let (elsewhere, in_table) =
            (self.page_count() - room, self.most_rows::<[u32; PAGE as usize]>());
        let most = in_binding.min((in_table as u32).saturating_sub(elsewhere));
        let pool = &mut self.pools[index];
        let run =
            pool.runs.take(count, most).map_err(|needed| match needed > in_binding.into() {
                true => pool.too_large(device, needed),
                false => too_many("pages", needed + u64::from(elsewhere), in_table),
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

    /// The last of a pool's vacant berths, which is made if there is none.
    fn vacant_berth(&mut self, index: usize) -> Result<u32, Error> {
        let pool = &self.pools[index];
        if let Some(&berth) = pool.vacant.last() {
            return Ok(berth);
        }
        let (berth, sources) = (pool.berths.len() as u32, pool.sources_each());
        self.check_table::<rows::Owner>("templates of instances", u64::from(self.owners) + 1)?;
        self.check_table::<rows::Source>("emitters", u64::from(self.sources + sources))?;
        let (pool, owner, first_source) = (&mut self.pools[index], self.owners, self.sources);
        pool.berths.push(Berth { owner, first_source, tenant: None, placed: 0..0, settled: false });
        pool.vacant.push(berth);
        self.owners += 1;
        self.sources += sources;
        Ok(berth)
    }

    fn most_rows<Row>(&self) -> u64 {
        // The page table is rounded up to whole blocks.
        (Table::largest(&self.device) / bytes::<Row>(1u32)).min(WIDEST_DISPATCH) - u64::from(BLOCK)
    }

    fn check_table<Row>(&self, what: &str, needed: u64) -> Result<(), Error> {
        let allowed = self.most_rows::<Row>();
        if needed <= allowed { Ok(()) } else { Err(too_many(what, needed, allowed)) }
    }

    pub(super) fn page_count(&self) -> u32 {
        self.pools.iter().map(|pool| pool.runs.room()).sum()
    }

    pub fn bytes(&self) -> u64 {
        let tables = self.tables.all().into_iter().map(|(_, binding)| binding.buffer.size());
        tables.chain(self.pools.iter().map(Pool::bytes)).sum()
    }
}

fn too_many(what: &str, needed: u64, allowed: u64) -> Error {
    Error::DeviceLimit { what: format!("the table of {what}, in rows,"), needed, allowed }
}
