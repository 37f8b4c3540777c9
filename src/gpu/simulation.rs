//! Gives instances their places in the pools, and brings the GPU's tables in line with that.
//!
//! Spawning and killing only take notes. Buffers change in the next update, through its encoder.

use std::collections::BTreeSet;
use std::ops::Range;

use glam::Vec4;
use wgpu::{CommandEncoder, Device};

use super::pool::{Berth, Tenant};
use super::rows::{self, BLOCK, PAGE, bytes};
use super::tables::{Planning, Tables};
use super::{Bound, Kernel, Pipelines, Pool, Table, Uploader};
use crate::compile::Schedule;
use crate::{Error, cpu::child_key, host::Frame};

pub(crate) struct Simulation {
    pub device: Device,
    pub tables: Tables,
    pub pools: Vec<Pool>,
    /// Changes whenever a buffer is replaced, so that views know to bind again.
    pub version: u64,
    kernels: Planning<Kernel>,
    pub(super) planning: Planning<Bound>,
    /// Rows given out. Owner 0 stays vacant, for pages that belong to nobody.
    pub(super) owners: u32,
    sources: u32,
    /// Pools and pages in the tables, as last laid out.
    pub(super) placed_pools: u32,
    pub(super) placed_pages: u32,
    /// Whether a pool has been given more room since then.
    outgrown: bool,
    /// `(pool, berth)`, wherever the tenant has changed.
    changed: BTreeSet<(u32, u32)>,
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
        for pool in pools.clone() {
            if self.pools[pool].vacant.is_empty() {
                self.add_berth(pool)?;
            }
        }
        let berths = self.pools[pools].iter_mut().zip(0..).filter_map(|(pool, technique)| {
            let berth = pool.vacant.pop()?;
            let tenant = Tenant { instance, seed: child_key(seed, technique) };
            pool.berths[berth as usize].tenant = Some(tenant);
            self.changed.insert((pool.index, berth));
            Some(berth)
        });
        Ok(berths.collect())
    }

    pub fn evict(&mut self, pools: Range<usize>, berths: &[u32]) {
        for (pool, &berth) in self.pools[pools].iter_mut().zip(berths) {
            pool.berths[berth as usize].tenant = None;
            pool.vacant.push(berth);
            self.changed.insert((pool.index, berth));
        }
    }

    /// Whether a berth's tenant is not yet the one that the GPU knows of.
    pub fn is_pending(&self, pool: &Pool, berth: u32) -> bool {
        self.changed.contains(&(pool.index, berth))
    }

    /// Trusts nothing that is on the GPU: the next update sets it all up again, empty.
    pub fn forget(&mut self) {
        self.outgrown = true;
        for pool in &mut self.pools {
            pool.row = rows::Pool::default();
            self.changed.extend((0..pool.berths.len() as u32).map(|berth| (pool.index, berth)));
        }
    }

    fn add_berth(&mut self, index: usize) -> Result<(), Error> {
        let pool = &self.pools[index];
        let (berth, sources) = (pool.berths.len() as u32, pool.sources_each());
        pool.check_room(&self.device, berth + 1)?;
        self.check_table::<rows::Owner>("techniques of instances", u64::from(self.owners) + 1)?;
        self.check_table::<rows::Source>("emitters", u64::from(self.sources + sources))?;
        if berth == pool.room {
            // Growing by half keeps copies rare, but must not be what breaks a limit.
            let pages =
                |room: u32| self.page_count() + u64::from((room - berth) * pool.pages_each());
            let check = |room| self.check_table::<[u32; PAGE as usize]>("pages", pages(room));
            let ample = (berth + 1 + berth / 2).min(pool.most_room(&self.device));
            let room = if check(ample).is_ok() { ample } else { berth + 1 };
            check(room)?;
            self.pools[index].room = room;
            self.outgrown = true;
        }
        let pool = &mut self.pools[index];
        pool.berths.push(Berth { owner: self.owners, first_source: self.sources, tenant: None });
        pool.vacant.push(berth);
        self.owners += 1;
        self.sources += sources;
        Ok(())
    }

    fn check_table<Row>(&self, what: &str, needed: u64) -> Result<(), Error> {
        // The page table is rounded up to whole blocks.
        let allowed = (Table::largest(&self.device) / bytes::<Row>(1u32)).min(WIDEST_DISPATCH)
            - u64::from(BLOCK);
        if needed <= allowed {
            return Ok(());
        }
        Err(Error::DeviceLimit { what: format!("the table of {what}, in rows,"), needed, allowed })
    }

    fn page_count(&self) -> u64 {
        self.pools.iter().map(|pool| u64::from(pool.room * pool.pages_each())).sum()
    }

    /// Uploads this update's frames and whatever has changed. Returns whether anything has.
    pub(super) fn synchronise(
        &mut self,
        encoder: &mut CommandEncoder,
        uploader: &mut Uploader,
        frames: &[Frame],
    ) -> bool {
        let outgrown = std::mem::take(&mut self.outgrown);
        if outgrown {
            self.lay_out(encoder, uploader);
        }
        let (device, tables) = (&self.device, &mut self.tables);
        let ample = |bytes: u64| bytes.next_power_of_two().min(Table::largest(device));
        let replaced = outgrown
            | tables.frames.make_room(device, ample(size_of_val(frames) as u64))
            | tables.owners.grow(device, encoder, ample(bytes::<rows::Owner>(self.owners)))
            | tables.sources.grow(device, encoder, ample(bytes::<rows::Source>(self.sources)));
        if replaced {
            self.version += 1;
            self.planning = self.kernels.bind(device, tables);
            self.pools.iter_mut().for_each(|pool| pool.bind(device, tables));
        }

        uploader.write(encoder, &tables.frames.buffer, 0, frames);
        let changed = std::mem::take(&mut self.changed);
        for &(pool, berth) in &changed {
            self.reset_berth(encoder, uploader, &self.pools[pool as usize], berth);
        }
        outgrown || !changed.is_empty()
    }

    /// Places the pools one after another in new tables. Rows refer to pages within their own
    /// pool, so moving a pool is a plain copy.
    fn lay_out(&mut self, encoder: &mut CommandEncoder, uploader: &mut Uploader) {
        // One page more, since a run's count is read from the page after it.
        self.placed_pages = (self.page_count() as u32 + 1).next_multiple_of(BLOCK);
        self.placed_pools = self.pools.len() as u32;
        let (device, tables) = (&self.device, &mut self.tables);
        let old_pages = tables.pages.replace(device, bytes::<rows::Page>(self.placed_pages));
        tables.in_use.make_room(device, bytes::<[u32; 2]>(self.placed_pages));
        tables.free_slots.make_room(device, bytes::<u32>(self.placed_pages * PAGE));

        let (mut constants, mut schedules) = (Vec::<Vec4>::new(), Vec::<Schedule>::new());
        let mut next_page = 0;
        for pool in &mut self.pools {
            let row = pool.row_at(next_page, constants.len(), schedules.len());
            if pool.is_placed() {
                let [from, to, size] = [pool.row.first_page, row.first_page, pool.row.page_count]
                    .map(bytes::<rows::Page>);
                encoder.copy_buffer_to_buffer(&old_pages, from, &tables.pages.buffer, to, size);
            }
            pool.row = row;
            let vec4s = u64::from(pool.slots()) * u64::from(pool.program.layout.columns());
            pool.columns.grow(device, encoder, bytes::<Vec4>(vec4s));
            constants.extend(&pool.program.constants);
            schedules.extend(&pool.program.schedules);
            next_page += row.page_count;
        }

        let rows: Vec<_> = self.pools.iter().map(|pool| pool.row).collect();
        for (table, contents) in [
            (&mut tables.pools, bytemuck::cast_slice::<_, u8>(&rows)),
            (&mut tables.constants, bytemuck::cast_slice(&constants)),
            (&mut tables.schedules, bytemuck::cast_slice(&schedules)),
        ] {
            table.make_room(device, contents.len() as u64);
            uploader.write(encoder, &table.buffer, 0, contents);
        }
        tables.counters.grow(device, encoder, bytes::<rows::Counters>(self.placed_pools));
        tables.arguments.make_room(device, bytes::<rows::Arguments>(self.placed_pools));
    }

    /// Empties a berth for its new tenant, if it has one. `plan` starts the tenant's sources.
    fn reset_berth(
        &self,
        encoder: &mut CommandEncoder,
        uploader: &mut Uploader,
        pool: &Pool,
        index: u32,
    ) {
        let berth = pool.berths[index as usize];
        let (first_page, page_count) = (index * pool.pages_each(), pool.pages_each());
        let owner = berth.tenant.map(|Tenant { instance, seed }| rows::Owner {
            instance,
            pool: pool.index,
            seed,
            first_page,
            page_count,
            first_source: berth.first_source,
            ..rows::Owner::default()
        });
        let page = rows::Page { owner: berth.owner, ..rows::Page::default() };
        let (pages, first) = (vec![page; page_count as usize], pool.row.first_page + first_page);
        uploader.write(
            encoder,
            &self.tables.owners.buffer,
            berth.owner,
            &[owner.unwrap_or_default()],
        );
        uploader.write(encoder, &self.tables.pages.buffer, first, &pages);
    }

    pub fn bytes(&self) -> u64 {
        let tables = self.tables.all().into_iter().map(|(_, binding)| binding.buffer.size());
        tables.chain(self.pools.iter().map(Pool::bytes)).sum()
    }
}
