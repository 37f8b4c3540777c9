//! The bind group layouts of draws. They are written out, since a derived one has no dynamic offsets.

use wgpu::{
    BindGroup, BindGroupLayout, BindGroupLayoutEntry, BindingResource, BindingType,
    BufferBindingType, Device, ShaderStages,
};

use crate::sim::Resource;

/// What reads records, by the names that `shaders/draw` gives them: a binding, and whether it is storage.
const RECORDS: [(&str, u32, bool); 6] = [
    ("batch", 7, false),
    ("records", 10, true),
    ("order", 11, true),
    ("view_uniform", 12, false),
    ("billboard", 13, false),
    ("vertices", 16, true),
];
const SHADING: (&str, u32, bool) = ("shading", 14, false);
const SCENE_DEPTH: u32 = 17;

#[derive(Clone)]
pub(super) struct Layouts {
    /// Group 0 of a host's own pipeline.
    pub records: BindGroupLayout,
    /// That of a material's pass: with no scene depth, with one of one sample, and with one of several.
    shaded: [BindGroupLayout; 3],
    /// Each further group.
    pub texture: BindGroupLayout,
    /// That which adds the sums of splats to the target.
    pub composite: BindGroupLayout,
}

fn entry(binding: u32, visibility: ShaderStages, ty: BindingType) -> BindGroupLayoutEntry {
    BindGroupLayoutEntry { binding, visibility, ty, count: None }
}

fn buffer((name, binding, storage): (&str, u32, bool)) -> BindGroupLayoutEntry {
    let (visibility, ty) = match storage {
        true => (ShaderStages::VERTEX, BufferBindingType::Storage { read_only: true }),
        false => (ShaderStages::VERTEX_FRAGMENT, BufferBindingType::Uniform),
    };
    entry(
        binding,
        visibility,
        BindingType::Buffer { ty, has_dynamic_offset: name == "batch", min_binding_size: None },
    )
}

fn texture(binding: u32, filterable: bool, multisampled: bool) -> BindGroupLayoutEntry {
    let sample_type = wgpu::TextureSampleType::Float { filterable };
    entry(
        binding,
        ShaderStages::FRAGMENT,
        BindingType::Texture {
            sample_type,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled,
        },
    )
}

impl Layouts {
    pub fn new(device: &Device) -> Self {
        let layout = |entries: &[_]| {
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                label: Some("motes draw"),
                entries,
            })
        };
        let shaded = |multisampled: Option<bool>| {
            let buffers = RECORDS.into_iter().chain([SHADING]).map(buffer);
            layout(
                &buffers
                    .chain(multisampled.map(|several| texture(SCENE_DEPTH, false, several)))
                    .collect::<Vec<_>>(),
            )
        };
        let sampler = entry(
            1,
            ShaderStages::FRAGMENT,
            BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
        );
        Self {
            records: layout(&RECORDS.map(buffer)),
            shaded: [None, Some(false), Some(true)].map(shaded),
            texture: layout(&[texture(0, true, false), sampler]),
            composite: layout(&[
                buffer(("view_uniform", 12, false)),
                BindGroupLayoutEntry {
                    visibility: ShaderStages::FRAGMENT,
                    ..buffer(("sums", 30, true))
                },
            ]),
        }
    }

    pub fn shaded(&self, scene_samples: Option<u32>) -> &BindGroupLayout {
        &self.shaded[scene_samples.map_or(0, |samples| samples.min(2) as usize)]
    }
}

/// Group 0, from those of `resources` that a draw reads.
pub(super) fn group(
    device: &Device,
    layout: &BindGroupLayout,
    resources: &[Resource],
    scene_depth: Option<&wgpu::TextureView>,
) -> BindGroup {
    let buffers = resources.iter().filter_map(|(name, buffer)| {
        let (_, binding, _) =
            RECORDS.into_iter().chain([SHADING]).find(|known| known.0 == *name)?;
        Some(wgpu::BindGroupEntry { binding, resource: BindingResource::Buffer(buffer.clone()) })
    });
    let depth = scene_depth.map(|view| wgpu::BindGroupEntry {
        binding: SCENE_DEPTH,
        resource: BindingResource::TextureView(view),
    });
    device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: Some("motes draw"),
        layout,
        entries: &buffers.chain(depth).collect::<Vec<_>>(),
    })
}
