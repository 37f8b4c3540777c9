//! Specialises the shaders that a view runs: expansion, bounds, culling, sorting, drawing and splats.

use crate::Error;
use crate::compile::{CompiledBillboard, CompiledRenderer, CompiledTemplate, Geometry};
use crate::effect::{
    Address, BlendFactor, BlendOperation, Combine, Compare, Cull, Filter, Layer, Pass, Sorting,
    Spinning,
};
use crate::ops::{Argument, renamed, wgsl_mask};
use crate::sim;
use crate::wgsl::ShaderVariant;

/// For `expand`, to a target that may cull instances, may splat this renderer, and blends in `linear` light or not.
/// With `in_order`, it also writes what the view's order needs.
pub(crate) fn expand(
    template: &CompiledTemplate,
    renderer: &CompiledRenderer,
    culls: bool,
    splats: bool,
    linear: bool,
    in_order: bool,
) -> ShaderVariant {
    geometry(template, renderer)
        .code(&renderer.inputs.wgsl())
        .flag("IN_ORDER", in_order)
        .flag("SAME_COLOUR_SPACE", linear == (renderer.billboard.linear != 0))
        .flag("VIEW_CULLS", culls)
        .flag("MAY_SPLAT", splats)
}

/// For `measure_bounds`, and as the start of any kernel that makes a renderer's geometry.
pub(crate) fn geometry(template: &CompiledTemplate, renderer: &CompiledRenderer) -> ShaderVariant {
    let start = if renderer.columns() > 0 { sim::shaders::ribbons } else { sim::shaders::deriving };
    let shader = records(start(template), renderer)
        .flag("BY_DISTANCE", renderer.sorting == Sorting::Distance)
        .constant("UNSEEN", wgsl_mask(template.unseen));
    match &renderer.geometry {
        Geometry::Billboard(billboard) => shader
            .flag("BILLBOARD", true)
            .number("FACING", billboard.facing as u32)
            .flag("ACCURATE_FACING", billboard.accurate_facing)
            .flag("KEEPS_Z", billboard.keep_z)
            .flag("LOCAL_AXES", billboard.local_axes)
            .flag("MADE_LOCALLY", billboard.made_locally)
            .flag("CULLS", billboard.culls)
            .flag("SPINS_QUAD", billboard.spinning == Some(Spinning::Quad)),
        Geometry::Trail(trail) => shader
            .code_with(|constants| {
                let (width, colour) = (trail.width.wgsl(constants), trail.colour.wgsl(constants));
                let has_expressions = !(trail.width.expressions().is_empty()
                    && trail.colour.expressions().is_empty());
                let start = if has_expressions { "put_origin_at_frame();" } else { "" };
                format!(
                    "fn trail_width(cx: EvalContext) -> f32 {{ {start} return {width}; }}\n\
                     fn trail_colour(cx: EvalContext) -> vec4f {{ {start} return {colour}; }}\n"
                )
            })
            .number("SMOOTHNESS", trail.smoothness)
            .flag("INHERITS_WIDTH", trail.inherit_width)
            .flag("INHERITS_COLOUR", trail.inherit_colour)
            .flag("TILES", trail.tiles)
            .flag("RANDOM_COLOUR", trail.random_colour)
            .flag("FADES", trail.fades)
            .flag("ENDS_WITH_PARTICLE", template.lingers_for_a_step()),
        Geometry::Beam(_) => shader,
        Geometry::Model(model) => shader
            .flag("MODEL", true)
            .rows("MODEL_AT", model.rows)
            .number("POINTING", model.pointing as u32)
            .flag("BY_WIDTH", model.by_width)
            .flag("LOCAL_AXES", model.local_axes)
            .flag("COLOURED", model.coloured),
        Geometry::Light(rows) => shader.flag("LIGHT", true).rows("LIGHT_AT", *rows),
    }
}

/// For `scan_blocks` and `scan_table`, as they count what a view shows.
pub(crate) fn cull() -> ShaderVariant {
    ShaderVariant::default()
        .flag("CULLING", true)
        .code("fn culled_count(page: u32) -> u32 { return visible_count(page); }\n")
}

/// For `size_draws` and `size_fallback`.
pub(crate) fn sizing() -> ShaderVariant {
    cull().flag("SIZING", true)
}

/// For `regroup`, in a view that is cut into slices or in one that is not.
pub(crate) fn regroup(sliced: bool) -> ShaderVariant {
    ShaderVariant::default().flag("SLICED", sliced)
}

/// For `inspect_quads`, and as the start of any shader that reads a renderer's records. With `depth_ranges`, a draw
/// can leave particles out by their depth.
pub(crate) fn corners(renderer: &CompiledRenderer, depth_ranges: bool) -> ShaderVariant {
    let (reader, transposed) = match &renderer.geometry {
        Geometry::Trail(trail) => ("RIBBON", trail.transposed),
        Geometry::Beam(beam) => ("RIBBON", beam.transposed),
        Geometry::Model(_) => ("MODEL", false),
        Geometry::Billboard(_) | Geometry::Light(_) => ("BILLBOARD", false),
    };
    records(ShaderVariant::default(), renderer)
        .flag("DRAWING", true)
        .flag(reader, true)
        .flag("TRANSPOSED", transposed)
        .flag("JOINTED", reader == "RIBBON")
        .flag("DEPTH_RANGES", depth_ranges)
}

/// WGSL with `motes_vertex`, for a host's own pipeline.
pub(crate) fn for_host(renderer: &CompiledRenderer) -> Result<String, Error> {
    let (module, _) = crate::gpu::analyse(&corners(renderer, true).link(&["vertex"])?)?;
    renamed(module, |name| format!("motes_{name}")).map_err(Error::Shader)
}

/// For `quad_vertex`, a billboard's `trimmed_vertex`, `shade` and `shade_tested`, with one of a renderer's passes.
/// `scene_samples` is that of the depth that softens it, and `fog` is whether the view can have any.
pub(crate) fn draw(
    renderer: &CompiledRenderer,
    pass: (&Pass, Option<&str>),
    scene_samples: Option<u32>,
    fog: bool,
    depth_ranges: bool,
) -> ShaderVariant {
    let in_branch = pass.1.is_some_and(|code| code.contains("custom_texel_in_branch("));
    let shader = corners(renderer, depth_ranges).flag("SAMPLES_IN_BRANCH", in_branch);
    material(
        shader.code(&textured(renderer, pass.0, in_branch)),
        renderer,
        pass,
        scene_samples,
        fog,
    )
}

/// What splats must know of a view's target.
#[derive(Clone, Copy)]
pub(crate) struct SplatConfig {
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

/// For `splat`, with a billboard that has this one pass.
pub(crate) fn splat(
    template: &CompiledTemplate,
    renderer: &CompiledRenderer,
    pass: &Pass,
    config: SplatConfig,
) -> ShaderVariant {
    let points = renderer.billboard().is_some_and(|billboard| billboard.points);
    let shader = geometry(template, renderer).code(&textured(renderer, pass, true));
    material(shader, renderer, (pass, None), config.scene_samples, config.fog)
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
pub(super) fn stays_in_cell(renderer: &CompiledRenderer, layer: &Layer) -> bool {
    !layer.raw && renderer.billboard().is_some_and(|billboard| billboard.sheet && !billboard.points)
}

/// A call for each of a pass's texture layers. With `explicit_slopes`, the sampler takes no derivatives itself.
fn textured(renderer: &CompiledRenderer, pass: &Pass, explicit_slopes: bool) -> String {
    let mut colour = "colour".to_owned();
    for (index, layer) in pass.layers.iter().enumerate() {
        let texture = format!("texture_{index}, sampler_{index}");
        let mut texel = if stays_in_cell(renderer, layer) {
            let (mipmaps, blends) =
                (layer.mipmaps.is_some(), layer.mipmaps == Some(Filter::Linear));
            format!("sample_cell({texture}, at, {mipmaps}, {blends})")
        } else if explicit_slopes {
            format!("textureSampleGrad({texture}, at.uv, at.slopes[0], at.slopes[1])")
        } else {
            format!("textureSample({texture}, at.uv)")
        };
        let [u, v] = layer.address.map(|address| address == Address::Border);
        if u || v {
            texel = format!("bordered({texel}, at.uv, vec2({u}, {v}), {index}u)");
        }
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
    scene_samples: Option<u32>,
    fog: bool,
) -> ShaderVariant {
    use {BlendFactor::*, Compare::*};
    let (test, blend) = (pass.alpha_test.0, pass.blend);
    let (lit, fogged) =
        (pass.lit && !matches!(renderer.geometry, Geometry::Model(_)), fog && pass.fogged);
    let flat = renderer.billboard().is_some_and(|s| !s.blends_frames)
        && !lit
        && !fogged
        && custom.is_none();
    let passes_inputs = custom.is_some() && renderer.inputs.rows() > 0;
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

/// Adds what the writer and the readers of a renderer's records must agree on.
fn records(shader: ShaderVariant, renderer: &CompiledRenderer) -> ShaderVariant {
    let has = |switch: fn(&CompiledBillboard) -> bool| renderer.billboard().is_some_and(switch);
    shader
        .number("RECORD_LENGTH", renderer.record_length())
        .number("QUADS_EACH", renderer.quads_each())
        .flag("HAS_TIME", renderer.reads_time())
        .flag("HAS_INPUTS", renderer.inputs.rows() > 0)
        .number("INPUT_ROWS", renderer.inputs.rows())
        .flag("OWN_AXES", has(|billboard| billboard.own_axes))
        .flag("SHEET", has(|billboard| billboard.sheet))
        .flag("LISTS_CELLS", has(|billboard| billboard.lists_cells))
        .flag("BLENDS_FRAMES", has(|billboard| billboard.blends_frames))
        .flag("HIDES", has(|billboard| billboard.hides))
        .flag("SPINS_TEXTURE", has(|billboard| billboard.spinning == Some(Spinning::Texture)))
}
