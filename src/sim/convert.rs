//! Copies a pool's particles to another layout, when an edit has changed what its template stores.

use super::pool::{Pool, PoolSegment};
use super::tables::Tables;
use super::{Allocator, PoolInfo, shaders};
use crate::abi::arguments_of;
use crate::compile::CompiledEffect;
use crate::error::Error;
use crate::gpu::{BoundKernel, Device, Kernel, Pipelines, Recorder};
use crate::instances::EffectId;

/// A copy that waits for an encoder. It must run before the tables change.
pub(super) struct PendingConversion {
    /// The index of the pool that owns the copy's target.
    pub pool: usize,
    kernel: BoundKernel,
    /// The segment with the old layout.
    source: PoolSegment,
}

/// For each template, the kernel that converts its particles from `old` to `new`, if they need one.
pub(crate) fn conversion_kernels(
    pipelines: &Pipelines,
    old: &CompiledEffect,
    new: &CompiledEffect,
) -> Result<Vec<Option<Kernel>>, Error> {
    let pairs = old.templates.iter().zip(&new.templates);
    pairs
        .map(|(old, new)| {
            let kernel = || pipelines.kernel(&shaders::conversion(old, new), "convert_particles");
            (!old.has_same_columns(new)).then(kernel).transpose()
        })
        .collect()
}

impl Allocator {
    /// Whether each pool whose columns `effect` would change has only one segment, both before and after.
    pub fn can_convert(&self, id: EffectId, effect: &CompiledEffect) -> bool {
        self.effect_pools[&id].iter().zip(&effect.templates).all(|(&index, template)| {
            let (old, new) = (self.pool(index), PoolInfo::new(template.clone(), self.max_binding));
            let pages = old.pages.capacity().max(old.row.page_count);
            old.template.has_same_columns(template)
                || pages <= old.segment_pages.min(new.segment_pages)
        })
    }
}

impl PendingConversion {
    /// Gives `new` a segment for the particles of `old`, if that has any. `info` already has the new template.
    pub fn new(
        device: &Device,
        tables: &Tables,
        kernel: &Kernel,
        (pool, info): (usize, &PoolInfo),
        mut old: Pool,
        new: &mut Pool,
    ) -> Option<Self> {
        let mut source = old.segments.pop()?;
        new.set_segment_count(device, info, 1);
        let [layout, _] = info.page_layouts(false);
        let target = &mut new.segments[0];
        (target.row, target.pages) = (source.row, source.pages.clone());
        target.columns.set_size(device, source.pages.len() as u64 * layout.bytes);
        let mut buffers = old.buffers(tables, &source);
        buffers.push(target.columns.binding("converted"));
        let kernel = kernel.bind(device, &buffers);
        std::mem::swap(&mut source.world_motion, &mut target.world_motion);
        Some(Self { pool, kernel, source })
    }

    pub fn record(self, gpu: &mut Recorder, tables: &Tables) {
        gpu.pass("motes conversion").indirect(
            &self.kernel,
            &tables.arguments,
            arguments_of!(self.source.row, per_page),
        );
    }
}
