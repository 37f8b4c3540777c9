//! The sets of kernels that a step dispatches. Each set holds either [`Kernel`]s or [`BoundKernel`]s.

use wgpu::Device;

use super::source;
use super::tables::Tables;
use crate::compile::{CompiledTemplate, Stage};
use crate::error::Error;
use crate::gpu::{BoundKernel, Kernel, NamedBuffer, Pipelines, whole};

/// Declares a set of kernels that come from one shader and bind only the shared tables.
/// Each field is named after its entry point.
macro_rules! shared_kernels {
    ($(#[$doc:meta])* $name:ident from $source:path: $($kernel:ident),*) => {
        $(#[$doc])*
        pub(super) struct $name<K> {
            $(pub $kernel: K,)*
        }

        impl $name<Kernel> {
            pub fn new(pipelines: &Pipelines) -> Result<Self, Error> {
                let source = $source();
                Ok(Self { $($kernel: pipelines.kernel(&source, stringify!($kernel))?,)* })
            }

            pub fn bind(&self, device: &Device, tables: &Tables) -> $name<BoundKernel> {
                let buffers = tables.all();
                $name { $($kernel: self.$kernel.bind(device, &buffers),)* }
            }
        }
    };
}

shared_kernels! {
    /// The kernels that count particles and plan births, for all effects at once.
    PlanningKernels from source::planning:
    scan_blocks, scan_table, plan, plan_bursts, list, size_dispatches, survey
}

shared_kernels! {
    /// The kernels that serve all stateful templates at once.
    StatefulKernels from source::governing: enlist, relink, escort, govern, judge, obey, collect
}

/// The kernels that step one template. Those that it does not need are `None`.
pub(super) struct TemplateKernels<K> {
    pub emit: K,
    pub update: K,
    pub apply_world_fields: Option<K>,
    pub write_neighbours: Option<K>,
    pub apply_triggers: Option<K>,
    pub compact_order: Option<K>,
    /// In the order of dispatch.
    pub chains: Vec<K>,
    pub update_trails: Option<K>,
    pub measure_carriers: Option<K>,
}

impl TemplateKernels<Kernel> {
    pub fn new(pipelines: &Pipelines, template: &CompiledTemplate) -> Result<Self, Error> {
        let update = source::update(template);
        let optional = |needed: bool, entry_point| {
            needed.then(|| pipelines.kernel(&update, entry_point)).transpose()
        };
        let aligns = template.chain.iter().any(|call| matches!(call.stage, Stage::Align { .. }));
        let chains = [
            optional(template.neighbours.chained, "index_by_age")?,
            optional(template.pulls_chains(), "pull_chains")?,
            optional(aligns, "align_all")?,
        ];
        let world_fields = || pipelines.kernel(&source::nudge(), "nudge");
        let trails = || pipelines.kernel(&source::update_trails(template), "update_trails");
        Ok(Self {
            emit: pipelines.kernel(&source::emit(template), "emit")?,
            update: pipelines.kernel(&update, "update")?,
            apply_world_fields: (template.channels != 0).then(world_fields).transpose()?,
            write_neighbours: optional(template.neighbours.shows, "publish")?,
            apply_triggers: optional(template.triggers.watch_particles(), "act")?,
            compact_order: optional(template.ranked(), "compact_order")?,
            chains: chains.into_iter().flatten().collect(),
            update_trails: template.remembers().then(trails).transpose()?,
            measure_carriers: optional(template.measures_carriers(), "measure_carriers")?,
        })
    }

    /// `buffers` are those of one segment. `grids` holds the template's own vector grids.
    pub fn bind(
        &self,
        device: &Device,
        tables: &Tables,
        buffers: &[NamedBuffer],
        grids: &wgpu::Buffer,
    ) -> TemplateKernels<BoundKernel> {
        let with_grids = [buffers, &[whole("grids", grids)]].concat();
        let bind = |kernel: &Kernel| {
            kernel.bind_with(device, &with_grids, &tables.collision_maps.textures())
        };
        let bind_world =
            |kernel: &Kernel| kernel.bind(device, &[buffers, &tables.world()].concat());
        TemplateKernels {
            emit: bind(&self.emit),
            update: bind(&self.update),
            apply_world_fields: self.apply_world_fields.as_ref().map(bind_world),
            write_neighbours: self.write_neighbours.as_ref().map(bind),
            apply_triggers: self.apply_triggers.as_ref().map(bind),
            compact_order: self.compact_order.as_ref().map(bind),
            chains: self.chains.iter().map(bind).collect(),
            update_trails: self.update_trails.as_ref().map(bind),
            measure_carriers: self.measure_carriers.as_ref().map(bind),
        }
    }
}
