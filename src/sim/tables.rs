//! The buffers that all effects share, and the kernels that work on all of them at once.

use bytemuck::Zeroable;
use wgpu::{Buffer, BufferUsages, Device};

use super::collision_maps::CollisionMaps;
use super::{Bound, Kernel, Pipelines, Resource, Table, source, uniform, whole};
use crate::abi::{FieldState, GpuCollider};
use crate::{Error, abi, limits};

pub(crate) struct Tables {
    pub round: Buffer,
    pub seats: Table,
    pub populations: Table,
    pub sources: Table,
    pub pages: Table,
    pub in_use: Table,
    pub free_slots: Table,
    pub pools: Table,
    pub counters: Table,
    pub emitter_descs: Table,
    pub constants: Table,
    pub arguments: Table,
    pub rules: Table,
    pub orders: Table,
    pub trigger_counters: Table,
    pub events: Table,
    pub neighbour_slots: Table,
    pub outbox: Table,
    /// These two have a row for each seat.
    pub busy: Table,
    pub bounds: Table,
    /// The host's fields in this round, and their grids.
    pub world_fields: Buffer,
    pub world_grids: Table,
    /// Its colliders in this round, and its textures.
    pub colliders: Buffer,
    pub collision_maps: CollisionMaps,
}

impl Tables {
    pub fn new(device: &Device) -> Self {
        let table = |name: &str| Table::new(device, format!("motes {name}"), BufferUsages::empty());
        Self {
            round: uniform(device, "motes round", bytemuck::bytes_of(&abi::Round::zeroed())),
            seats: table("instances"),
            populations: table("populations"),
            sources: table("sources"),
            pages: table("pages"),
            in_use: table("pages in use"),
            free_slots: table("free slots"),
            pools: Table::new(device, "motes pools", BufferUsages::UNIFORM),
            counters: table("counters"),
            emitter_descs: table("emitter_descs"),
            constants: table("constants"),
            arguments: Table::new(device, "motes arguments", BufferUsages::INDIRECT),
            rules: table("rules"),
            orders: table("orders"),
            trigger_counters: table("trigger_counters"),
            events: table("events"),
            neighbour_slots: table("neighbour_slots"),
            outbox: table("outbox"),
            world_fields: uniform(
                device,
                "motes fields",
                &[0; limits::WORLD_FIELDS * size_of::<FieldState>()],
            ),
            world_grids: table("grids"),
            busy: table("busy"),
            bounds: table("bounds"),
            colliders: uniform(
                device,
                "motes colliders",
                &[0; limits::WORLD_COLLIDERS * size_of::<GpuCollider>()],
            ),
            collision_maps: CollisionMaps::new(device),
        }
    }

    /// Those that any kernel may use.
    pub fn shared(&self) -> Vec<Resource<'_>> {
        vec![
            whole("this_round", &self.round),
            whole("instances", &self.seats.buffer),
            whole("populations", &self.populations.buffer),
            whole("sources", &self.sources.buffer),
            whole("pages", &self.pages.buffer),
            whole("in_use", &self.in_use.buffer),
            whole("free_slots", &self.free_slots.buffer),
            whole("trigger_counters", &self.trigger_counters.buffer),
            whole("events", &self.events.buffer),
            whole("neighbour_slots", &self.neighbour_slots.buffer),
            whole("bounds", &self.bounds.buffer),
            whole("colliders", &self.colliders),
            whole("collision_maps", &self.collision_maps.uniform),
        ]
    }

    pub fn all(&self) -> Vec<Resource<'_>> {
        let planning = [
            whole("pools", &self.pools.buffer),
            whole("counters", &self.counters.buffer),
            whole("emitter_descs", &self.emitter_descs.buffer),
            whole("constants", &self.constants.buffer),
            whole("arguments", &self.arguments.buffer),
            whole("rules", &self.rules.buffer),
            whole("orders", &self.orders.buffer),
            whole("outbox", &self.outbox.buffer),
            whole("busy", &self.busy.buffer),
        ];
        self.shared().into_iter().chain(planning).chain(self.world()).collect()
    }

    /// What the kernel of the host's fields binds beside a template's buffers.
    pub fn world(&self) -> [Resource<'_>; 2] {
        [whole("world_fields", &self.world_fields), whole("grids", &self.world_grids.buffer)]
    }

    /// Those whose contents the next step depends on. The rest are written anew for it.
    pub(super) fn lasting(&mut self) -> [&mut Table; 6] {
        [
            &mut self.populations,
            &mut self.sources,
            &mut self.trigger_counters,
            &mut self.events,
            &mut self.pages,
            &mut self.counters,
        ]
    }

    /// One segment's row, as a uniform.
    pub fn pool(&self, index: u32) -> Resource<'_> {
        let binding = wgpu::BufferBinding {
            buffer: &self.pools.buffer,
            offset: abi::bytes::<abi::PoolRow>(index),
            size: wgpu::BufferSize::new(abi::UNIFORM_STRIDE),
        };
        ("pool", binding)
    }
}

/// Declares a set of kernels from one source, as [`Kernel`]s or [`Bound`].
macro_rules! kernels {
    ($name:ident from $source:path: $($kernel:ident),*) => {
        pub(super) struct $name<K> {
            $(pub $kernel: K,)*
        }

        impl $name<Kernel> {
            pub fn new(pipelines: &mut Pipelines) -> Result<Self, Error> {
                let source = $source();
                Ok(Self { $($kernel: pipelines.kernel(&source, stringify!($kernel))?,)* })
            }

            pub fn bind(&self, device: &Device, tables: &Tables) -> $name<Bound> {
                let resources = tables.all();
                $name { $($kernel: self.$kernel.bind(device, &resources),)* }
            }
        }
    };
}

kernels!(Planning from source::planning: scan_blocks, scan_table, plan, plan_bursts, list, size_dispatches, survey);
kernels!(Governing from source::governing: enlist, relink, escort, govern, judge, obey, collect);
