//! The compute rasteriser: which renderers it takes, and the sums that it adds their small quads to.

use wgpu::{
    BindGroup, BufferUsages, CommandEncoder, Device, RenderPass, RenderPipeline, TextureFormat,
};

use super::Target;
use super::state::State;
use crate::Error;
use crate::abi::SUMS_SQUARE;
use crate::compile::{CompiledRenderer, CompiledTemplate};
use crate::effect::{BlendFactor, BlendOperation, Compare, Pass, Sorting};
use crate::sim::{Kernel, Pipelines, Table, source};

/// Whether a view adds small additive billboards up in a compute pass, which is several times faster than
/// drawing them. Each particle goes to splats or to quads by its size on the screen, and the picture is the same.
/// `docs/scene.md` says which materials can be splatted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Splats {
    /// All are quads.
    #[default]
    Never,
    /// Those up to 6 pixels across, of a template of which one instance can have a particle for every 16 pixels of the view.
    Auto,
    /// Those up to 32 pixels across, however few they are.
    Always,
}

impl Splats {
    /// Clearing and compositing the sums takes a pass over all pixels. The `slots` are those of one instance, so that
    /// dispatches and draws never follow the number of instances.
    pub(super) fn pay_for(self, slots: u64, pixels: u64) -> bool {
        self == Self::Always || slots * 16 >= pixels
    }
}

impl Target {
    fn canvas(&self) -> source::Canvas {
        use TextureFormat::*;
        let rounds = matches!(self.format, Rgba8Unorm | Bgra8Unorm);
        source::Canvas {
            samples: self.samples,
            scene_samples: self.scene_samples,
            depth: self.depth.map(|_| self.reversed_depth),
            fog: self.fog,
            // Finer units carry more often. The darkest step of sRGB is 1/3,295.
            units: if rounds {
                255
            } else if self.format.is_srgb() {
                2048
            } else {
                4096
            },
            rounds,
            clamps: !matches!(
                self.format,
                Rgba16Float
                    | Rgba32Float
                    | Rg11b10Ufloat
                    | R16Float
                    | Rg16Float
                    | R32Float
                    | Rg32Float
            ),
            widest: if self.splats == Splats::Auto { 6 } else { 32 },
        }
    }

    /// A look's only pass, if this target splats it.
    fn splatted<'a>(&self, renderer: &'a CompiledRenderer) -> Option<&'a Pass> {
        let ([pass], Some(_), Sorting::None) =
            (&renderer.material.passes[..], renderer.sprite(), renderer.sorting)
        else {
            return None;
        };
        let adds = pass.blend.operation == BlendOperation::Add
            && pass.blend.target == BlendFactor::One
            && matches!(pass.blend.source, BlendFactor::One | BlendFactor::SourceAlpha);
        let testable = self.depth.is_none()
            || pass.depth_test == Compare::Always
            || (self.scene_samples.is_some()
                && matches!(pass.depth_test, Compare::Less | Compare::LessEqual));
        let willing = self.splats != Splats::Never && !self.apart && [1, 4].contains(&self.samples);
        (willing && adds && testable && !pass.depth_write && pass.shader.is_none()).then_some(pass)
    }
}

/// What splats one renderer for one target.
pub(super) struct Splatter {
    pub kernel: Kernel,
    composite: RenderPipeline,
    units: u32,
}

impl Splatter {
    /// `composite` finds or builds the pipeline for a shader and a state.
    pub fn new(
        pipelines: &mut Pipelines,
        template: &CompiledTemplate,
        renderer: &CompiledRenderer,
        target: &Target,
        composite: impl FnOnce(&wgpu::ShaderModule, State) -> RenderPipeline,
    ) -> Result<Option<Self>, Error> {
        let Some(pass) = target.splatted(renderer) else { return Ok(None) };
        let canvas = target.canvas();
        Ok(Some(Self {
            kernel: pipelines.kernel(&source::splat(template, renderer, pass, canvas), "splat")?,
            composite: composite(
                &pipelines.shader("composite", &source::composite(canvas.units))?.module,
                State::composite(target),
            ),
            units: canvas.units,
        }))
    }
}

/// The light that one renderer's splats add to each pixel of a view.
pub(super) struct Sums {
    pub table: Table,
    bytes: u64,
    group: BindGroup,
    /// The most light that one splat may add to a pixel.
    pub brightest: f32,
}

impl Sums {
    /// For a viewport: four words a pixel, in whole squares.
    pub fn bytes(size: [u32; 2]) -> u64 {
        size.map(|side| u64::from(side).next_multiple_of(SUMS_SQUARE.into()))
            .iter()
            .product::<u64>()
            * 16
    }

    /// Zeroes the `old` ones for so many `slots`, or makes new ones.
    pub fn cleared(
        old: Option<Self>,
        device: &Device,
        encoder: &mut CommandEncoder,
        splatter: &Splatter,
        view_uniform: &wgpu::Buffer,
        [slots, bytes]: [u64; 2],
    ) -> Self {
        let sums = old.filter(|old| old.bytes == bytes).unwrap_or_else(|| {
            let mut table = Table::new(device, "motes sums", BufferUsages::empty());
            table.fit(device, bytes);
            let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: Some("motes composite"),
                layout: &splatter.composite.get_bind_group_layout(0),
                entries: &[(12, view_uniform), (30, &table.buffer)].map(|(binding, buffer)| {
                    wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() }
                }),
            });
            Self { table, bytes, group, brightest: 0.0 }
        });
        encoder.clear_buffer(&sums.table.buffer, 0, None);
        // A high word counts 1,024 units or more, and a particle adds to it once, with a carry. With this
        // margin it stays below 2³² even if they all fall on one pixel. `rounded`, in cover.wgsl,
        // takes fewer than 2²² units.
        let counts = ((1 << 31) / slots.max(1)).min(1 << 12).saturating_sub(2);
        Self { brightest: counts as f32 * 1024.0 / splatter.units as f32, ..sums }
    }

    pub fn composite(&self, pass: &mut RenderPass, splatter: &Splatter) {
        pass.set_pipeline(&splatter.composite);
        pass.set_bind_group(0, &self.group, &[]);
        pass.draw(0..3, 0..1);
    }
}
