//! Draws a view's large soft particles at a reduced resolution. `docs/architecture.md` explains the passes.

mod softness;

use wgpu::{BindGroup, CommandEncoder, RenderPass, RenderPipeline, TextureFormat, TextureView};

pub(super) use softness::steepness;

use super::attachments::{ScreenTextures, begin_pass, draw_fullscreen};
use super::layouts::{SCENE_DEPTH, VIEW_UNIFORM, fullscreen_layout, texture_group};
use super::state::{fullscreen_state, upsample_state};
use super::{DrawableBuilder, Drawn, ParticleRenderer, Selection, Target, View, shaders};
use crate::abi::REDRAWN_TILE;
use crate::error::Error;
use crate::gpu::{Device, GroupLayout, texture_size};

/// How finely a view draws its large soft particles. The others always have the full resolution.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Resolution {
    /// Every pixel is shaded.
    #[default]
    Full,
    /// One pixel is shaded for each 2×2.
    Half,
    /// One pixel is shaded for each 4×4.
    Quarter,
}

impl Resolution {
    /// The number of pixels along one texel.
    pub(super) fn reduction(self) -> u32 {
        match self {
            Self::Full => 1,
            Self::Half => 2,
            Self::Quarter => 4,
        }
    }
}

/// Holds the light that the reduced particles add, and in alpha the share of the scene that they cover.
const COLOUR: TextureFormat = TextureFormat::Rgba16Float;
const DEPTH: TextureFormat = TextureFormat::Depth32Float;
const MARKS: TextureFormat = TextureFormat::R8Unorm;

/// The bindings of `marks` and `reduced_particles`, and of `redrawn_blocks` and `clear_squares`.
const INPUTS: [u32; 2] = [82, 83];
pub(super) const REDRAWN: [u32; 2] = [84, 85];

impl Target {
    /// The attachments of the pass that draws the reduced particles.
    pub(super) fn for_reduced(&self) -> Self {
        Self { format: COLOUR, depth: self.depth.map(|_| DEPTH), samples: 1, ..*self }
    }

    /// The attachment of the pass that marks the pixels of the sharp particles.
    pub(super) fn for_marks(&self) -> Self {
        Self::new(MARKS).with_samples(if self.samples > 1 { 4 } else { 1 })
    }
}

/// A view's part in drawing at a reduced resolution.
pub(super) struct ReducedPasses {
    layout: GroupLayout,
    /// Present if the target has a depth attachment.
    reduce_depth: Option<RenderPipeline>,
    mark_blocks: RenderPipeline,
    mark_tiles: RenderPipeline,
    measure_clear_squares: RenderPipeline,
    upsample: RenderPipeline,
    textures: Option<ReducedTextures>,
    /// The inputs of `upsample`, if the reduced particles have been drawn since the last `prepare`.
    drawn: Option<BindGroup>,
}

struct ReducedTextures {
    /// The viewport and the reduction that they were made for.
    made_for: ([u32; 2], u32),
    colour: TextureView,
    depth: Option<TextureView>,
    /// The pixels that sharp particles touch, and where those are drawn if the target is multisampled.
    marks: TextureView,
    mark_samples: Option<TextureView>,
    blocks: TextureView,
    tiles: TextureView,
    clear_squares: TextureView,
    /// Group 3 of a reducible renderer, with the blocks and the clear squares.
    redrawn: BindGroup,
    attachments: ScreenTextures,
}

impl ReducedTextures {
    fn new(
        builder: &DrawableBuilder,
        target: &Target,
        (viewport, reduction): ([u32; 2], u32),
    ) -> Self {
        let (device, mut attachments) =
            (builder.pipelines.device(), ScreenTextures::new("motes reduced resolution"));
        let mut make = |format, divisor: u32, samples| {
            attachments.add(device, format, viewport.map(|side| side.div_ceil(divisor)), samples)
        };
        let [blocks, tiles, clear_squares] =
            [2, REDRAWN_TILE, REDRAWN_TILE].map(|divisor| make(MARKS, divisor, 1));
        let samples = target.for_marks().samples;
        Self {
            made_for: (viewport, reduction),
            colour: make(COLOUR, reduction, 1),
            depth: target.depth.map(|_| make(DEPTH, reduction, 1)),
            marks: make(MARKS, 1, 1),
            mark_samples: (samples > 1).then(|| make(MARKS, 1, samples)),
            redrawn: texture_group(
                device,
                &builder.layouts.redrawn,
                None,
                REDRAWN.into_iter().zip([&blocks, &clear_squares]),
            ),
            blocks,
            tiles,
            clear_squares,
            attachments,
        }
    }
}

impl ReducedPasses {
    pub fn new(builder: &DrawableBuilder, target: &Target) -> Result<Self, Error> {
        let layout = fullscreen_layout(builder.pipelines.device(), &INPUTS, target.scene_samples);
        let shader = shaders::fullscreen(target.scene_samples);
        let build = |state| builder.pipelines.render_pipeline(&shader, &state, &[Some(&layout)]);
        Ok(Self {
            reduce_depth: target
                .depth
                .map(|_| build(fullscreen_state("reduce_depth", &target.for_reduced())))
                .transpose()?,
            mark_blocks: build(fullscreen_state("mark_blocks", &Target::new(MARKS)))?,
            mark_tiles: build(fullscreen_state("mark_tiles", &Target::new(MARKS)))?,
            measure_clear_squares: build(fullscreen_state(
                "measure_clear_squares",
                &Target::new(MARKS),
            ))?,
            upsample: build(upsample_state(target))?,
            layout,
            textures: None,
            drawn: None,
        })
    }

    /// Forgets the last frame's particles. With `frees`, the textures go too.
    pub fn reset(&mut self, frees: bool) {
        self.drawn = None;
        self.textures.take_if(|_| frees);
    }

    /// If the reduced particles have been drawn, puts them over the host's picture. It then returns group 3 for the draws
    /// that fill in the rest.
    pub fn upsample(&self, pass: &mut RenderPass) -> Option<&BindGroup> {
        let (inputs, textures) = self.drawn.as_ref().zip(self.textures.as_ref())?;
        draw_fullscreen(pass, &self.upsample, inputs);
        Some(&textures.redrawn)
    }

    pub fn bytes(&self) -> u64 {
        self.textures.as_ref().map_or(0, |textures| textures.attachments.bytes())
    }

    fn inputs(&self, device: &Device, view: &View, textures: [&TextureView; 2]) -> BindGroup {
        let depth = view.scene_depth.as_ref().map(|depth| (SCENE_DEPTH, depth));
        texture_group(
            device,
            &self.layout,
            Some((VIEW_UNIFORM, &view.uniform)),
            INPUTS.into_iter().zip(textures).chain(depth),
        )
    }
}

impl ParticleRenderer {
    /// Whether the last `prepare` left a view anything to draw at a reduced resolution.
    pub(super) fn reduces(&self, view: &View) -> bool {
        let mut prepared = view.prepared.iter().filter_map(|serial| self.drawables.get(serial));
        view.camera.reduction > 1
            && view.matches_scene_depth()
            && prepared.any(|drawable| drawable.renderer().is_reducible())
    }

    /// `seconds` is the time that animated textures show.
    pub fn draw_reduced(
        &self,
        encoder: &mut CommandEncoder,
        view: &mut View,
        seconds: f64,
    ) -> Result<(), Error> {
        let (reduces, wanted) = (self.reduces(view), (view.viewport(), view.camera.reduction));
        let Some(passes) = view.reduced.as_mut().filter(|_| reduces) else { return Ok(()) };
        passes.reset(passes.textures.as_ref().is_some_and(|textures| textures.made_for != wanted));
        passes
            .textures
            .get_or_insert_with(|| ReducedTextures::new(&self.builder, &view.target, wanted));
        let inputs = self.record_reduced(encoder, view, seconds)?;
        view.reduced.iter_mut().for_each(|passes| passes.drawn.clone_from(&inputs));
        Ok(())
    }

    /// Returns the inputs of `upsample`.
    fn record_reduced(
        &self,
        encoder: &mut CommandEncoder,
        view: &View,
        seconds: f64,
    ) -> Result<Option<BindGroup>, Error> {
        let Some(passes @ ReducedPasses { textures: Some(textures), .. }) = &view.reduced else {
            return Ok(None);
        };
        let (device, unused) = (self.builder.pipelines.device(), &self.builder.white_texel);
        let (label, clear) =
            ("motes reduced resolution", wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT));

        let mut pass =
            begin_pass(encoder, label, (&textures.colour, None), clear, textures.depth.as_ref());
        if let Some(reduce_depth) = &passes.reduce_depth {
            draw_fullscreen(&mut pass, reduce_depth, &passes.inputs(device, view, [unused; 2]));
        }
        // A texel covers whole pixels, so the last ones may reach beyond the viewport.
        let [width, height] = texture_size(textures.marks.texture())
            .map(|side| side as f32 / view.camera.reduction as f32);
        pass.set_viewport(0.0, 0.0, width, height, 0.0, 1.0);
        self.draw(&mut pass, view, Selection::ALL, Drawn::Reduced, seconds)?;
        drop(pass);

        let marks = match &textures.mark_samples {
            Some(samples) => (samples, Some(&textures.marks)),
            None => (&textures.marks, None),
        };
        self.draw(
            &mut begin_pass(encoder, label, marks, clear, None),
            view,
            Selection::ALL,
            Drawn::Marks,
            seconds,
        )?;
        for (pipeline, from, to) in [
            (&passes.mark_blocks, &textures.marks, &textures.blocks),
            (&passes.mark_tiles, &textures.blocks, &textures.tiles),
            (&passes.measure_clear_squares, &textures.tiles, &textures.clear_squares),
        ] {
            let inputs = passes.inputs(device, view, [from, unused]);
            draw_fullscreen(
                &mut begin_pass(encoder, label, (to, None), clear, None),
                pipeline,
                &inputs,
            );
        }
        Ok(Some(passes.inputs(device, view, [&textures.blocks, &textures.colour])))
    }
}
