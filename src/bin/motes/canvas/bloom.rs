//! Runs `bloom.wgsl`.

use motes::wgpu::{self, BindingResource, CommandEncoder, Device, TextureView};

use super::{Filter, LIGHT, texture};

/// The widest glow is about this share of the picture's height, whatever its size.
const REACH: u32 = 10;

pub struct Bloom {
    /// `excess`, `shrink`, `grow` and `glow`.
    filters: [Filter; 4],
    sampler: wgpu::Sampler,
    /// Each is half as large as the last.
    levels: Vec<TextureView>,
}

impl Bloom {
    pub fn new(device: &Device) -> Self {
        let filter =
            |(entry, adds)| Filter::new(device, include_str!("bloom.wgsl"), entry, LIGHT, adds);
        Self {
            filters: [("excess", false), ("shrink", false), ("grow", true), ("glow", true)]
                .map(filter),
            sampler: device.create_sampler(&wgpu::SamplerDescriptor {
                label: Some("bloom"),
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                ..Default::default()
            }),
            levels: Vec::new(),
        }
    }

    pub fn resize(&mut self, device: &Device, size: [u32; 2]) {
        let level = |nth: u32| texture(device, LIGHT, size.map(|side| side.div_ceil(1 << nth)));
        self.levels = (1..=(size[1] / REACH).max(2).ilog2()).map(level).collect();
    }

    /// Adds a glow to `light`.
    pub fn run(&self, encoder: &mut CommandEncoder, light: &TextureView) {
        let [excess, shrink, grow, glow] = &self.filters;
        let mut pour = |filter: &Filter, from, to| {
            let inputs =
                [BindingResource::TextureView(from), BindingResource::Sampler(&self.sampler)];
            filter.run(encoder, &inputs, to);
        };
        pour(excess, light, &self.levels[0]);
        self.levels.windows(2).for_each(|pair| pour(shrink, &pair[0], &pair[1]));
        self.levels.windows(2).rev().for_each(|pair| pour(grow, &pair[1], &pair[0]));
        pour(glow, &self.levels[0], light);
    }
}
