//! All that is simulated on the GPU, and its effects' coming and going.

use std::collections::HashMap;

use bytemuck::Zeroable;
use wgpu::Device;

use super::outbox::Outbox;
use super::tables::{Governing, Planning, Tables};
use super::{Bound, Kernel, Ledger, Lot, Pipelines, Points, Pool, Table};
use crate::compile::CompiledEffect;
use crate::{EffectId, Error, Instance, abi};

pub(crate) struct Simulation {
    pub device: Device,
    pub tables: Tables,
    pub ledger: Ledger,
    /// One beside each of the ledger's lots.
    pub(super) pools: Vec<Option<Pool>>,
    pub outbox: Outbox,
    /// What the host has supplied. Those of instances that have gone are dropped in the next update.
    pub points: HashMap<Instance, Points>,
    /// Changes whenever a buffer is replaced, so that views know to bind again.
    pub version: u64,
    pub(super) kernels: Planning<Kernel>,
    pub(super) planning: Planning<Bound>,
    /// Built when the first effect that needs them is added.
    pub(super) governors: Option<Governing<Kernel>>,
    pub(super) governing: Option<Governing<Bound>>,
    /// The sizes of the tables, as last laid out.
    pub placed: abi::Round,
    /// Rows for the host's bursts, which follow the other sources and events.
    pub(super) burst_rows: u32,
    /// The version of the host's grids that the GPU has.
    pub(super) grids_version: Option<u64>,
}

impl Simulation {
    pub fn new(pipelines: &mut Pipelines) -> Result<Self, Error> {
        let device = pipelines.device.clone();
        let (tables, kernels) = (Tables::new(&device), Planning::new(pipelines)?);
        Ok(Self {
            planning: kernels.bind(&device, &tables),
            ledger: Ledger::new(Table::largest(&device)),
            device,
            tables,
            kernels,
            pools: Vec::new(),
            outbox: Outbox::default(),
            points: HashMap::new(),
            version: 0,
            governors: None,
            governing: None,
            placed: abi::Round::zeroed(),
            burst_rows: 0,
            grids_version: None,
        })
    }

    /// Builds an effect's pools. Nothing plays differently until they are [installed](Self::install).
    pub fn build(
        &mut self,
        pipelines: &mut Pipelines,
        effect: &CompiledEffect,
    ) -> Result<Vec<Pool>, Error> {
        if self.governors.is_none()
            && effect.templates.iter().any(|template| template.is_stateful())
        {
            self.governors = Some(Governing::new(pipelines)?);
        }
        if effect
            .templates
            .iter()
            .flat_map(|template| &template.scene)
            .any(|(sweep, _)| sweep.collision_maps.contains(&true))
        {
            self.tables.collision_maps.build(pipelines)?;
        }
        effect.templates.iter().map(|template| Pool::new(pipelines, template)).collect()
    }

    /// Puts them where the ledger has the effect. With `inherits`, they take the particles that are there.
    pub fn install(&mut self, id: EffectId, pools: Vec<Pool>, inherits: bool) {
        self.drop_closed();
        for (&index, mut pool) in self.ledger.lodgings[&id].iter().zip(pools) {
            pool.segments = self.pools[index]
                .take()
                .filter(|_| inherits)
                .map_or(Vec::new(), |old| old.segments);
            self.pools[index] = Some(pool);
        }
    }

    /// Frees the pools that the ledger no longer has.
    pub fn drop_closed(&mut self) {
        self.pools.resize_with(self.ledger.lots.len(), || None);
        self.pools
            .iter_mut()
            .zip(&self.ledger.lots)
            .filter(|(_, lot)| lot.is_none())
            .for_each(|(pool, _)| *pool = None);
    }

    /// One that some effect has.
    pub fn pool(&self, index: usize) -> &Pool {
        self.pools[index].as_ref().expect("the ledger's lots all have their pools")
    }

    /// Those that have instances on the GPU, with their indices.
    pub(super) fn playing(&self) -> impl Iterator<Item = (usize, &Lot, &Pool)> {
        let both = self.ledger.lots.iter().zip(&self.pools).enumerate();
        both.filter_map(|(index, (lot, pool))| {
            Some((index, lot.as_ref().filter(|lot| lot.is_playing())?, pool.as_ref()?))
        })
    }

    /// Trusts nothing that is on the GPU: the next update sets it all up again, empty.
    pub fn forget(&mut self) {
        self.ledger.forget();
        self.tables.collision_maps.forget();
        self.grids_version = None;
    }

    pub fn bytes(&self) -> u64 {
        let tables = self.tables.all().into_iter().map(|(_, binding)| binding.buffer.size());
        tables.chain(self.pools.iter().flatten().map(Pool::bytes)).sum()
    }
}
