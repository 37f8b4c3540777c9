//! The cache of shaders and pipelines, which threads and engines share.

use std::ops::Deref;
use std::sync::Arc;

use wgpu::{BindGroupLayoutEntry, Buffer, PipelineCache, Queue, RenderPipeline, ShaderModule};

use super::constants::ConstantAllocator;
use super::kernel::{Kernel, LoadedShader};
use super::once_map::OnceMap;
use super::{Device, GroupLayout, GrowableBuffer, Recorder};
use crate::abi::Tuning;
use crate::error::Error;
use crate::wgsl::{ShaderVariant, fuse};

/// The shaders and pipelines that have been built for one device.
///
/// Clones are handles to the same set. Give one to [`Particles::with_pipelines`](crate::Particles::with_pipelines)
/// for each engine on the device, and no pipeline is built twice. Effects with the same structure share
/// their pipelines. A pipeline is kept until the last handle and the last engine are dropped.
#[derive(Clone)]
pub struct Pipelines(Arc<BuiltPipelines>);

struct BuiltPipelines {
    device: Device,
    queue: Queue,
    cache: Option<PipelineCache>,
    constants: ConstantAllocator,
    /// What `shaders/math/exact.wgsl` binds as `opaque_zero`.
    zero: Buffer,
    /// Keyed by source text.
    shaders: OnceMap<String, Result<Arc<LoadedShader>, Error>>,
    kernels: OnceMap<(ShaderModule, &'static str), Kernel>,
    render: OnceMap<(ShaderModule, RenderState, GroupEntries), RenderPipeline>,
}

/// The entries of each group of a pipeline's layout. Its shader need not use them all.
type GroupEntries = Vec<Option<Vec<BindGroupLayoutEntry>>>;

/// All that a render pipeline depends on, apart from its shader and its layout.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct RenderState {
    pub colour: Option<wgpu::ColorTargetState>,
    pub depth: Option<wgpu::DepthStencilState>,
    pub cull: Option<wgpu::Face>,
    pub samples: u32,
    pub vertex_entry: &'static str,
    pub fragment_entry: &'static str,
}

impl Pipelines {
    /// An empty set.
    pub fn new(device: &wgpu::Device, queue: &Queue) -> Self {
        Self::with_cache(device, queue, None)
    }

    /// An empty set that builds every pipeline through the host's `cache`, which must belong to `device`.
    /// The host can store [`PipelineCache::get_data`] to make its next start faster.
    pub fn with_cache(device: &wgpu::Device, queue: &Queue, cache: Option<&PipelineCache>) -> Self {
        Self::on_device(Device::new(device, queue), queue, cache)
    }

    /// An empty set for engines with this tuning, whatever the adapter's type.
    pub fn with_tuning(device: &wgpu::Device, queue: &Queue, tuning: Tuning) -> Self {
        let mut device = Device::new(device, queue);
        device.tuning = tuning;
        Self::on_device(device, queue, None)
    }

    fn on_device(device: Device, queue: &Queue, cache: Option<&PipelineCache>) -> Self {
        Self(Arc::new(BuiltPipelines {
            queue: queue.clone(),
            cache: cache.cloned(),
            constants: ConstantAllocator::default(),
            zero: device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("motes zero"),
                size: 16,
                usage: wgpu::BufferUsages::UNIFORM,
                mapped_at_creation: false,
            }),
            shaders: OnceMap::new(),
            kernels: OnceMap::new(),
            render: OnceMap::new(),
            device,
        }))
    }

    pub(crate) fn device(&self) -> &Device {
        &self.0.device
    }

    pub(crate) fn queue(&self) -> &Queue {
        &self.0.queue
    }

    pub(crate) fn count(&self) -> usize {
        self.0.kernels.len() + self.0.render.len()
    }

    /// Whether the driver leaves most of a pipeline's compilation until its first dispatch or draw.
    pub(crate) fn driver_compiles_lazily(&self) -> bool {
        let info = self.device().adapter_info();
        info.device_type == wgpu::DeviceType::Cpu || info.backend == wgpu::Backend::Gl
    }

    /// Dispatches each kernel with no workgroups, which makes a lazy driver compile it. Kernels that use
    /// textures are left out, because the driver would compile them again for the real textures.
    pub(crate) fn precompile_kernels(&self, gpu: &mut Recorder) {
        // The dispatch is indirect, because wgpu drops an empty direct one on GL.
        let zeros = GrowableBuffer::with_usage(
            self.device(),
            "placeholder",
            0,
            wgpu::BufferUsages::INDIRECT,
        );
        let mut pass = gpu.pass("motes precompile");
        for bound in self
            .0
            .kernels
            .values()
            .iter()
            .filter_map(|kernel| kernel.bind_placeholders(self.device()))
        {
            pass.indirect(&bound, &zeros, 0);
        }
    }

    fn load(&self, label: &str, source: &str) -> Result<Arc<LoadedShader>, Error> {
        self.0.shaders.get_or_build(source.to_owned(), || {
            LoadedShader::new(self.device(), &format!("motes {label}"), source).map(Arc::new)
        })
    }

    pub(crate) fn kernel(
        &self,
        shader: &ShaderVariant,
        entry_point: &'static str,
    ) -> Result<Kernel, Error> {
        let BuiltPipelines { device, queue, constants, .. } = &*self.0;
        let source = shader.link_tuned(&[entry_point], device.tuning)?;
        let kernel = self.kernel_of_source(&source, entry_point)?;
        kernel.with_constants(|| constants.upload(device, queue, &shader.constants.rows()))
    }

    /// One kernel that does the work of each of the merged variants in `shaders`.
    pub(crate) fn fused_kernel<'a>(
        &self,
        shaders: impl IntoIterator<Item = &'a ShaderVariant>,
        entry_point: &'static str,
    ) -> Result<Kernel, Error> {
        self.kernel_of_source(&fuse(shaders, entry_point, self.device().tuning)?, entry_point)
    }

    fn kernel_of_source(&self, source: &str, entry_point: &'static str) -> Result<Kernel, Error> {
        let BuiltPipelines { device, cache, zero, kernels, .. } = &*self.0;
        let source = with_zero_as_fourth_uniform(source);
        #[cfg(test)]
        let source = super::perturbation::instrument(super::coverage::instrument(source));
        let loaded = self.load(entry_point, &source)?;
        let build = || Kernel::new(device, cache.as_ref(), &loaded, entry_point, zero);
        Ok(kernels.get_or_build((loaded.module.clone(), entry_point), build))
    }

    pub(crate) fn render_pipeline(
        &self,
        shader: &ShaderVariant,
        state: &RenderState,
        groups: &[Option<&GroupLayout>],
    ) -> Result<RenderPipeline, Error> {
        let source =
            shader.link_tuned(&[state.vertex_entry, state.fragment_entry], self.device().tuning)?;
        let module = &self.load("draw", &source)?.module;
        let build = || {
            let layout = self.device().create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label: Some("motes draw"),
                bind_group_layouts: &Vec::from_iter(
                    groups.iter().map(|group| group.map(Deref::deref)),
                ),
                immediate_size: 0,
            });
            self.device().create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some("motes draw"),
                layout: Some(&layout),
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some(state.vertex_entry),
                    compilation_options: Default::default(),
                    buffers: &[],
                },
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: Some(state.fragment_entry),
                    compilation_options: Default::default(),
                    targets: &Vec::from_iter(state.colour.clone().map(Some)),
                }),
                primitive: wgpu::PrimitiveState { cull_mode: state.cull, ..Default::default() },
                depth_stencil: state.depth.clone(),
                multisample: wgpu::MultisampleState { count: state.samples, ..Default::default() },
                multiview_mask: None,
                cache: self.0.cache.as_ref(),
            })
        };
        let entries = groups.iter().map(|group| group.map(|group| group.entries.clone())).collect();
        Ok(self.0.render.get_or_build((module.clone(), state.clone(), entries), build))
    }
}

/// Renumbers a kernel's bindings so that, if it has four uniform buffers or more, the fourth is `opaque_zero`.
///
/// Lavapipe in Mesa 22.3 notes the offsets of the uniforms that branches depend on. For the fourth buffer it writes
/// them over a count, and crashes unless the offset is 0.
fn with_zero_as_fourth_uniform(source: &str) -> String {
    const BINDING: &str = "@binding(";
    let bindings = source.split(BINDING).skip(1).filter_map(|rest| {
        let (number, rest) = rest.split_once(')')?;
        Some((number.parse::<u32>().ok()?, rest))
    });
    let is_zero = |rest: &str| rest.starts_with(" var<uniform> opaque_zero:");
    let uniforms =
        bindings.clone().filter(|(_, rest)| rest.starts_with(" var<uniform>") && !is_zero(rest));
    let mut uniforms: Vec<_> = uniforms.map(|(number, _)| number).collect();
    uniforms.sort_unstable();
    let Some(third) = uniforms.get(2) else { return source.into() };
    let renumbered = bindings.map(|(number, rest)| {
        format!("{BINDING}{}){rest}", if is_zero(rest) { 2 * third + 1 } else { 2 * number })
    });
    source.split(BINDING).take(1).map(String::from).chain(renumbered).collect()
}
