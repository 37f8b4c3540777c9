//! Plain kernels that read and write 32 bytes for each particle. No simulation step can be faster than they are.

use motes::wgpu;

/// One kernel of `ceiling.wgsl`, at one workgroup size.
pub struct Ceiling {
    pipeline: wgpu::ComputePipeline,
    group: wgpu::BindGroup,
    workgroups: [u32; 2],
}

impl Ceiling {
    /// Each kernel's name, how many buffers it binds, and how many threads it runs for each particle.
    const KERNELS: [(&str, usize, u32); 4] =
        [("columns", 2, 1), ("structs", 1, 1), ("copy", 2, 1), ("halves", 1, 2)];

    pub fn all(device: &wgpu::Device, particles: u64) -> Vec<Self> {
        let module = device.create_shader_module(wgpu::include_wgsl!("ceiling.wgsl"));
        let buffers = [(); 2].map(|()| {
            device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                // The extra 4,096 particles are room for the last workgroups to overshoot.
                size: (particles + 4096) * 32,
                usage: wgpu::BufferUsages::STORAGE,
                mapped_at_creation: false,
            })
        });
        let variants = Self::KERNELS.into_iter().flat_map(|kernel| [(kernel, 64), (kernel, 256)]);
        let build = |((name, buffer_count, threads), width): ((&str, usize, u32), u32)| {
            let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(name),
                layout: None,
                module: &module,
                entry_point: Some(name),
                compilation_options: wgpu::PipelineCompilationOptions {
                    constants: &[("WIDTH", width.into())],
                    ..Default::default()
                },
                cache: None,
            });
            let entries: Vec<_> = (buffers[..buffer_count].iter().zip(0..))
                .map(|(buffer, binding)| wgpu::BindGroupEntry {
                    binding,
                    resource: buffer.as_entire_binding(),
                })
                .collect();
            let layout = &pipeline.get_bind_group_layout(0);
            let descriptor = wgpu::BindGroupDescriptor { label: None, layout, entries: &entries };
            let groups = (particles as u32 * threads).div_ceil(width).max(1);
            let rows = groups.div_ceil(65_535);
            Self {
                group: device.create_bind_group(&descriptor),
                pipeline,
                workgroups: [groups.div_ceil(rows), rows],
            }
        };
        variants.map(build).collect()
    }

    pub fn record(&self, encoder: &mut wgpu::CommandEncoder) {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.group, &[]);
        pass.dispatch_workgroups(self.workgroups[0], self.workgroups[1], 1);
    }
}
