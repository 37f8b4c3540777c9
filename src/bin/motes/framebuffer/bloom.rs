//! Runs `bloom.wgsl`.

use motes::wgpu::{self, BindingResource, CommandEncoder, Device, TextureView};

use super::{FullscreenPass, HDR, texture};

/// The widest glow is about the picture's height divided by this.
const REACH: u32 = 10;

pub struct Bloom {
    /// `prefilter`, `downsample`, `upsample` and `composite`.
    passes: [FullscreenPass; 4],
    sampler: wgpu::Sampler,
    /// The chain of blur textures, each half the size of the one before.
    levels: Vec<TextureView>,
}

impl Bloom {
    pub fn new(device: &Device) -> Self {
        let fullscreen_pass = |(entry, additive)| {
            FullscreenPass::new(device, include_str!("bloom.wgsl"), entry, HDR, additive)
        };
        Self {
            passes: [
                ("prefilter", false),
                ("downsample", false),
                ("upsample", true),
                ("composite", true),
            ]
            .map(fullscreen_pass),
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
        let level = |nth: u32| texture(device, HDR, size.map(|side| side.div_ceil(1 << nth)));
        self.levels.iter().for_each(|old| old.texture().destroy());
        self.levels = (1..=(size[1] / REACH).max(2).ilog2()).map(level).collect();
    }

    /// Adds a glow to `light`.
    pub fn run(&self, encoder: &mut CommandEncoder, light: &TextureView) {
        let [prefilter, downsample, upsample, composite] = &self.passes;
        let mut run_pass = |fullscreen_pass: &FullscreenPass, from, to| {
            let inputs =
                [BindingResource::TextureView(from), BindingResource::Sampler(&self.sampler)];
            fullscreen_pass.run(encoder, &inputs, to);
        };
        run_pass(prefilter, light, &self.levels[0]);
        self.levels.windows(2).for_each(|pair| run_pass(downsample, &pair[0], &pair[1]));
        self.levels.windows(2).rev().for_each(|pair| run_pass(upsample, &pair[1], &pair[0]));
        run_pass(composite, &self.levels[0], light);
    }
}
