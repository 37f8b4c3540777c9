//! The shaders that a view runs: expansion, bounds, culling, sorting, drawing and splats.

use super::{Source, calls, variant};
use crate::compile::{
    CompiledBeam, CompiledBillboard, CompiledModel, CompiledRenderer, CompiledTemplate,
    CompiledTrail, Contract, Geometry, renamed,
};
use crate::effect::{
    Address, BlendFactor, BlendOperation, Combine, Compare, Cull, Facing, Pass, Pointing, Sorting,
    Spinning,
};
use crate::error::Error;
use crate::gpu::analyse;

/// `expand`.
pub(crate) fn expand(template: &CompiledTemplate, renderer: &CompiledRenderer) -> String {
    let source = Source::deriving(template)
        .add(files!("shared/billboard", "shared/draw", "shown", "expand"))
        .records(renderer)
        .flag("BY_DISTANCE", renderer.sorting == Sorting::Distance);
    let source = source.constant("UNSEEN", calls::mask(template.unseen));
    match &renderer.geometry {
        Geometry::Billboard(sprite) => source.sprite(sprite).0,
        Geometry::Trail(strip) => source.strip(strip).0,
        Geometry::Beam(ray) => source.beam(ray).add(files!("ray")).0,
        Geometry::Model(figure) => source.figure(figure).0,
        Geometry::Light(at) => source.add(files!("lamp")).number("LAMP_AT", *at).0,
    }
}

/// `measure`, for any but a light.
pub(crate) fn measure(template: &CompiledTemplate, renderer: &CompiledRenderer) -> String {
    expand(template, renderer) + files!("shared/bounds", "measure")
}

/// `scan_blocks` and `scan_table`, as they count what a view shows, `size_draws` and `size_fallback`.
pub(crate) fn cull() -> String {
    Source::new(super::SIMULATION)
        .add(files!(
            "shared/billboard",
            "shared/bounds",
            "shared/draw",
            "scan",
            "cull",
            "size",
            "splat/sift"
        ))
        .0
}

/// `count_digits`, `scan_digits`, `scatter` and `regroup`.
pub(crate) const SORT: &str = files!("shared/pool", "shared/draw", "sort");

/// `inspect_quads`.
pub(crate) fn inspect_quads(renderer: &CompiledRenderer) -> String {
    Source::corners(renderer).add(files!("draw/inspect")).0
}

/// `motes_vertex`, for a host's own pipeline.
pub(crate) fn for_host(renderer: &CompiledRenderer) -> Result<String, Error> {
    let (module, _) = analyse(&Source::corners(renderer).add(files!("draw/host")).0)?;
    renamed(module, |name| format!("motes_{name}")).map_err(Error::Shader)
}

/// `vertex`, `shade`, `shade_tested` and a billboard's `trimmed_vertex`, for one of a look's passes.
/// `scene_samples` is that of the depth that softens it, and `fog` is whether the view can have any.
pub(crate) fn draw(
    renderer: &CompiledRenderer,
    (pass, custom): (&Pass, Option<&str>),
    scene_samples: Option<u32>,
    fog: bool,
) -> String {
    let texel = |index| format!("textureSample(texture_{index}, sampler_{index}, uv)");
    Source::corners(renderer)
        .add(files!("draw/shade"))
        .when(renderer.sprite().is_some(), |source| source.add(files!("draw/trim")))
        .add(&textured(pass, texel))
        .material(renderer, (pass, custom), scene_samples, fog)
        .0
}

/// What splats must know of a view's target.
#[derive(Clone, Copy)]
pub(crate) struct Canvas {
    pub samples: u32,
    pub scene_samples: Option<u32>,
    /// Whether there is a depth attachment, and whether 1 is nearest in it.
    pub depth: Option<bool>,
    pub fog: bool,
    /// The units of the sums in a light of 1.
    pub units: u32,
    /// Whether the target holds just such units, and whether it holds nothing above 1.
    pub rounds: bool,
    pub clamps: bool,
    /// Pixels across the largest splat.
    pub widest: u32,
}

/// `splat`, for a billboard with this one pass.
pub(crate) fn splat(
    template: &CompiledTemplate,
    renderer: &CompiledRenderer,
    pass: &Pass,
    canvas: Canvas,
) -> String {
    let texel = |index| {
        format!(
            "textureSampleGrad(texture_{index}, sampler_{index}, uv, uv_slopes[0], uv_slopes[1])"
        )
    };
    let points = renderer.sprite().is_some_and(|sprite| sprite.points);
    Source(expand(template, renderer))
        .add(files!("draw/corner", "draw/billboard", "splat/sums", "splat/cover", "splat/splat"))
        .add(&textured(pass, texel))
        .material(renderer, (pass, None), canvas.scene_samples, canvas.fog)
        .add(match canvas.scene_samples {
            None => {
                "fn is_occluded(pixel: vec2i, depth: f32, nth: u32) -> bool { return false; }\n"
            }
            Some(_) => files!("splat/occlusion"),
        })
        .number("SAMPLES", canvas.samples)
        .number("SCENE_SAMPLES", canvas.scene_samples.unwrap_or(1))
        .number("UNITS", canvas.units)
        .number("WIDEST", canvas.widest)
        .flag("ROUNDS", canvas.rounds)
        .flag("CLAMPS", canvas.clamps)
        .flag("SOFT", renderer.material.soft.is_some())
        .flag("TESTS_DEPTH", canvas.depth.is_some() && pass.depth_test != Compare::Always)
        .flag("REVERSED_DEPTH", canvas.depth == Some(true))
        .flag("CULLS_BACK", pass.cull == Cull::Back && !points)
        .flag("CULLS_FRONT", pass.cull == Cull::Front && !points)
        .0
}

/// `cover` and `composite`.
pub(crate) fn composite(units: u32) -> String {
    Source::new(files!("shared/billboard", "splat/sums", "splat/composite"))
        .number("UNITS", units)
        .0
}

/// A call for each of a pass's texture layers.
fn textured(pass: &Pass, texel: impl Fn(usize) -> String) -> String {
    let mut colour = "colour".to_owned();
    for (index, layer) in pass.layers.iter().enumerate() {
        let mut texel = texel(index);
        let [u, v] = layer.address.map(|address| address == Address::Border);
        if u || v {
            texel = format!("bordered({texel}, uv, vec2({u}, {v}), {index}u)");
        }
        let combine = match layer.combine {
            Combine::Modulate => "combine_modulate",
            Combine::Replace => "combine_replace",
            Combine::Add => "combine_add",
            Combine::AlphaBlend => "combine_alpha_blend",
        };
        colour = format!("{combine}({colour}, {texel})");
    }
    format!("fn textured(colour: vec4f, uv: vec2f) -> vec4f {{ return {colour}; }}\n")
}

impl Source {
    /// All of a pass but its textures.
    fn material(
        self,
        renderer: &CompiledRenderer,
        (pass, custom): (&Pass, Option<&str>),
        scene_samples: Option<u32>,
        fog: bool,
    ) -> Self {
        use {BlendFactor::*, Compare::*};
        let (test, blend) = (pass.alpha_test.0, pass.blend);
        let (lit, fogged) =
            (pass.lit && !matches!(renderer.geometry, Geometry::Model(_)), fog && pass.fogged);
        let flat = renderer.sprite().is_some_and(|s| !s.blends_frames)
            && !lit
            && !fogged
            && custom.is_none();
        self.add(files!("draw/material"))
            .add(if flat { files!("draw/flat") } else { files!("draw/smooth") })
            .add(&match custom {
                None => "fn customised(colour: vec4f, in: Fragment) -> vec4f { return colour; }\n"
                    .into(),
                Some(custom) => Contract::FRAGMENT.declarations() + files!("draw/custom") + custom,
            })
            .add(match scene_samples {
                None => "fn softened(colour: vec4f, clip: vec4f) -> vec4f { return colour; }\n",
                Some(_) => files!("draw/soft"),
            })
            .when(scene_samples.is_some(), |source| {
                source.depth_texture("SceneDepth", scene_samples != Some(1))
            })
            .flag("PREMULTIPLIED", blend.source == One)
            .flag("BLENDED", blend.target != Zero)
            .flag(
                "ADDS",
                blend.operation != BlendOperation::Min
                    && matches!(blend.target, One | OneMinusSourceColour),
            )
            .flag(
                "MULTIPLIES",
                blend.operation == BlendOperation::Min
                    || matches!(
                        (blend.source, blend.target),
                        (TargetColour, Zero) | (Zero, SourceColour)
                    ),
            )
            .flag("LIT", lit)
            .flag("FOGGED", fogged)
            .flag("FIXED_COLOUR", pass.colour.is_some())
            .flag("POINTS", renderer.sprite().is_some_and(|sprite| sprite.points))
            .flag("POINT_SPRITE", pass.point.sprite)
            .flag("ATTENUATED", pass.point.attenuation.is_some())
            .flag("KEEPS_ALL", test == Always)
            .flag("KEEPS_LESS", matches!(test, Less | LessEqual | NotEqual))
            .flag("KEEPS_EQUAL", matches!(test, Equal | LessEqual | GreaterEqual))
            .flag("KEEPS_GREATER", matches!(test, Greater | GreaterEqual | NotEqual))
    }

    fn strip(self, strip: &CompiledTrail) -> Self {
        self.trail(strip)
            .add(files!("strip"))
            .add(&calls::strip(strip))
            .number("SMOOTHNESS", strip.smoothness)
            .flag("INHERITS_WIDTH", strip.inherit_width)
            .flag("INHERITS_COLOUR", strip.inherit_colour)
            .flag("TILES", strip.tiles)
            .flag("RANDOM_COLOUR", strip.random_colour)
            .flag("FADES", strip.fades)
    }

    fn figure(self, figure: &CompiledModel) -> Self {
        self.add(files!("figure"))
            .add(variants!(POINTING, Pointing: Orientation, Backwards))
            .number("POINTING", figure.pointing as u32)
            .number("FIGURE_AT", figure.at)
            .flag("BY_WIDTH", figure.by_width)
            .flag("LOCAL_AXES", figure.local_axes)
            .flag("COLOURED", figure.coloured)
    }

    fn sprite(self, sprite: &CompiledBillboard) -> Self {
        self.add(files!("facing", "sprite"))
            .add(variants!(FACING, Facing: Motion, Upright, Leaf, AlongDirection, AlongVelocity))
            .add(variants!(FACING, Facing: AlongOrientation, AcrossDirection, AcrossVelocity))
            .number("FACING", sprite.facing as u32)
            .flag("ACCURATE_FACING", sprite.accurate_facing)
            .flag("KEEPS_Z", sprite.keep_z)
            .flag("LOCAL_AXES", sprite.local_axes)
            .flag("MADE_LOCALLY", sprite.made_locally)
            .flag("CULLS", sprite.culls)
            .flag("SPINS_QUAD", sprite.spinning == Some(Spinning::Quad))
    }

    /// What it takes to read a renderer's records.
    fn corners(renderer: &CompiledRenderer) -> Self {
        Self::new(files!(
            "shared/exact",
            "shared/vector",
            "shared/pool",
            "shared/billboard",
            "shared/draw",
            "draw/corner",
            "draw/records"
        ))
        .add(match renderer.geometry {
            Geometry::Billboard(_) => files!("draw/billboard", "draw/quad"),
            Geometry::Model(_) => files!("draw/mesh"),
            _ => files!("draw/joints"),
        })
        .flag(
            "TRANSPOSED",
            matches!(
                renderer.geometry,
                Geometry::Beam(CompiledBeam { transposed: true, .. })
                    | Geometry::Trail(CompiledTrail { transposed: true, .. })
            ),
        )
        .records(renderer)
    }

    /// What the writer and the readers of a renderer's records must agree on.
    fn records(self, renderer: &CompiledRenderer) -> Self {
        let has = |switch: fn(&CompiledBillboard) -> bool| renderer.sprite().is_some_and(switch);
        self.number("RECORD_LENGTH", renderer.record_length())
            .number("QUADS_EACH", renderer.quads_each())
            .flag("SORTED", renderer.sorting != Sorting::None)
            .flag("OWN_AXES", has(|sprite| sprite.own_axes))
            .flag("SHEET", has(|sprite| sprite.sheet))
            .flag("LISTS_CELLS", has(|sprite| sprite.lists_cells))
            .flag("BLENDS_FRAMES", has(|sprite| sprite.blends_frames))
            .flag("HIDES", has(|sprite| sprite.hides))
            .flag("SPINS_TEXTURE", has(|sprite| sprite.spinning == Some(Spinning::Texture)))
    }
}
