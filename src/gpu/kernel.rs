//! Shaders and compute pipelines. Bind groups are matched to the shader's variables by name.

use std::sync::Arc;

use wgpu::{BindGroup, BindingResource, Buffer, BufferBinding, ComputePipeline, Device};

use super::GrowableBuffer;
use super::constants::ConstantTable;
use super::interface::ShaderInterface;
use crate::error::Error;

/// A buffer, with the name of the WGSL variable that it is bound to.
pub(crate) type NamedBuffer<'a> = (&'static str, BufferBinding<'a>);

pub(crate) fn whole<'a>(name: &'static str, buffer: &'a Buffer) -> NamedBuffer<'a> {
    (name, buffer.as_entire_buffer_binding())
}

/// A shader module. The interface is that of its first entry point, which is a kernel's only one.
pub(super) struct LoadedShader {
    pub module: wgpu::ShaderModule,
    interface: Arc<ShaderInterface>,
}

impl LoadedShader {
    pub fn new(device: &Device, label: &str, source: &str) -> Result<Self, Error> {
        Ok(Self {
            interface: ShaderInterface::new(source)?.into(),
            module: device.create_shader_module(wgpu::ShaderModuleDescriptor {
                label: Some(label),
                source: wgpu::ShaderSource::Wgsl(source.into()),
            }),
        })
    }
}

/// A compute pipeline, which other templates may share, with one template's constants.
#[derive(Clone)]
pub(crate) struct Kernel {
    entry_point: &'static str,
    pipeline: ComputePipeline,
    interface: Arc<ShaderInterface>,
    zero: Buffer,
    constants: Option<ConstantTable>,
}

/// A kernel with its bind group, ready to dispatch.
pub(crate) struct BoundKernel {
    pub(super) entry_point: &'static str,
    pub(super) pipeline: ComputePipeline,
    pub(super) workgroup_size: u32,
    pub(super) group: BindGroup,
    /// The group binds this table, which must therefore not be freed.
    _constants: Option<ConstantTable>,
}

impl Kernel {
    pub(super) fn new(
        device: &Device,
        cache: Option<&wgpu::PipelineCache>,
        shader: &LoadedShader,
        entry_point: &'static str,
        zero: &Buffer,
    ) -> Self {
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(&format!("motes {entry_point}")),
            layout: None,
            module: &shader.module,
            entry_point: Some(entry_point),
            compilation_options: Default::default(),
            cache,
        });
        let interface = shader.interface.clone();
        Self { entry_point, pipeline, interface, zero: zero.clone(), constants: None }
    }

    /// Kernels of the same code have the same pipeline, whatever their constants.
    pub fn pipeline(&self) -> &ComputePipeline {
        &self.pipeline
    }

    pub fn entry_point(&self) -> &'static str {
        self.entry_point
    }

    /// The names of the variables that it binds.
    pub fn variables(&self) -> impl Iterator<Item = &str> {
        self.interface.bindings.keys().map(String::as_str)
    }

    pub fn binds(&self, variable: &str) -> bool {
        self.interface.bindings.contains_key(variable)
    }

    /// Calls `upload` only if the kernel reads any constants.
    pub(super) fn with_constants(
        self,
        upload: impl FnOnce() -> Result<ConstantTable, Error>,
    ) -> Result<Self, Error> {
        Ok(Self { constants: self.binds("constants").then(upload).transpose()?, ..self })
    }

    /// Binds new buffers of zeros. Returns `None` for a kernel that uses a texture.
    pub(super) fn bind_placeholders(&self, device: &super::Device) -> Option<BoundKernel> {
        let unbound = self.interface.bindings.iter().filter(|(name, _)| *name != "opaque_zero");
        let buffers = unbound.map(|(name, binding)| {
            let (bytes, usage) = (binding.min_bytes?.into(), wgpu::BufferUsages::UNIFORM);
            Some((name.as_str(), GrowableBuffer::with_usage(device, "placeholder", bytes, usage)))
        });
        let buffers: Vec<_> = buffers.collect::<Option<_>>()?;
        let resources = buffers.iter().map(|(name, buffer)| (*name, buffer.as_entire_binding()));
        Some(self.bind_with(device, &[], &resources.collect::<Vec<_>>()))
    }

    pub fn bind(&self, device: &Device, buffers: &[NamedBuffer]) -> BoundKernel {
        self.bind_with(device, buffers, &[])
    }

    /// Binds the `buffers` and `textures` that the kernel uses, and ignores the others.
    pub fn bind_with(
        &self,
        device: &Device,
        buffers: &[NamedBuffer],
        textures: &[(&str, BindingResource)],
    ) -> BoundKernel {
        let constants = self.constants.as_ref().map(|table| ("constants", table.binding()));
        let buffers =
            buffers.iter().cloned().chain(constants).chain([whole("opaque_zero", &self.zero)]);
        #[cfg(test)]
        let buffers = buffers.chain(super::coverage::binding());
        let buffers = buffers.map(|(name, buffer)| (name, BindingResource::Buffer(buffer)));

        let entries = buffers.chain(textures.iter().cloned()).filter_map(|(name, resource)| {
            Some(wgpu::BindGroupEntry {
                binding: self.interface.bindings.get(name)?.number,
                resource,
            })
        });
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some(self.entry_point),
            layout: &self.pipeline.get_bind_group_layout(0),
            entries: &entries.collect::<Vec<_>>(),
        });
        BoundKernel {
            entry_point: self.entry_point,
            pipeline: self.pipeline.clone(),
            workgroup_size: self.interface.workgroup_size,
            group,
            _constants: self.constants.clone(),
        }
    }
}
