//! The buffers that all effects share.

use bytemuck::Zeroable;
use wgpu::{Buffer, BufferUsages};

use super::Allocator;
use super::collision_maps::CollisionMaps;
use super::host_volumes::HostVolumes;
use super::rows::{PerTable, RowTable};
use crate::abi::{self, FieldState, GpuCollider, InstanceData, InstanceTiming, Round, bytes};
use crate::gpu::{Device, GrowableBuffer, NamedBuffer, Owned, Recorder, uniform, whole};
use crate::instances::Instances;
use crate::limits;

pub(crate) struct Tables {
    /// The tables' sizes, as last laid out. Each round's uniform starts from this.
    pub sizes: Round,
    pub(super) round: Owned<Buffer>,
    /// The tables in which the allocator gives out rows.
    pub(super) rows: PerTable<GrowableBuffer>,
    /// Rows for the host's bursts, which follow the instances' spawners and events.
    burst_rows: u32,

    // These have a row for each instance.
    instances: GrowableBuffer,
    timings: GrowableBuffer,
    /// How many rows of `timings` the last upload wrote.
    pub(super) timing_rows: u32,
    pub(super) busy: GrowableBuffer,
    pub bounds: GrowableBuffer,

    // These have rows for each page.
    pub(super) pages: GrowableBuffer,
    pub(super) pages_in_use: GrowableBuffer,
    pub(super) free_slots: GrowableBuffer,
    pub(super) neighbour_pages: GrowableBuffer,

    // These have a row for each segment of each pool.
    pub(super) pools: GrowableBuffer,
    pub(super) counters: GrowableBuffer,
    pub arguments: GrowableBuffer,

    // These hold every template's lists, one after another.
    pub(super) emitter_descs: GrowableBuffer,
    pub(super) constants: GrowableBuffer,
    pub(super) triggers: GrowableBuffer,
    pub(super) actions: GrowableBuffer,

    /// The events that this update reports to the host.
    pub(super) host_events: GrowableBuffer,
    /// The world's fields in the current round.
    pub(super) world_fields: Owned<Buffer>,
    world_grids: GrowableBuffer,
    /// The version of the world's grids that the GPU has.
    grids_version: Option<u64>,
    /// The world's colliders in the current round.
    pub(super) colliders: Owned<Buffer>,
    pub collision_maps: CollisionMaps,
    pub host_volumes: HostVolumes,
}

impl Tables {
    pub(super) fn new(device: &Device) -> Self {
        let table = |name| GrowableBuffer::new(device, name);
        let zeros = |label, bytes| uniform(device, label, &vec![0; bytes]);
        Self {
            sizes: Round::zeroed(),
            round: zeros("motes round", size_of::<Round>()),
            rows: PerTable {
                populations: table("populations"),
                spawners: table("spawners"),
                trigger_counters: table("trigger counters"),
                events: table("events"),
            },
            burst_rows: 0,
            instances: table("instances"),
            timings: table("instance timings"),
            timing_rows: 0,
            busy: table("busy instances"),
            bounds: table("bounds"),
            pages: table("pages"),
            pages_in_use: table("pages in use"),
            free_slots: table("free slots"),
            neighbour_pages: table("neighbour pages"),
            pools: GrowableBuffer::with_usage(device, "pools", 0, BufferUsages::UNIFORM),
            counters: table("counters"),
            arguments: GrowableBuffer::with_usage(device, "arguments", 0, BufferUsages::INDIRECT),
            emitter_descs: table("emitters"),
            constants: table("constants"),
            triggers: table("triggers"),
            actions: table("actions"),
            host_events: table("host events"),
            world_fields: zeros(
                "motes world fields",
                limits::WORLD_FIELDS * size_of::<FieldState>(),
            ),
            world_grids: table("world grids"),
            grids_version: None,
            colliders: zeros("motes colliders", limits::WORLD_COLLIDERS * size_of::<GpuCollider>()),
            collision_maps: CollisionMaps::new(device),
            host_volumes: HostVolumes::new(device),
        }
    }

    /// The buffers that any kernel may bind.
    pub fn shared(&self) -> Vec<NamedBuffer<'_>> {
        vec![
            whole("this_round", &self.round),
            whole("instances", &self.instances),
            whole("populations", &self.rows.populations),
            whole("spawners", &self.rows.spawners),
            whole("trigger_counters", &self.rows.trigger_counters),
            whole("events", &self.rows.events),
            whole("pages", &self.pages),
            whole("in_use", &self.pages_in_use),
            whole("free_slots", &self.free_slots),
            whole("neighbour_pages", &self.neighbour_pages),
            whole("bounds", &self.bounds),
            whole("colliders", &self.colliders),
            whole("collision_maps", &self.collision_maps.uniform),
        ]
    }

    /// Every buffer, for the kernels that serve all effects at once.
    pub(super) fn all(&self) -> Vec<NamedBuffer<'_>> {
        let others = [
            whole("pools", &self.pools),
            whole("counters", &self.counters),
            whole("emitter_descs", &self.emitter_descs),
            whole("shared_constants", &self.constants),
            whole("arguments", &self.arguments),
            whole("trigger_descs", &self.triggers),
            whole("actions", &self.actions),
            whole("host_events", &self.host_events),
            whole("busy", &self.busy),
            whole("timings", &self.timings),
            whole("writable_instances", &self.instances),
        ];
        self.shared().into_iter().chain(others).chain(self.world()).collect()
    }

    /// The buffers that the world-field kernel binds in addition to a template's.
    pub(super) fn world(&self) -> [NamedBuffer<'_>; 2] {
        [whole("world_fields", &self.world_fields), whole("grids", &self.world_grids)]
    }

    /// One segment's row of the table of pools, as a uniform.
    pub(super) fn pool_uniform(&self, row: u32) -> NamedBuffer<'_> {
        let (offset, size) =
            (bytes::<abi::PoolRow>(row), wgpu::BufferSize::new(abi::UNIFORM_STRIDE));
        ("pool", wgpu::BufferBinding { buffer: &self.pools, offset, size })
    }

    /// The tables whose contents last from one step to the next. The others are rewritten for each step.
    pub(super) fn persistent(&mut self) -> [&mut GrowableBuffer; 6] {
        let PerTable { populations, spawners, trigger_counters, events } = &mut self.rows;
        [populations, spawners, trigger_counters, events, &mut self.pages, &mut self.counters]
    }

    /// Resizes the allocated tables, with room for `bursts`. Returns whether a buffer was replaced.
    pub(super) fn resize_rows(
        &mut self,
        gpu: &mut Recorder,
        allocator: &Allocator,
        bursts: u32,
    ) -> bool {
        if bursts > self.burst_rows {
            self.burst_rows = bursts.next_power_of_two();
        }
        self.sizes.populations = allocator.rows.populations.capacity();
        self.sizes.spawners = allocator.rows.spawners.capacity();
        let mut replaced = false;
        for table in RowTable::ALL {
            let bursts = if table.holds_bursts() { self.burst_rows } else { 0 };
            let bytes = u64::from(allocator.rows[table].capacity() + bursts) * table.row_bytes();
            replaced |= self.rows[table].resize(gpu.device, gpu.encoder, bytes);
        }
        replaced
    }

    /// Uploads the instances' data, and the world's grids if they have changed. Returns whether a
    /// buffer was replaced.
    pub(super) fn upload(&mut self, gpu: &mut Recorder, instances: &Instances) -> bool {
        let (device, fields) = (gpu.device, &instances.world.fields);
        let rows = instances.data.len().next_power_of_two() as u64;
        let data_bytes = bytes::<InstanceData>(rows).min(GrowableBuffer::max_bytes(device));
        let is_new = self.instances.grow(device, data_bytes);
        let replaced = is_new
            | self.timings.grow(device, bytes::<InstanceTiming>(rows))
            | self.busy.grow(device, bytes::<u32>(rows))
            | self.bounds.grow(device, bytes::<[u32; 6]>(rows))
            | self.world_grids.grow(device, size_of_val(&*fields.grids) as u64);
        self.upload_instances(gpu, instances, is_new);
        if self.grids_version.replace(fields.grids_version) != Some(fields.grids_version) {
            gpu.write(&self.world_grids, 0, &fields.grids);
        }
        replaced
    }

    /// Uploads the data of the instances that have had a full update, and the timing of the others. `is_new` is whether
    /// the GPU has no data yet.
    fn upload_instances(&mut self, gpu: &mut Recorder, instances: &Instances, is_new: bool) {
        // Each copy has a fixed cost, so instances are uploaded in groups of this many, even if some of those rest.
        const GROUP: usize = 16;
        let Instances { data, timings, .. } = instances;
        let is_needed =
            |group: &[InstanceTiming]| is_new || group.iter().any(|timing| timing.is_set == 0);
        let (needed, mut first): (Vec<_>, _) = (timings.chunks(GROUP).map(is_needed).collect(), 0);
        for run in needed.chunk_by(bool::eq) {
            let end = data.len().min(first + run.len() * GROUP);
            if run[0] {
                gpu.write(&self.instances, first as u32, &data[first..end]);
            }
            first = end;
        }
        // The kernel's last workgroup must not find rows that are left from an earlier update.
        let rows = timings.iter().rposition(|timing| timing.is_set != 0).map_or(0, |last| last + 1);
        let rows = rows.next_multiple_of(64).min(timings.len());
        gpu.write(&self.timings, 0, &timings[..rows]);
        self.timing_rows = rows as u32;
    }

    /// Uploads the values that the CPU works out for emitters, for a round after an update's first.
    pub(super) fn upload_step_values(&self, gpu: &mut Recorder, instances: &Instances, round: u32) {
        if round == 0
            || instances.effects().all(|(_, effect)| effect.parameters.step_values.is_empty())
        {
            return;
        }
        for (state, data) in instances.iter().filter(|(state, data)| {
            round < data.frame.due && !state.effect.parameters.step_values.is_empty()
        }) {
            let mut data = *data;
            state.work_out_step_values(&mut data, round);
            let offset = bytes::<InstanceData>(state.handle.index() as u64)
                + std::mem::offset_of!(InstanceData, parameters) as u64;
            gpu.write_at(&self.instances, offset, bytemuck::cast_slice(&data.parameters));
        }
    }

    /// Has the next update upload again what is otherwise uploaded only when it changes.
    pub fn invalidate(&mut self) {
        self.collision_maps.invalidate();
        self.grids_version = None;
    }
}
