//! The sets of kernels that a step dispatches. Each set holds either [`Kernel`]s or [`BoundKernel`]s.

use glam::Vec3;
use wgpu::Device;

use super::shaders;
use super::tables::Tables;
use crate::compile::{CompiledTemplate, SpawnFeatures};
use crate::error::Error;
use crate::gpu::{BoundKernel, Kernel, NamedBuffer, Pipelines, whole};
use crate::wgsl::ShaderVariant;

/// Declares a set of kernels that come from one shader and bind only the shared tables.
/// Each field is named after its entry point.
macro_rules! shared_kernels {
    ($(#[$doc:meta])* $name:ident: $($kernel:ident),*) => {
        $(#[$doc])*
        pub(super) struct $name<K> {
            $(pub $kernel: K,)*
        }

        impl $name<Kernel> {
            pub fn new(pipelines: &Pipelines, features: SpawnFeatures) -> Result<Self, Error> {
                let shader = shaders::shared(features);
                Ok(Self { $($kernel: pipelines.kernel(&shader, stringify!($kernel))?,)* })
            }

            pub fn bind(&self, device: &Device, tables: &Tables) -> $name<BoundKernel> {
                let buffers = tables.all();
                $name { $($kernel: self.$kernel.bind(device, &buffers),)* }
            }
        }
    };
}

shared_kernels! {
    /// The kernels that count particles and births, for all effects at once.
    CountingKernels: copy_timing, scan_blocks, scan_table, count_spawns, build_lists, size_dispatches, detect_finished
}

shared_kernels! {
    /// The kernels that serve all stateful templates at once.
    StatefulKernels:
    sum_positions, update_children, update_populations, count_triggers, apply_commands, collect_events,
        correct_populations
}

/// The kernels that step one template. Those that it does not need are `None`.
pub(super) struct TemplateKernels<K> {
    pub emit: K,
    pub update: K,
    pub apply_world_fields: Option<K>,
    pub correct_particles: Option<K>,
    pub write_neighbours: Option<K>,
    /// The [`GRID_KERNELS`], if the template has a neighbour grid.
    pub grid: Option<[K; 5]>,
    pub sum_neighbours: Option<K>,
    pub apply_triggers: Option<K>,
    pub compact_order: Option<K>,
    /// In the order of dispatch.
    pub chains: Vec<K>,
    pub update_trails: Option<K>,
    pub measure_carriers: Option<K>,
    pub pass_to_children: Option<K>,
}

/// The counting sort that builds a neighbour grid, in the order of dispatch.
const GRID_KERNELS: [&str; 5] =
    ["grid_sample", "grid_scan_buckets", "grid_scan_pages", "grid_scatter", "grid_order"];

/// The kernels of [`shaders::update`] that a template needs.
pub(crate) fn update_entry_points(
    template: &CompiledTemplate,
) -> impl Iterator<Item = &'static str> {
    let kernels = [
        ("update", true),
        ("index_by_age", template.neighbours.chained),
        ("pull_chains", template.pulls_chains()),
        ("align_particles", template.aligns()),
        ("write_neighbours", template.neighbours.shows),
        ("apply_triggers", template.triggers.tests_particles()),
        ("compact_order", template.ranked()),
        ("measure_carriers", template.measures_carriers()),
        ("pass_to_children", template.passes_to_children()),
    ];
    kernels.into_iter().filter_map(|(entry_point, needed)| needed.then_some(entry_point))
}

impl TemplateKernels<Kernel> {
    pub fn new(pipelines: &Pipelines, template: &CompiledTemplate) -> Result<Self, Error> {
        let update = shaders::update(template);
        let optional = |entry_point| {
            let needed = update_entry_points(template).any(|needed| needed == entry_point);
            needed.then(|| pipelines.kernel(&update, entry_point)).transpose()
        };
        let chains =
            [optional("index_by_age")?, optional("pull_chains")?, optional("align_particles")?];
        let world_fields = || pipelines.kernel(&shaders::any_template(), "apply_world_fields");
        let correct = || pipelines.kernel(&shaders::any_template(), "correct_particles");
        let plain = |entry_point| pipelines.kernel(&ShaderVariant::default(), entry_point);
        let grid = || {
            let [sample, scan_buckets, scan_pages, scatter, order] = GRID_KERNELS.map(plain);
            Ok::<_, Error>([sample?, scan_buckets?, scan_pages?, scatter?, order?])
        };
        let trails = || pipelines.kernel(&shaders::with_strip(template), "update_trails");
        Ok(Self {
            emit: pipelines.kernel(&shaders::emit(template), "emit")?,
            update: pipelines.kernel(&update, "update")?,
            apply_world_fields: (template.channels != 0).then(world_fields).transpose()?,
            correct_particles: (template.corrections() != 0).then(correct).transpose()?,
            write_neighbours: optional("write_neighbours")?,
            grid: template.neighbours.grid.then(grid).transpose()?,
            sum_neighbours: (template.config.summed_radii != Vec3::ZERO)
                .then(|| plain("sum_neighbours"))
                .transpose()?,
            apply_triggers: optional("apply_triggers")?,
            compact_order: optional("compact_order")?,
            chains: chains.into_iter().flatten().collect(),
            update_trails: template.has_strip_columns().then(trails).transpose()?,
            measure_carriers: optional("measure_carriers")?,
            pass_to_children: optional("pass_to_children")?,
        })
    }

    /// `buffers` are those of one segment. `grids` holds the template's own vector grids.
    pub fn bind(
        &self,
        device: &Device,
        tables: &Tables,
        buffers: &[NamedBuffer],
        grids: &wgpu::Buffer,
        host_volumes: &[String],
    ) -> TemplateKernels<BoundKernel> {
        let with_grids =
            [buffers, &[whole("grids", grids), whole("emitter_descs", &tables.emitter_descs)]]
                .concat();
        let textures: Vec<_> = tables
            .host_volumes
            .bindings(host_volumes)
            .chain(tables.collision_maps.textures())
            .collect();
        let bind = |kernel: &Kernel| kernel.bind_with(device, &with_grids, &textures);
        let bind_world =
            |kernel: &Kernel| kernel.bind(device, &[buffers, &tables.world()].concat());
        TemplateKernels {
            emit: bind(&self.emit),
            update: bind(&self.update),
            apply_world_fields: self.apply_world_fields.as_ref().map(bind_world),
            correct_particles: self.correct_particles.as_ref().map(bind),
            write_neighbours: self.write_neighbours.as_ref().map(bind),
            apply_triggers: self.apply_triggers.as_ref().map(bind),
            compact_order: self.compact_order.as_ref().map(bind),
            grid: self.grid.as_ref().map(|kernels| kernels.each_ref().map(bind)),
            sum_neighbours: self.sum_neighbours.as_ref().map(bind),
            chains: self.chains.iter().map(bind).collect(),
            update_trails: self.update_trails.as_ref().map(bind),
            measure_carriers: self.measure_carriers.as_ref().map(bind),
            pass_to_children: self.pass_to_children.as_ref().map(bind),
        }
    }
}
