//! Merges the dispatches of a step, and packs the columns of the pools that can take part in a merged dispatch.

use std::sync::Arc;

use super::dispatch::{MergedDispatch, MergedMember, group_members, most_packed_bytes};
use super::kernels::{KernelFamily, MergeCandidate, MergedKernels};
use crate::compile::CompiledTemplate;
use crate::error::Error;
use crate::gpu::{BufferRange, Kernel, KernelPass, Pipelines, Recorder};
use crate::sim::kernels::TemplateKernels;
use crate::sim::pool::Pool;
use crate::sim::tables::Tables;
use crate::sim::{Allocator, shaders};
use crate::wgsl::ShaderVariant;

/// Idle pools are dispatched with the rest, so pools run apart unless at least one in this many is busy.
const MOST_POOLS_PER_BUSY: usize = 4;

/// The kernels that most templates run in every step.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::sim) enum StepKernel {
    Emit,
    ApplyWorldFields,
    Update,
    CompactOrder,
}

impl StepKernel {
    pub const ALL: [Self; 4] =
        [Self::Emit, Self::ApplyWorldFields, Self::Update, Self::CompactOrder];

    /// This kernel of a template, if the template needs it.
    pub fn of<K>(self, kernels: &TemplateKernels<K>) -> Option<&K> {
        match self {
            Self::Emit => Some(&kernels.emit),
            Self::ApplyWorldFields => kernels.apply_world_fields.as_ref(),
            Self::Update => Some(&kernels.update),
            Self::CompactOrder => kernels.compact_order.as_ref(),
        }
    }

    fn shader(self, template: &CompiledTemplate) -> ShaderVariant {
        match self {
            Self::Emit => shaders::emit(template),
            Self::ApplyWorldFields => shaders::any_template(),
            Self::Update | Self::CompactOrder => shaders::update(template),
        }
    }

    /// Whether `kernel` binds something that each template has its own of, other than its columns and constants.
    fn binds_own_data(self, kernel: &Kernel) -> bool {
        kernel.variables().any(|name| match name {
            "grids" => self != Self::ApplyWorldFields,
            "grid_pages" | "neighbour_pages" => true,
            _ => name.starts_with("host_volume"),
        })
    }
}

/// A template's candidate for each [`StepKernel`] that can be merged.
pub(in crate::sim) struct StepCandidates {
    candidates: Vec<(StepKernel, MergeCandidate)>,
    /// Keeps the template among the users of its kernels.
    _label: Arc<str>,
}

impl StepCandidates {
    pub fn new(
        pipelines: &Pipelines,
        merged: &MergedKernels,
        template: &CompiledTemplate,
        kernels: &TemplateKernels<Kernel>,
    ) -> Result<Self, Error> {
        let (mut candidates, label) = (Vec::new(), template.label.as_str().into());
        let family = KernelFamily::Step { emits_last: template.emits_last() };
        // A paced template has extra rounds, which no other may take part in.
        for kind in StepKernel::ALL.into_iter().filter(|_| template.config.timing.paced == 0) {
            if let Some(kernel) = kind.of(kernels).filter(|kernel| !kind.binds_own_data(kernel)) {
                let shader = kind.shader(template);
                candidates.push((kind, merged.add(pipelines, &label, kernel, family, &shader)?));
            }
        }
        Ok(Self { candidates, _label: label })
    }
}

/// One [`StepKernel`] of several pools.
pub(in crate::sim) struct MergedStep {
    dispatch: MergedDispatch,
    pools: usize,
}

impl MergedStep {
    /// Whether it costs less than dispatching this many of its pools one by one.
    pub fn is_worthwhile(&self, busy_pools: usize) -> bool {
        busy_pools > 1 && busy_pools * MOST_POOLS_PER_BUSY >= self.pools
    }

    pub fn run(&self, pass: &mut KernelPass) {
        self.dispatch.run(pass);
    }

    pub fn bytes(&self) -> u64 {
        self.dispatch.bytes()
    }
}

/// A pool's kernels that can be merged in the steps as they now are.
fn members<'a>(
    allocator: &'a Allocator,
    pool: &'a Pool,
) -> impl Iterator<Item = (MergedMember<'a>, StepKernel)> {
    let is_dispatched = |kind| kind != StepKernel::ApplyWorldFields || allocator.has_world_fields;
    let candidates =
        pool.step_kernels.candidates.iter().filter(move |(kind, _)| is_dispatched(*kind));
    candidates.filter_map(|(kind, candidate)| {
        Some((MergedMember::new(pool.segments.first()?, candidate)?, *kind))
    })
}

/// Packs the buffers of the small pools that have a merged kernel or are `merged_by_views`, as far as there is room, and
/// unpacks the others.
pub(in crate::sim) fn pack(
    gpu: &mut Recorder,
    allocator: &Allocator,
    pools: &mut [Option<Pool>],
    merged_by_views: &[usize],
) {
    let (mut columns, mut world_motion) = (Vec::new(), Vec::new());
    let mut room = most_packed_bytes(gpu.device);
    for (index, pool) in pools.iter_mut().enumerate() {
        let Some(pool) = pool else { continue };
        let is_merged =
            members(allocator, pool).next().is_some() || merged_by_views.contains(&index);
        for segment in &mut pool.segments {
            let bytes: u64 = segment.buffers().map(BufferRange::size).iter().sum();
            if is_merged && segment.is_small() && bytes <= room {
                room -= bytes;
                columns.push(&mut segment.columns);
                world_motion.push(&mut segment.world_motion);
            } else {
                segment.buffers_mut().into_iter().for_each(|buffer| _ = buffer.unpack(gpu));
            }
        }
    }
    BufferRange::pack(gpu, "packed columns", &mut columns);
    BufferRange::pack(gpu, "packed world motion", &mut world_motion);
}

/// Merges the dispatches of the packed pools, and binds them. Each segment is told which dispatches it is part of.
pub(in crate::sim) fn merge(
    gpu: &mut Recorder,
    tables: &Tables,
    allocator: &Allocator,
    pools: &mut [Option<Pool>],
) -> Vec<MergedStep> {
    let installed =
        pools.iter().enumerate().filter_map(|(index, pool)| Some((index, pool.as_ref()?)));
    let members = installed.flat_map(|(index, pool)| {
        members(allocator, pool).map(move |(member, kind)| (member, (index, kind)))
    });
    let emits_last = |index| allocator.pool(index).template.emits_last();
    let (mut steps, mut dispatches) =
        (Vec::new(), vec![[None; StepKernel::ALL.len()]; pools.len()]);
    for members in group_members(members, |(a, _), (b, _)| emits_last(*a) == emits_last(*b)) {
        for (_, (index, kind)) in &members {
            dispatches[*index][*kind as usize] = Some(steps.len());
        }
        let mut dispatch = MergedDispatch::new(gpu.device);
        dispatch.upload(gpu, &members);
        dispatch.bind(gpu.device, tables, &members[0].0, &tables.world());
        steps.push(MergedStep { dispatch, pools: members.len() });
    }
    for (pool, dispatches) in pools.iter_mut().zip(dispatches) {
        pool.iter_mut()
            .flat_map(|pool| &mut pool.segments)
            .for_each(|segment| segment.merged = dispatches);
    }
    steps
}
