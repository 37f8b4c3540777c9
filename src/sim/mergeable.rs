//! Finds the kernels that many of an engine's templates have in common, and builds their merged variants.
//!
//! A merged variant is one more pipeline to compile, so it is built only when a kernel has enough users to repay that.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use glam::Vec4;
use wgpu::ComputePipeline;

use super::kernels::TemplateKernels;
use super::shaders;
use crate::compile::CompiledTemplate;
use crate::error::Error;
use crate::gpu::{Kernel, Pipelines, lock};
use crate::wgsl::ShaderVariant;

/// A kernel gets a merged variant when this many templates use it.
const FEWEST_USERS: usize = 4;

/// This many builds of a template with one name count as one user. An editor holds the old build beside the new ones,
/// and editing a number must compile nothing.
const BUILDS_PER_USER: usize = 3;

/// The kernels that most templates run in every step.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum MergeableKernel {
    Emit,
    ApplyWorldFields,
    Update,
    CompactOrder,
}

impl MergeableKernel {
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

    /// The shader of the merged variant, and its entry point.
    fn merged_shader(self, template: &CompiledTemplate) -> (ShaderVariant, &'static str) {
        let (shader, entry_point) = match self {
            Self::Emit => (shaders::emit(template), "emit"),
            Self::ApplyWorldFields => (shaders::any_template(), "apply_world_fields"),
            Self::Update => (shaders::update(template), "update"),
            Self::CompactOrder => (shaders::update(template), "compact_order"),
        };
        (shaders::merged(shader), entry_point)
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

/// For each pipeline, the labels of an engine's templates that use it. Builders on any thread share this.
#[derive(Clone, Default)]
pub(crate) struct KernelUsers(Arc<Mutex<HashMap<ComputePipeline, Vec<Weak<str>>>>>);

impl KernelUsers {
    /// Adds a user, which counts until `label` is dropped. Returns how many there are.
    fn add(&self, pipeline: &ComputePipeline, label: &Arc<str>) -> usize {
        let mut all = lock(&self.0);
        let users = all.entry(pipeline.clone()).or_default();
        users.retain(|user| user.strong_count() > 0);
        users.push(Arc::downgrade(label));
        let mut labels: Vec<_> = users.iter().filter_map(Weak::upgrade).collect();
        labels.sort_unstable();
        labels.chunk_by(Arc::eq).map(|builds| builds.len().div_ceil(BUILDS_PER_USER)).sum()
    }
}

/// One of a template's kernels that can share a dispatch with other templates'.
pub(super) struct MergeCandidate {
    /// Candidates can be merged if they have the same pipeline.
    pub pipeline: ComputePipeline,
    /// The rows that the kernel reads with `constant`.
    pub constants: Vec<Vec4>,
    /// The merged variant, if the kernel had enough users when this template was built.
    pub merged: Option<Kernel>,
}

/// A template's candidate for each [`MergeableKernel`].
pub(super) struct MergeableKernels {
    candidates: [Option<MergeCandidate>; MergeableKernel::ALL.len()],
    /// Keeps the template among the [`KernelUsers`].
    _label: Arc<str>,
}

impl MergeableKernels {
    pub fn new(
        pipelines: &Pipelines,
        users: &KernelUsers,
        template: &CompiledTemplate,
        kernels: &TemplateKernels<Kernel>,
    ) -> Result<Self, Error> {
        let label: Arc<str> = template.label.as_str().into();
        let mut candidates = MergeableKernel::ALL.map(|_| None);
        // A paced template has extra rounds, which no other may take part in.
        for kind in MergeableKernel::ALL.into_iter().filter(|_| template.config.timing.paced == 0) {
            let Some(kernel) = kind.of(kernels).filter(|kernel| !kind.binds_own_data(kernel))
            else {
                continue;
            };
            let (shader, entry_point) = kind.merged_shader(template);
            let has_constants = kernel.variables().any(|name| name == "constants");
            let is_common = users.add(kernel.pipeline(), &label) >= FEWEST_USERS;
            candidates[kind as usize] = Some(MergeCandidate {
                pipeline: kernel.pipeline().clone(),
                constants: if has_constants { shader.constants.rows() } else { Vec::new() },
                merged: is_common.then(|| pipelines.kernel(&shader, entry_point)).transpose()?,
            });
        }
        Ok(Self { candidates, _label: label })
    }

    pub fn get(&self, kind: MergeableKernel) -> Option<&MergeCandidate> {
        self.candidates[kind as usize].as_ref()
    }

    pub fn iter(&self) -> impl Iterator<Item = (MergeableKernel, &MergeCandidate)> {
        MergeableKernel::ALL.into_iter().filter_map(|kind| Some((kind, self.get(kind)?)))
    }
}
