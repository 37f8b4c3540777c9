//! Pipelines, cached by their source, and their bind groups, made by the names in that source.

use std::collections::HashMap;
use std::sync::Arc;

use wgpu::{
    BindGroup, BindingResource, Buffer, BufferBinding, CommandEncoder, ComputePipeline, Device,
};

use super::stopwatch::Stopwatch;
use crate::{Error, compile::validator};

/// A buffer, under the name of the WGSL variable that it is for.
pub(crate) type Resource<'a> = (&'static str, BufferBinding<'a>);

pub(crate) fn whole<'a>(name: &'static str, buffer: &'a Buffer) -> Resource<'a> {
    (name, buffer.as_entire_buffer_binding())
}

/// Parses and validates WGSL, allowing no more than core WebGPU does.
pub(crate) fn analyse(source: &str) -> Result<(naga::Module, naga::valid::ModuleInfo), Error> {
    let module = naga::front::wgsl::parse_str(source)
        .map_err(|error| Error::Shader(error.emit_to_string(source)))?;
    let info = validator()
        .validate(&module)
        .map_err(|error| Error::Shader(error.emit_to_string(source)))?;
    Ok((module, info))
}

/// The variables of bind group 0 that an entry point uses, with their binding numbers.
#[derive(Clone, Default)]
struct Bindings(HashMap<String, u32>);

impl Bindings {
    /// Binds those of `resources` and `textures` that the shader uses.
    pub fn group(
        &self,
        device: &Device,
        label: &str,
        layout: &wgpu::BindGroupLayout,
        resources: &[Resource],
        textures: &[(&str, BindingResource)],
    ) -> BindGroup {
        let buffers =
            resources.iter().map(|(name, buffer)| (*name, BindingResource::Buffer(buffer.clone())));

        let entries: Vec<_> = buffers
            .chain(textures.iter().cloned())
            .filter_map(|(name, resource)| {
                Some(wgpu::BindGroupEntry { binding: *self.0.get(name)?, resource })
            })
            .collect();
        let label = Some(label);
        device.create_bind_group(&wgpu::BindGroupDescriptor { label, layout, entries: &entries })
    }
}

/// A validated shader.
pub(crate) struct Shader {
    pub module: wgpu::ShaderModule,
    entry_points: HashMap<String, Bindings>,
}

impl Shader {
    fn new(device: &Device, label: &str, source: &str) -> Result<Self, Error> {
        let (module, info) = analyse(source)?;
        let entry_points = module.entry_points.iter().enumerate().map(|(index, entry)| {
            let used = module.global_variables.iter().filter_map(|(handle, variable)| {
                let binding = variable.binding.as_ref().filter(|binding| binding.group == 0)?;
                let is_used = !info.get_entry_point(index)[handle].is_empty();
                Some((variable.name.clone().filter(|_| is_used)?, binding.binding))
            });
            (entry.name.clone(), Bindings(used.collect()))
        });
        Ok(Self {
            entry_points: entry_points.collect(),
            module: device.create_shader_module(wgpu::ShaderModuleDescriptor {
                label: Some(label),
                source: wgpu::ShaderSource::Wgsl(source.into()),
            }),
        })
    }
}

/// A compute pipeline.
#[derive(Clone)]
pub(crate) struct Kernel {
    entry_point: &'static str,
    pipeline: ComputePipeline,
    bindings: Bindings,
    stopwatch: Stopwatch,
}

impl Kernel {
    pub fn bind(&self, device: &Device, resources: &[Resource]) -> Bound {
        self.bind_with(device, resources, &[])
    }

    pub fn bind_with(
        &self,
        device: &Device,
        resources: &[Resource],
        textures: &[(&str, BindingResource)],
    ) -> Bound {
        let layout = self.pipeline.get_bind_group_layout(0);
        let group = self.bindings.group(device, self.entry_point, &layout, resources, textures);
        Bound {
            name: self.entry_point,
            pipeline: self.pipeline.clone(),
            group,
            stopwatch: self.stopwatch.clone(),
        }
    }
}

/// A kernel with its buffers, ready to dispatch.
pub(crate) struct Bound {
    name: &'static str,
    stopwatch: Stopwatch,
    pipeline: ComputePipeline,
    group: BindGroup,
}

/// Every shader and kernel built so far. Generated source holds no numbers from an effect, so
/// effects with the same structure share them.
#[derive(Clone)]
pub(crate) struct Pipelines {
    pub device: Device,
    /// Each kernel has a handle to it.
    pub stopwatch: Stopwatch,
    shaders: HashMap<String, Arc<Shader>>,
    kernels: HashMap<(wgpu::ShaderModule, &'static str), Kernel>,
}

impl Pipelines {
    pub fn new(device: &Device) -> Self {
        Self {
            device: device.clone(),
            stopwatch: Stopwatch::default(),
            shaders: HashMap::new(),
            kernels: HashMap::new(),
        }
    }

    pub fn shader(&mut self, label: &str, source: &str) -> Result<Arc<Shader>, Error> {
        if let Some(shader) = self.shaders.get(source) {
            return Ok(shader.clone());
        }
        let shader = Arc::new(Shader::new(&self.device, &format!("motes {label}"), source)?);
        self.shaders.insert(source.to_owned(), shader.clone());
        Ok(shader)
    }

    pub fn kernel(&mut self, source: &str, entry_point: &'static str) -> Result<Kernel, Error> {
        let shader = self.shader(entry_point, source)?;
        let build = || Kernel {
            stopwatch: self.stopwatch.clone(),
            entry_point,
            bindings: shader.entry_points.get(entry_point).cloned().unwrap_or_default(),
            pipeline: self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(&format!("motes {entry_point}")),
                layout: None,
                module: &shader.module,
                entry_point: Some(entry_point),
                compilation_options: Default::default(),
                cache: None,
            }),
        };
        Ok(self.kernels.entry((shader.module.clone(), entry_point)).or_insert_with(build).clone())
    }

    pub fn kernel_count(&self) -> usize {
        self.kernels.len()
    }
}

/// A compute pass that counts its dispatches. While they are timed, each has a pass of its own.
pub(crate) struct Recorder<'a> {
    encoder: &'a mut CommandEncoder,
    label: &'a str,
    pass: Option<wgpu::ComputePass<'static>>,
    dispatches: &'a mut u32,
}

impl<'a> Recorder<'a> {
    pub fn begin(encoder: &'a mut CommandEncoder, label: &'a str, dispatches: &'a mut u32) -> Self {
        Self { encoder, label, pass: None, dispatches }
    }

    /// Runs at least `threads` threads, in workgroups of 64.
    pub fn threads(&mut self, kernel: &Bound, threads: u32) {
        self.groups(kernel, [threads.div_ceil(64), 1]);
    }

    pub fn groups(&mut self, kernel: &Bound, [x, y]: [u32; 2]) {
        self.select(kernel).dispatch_workgroups(x, y, 1);
    }

    pub fn indirect(&mut self, kernel: &Bound, arguments: &Buffer, offset: u64) {
        self.select(kernel).dispatch_workgroups_indirect(arguments, offset);
    }

    fn select(&mut self, kernel: &Bound) -> &mut wgpu::ComputePass<'static> {
        *self.dispatches += 1;
        let lap = kernel.stopwatch.lap(kernel.name);
        if lap.is_some() {
            self.pass = None;
        }
        let pass = self.pass.get_or_insert_with(|| {
            let timestamp_writes =
                lap.as_ref().map(|(query_set, first)| wgpu::ComputePassTimestampWrites {
                    query_set,
                    beginning_of_pass_write_index: Some(*first),
                    end_of_pass_write_index: Some(first + 1),
                });
            self.encoder
                .begin_compute_pass(&wgpu::ComputePassDescriptor {
                    label: Some(self.label),
                    timestamp_writes,
                })
                .forget_lifetime()
        });
        pass.set_pipeline(&kernel.pipeline);
        pass.set_bind_group(0, &kernel.group, &[]);
        pass
    }
}

impl Drop for Recorder<'_> {
    /// With this, the encoder stays borrowed until the pass has ended.
    fn drop(&mut self) {}
}
