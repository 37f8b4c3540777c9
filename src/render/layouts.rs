//! The bind group layouts of draws. They are explicit, because a derived layout has no dynamic offsets.

use wgpu::{
    BindGroup, BindGroupLayout, BindGroupLayoutEntry, BindingResource, BindingType,
    BufferBindingType, Device, ShaderStages, TextureViewDimension,
};

use super::reduced::REDRAWN;
use crate::gpu::{GroupLayout, NamedBuffer};

/// The buffers that a draw reads records from: the WGSL name, the binding, and whether it is storage.
const RECORDS: [(&str, u32, bool); 6] = [
    ("batch", 7, false),
    ("records", 10, true),
    ("order", 11, true),
    ("view_uniform", VIEW_UNIFORM, false),
    ("billboard", 13, false),
    ("vertices", 16, true),
];
const SHADING: (&str, u32, bool) = ("shading", 14, false);
pub(super) const VIEW_UNIFORM: u32 = 12;
pub(super) const SCENE_DEPTH: u32 = 17;
/// The bindings of the first layer's texture and of the first modifier's. Each one's sampler and the other textures follow.
const FIRST_LAYER: u32 = 33;
const FIRST_MAP: u32 = 60;
/// The bindings of group 2: the lights, and the sun's shadow map.
pub(super) const SCENE_LIGHTS: u32 = 76;
pub(super) const SUN_SHADOW: u32 = 77;

#[derive(Clone)]
pub(super) struct DrawLayouts {
    /// Group 0 of a host's own pipeline.
    pub host: GroupLayout,
    /// Group 0 of a material's pass: with no scene depth, a single-sampled one, and a multisampled one.
    batch: [GroupLayout; 3],
    /// Group 2 of a lit pass, with one shadow map and with an array of cascades. Group 1 has all of a pass's textures.
    lighting: [GroupLayout; 2],
    /// Group 3 of a reducible pass, in a view that can reduce its resolution.
    pub redrawn: GroupLayout,
    /// Group 0 of the draw that adds accumulated splats to the target.
    pub composite: GroupLayout,
}

fn entry(binding: u32, visibility: ShaderStages, ty: BindingType) -> BindGroupLayoutEntry {
    BindGroupLayoutEntry { binding, visibility, ty, count: None }
}

pub(super) fn buffer((name, binding, storage): (&str, u32, bool)) -> BindGroupLayoutEntry {
    let (visibility, ty) = match storage {
        true => (ShaderStages::VERTEX, BufferBindingType::Storage { read_only: true }),
        // This leaves the fragment stage three uniform buffers. With a fourth, lavapipe in Mesa 22.3 can crash.
        false if name == "batch" => (ShaderStages::VERTEX, BufferBindingType::Uniform),
        false => (ShaderStages::VERTEX_FRAGMENT, BufferBindingType::Uniform),
    };
    entry(
        binding,
        visibility,
        BindingType::Buffer { ty, has_dynamic_offset: name == "batch", min_binding_size: None },
    )
}

pub(super) fn texture(binding: u32, filterable: bool, multisampled: bool) -> BindGroupLayoutEntry {
    let sample_type = wgpu::TextureSampleType::Float { filterable };
    entry(
        binding,
        ShaderStages::FRAGMENT,
        BindingType::Texture {
            sample_type,
            view_dimension: TextureViewDimension::D2,
            multisampled,
        },
    )
}

impl DrawLayouts {
    pub fn new(device: &Device) -> Self {
        let layout = |entries: &[_]| GroupLayout::new(device, "motes draw", entries.to_vec());
        let batch = |multisampled: Option<bool>| {
            let buffers = RECORDS.into_iter().chain([SHADING]).map(buffer);
            layout(
                &buffers
                    .chain(multisampled.map(|several| texture(SCENE_DEPTH, false, several)))
                    .collect::<Vec<_>>(),
            )
        };
        let in_both_stages =
            |entry| BindGroupLayoutEntry { visibility: ShaderStages::VERTEX_FRAGMENT, ..entry };
        Self {
            host: layout(&RECORDS.map(buffer)),
            batch: [None, Some(false), Some(true)].map(batch),
            lighting: [TextureViewDimension::D2, TextureViewDimension::D2Array].map(
                |view_dimension| {
                    let sample_type = wgpu::TextureSampleType::Float { filterable: false };
                    let map =
                        BindingType::Texture { sample_type, view_dimension, multisampled: false };
                    let map = entry(SUN_SHADOW, ShaderStages::FRAGMENT, map);
                    layout(&[buffer(("scene_lights", SCENE_LIGHTS, true)), map].map(in_both_stages))
                },
            ),
            redrawn: layout(&REDRAWN.map(|binding| in_both_stages(texture(binding, false, false)))),
            composite: layout(&[
                buffer(("view_uniform", VIEW_UNIFORM, false)),
                BindGroupLayoutEntry {
                    visibility: ShaderStages::FRAGMENT,
                    ..buffer(("accum", 30, true))
                },
            ]),
        }
    }

    pub fn lighting(&self, cascades: bool) -> &GroupLayout {
        &self.lighting[usize::from(cascades)]
    }

    pub fn batch(&self, scene_samples: Option<u32>) -> &GroupLayout {
        &self.batch[scene_samples.map_or(0, |samples| samples.min(2) as usize)]
    }
}

/// The bindings of a pass's textures, each of which its sampler follows.
pub(super) fn texture_bindings(layers: usize, maps: usize) -> impl Iterator<Item = u32> {
    (FIRST_LAYER..).step_by(2).take(layers).chain((FIRST_MAP..).step_by(2).take(maps))
}

/// The layout of group 1 of a pass. wgpu keeps one object for equal layouts.
pub(super) fn textures_layout(device: &Device, layers: usize, maps: usize) -> GroupLayout {
    let entries = texture_bindings(layers, maps).flat_map(|binding| {
        // A modifier can move vertices by its texture.
        let visibility = if binding < FIRST_MAP {
            ShaderStages::FRAGMENT
        } else {
            ShaderStages::VERTEX_FRAGMENT
        };
        let sampler = BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
        [
            BindGroupLayoutEntry { visibility, ..texture(binding, true, false) },
            entry(binding + 1, visibility, sampler),
        ]
    });
    GroupLayout::new(device, "motes textures", entries.collect())
}

/// Makes group 0 of a draw. Buffers that draws do not read are ignored.
pub(super) fn draw_group(
    device: &Device,
    layout: &BindGroupLayout,
    named: &[NamedBuffer],
    scene_depth: Option<&wgpu::TextureView>,
) -> BindGroup {
    let buffers = named.iter().filter_map(|(name, buffer)| {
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

/// Group 0 of a full-screen pass: the view's uniform, some textures, and the scene's depth if it has this many samples.
pub(super) fn fullscreen_layout(
    device: &Device,
    textures: &[u32],
    scene_samples: Option<u32>,
) -> GroupLayout {
    let mut entries = vec![buffer(("view_uniform", VIEW_UNIFORM, false))];
    entries.extend(textures.iter().map(|&binding| texture(binding, false, false)));
    entries.extend(scene_samples.map(|samples| texture(SCENE_DEPTH, false, samples > 1)));
    GroupLayout::new(device, "motes full screen", entries)
}

/// Makes a group of textures, and perhaps one uniform. Each comes with its binding.
pub(super) fn texture_group<'a>(
    device: &Device,
    layout: &BindGroupLayout,
    uniform: Option<(u32, &'a wgpu::Buffer)>,
    textures: impl Iterator<Item = (u32, &'a wgpu::TextureView)>,
) -> BindGroup {
    let textures = textures.map(|(binding, view)| (binding, BindingResource::TextureView(view)));
    let resources =
        textures.chain(uniform.map(|(binding, buffer)| (binding, buffer.as_entire_binding())));
    let entries: Vec<_> =
        resources.map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: Some("motes textures"),
        layout,
        entries: &entries,
    })
}
