//! One order for all that a view draws. `docs/architecture.md` explains it.
//!
//! Batches write *entries* to one buffer, and one sort puts them from far to near. The buffer has rows of two words:
//!
//! | Rows | Contents |
//! |---|---|
//! | One for each entry | Its key and its index |
//! | One for each entry | Its owner: the instance, or its population's first entry, and the batch |
//! | Two for each rank of each instance | The range of its particles' depths, and of their squared distances |
//! | One for each turn of a slice | A [`TurnRow`] |
//! | The rest | The fallback masks of splatted batches |

use wgpu::{Buffer, BufferBinding, BufferUsages};

use super::shaders;
use super::sort::{SortKernels, Sorter};
use crate::abi::{DrawRow, MERGED_POOLS, NONE, TurnRow, UNIFORM_STRIDE, ViewOrder, bytes};
use crate::error::Error;
use crate::gpu::{
    BoundKernel, Device, GrowableBuffer, Kernel, KernelPass, NamedBuffer, Pipelines, Recorder,
    whole,
};
use crate::sim::Simulation;
use crate::wgsl::ShaderVariant;

/// The kernels that order a view's entries.
pub(super) struct OrderKernels {
    sort: SortKernels,
    regroup: Kernel,
    /// Present if the target orders instances among each other.
    slicing: Option<SliceKernels<Kernel>>,
}

struct SliceKernels<K> {
    place_entries: K,
    count_breaks: K,
    regroup: K,
    size_slices: K,
}

impl OrderKernels {
    pub fn new(pipelines: &Pipelines, orders_instances: bool) -> Result<Self, Error> {
        let plain = |entry_point| pipelines.kernel(&ShaderVariant::default(), entry_point);
        let slicing = || {
            Ok::<_, Error>(SliceKernels {
                place_entries: plain("place_entries")?,
                count_breaks: plain("count_breaks")?,
                regroup: pipelines.kernel(&shaders::regroup(true), "regroup")?,
                size_slices: plain("size_slices")?,
            })
        };
        Ok(Self {
            sort: SortKernels::new(pipelines)?,
            regroup: pipelines.kernel(&shaders::regroup(false), "regroup")?,
            slicing: orders_instances.then(slicing).transpose()?,
        })
    }
}

/// What one frame asks of the order.
#[derive(Clone, Copy, Default)]
pub(super) struct OrderRequest {
    /// The most entries that the batches can have.
    pub entries: u32,
    /// The most ranks that any instance has.
    pub most_ranks: u32,
    /// Rows for the instances' ranges, for the turns of a slice, and for fallback masks.
    pub range_rows: u32,
    pub turn_rows: u32,
    pub mask_rows: u32,
    /// Draw rows for batches, and for single populations.
    pub batches: u32,
    pub population_rows: u32,
    /// How many batches have entries, and the row of the last.
    pub listed_batches: u32,
    pub last_listed: Option<u32>,
    /// Whether any key is not simply its particle's depth.
    pub places_entries: bool,
    pub by_population: bool,
    pub slices: u32,
    /// The most times that a batch is drawn. With 1, each is drawn from its own row.
    pub draws_each: u32,
}

/// The buffers that all of a view's batches share.
pub(super) struct DrawOrder {
    /// [`DrawRow`]s. Later updates do not change them, so they always match the records.
    pub draws: GrowableBuffer,
    pub order: GrowableBuffer,
    /// One [`ViewOrder`].
    header: GrowableBuffer,
    /// Changes when bind groups of these buffers or of the simulation's must be made again.
    pub version: u64,
    simulation_version: u64,
    pub request: OrderRequest,
    /// The entries that there is room for, and the rows that follow their owners.
    capacity: [u32; 2],
    size_draws: Option<BoundKernel>,
    bound: Option<BoundOrder>,
}

struct BoundOrder {
    sorter: Sorter,
    regroup: BoundKernel,
    slicing: Option<SliceKernels<BoundKernel>>,
}

impl DrawOrder {
    pub fn new(device: &Device) -> Self {
        let usage = BufferUsages::UNIFORM | BufferUsages::INDIRECT;
        Self {
            draws: GrowableBuffer::with_usage(device, "draws", 0, usage),
            order: GrowableBuffer::new(device, "order"),
            header: GrowableBuffer::with_usage(device, "view order", 0, usage),
            version: 0,
            simulation_version: u64::MAX,
            request: OrderRequest::default(),
            capacity: [0; 2],
            size_draws: None,
            bound: None,
        }
    }

    /// The most entries in a view. They and their owners fill four fifths of a binding, and three bytes count them.
    pub fn most_entries(device: &Device) -> u32 {
        (GrowableBuffer::max_bytes(device) / 20).min(1 << 24) as u32
    }

    /// Has the batches make their bind groups again.
    pub fn invalidate(&mut self) {
        self.version += 1;
    }

    /// Sizes and clears the buffers for a frame. They shrink only when the simulation replaces its own buffers, so that
    /// effects which come and go allocate nothing.
    pub fn begin(&mut self, gpu: &mut Recorder, simulation: &Simulation, request: OrderRequest) {
        let is_stale = std::mem::replace(&mut self.simulation_version, simulation.version)
            != simulation.version;
        let cleared = request.range_rows + request.turn_rows + request.mask_rows;
        let [entries, rest] = if is_stale { [0; 2] } else { self.capacity };
        // The number of turns changes as the camera moves, so they get room to grow.
        let capacity = [
            entries.max(request.entries),
            if cleared > rest { cleared + request.turn_rows } else { rest },
        ];
        let slice_rows =
            if request.draws_each > 1 { request.batches * request.draws_each } else { 0 };
        let rows = request.batches + request.population_rows;
        // A merged dispatch binds a whole window of rows.
        let room = (rows + slice_rows).next_power_of_two().max(MERGED_POOLS);
        let grew = self.draws.grow(gpu.device, bytes::<DrawRow>(room));
        if is_stale || grew || capacity != self.capacity {
            self.order.set_size(gpu.device, bytes::<[u32; 2]>(2 * capacity[0] + capacity[1]));
            self.invalidate();
            (self.size_draws, self.bound) = (None, None);
        }
        (self.capacity, self.request) = (capacity, request);
        if cleared > 0 {
            gpu.encoder.clear_buffer(&self.order, bytes::<[u32; 2]>(self.first_range()), None);
        }
        let header = ViewOrder {
            batches: request.batches,
            rows,
            last_listed: request.last_listed.unwrap_or(NONE),
            slices: request.slices,
            draws_each: request.draws_each,
            first_owner: self.first_owner(),
            first_range: self.first_range(),
            by_population: request.by_population.into(),
            most_ranks: request.most_ranks,
            ..ViewOrder::default()
        };
        gpu.write(&self.header, 0, &[header]);
    }

    pub fn first_owner(&self) -> u32 {
        self.capacity[0]
    }

    pub fn first_range(&self) -> u32 {
        2 * self.capacity[0]
    }

    pub fn first_turn(&self) -> u32 {
        self.first_range() + self.request.range_rows
    }

    pub fn first_mask(&self) -> u32 {
        self.first_turn() + self.request.turn_rows
    }

    /// Uploads all renderers' turns, if the batches are drawn in pieces.
    pub fn write_turns(&self, gpu: &mut Recorder, turns: &[Vec<TurnRow>]) {
        if self.request.draws_each > 1 {
            gpu.write(&self.order, self.first_turn(), &turns.concat());
        }
    }

    /// The row of the `nth` draw of the batch whose own row is `batch`.
    pub fn slice_row(&self, batch: u32, nth: u32) -> u32 {
        self.request.batches + batch * self.request.draws_each + nth
    }

    fn buffers(&self) -> [NamedBuffer<'_>; 3] {
        [
            whole("draws", &self.draws),
            whole("order", &self.order),
            whole("view_order", &self.header),
        ]
    }

    /// Makes the bind groups that are missing. `kernels` must be present if any batch has entries.
    pub fn bind(
        &mut self,
        device: &Device,
        simulation: &Simulation,
        view_uniform: &Buffer,
        size_draws: &Kernel,
        kernels: Option<&OrderKernels>,
    ) {
        if self.size_draws.is_none() {
            let buffers = [&simulation.tables.shared()[..], &self.buffers()].concat();
            self.size_draws = Some(size_draws.bind(device, &buffers));
        }
        let Some(kernels) = kernels.filter(|_| self.bound.is_none()) else { return };
        let sorter =
            Sorter::new(device, &kernels.sort, &self.header, &self.order, self.capacity[0]);
        let mut buffers =
            [&simulation.tables.shared()[..], &self.buffers(), &sorter.scratch_buffers()].concat();
        buffers.push(whole("view_uniform", view_uniform));
        let bind = |kernel: &Kernel| kernel.bind(device, &buffers);
        let slicing = kernels.slicing.as_ref().map(|kernels| SliceKernels {
            place_entries: bind(&kernels.place_entries),
            count_breaks: bind(&kernels.count_breaks),
            regroup: bind(&kernels.regroup),
            size_slices: bind(&kernels.size_slices),
        });
        self.bound = Some(BoundOrder { regroup: bind(&kernels.regroup), slicing, sorter });
    }

    /// Records the kernel that must come before expansion.
    pub fn size_draws(&self, pass: &mut KernelPass) {
        let rows = self.request.batches + self.request.population_rows;
        self.size_draws.iter().for_each(|kernel| pass.folded(kernel, rows));
    }

    /// Records the kernels that follow expansion. They leave each batch's entries together, and from far to near.
    pub fn sort(&self, pass: &mut KernelPass) {
        let (request, per_tile) = (self.request, &self.header);
        let Some(bound) = self.bound.as_ref().filter(|_| request.listed_batches > 0) else {
            return;
        };
        if let Some(kernels) = bound.slicing.as_ref().filter(|_| request.places_entries) {
            pass.indirect(&kernels.place_entries, per_tile, 0);
        }
        bound.sorter.sort(pass, per_tile);
        let keys = if request.by_population { u32::MAX } else { request.batches };
        if let Some(kernels) = bound.slicing.as_ref().filter(|_| request.draws_each > 1) {
            pass.indirect(&kernels.count_breaks, per_tile, 0);
            bound.sorter.scan_counts(pass, 2);
            pass.indirect(&kernels.regroup, per_tile, 0);
            bound.sorter.sort_scratch(pass, per_tile, keys);
            pass.threads(&kernels.size_slices, request.batches * request.draws_each);
        } else if request.listed_batches > 1 || request.by_population {
            pass.indirect(&bound.regroup, per_tile, 0);
            bound.sorter.sort_scratch(pass, per_tile, keys);
        }
    }

    pub fn bytes(&self) -> u64 {
        let sorter = self.bound.as_ref().map_or(0, |bound| bound.sorter.bytes());
        self.draws.size() + self.order.size() + self.header.size() + sorter
    }
}

/// One of the rows of a buffer whose rows are each a uniform.
pub(super) fn uniform_row<'a>(name: &'static str, buffer: &'a Buffer, row: u32) -> NamedBuffer<'a> {
    let size = wgpu::BufferSize::new(UNIFORM_STRIDE);
    (name, BufferBinding { buffer, offset: u64::from(row) * UNIFORM_STRIDE, size })
}
