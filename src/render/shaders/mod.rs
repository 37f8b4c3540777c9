//! Specialises the kernels that a view runs: expansion, bounds, culling and sorting.

mod draw;

use crate::Error;
use crate::compile::{
    CompiledBeam, CompiledBillboard, CompiledRenderer, CompiledRing, CompiledTemplate,
    CompiledTrail, Geometry,
};
use crate::effect::{RibbonMapping, Sorting, Spinning};
use crate::ops::{Argument, Scalars, renamed, wgsl_mask};
use crate::sim;
use crate::wgsl::{Constants, ShaderVariant};
pub(super) use draw::stays_in_cell;
pub(crate) use draw::{
    DrawConfig, Role, SplatConfig, composite, distortion, draw, fullscreen, splat,
};

/// What `expand` must know of a view's target.
#[derive(Clone, Copy)]
pub(crate) struct ExpandConfig {
    pub culls: bool,
    pub masks: bool,
    /// Whether the target may splat this renderer.
    pub splats: bool,
    pub linear: bool,
    /// Whether the kernel also writes what the view's order needs.
    pub in_order: bool,
}

/// For `expand`.
pub(crate) fn expand(
    template: &CompiledTemplate,
    renderer: &CompiledRenderer,
    config: ExpandConfig,
) -> ShaderVariant {
    let ExpandConfig { culls, masks, splats, linear, in_order } = config;
    geometry(template, renderer)
        .code_with(|constants| renderer.inputs.wgsl(constants))
        .flag("READS_POPULATION", renderer.reads_population())
        .flag("IN_ORDER", in_order)
        .flag("SAME_COLOUR_SPACE", linear == (renderer.billboard.linear != 0))
        .flag("VIEW_CULLS", culls)
        .flag("VIEW_MASKS", masks)
        .flag("MAY_SPLAT", splats)
}

/// For `measure_bounds`, and as the start of any kernel that makes a renderer's geometry.
pub(crate) fn geometry(template: &CompiledTemplate, renderer: &CompiledRenderer) -> ShaderVariant {
    let start =
        if renderer.columns() > 0 { sim::shaders::with_strip } else { sim::shaders::deriving };
    let shader = records(start(template), renderer)
        .flag("BY_DISTANCE", renderer.sorting == Sorting::Distance)
        .constant("UNSEEN", wgsl_mask(template.unseen));
    match &renderer.geometry {
        Geometry::Billboard(billboard) => shader
            .flag("BILLBOARD", true)
            .flag("VECTORS_VARY", billboard.vectors.is_some())
            .code_with(|constants| {
                billboard.vectors.as_ref().map_or(String::new(), |vectors| {
                    let columns =
                        vectors.each_ref().map(|vector| vector.wgsl(constants)).join(", ");
                    particle_function("varying_vectors", "mat2x3f", &format!("mat2x3f({columns})"))
                })
            })
            .number("FACING", billboard.facing as u32)
            .flag("ACCURATE_FACING", billboard.accurate_facing)
            .flag("KEEPS_Z", billboard.keep_z)
            .flag("LOCAL_AXES", billboard.local_axes)
            .flag("MADE_LOCALLY", billboard.made_locally)
            .flag("CULLS", billboard.culls)
            .flag("SPINS_QUAD", billboard.spinning == Some(Spinning::Quad)),
        Geometry::Trail(trail) => trail_geometry(shader, trail)
            .flag("ENDS_WITH_PARTICLE", template.ends_with_particle(trail)),
        Geometry::Beam(beam) => beam_geometry(shader, beam),
        Geometry::Ribbon(ribbon) => shader
            .flag("RIBBON", true)
            .rows("RIBBON_AT", [glam::Vec4::X * ribbon.repeats()])
            .code_with(|constants| {
                particle_function("ribbon_axis", "vec3f", &vector_or_zero(&ribbon.axis, constants))
            }),
        Geometry::Ring(ring) => ring_geometry(shader, ring),
        Geometry::Decal(decal) => shader
            .flag("DECAL", true)
            .number("ALIGNMENT", decal.alignment as u32)
            .rows("DECAL_AT", [glam::Vec4::X * decal.depth]),
        Geometry::Model(model) => shader
            .flag("MODEL", true)
            .rows("MODEL_AT", model.rows)
            .number("POINTING", model.pointing as u32)
            .flag("BY_WIDTH", model.by_width)
            .flag("LOCAL_AXES", model.local_axes)
            .flag("COLOURED", model.coloured),
        Geometry::Light(light) => {
            shader.flag("LIGHT", true).rows("LIGHT_AT", light.rows).code_with(|constants| {
                particle_function("light_range", "f32", &light.range.wgsl(constants))
                    + &particle_function("light_specular", "vec3f", &light.specular.wgsl(constants))
            })
        }
    }
}

fn trail_geometry(shader: ShaderVariant, trail: &CompiledTrail) -> ShaderVariant {
    let has_expressions = !(trail.width.expressions().is_empty()
        && trail.colour.expressions().is_empty()
        && trail.normal.iter().all(|normal| normal.expressions().is_empty()));
    let start = if has_expressions { "put_origin_at_frame();" } else { "" };
    let function = |name: &str, result: &str, value: String| {
        format!("fn {name}(cx: EvalContext) -> {result} {{ {start} return {value}; }}\n")
    };
    shader
        .code_with(|constants| {
            function("trail_width", "f32", trail.width.wgsl(constants))
                + &function("trail_colour", "vec4f", trail.colour.wgsl(constants))
                + &function("trail_normal", "vec3f", vector_or_zero(&trail.normal, constants))
        })
        .number("SMOOTHNESS", trail.smoothness)
        .flag("INHERITS_WIDTH", trail.inherit_width)
        .flag("INHERITS_COLOUR", trail.inherit_colour)
        .flag("TILES", trail.tiles)
        .flag("RANDOM_COLOUR", trail.random_colour)
        .flag("FADES", trail.fades)
        .rows("STRIP_AT", trail.rows)
        .number("SHOWN_NODES", trail.shown_nodes)
        .flag("LIES_FLAT", trail.normal.is_some())
}

fn beam_geometry(shader: ShaderVariant, beam: &CompiledBeam) -> ShaderVariant {
    shader
        .code_with(|constants| {
            let [start, end] = beam
                .ends
                .each_ref()
                .map(|end| Some(format!("instance_point({})", end.as_ref()?.wgsl(constants))));
            let start = start.as_deref().unwrap_or("beam_start(current_frame)");
            particle_function("beam_from", "vec3f", start)
                + &particle_function("beam_to", "vec3f", end.as_deref().unwrap_or("p.position"))
                + &particle_function("beam_width", "f32", &beam.width.wgsl(constants))
                + &particle_function("beam_colour", "vec4f", &beam.colour.wgsl(constants))
        })
        .rows("JAGS_AT", [beam.jags, beam.repeats])
        .number("BEAM_QUADS", beam.quads)
        .number("BRANCH_QUADS", beam.branch_quads())
        .number("BRANCHES", beam.branches)
        .number("BENDS", beam.knots)
        .flag("SHARP", beam.is_sharp)
        .flag("ROUGH", beam.is_rough)
}

fn ring_geometry(shader: ShaderVariant, ring: &CompiledRing) -> ShaderVariant {
    shader.flag("RING", true).number("ALIGNMENT", ring.alignment as u32).code_with(|constants| {
        let values: Vec<_> = ring.arguments().map(|argument| argument.wgsl(constants)).collect();
        let [radii, heights, arc, colours] =
            [0..3, 3..6, 6..8, 8..11].map(|range| values[range].join(", "));
        let fields = format!("vec3f({radii}), vec3f({heights}), vec2f({arc}), array({colours})");
        particle_function("ring_shape", "RingShape", &format!("RingShape({fields})"))
    })
}

fn vector_or_zero(vector: &Option<Scalars>, constants: &mut Constants) -> String {
    vector.as_ref().map_or("vec3f()".into(), |vector| vector.wgsl(constants))
}

/// A WGSL function that gives one of a renderer's values for a particle.
fn particle_function(name: &str, result: &str, value: &str) -> String {
    format!(
        "fn {name}(p: ptr<function, Particle>, cx: EvalContext) -> {result} {{ return {value}; }}\n"
    )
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
    reader(renderer, depth_ranges).flag("LIT_BY_VERTEX", true).flag("FLATTENED", false)
}

fn reader(renderer: &CompiledRenderer, depth_ranges: bool) -> ShaderVariant {
    let (reader, transposed) = match &renderer.geometry {
        Geometry::Trail(trail) => ("JOINTS", trail.transposed),
        Geometry::Beam(beam) => ("JOINTS", beam.transposed),
        Geometry::Ribbon(_) => ("JOINTS", false),
        Geometry::Ring(_) => ("RING", false),
        Geometry::Model(_) | Geometry::Decal(_) => ("MODEL", false),
        Geometry::Billboard(_) | Geometry::Light(_) => ("BILLBOARD", false),
    };
    records(ShaderVariant::default(), renderer)
        .flag("DRAWING", true)
        .flag(reader, true)
        .flag("TRANSPOSED", transposed)
        .flag("FLIPS_V", matches!(&renderer.geometry, Geometry::Beam(beam) if beam.flips_v()))
        .flag("JOINTED", reader == "JOINTS")
        .flag("DEPTH_RANGES", depth_ranges)
}

/// For `join_ribbons`, if the renderer is a ribbon.
pub(crate) fn ribbon_joints(renderer: &CompiledRenderer) -> Option<ShaderVariant> {
    let Geometry::Ribbon(ribbon) = &renderer.geometry else { return None };
    let shader = records(ShaderVariant::default(), renderer);
    Some(
        shader
            .flag("OWN_AXIS", ribbon.axis.is_some())
            .flag("STRETCHES", ribbon.mapping == RibbonMapping::Stretch),
    )
}

/// WGSL with `motes_vertex`, for a host's own pipeline.
pub(crate) fn for_host(renderer: &CompiledRenderer) -> Result<String, Error> {
    let (module, _) = crate::gpu::analyse(&corners(renderer, true).link(&["vertex"])?)?;
    renamed(module, |name| format!("motes_{name}")).map_err(Error::Shader)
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
        .flag("LIGHT_VARIES", renderer.varying_light_row().is_some())
        .number("LIGHT_ROW", renderer.varying_light_row().unwrap_or(0))
        .flag("OWN_AXES", has(|billboard| billboard.own_axes))
        .flag("SHEET", has(|billboard| billboard.sheet))
        .flag("LISTS_CELLS", has(|billboard| billboard.lists_cells))
        .flag("BLENDS_FRAMES", has(|billboard| billboard.blends_frames))
        .flag("HIDES", has(|billboard| billboard.hides))
        .flag("SPINS_TEXTURE", has(|billboard| billboard.spinning == Some(Spinning::Texture)))
}
