//! Builds the kernels of merged dispatches.
//!
//! A kernel that many templates have in common gets a merged variant as they are added, since one more pipeline then
//! serves them all. The rarer kernels can be *fused*, into kernels that switch between them. That compiles them all again, so it
//! waits for the host to ask.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, Weak};

use glam::Vec4;
use wgpu::ComputePipeline;

use crate::error::Error;
use crate::gpu::{Kernel, Pipelines};
use crate::sim::shaders;
use crate::sync::lock;
use crate::wgsl::ShaderVariant;

/// A kernel gets a merged variant when this many templates use it.
const FEWEST_USERS: usize = 4;

/// This many builds of a template with one name count as one user. An editor holds the old build beside the new ones,
/// and editing a number must compile nothing.
const BUILDS_PER_USER: usize = 3;

/// The most kernels that are fused into one. That is two or three effects' worth, so few of its pools are idle when
/// one of them plays.
const MOST_FUSED: usize = 8;

/// A kernel that serves several pools in one dispatch.
pub(super) struct MergedKernel {
    pub kernel: Kernel,
    /// If it is fused, which of the kernels in it is the template's.
    pub fused_index: u32,
}

/// One template's use of a kernel that can share a dispatch with other templates'.
#[derive(Clone)]
pub(crate) struct MergeCandidate {
    /// A later build may set this, on any thread.
    pub(super) merged: Arc<OnceLock<MergedKernel>>,
    /// The rows that the kernel reads with `constant`.
    pub(super) constants: Vec<Vec4>,
}

impl MergeCandidate {
    pub fn has_merged_kernel(&self) -> bool {
        self.merged.get().is_some()
    }
}

/// Kernels are fused only with those of their own entry point and family, since the others seldom run at the same time.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum KernelFamily {
    Step {
        emits_last: bool,
    },
    /// The fields are those of `ExpandConfig`.
    Expansion {
        culls: bool,
        masks: bool,
        linear: bool,
        in_order: bool,
    },
}

/// A kernel that some of an engine's templates use.
struct UsedKernel {
    pipeline: ComputePipeline,
    entry_point: &'static str,
    /// The family that its first user gave.
    family: KernelFamily,
    users: Vec<Weak<str>>,
    can_fuse: bool,
    /// The shader of its merged variant, until a build takes that.
    shader: Option<ShaderVariant>,
    merged: Arc<OnceLock<MergedKernel>>,
}

impl UsedKernel {
    fn new(kernel: &Kernel, family: KernelFamily, shader: &ShaderVariant) -> Self {
        // A driver may compile a kernel again for each texture, and that must not take the time of all the fused ones.
        let has_textures = kernel.variables().any(|name| name.starts_with("scene_"));
        Self {
            pipeline: kernel.pipeline().clone(),
            entry_point: kernel.entry_point(),
            family,
            users: Vec::new(),
            // Fusing renames declarations, which is safe only in code that motes or naga has written.
            can_fuse: !has_textures && !shader.has_users_code(),
            shader: Some(shaders::merged(shader.clone())),
            merged: Arc::default(),
        }
    }

    fn add_user(&mut self, label: &Arc<str>) {
        let user = Arc::downgrade(label);
        self.users.retain(|other| other.strong_count() > 0 && !other.ptr_eq(&user));
        self.users.push(user);
    }

    /// The labels of the users that have not been dropped, in order.
    fn labels(&self) -> Vec<Arc<str>> {
        let mut labels: Vec<_> = self.users.iter().filter_map(Weak::upgrade).collect();
        labels.sort_unstable();
        labels
    }

    fn is_common(&self) -> bool {
        let labels = self.labels();
        let users = labels.chunk_by(Arc::eq).map(|builds| builds.len().div_ceil(BUILDS_PER_USER));
        users.sum::<usize>() >= FEWEST_USERS
    }
}

/// The kernels that an engine's templates use. Builders on any thread share this. It is not locked while a driver compiles.
#[derive(Default)]
pub(crate) struct MergedKernels {
    used: Mutex<Vec<UsedKernel>>,
    has_built: AtomicBool,
}

impl MergedKernels {
    /// Adds a user of `kernel`, which counts until its `label` is dropped. `shader` is what the kernel was built from.
    pub fn add(
        &self,
        pipelines: &Pipelines,
        label: &Arc<str>,
        kernel: &Kernel,
        family: KernelFamily,
        shader: &ShaderVariant,
    ) -> Result<MergeCandidate, Error> {
        let (merged, due) = {
            let mut all = lock(&self.used);
            let nth = all.iter().position(|used| used.pipeline == *kernel.pipeline());
            let nth = nth.unwrap_or_else(|| {
                all.push(UsedKernel::new(kernel, family, shader));
                all.len() - 1
            });
            let used = &mut all[nth];
            used.add_user(label);
            (used.merged.clone(), if used.is_common() { used.shader.take() } else { None })
        };
        if let Some(shader) = due {
            let kernel = pipelines.kernel(&shader, kernel.entry_point())?;
            merged.get_or_init(|| MergedKernel { kernel, fused_index: 0 });
            self.has_built.store(true, Ordering::Release);
        }
        let constants =
            if kernel.binds("constants") { shader.constants.rows() } else { Vec::new() };
        Ok(MergeCandidate { merged, constants })
    }

    /// Fuses the kernels that are in use and have no merged variant.
    pub fn fuse(&self, pipelines: &Pipelines) -> Result<(), Error> {
        for (entry_point, members) in self.take_unmerged() {
            let kernel =
                pipelines.fused_kernel(members.iter().map(|(shader, _)| shader), entry_point)?;
            for ((_, merged), fused_index) in members.iter().zip(0..) {
                merged.get_or_init(|| MergedKernel { kernel: kernel.clone(), fused_index });
            }
            self.has_built.store(true, Ordering::Release);
        }
        Ok(())
    }

    /// The entry point and the members of each kernel that `fuse` is to build.
    fn take_unmerged(&self) -> Vec<(&'static str, Vec<FusedMember>)> {
        let mut all = lock(&self.used);
        let is_wanted = |used: &&mut UsedKernel| {
            used.can_fuse && used.shader.is_some() && !used.labels().is_empty()
        };
        let mut unmerged: Vec<_> = all.iter_mut().filter(is_wanted).collect();
        // The order of labels keeps an effect's templates together, and gives a driver's cache the same kernels in
        // whatever order the effects were loaded.
        unmerged.sort_by_cached_key(|used| (used.entry_point, used.family, used.labels()));
        let families =
            unmerged.chunk_by_mut(|a, b| (a.entry_point, a.family) == (b.entry_point, b.family));
        let groups = families.flat_map(|family| {
            let even_size = family.len().div_ceil(family.len().div_ceil(MOST_FUSED));
            family.chunks_mut(even_size)
        });
        let take = |used: &mut &mut UsedKernel| Some((used.shader.take()?, used.merged.clone()));
        groups
            .filter(|group| group.len() > 1 || group[0].labels().len() > 1)
            .map(|group| (group[0].entry_point, group.iter_mut().filter_map(take).collect()))
            .collect()
    }

    /// Whether any merged kernel has been built since the last call.
    pub fn take_has_built(&self) -> bool {
        self.has_built.swap(false, Ordering::Acquire)
    }
}

/// The shader of a merged variant, and the place for the kernel that it is fused into.
type FusedMember = (ShaderVariant, Arc<OnceLock<MergedKernel>>);
