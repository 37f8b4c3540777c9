//! Specialises the shaders that shade particles: draws, splats and distortion.

use super::{geometry, reader};
use crate::compile::{CompiledRenderer, CompiledTemplate, Geometry};
use crate::effect::{
    Address, BlendFactor, BlendOperation, Combine, Compare, Cull, Filter, Layer, Modifier, Pass,
};
use crate::render::outline::outlined_layer;
use crate::render::target::Output;
use crate::wgsl::ShaderVariant;

/// What a draw must know of a view's target.
#[derive(Clone, Copy, Default)]
pub(crate) struct DrawConfig {
    pub output: Output,
    /// The samples of the scene's depth, if the draw reads that.
    pub scene_samples: Option<u32>,
    pub multisampled: bool,
    pub fog: bool,
    pub depth_ranges: bool,
    pub cascades: bool,
    pub linear: bool,
    /// Whether the target holds nothing above 1.
    pub clamps: bool,
    pub role: Role,
}

/// A draw's part in a view that can reduce its resolution.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Role {
    /// It has none, and draws every pixel.
    #[default]
    Plain,
    /// It draws the large soft quads at the reduced resolution.
    Reduced,
    /// It marks the pixels of the others.
    Marks,
    /// It draws all quads at full resolution, in the marked pixels.
    Redraws,
}

impl DrawConfig {
    /// Whether a pass is lit. Only a colour needs that.
    pub fn lights(self, renderer: &CompiledRenderer, pass: &Pass) -> bool {
        self.output == Output::Colour && renderer.lights(pass) && !renderer.material.distorts()
    }
}

/// For the entry points of `shade.wgsl` and a billboard's `trimmed_vertex`, with one of a renderer's passes and its custom code.
pub(crate) fn draw(
    renderer: &CompiledRenderer,
    (pass, custom): (&Pass, Option<&str>),
    config: DrawConfig,
) -> ShaderVariant {
    let calls = |function: &str| custom.is_some_and(|code| code.contains(function));
    let in_branch = calls("custom_texel_in_branch(");
    let shader = reader(renderer, config.depth_ranges)
        .flag("LIT_BY_VERTEX", false)
        .flag("FLATTENED", renderer.is_decal() && config.scene_samples.is_none())
        .flag("PROJECTED", renderer.is_decal() && config.scene_samples.is_some())
        .flag("SCENE_LIGHTS", true)
        .flag("CASCADES", config.cascades && config.lights(renderer, pass))
        .flag("SAMPLES_IN_BRANCH", in_branch)
        .flag("SAMPLES_LAYERS", calls("custom_layer_texel("))
        .flag(
            "DITHERS",
            renderer.has_modifier(|modifier| matches!(modifier, Modifier::CastShadow(_))),
        )
        .flag("IN_SHADOW_MAP", config.output == Output::ShadowDepth)
        .flag("DISPLACED", renderer.is_displaced())
        .flag("OUTLINED", config.output == Output::Colour && outlined_layer(renderer).is_some())
        .flag("MULTISAMPLED", config.multisampled)
        .flag("IS_REDUCIBLE", config.role != Role::Plain && renderer.is_reducible())
        .flag("DRAWS_REDUCED", config.role == Role::Reduced)
        .flag("CLAMPS_REDUCED", config.role == Role::Reduced && config.clamps)
        .flag("DRAWS_MARKS", config.role == Role::Marks)
        .flag("REDRAWS", config.role == Role::Redraws)
        .flag(
            "SAME_COLOUR_SPACE",
            renderer.is_modified() && config.linear == (renderer.billboard.linear != 0),
        )
        .code(&textured(renderer, pass, in_branch || renderer.is_modified()))
        .code(&one_layer(renderer, pass))
        .code(&renderer.modifiers.wgsl());
    material(shader, renderer, (pass, custom), config)
}

/// For the entry points of `distortion.wgsl`.
pub(crate) fn distortion(scene_samples: Option<u32>, has_alpha: bool) -> ShaderVariant {
    fullscreen(scene_samples).flag("HAS_ALPHA", has_alpha)
}

/// For the entry points of `upsample.wgsl`, and as the start of any full-screen pass that may read the scene's depth.
pub(crate) fn fullscreen(scene_samples: Option<u32>) -> ShaderVariant {
    ShaderVariant::default()
        .flag("DRAWING", true)
        .flag("SCENE_DEPTH", scene_samples.is_some())
        .flag("MULTISAMPLED_DEPTH", scene_samples > Some(1))
        .number("SCENE_SAMPLES", scene_samples.unwrap_or(1))
}

/// What splats must know of a view's target.
#[derive(Clone, Copy)]
pub(crate) struct SplatConfig {
    pub samples: u32,
    pub scene_samples: Option<u32>,
    /// Whether there is a depth attachment, and whether 1 is nearest in it.
    pub depth: Option<bool>,
    pub fog: bool,
    pub masks: bool,
    /// The units of the sums in a light of 1.
    pub units: u32,
    /// Whether the target holds just such units, and whether it holds nothing above 1.
    pub rounds: bool,
    pub clamps: bool,
    /// Pixels across the largest splat.
    pub widest: u32,
}

/// For `splat`, with a billboard that has this one pass.
pub(crate) fn splat(
    template: &CompiledTemplate,
    renderer: &CompiledRenderer,
    pass: &Pass,
    config: SplatConfig,
) -> ShaderVariant {
    let points = renderer.billboard().is_some_and(|billboard| billboard.points);
    let shader = geometry(template, renderer).code(&textured(renderer, pass, true));
    let draw = DrawConfig {
        scene_samples: config.scene_samples,
        fog: config.fog,
        ..DrawConfig::default()
    };
    material(shader, renderer, (pass, None), draw)
        .flag("SCENE_LIGHTS", false)
        .flag("VIEW_MASKS", config.masks)
        .number("SAMPLES", config.samples)
        .number("SCENE_SAMPLES", config.scene_samples.unwrap_or(1))
        .number("UNITS", config.units)
        .number("WIDEST", config.widest)
        .flag("ROUNDS", config.rounds)
        .flag("CLAMPS", config.clamps)
        .flag("SOFT", renderer.material.soft.is_some())
        .flag("TESTS_DEPTH", config.depth.is_some() && pass.depth_test != Compare::Always)
        .flag("REVERSED_DEPTH", config.depth == Some(true))
        .flag("CULLS_BACK", pass.cull == Cull::Back && !points)
        .flag("CULLS_FRONT", pass.cull == Cull::Front && !points)
}

/// For `fullscreen_vertex` and `composite`.
pub(crate) fn composite(units: u32) -> ShaderVariant {
    ShaderVariant::default().flag("DRAWING", true).number("UNITS", units)
}

/// Whether a layer is sampled only within the particle's cell of a sheet.
pub(in crate::render) fn stays_in_cell(renderer: &CompiledRenderer, layer: &Layer) -> bool {
    !layer.raw && renderer.billboard().is_some_and(|billboard| billboard.sheet && !billboard.points)
}

/// The WGSL that samples the `index`-th layer at `at`. With `explicit_slopes`, the sampler takes no derivatives itself.
fn texel(
    renderer: &CompiledRenderer,
    layer: &Layer,
    index: usize,
    explicit_slopes: bool,
) -> String {
    let texture = format!("texture_{index}, sampler_{index}");
    let mut texel = if explicit_slopes {
        format!("textureSampleGrad({texture}, at.uv, at.slopes[0], at.slopes[1])")
    } else {
        format!("textureSample({texture}, at.uv)")
    };
    if stays_in_cell(renderer, layer) {
        let (mipmaps, blends) = (layer.mipmaps.is_some(), layer.mipmaps == Some(Filter::Linear));
        texel = format!("within_cell({texel}, {texture}, at, {mipmaps}, {blends})");
    }
    let [u, v] = layer.address.map(|address| address == Address::Border);
    if u || v { format!("bordered({texel}, at.uv, vec2({u}, {v}), {index}u)") } else { texel }
}

/// A function that samples one of a pass's layers, or after those one of the modifiers' textures, by its number.
fn one_layer(renderer: &CompiledRenderer, pass: &Pass) -> String {
    let layers =
        pass.layers.iter().enumerate().map(|(index, layer)| texel(renderer, layer, index, true));
    let maps = (0..renderer.modifiers.maps.len())
        .map(|nth| format!("sample_at(map_{nth}, map_sampler_{nth}, at)"));
    let cases: String = layers
        .chain(maps)
        .enumerate()
        .map(|(nth, texel)| format!("if layer == {nth}u {{ return {texel}; }}\n"))
        .collect();
    format!("fn one_layer(layer: u32, at: Lookup) -> vec4f {{\n{cases}return vec4f(1.0);\n}}\n")
}

/// A function that combines all of a pass's layers.
fn textured(renderer: &CompiledRenderer, pass: &Pass, explicit_slopes: bool) -> String {
    let mut colour = "colour".to_owned();
    for (index, layer) in pass.layers.iter().enumerate() {
        let texel = texel(renderer, layer, index, explicit_slopes);
        let combine = match layer.combine {
            Combine::Modulate => "combine_modulate",
            Combine::Replace => "combine_replace",
            Combine::Add => "combine_add",
            Combine::AlphaBlend => "combine_alpha_blend",
        };
        colour = format!("{combine}({colour}, {texel})");
    }
    format!("fn textured(colour: vec4f, at: Lookup) -> vec4f {{ return {colour}; }}\n")
}

/// Adds all of a pass but its textures.
fn material(
    shader: ShaderVariant,
    renderer: &CompiledRenderer,
    (pass, custom): (&Pass, Option<&str>),
    config: DrawConfig,
) -> ShaderVariant {
    use {BlendFactor::*, Compare::*};
    let (test, blend, scene_samples) = (pass.alpha_test.0, pass.blend, config.scene_samples);
    let (lit, fogged) = (config.lights(renderer, pass), config.fog && pass.fogged);
    let has_code = custom.is_some() || renderer.is_modified();
    let flat =
        renderer.billboard().is_some_and(|s| !s.blends_frames) && !lit && !fogged && !has_code;
    let passes_inputs =
        (has_code && renderer.inputs.rows() > 0) || renderer.varying_light_row().is_some();
    let is_solid = renderer.mesh().is_some();
    let [wraps_u, wraps_v] = pass
        .layers
        .first()
        .map_or([false; 2], |layer| layer.address.map(|address| address == Address::Wrap));
    let needs_tangents = |modifier: &Modifier| {
        matches!(modifier, Modifier::NormalMap(_) | Modifier::SixWay(_) | Modifier::Distort(_))
    };
    let shader = match custom {
        Some(code) => shader.verbatim(code),
        None => shader,
    };
    shader
        .flag("FLAT", flat)
        .flag("FULL", !flat && !passes_inputs)
        .flag("PASSES_INPUTS", passes_inputs)
        .flag("CUSTOM", custom.is_some())
        .flag("SCENE_DEPTH", scene_samples.is_some())
        .flag("MULTISAMPLED_DEPTH", scene_samples.is_some_and(|samples| samples > 1))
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
        .flag(
            "FADES_SOFTLY",
            scene_samples.is_some() && renderer.material.soft.is_some() && !renderer.is_decal(),
        )
        .flag("MODIFIED", renderer.is_modified())
        .flag("NEEDS_TANGENTS", renderer.has_modifier(needs_tangents))
        .flag("SIX_WAY", renderer.has_modifier(|modifier| matches!(modifier, Modifier::SixWay(_))))
        .constant("WRAPS_IN_CELL", format_args!("vec2({wraps_u}, {wraps_v})"))
        .flag("HAS_NORMALS", is_solid || matches!(renderer.geometry, Geometry::Ring(_)))
        .flag("SOLID", is_solid)
        .flag("MESH", matches!(renderer.geometry, Geometry::Model(_)))
        .flag("LIT", lit)
        .flag("FOGGED", fogged)
        .flag("FIXED_COLOUR", pass.colour.is_some())
        .flag("POINTS", renderer.billboard().is_some_and(|billboard| billboard.points))
        .flag("POINT_SPRITE", pass.point.sprite)
        .flag("ATTENUATED", pass.point.attenuation.is_some())
        .flag("KEEPS_ALL", test == Always)
        .flag("KEEPS_LESS", matches!(test, Less | LessEqual | NotEqual))
        .flag("KEEPS_EQUAL", matches!(test, Equal | LessEqual | GreaterEqual))
        .flag("KEEPS_GREATER", matches!(test, Greater | GreaterEqual | NotEqual))
}
