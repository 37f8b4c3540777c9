//! Puts shaders together: WGSL files, the constants that specialise them, and lists of calls.

use std::fmt::Display;

use super::{calls, gates};
use crate::compile::{
    Blow, Body, Bound, Counting, Deed, Felt, Figure, Form, Geometry, Law, Layout, Look, NONE,
    Order, Program, Ray, Relation, Sprite, Stage, Strip, Subject,
};
use crate::effect::{
    Address, Anchor, BlendFactor, Clock, Combine, Compare, Cycle, Facing, Inherited, Pass,
    Pointing, Response, Sampling, Sorting, Space, Spinning, StepOrder,
};
use crate::limits;

/// Files of `shaders/`, one after another.
macro_rules! files {
    ($($name:literal),*) => {
        concat!($(include_str!(concat!("../../shaders/", $name, ".wgsl"))),*)
    };
}

const SIMULATION: &str = files!(
    "shared/exact",
    "shared/random",
    "shared/value",
    "shared/vector",
    "shared/frame",
    "shared/pool",
    "shared/state",
    "shared/tables"
);
const PARTICLES: &str = files!("particle", "columns");
const FIELDS: &str = files!("fields", "forces");

/// Constants for some variants of an enum: `FORM, Form: Fixed` gives `FORM_FIXED`.
macro_rules! variants {
    ($prefix:ident, $enum:ident: $($variant:ident),*) => {
        &[$(variant(stringify!($prefix), stringify!($variant), $enum::$variant as u32)),*].concat()
    };
}

fn variant(prefix: &str, name: &str, number: u32) -> String {
    format!("const {prefix}_{} = {number}u;\n", in_words(name).to_uppercase())
}

/// `EmitFirst` becomes `Emit_First`.
pub(super) fn in_words(name: &str) -> String {
    let spelt = |(at, c): (usize, char)| {
        format!("{}{c}", if at > 0 && c.is_uppercase() { "_" } else { "" })
    };
    name.char_indices().map(spelt).collect()
}

/// `scan_blocks`, `scan_table`, `plan`, `list`, `size_dispatches` and `size_draws`.
pub(crate) fn planning() -> String {
    Source::owners()
        .add(files!("scan", "plan", "list"))
        .number("MAX_EMITTERS", limits::PARTS as u32)
        .0
}

/// `enlist`, `relink`, `escort`, `govern`, `judge`, `obey` and `collect`.
pub(crate) fn governing() -> String {
    Source::owners()
        .add(files!("shared/events", "shared/beacons", "grid", "escort", "govern", "judge"))
        .number("CROWD", limits::CROWD)
        .number("CARRIED_STEPS", limits::CARRIED_STEPS)
        .add(variants!(SPACE, Space: Local))
        .add(variants!(RELATION, Relation: Absent, Below, Above, At))
        .add(variants!(SUBJECT, Subject: Template, Either, Emptiness))
        .add(variants!(DEED, Deed: Spawn, Emitter, Affector, Trigger, Template))
        .0
}

/// `emit`.
pub(crate) fn emit(program: &Program) -> String {
    Source::technique(program)
        .add(files!("shared/events", "shapes", "launch", "turning", "bequest", "emit"))
        .add(&calls::birth(program, true))
        .flag("HAS_CARRIERS", program.capacity.carriers > 0)
        .flag("HAS_INLETS", program.inlets() > 0)
        .number("AT_EVENT", Order::AT_EVENT)
        .add(variants!(SAMPLING, Sampling: Edges))
        .add(
            variants!(INHERITED, Inherited: Position, Normal, Velocity, ScaledVelocity, Life, Mass),
        )
        .add(variants!(INHERITED, Inherited: Orientation, Cell, Colour, Width, Height, Depth))
        .0
}

/// `update`, `close_ranks` and `pace_carriers`; and where they are needed, `publish`, `act`,
/// `line_up`, `pull_chains` and `align_all`.
pub(crate) fn update(program: &Program) -> String {
    let any = |wanted: fn(&Stage) -> bool| program.calls().any(|call| wanted(&call.stage));
    let (sights, watches) = (program.sights, program.triggers.watch_particles());
    let collides = !program.colliders.1.is_empty() || any(|s| matches!(s, Stage::Rebound { .. }));
    Source::technique(program)
        .add(files!("motion", "steering", "turning", "update"))
        .flag("CLEARS", program.clears)
        .flag("WATCHES", watches)
        .add(&gates::collide(program))
        .add(&gates::triggers(program))
        .add(&calls::fields(program))
        .add(&calls::step(program, true))
        .when(!program.fields.is_empty(), Source::fields)
        .when(any(|stage| matches!(stage, Stage::Turbulence { .. })), |source| {
            source.add(files!("noise"))
        })
        .when(collides, |source| {
            source
                .add(files!("colliders"))
                .add(variants!(BODY, Body: Plane, Sphere, Box))
                .add(variants!(RESPONSE, Response: Bounce, Flow))
        })
        .when(watches, |source| {
            source
                .add(files!("shared/events", "watch", "act"))
                .add(variants!(RELATION, Relation: Below, Above, At))
        })
        .when(sights.beacons() || sights.reads, |source| {
            source
                .add(files!("shared/beacons", "publish", "crowd"))
                .number("GRID_AT", sights.grid.unwrap_or(0))
                .number("CROWD", limits::CROWD)
                .add(variants!(BLOW, Blow: Elastic, Angled))
        })
        .when(sights.chained, |source| source.add(files!("chain")).add(&gates::chains(program)))
        .0
}

/// `nudge`.
pub(crate) fn nudge() -> String {
    Source::particles(&Layout::default())
        .fields()
        .add(files!("nudge"))
        .number("CONSTANTS", 1)
        .number("VELOCITY_SCALE_AT", 0)
        .number("WORLD_FIELDS", limits::WORLD_FIELDS as u32)
        .0
}

/// `lay_trails`.
pub(crate) fn lay_trails(program: &Program) -> String {
    let source = Source::deriving(program).add(files!("lay"));
    let source = program.trail().into_iter().fold(source, Source::trail);
    program.beam().into_iter().fold(source, Source::beam).0
}

/// `inspect`.
pub(crate) fn inspect(program: &Program) -> String {
    Source::deriving(program).add(files!("inspect")).0
}

/// `expand`.
pub(crate) fn expand(program: &Program, look: &Look) -> String {
    let source = Source::deriving(program)
        .add(files!("shared/billboard", "expand"))
        .records(look)
        .flag("BY_DISTANCE", look.sorting == Sorting::Distance);
    let source = source.constant("UNSEEN", calls::mask(program.unseen));
    match &look.geometry {
        Geometry::Sprite(sprite) => source.sprite(sprite).0,
        Geometry::Strip(strip) => source.strip(strip).0,
        Geometry::Ray(ray) => source.beam(ray).add(files!("ray")).0,
        Geometry::Figure(figure) => source.figure(figure).0,
        Geometry::Lamp(at) => source.add(files!("lamp")).number("LAMP_AT", *at).0,
    }
}

/// `count_digits`, `scan_digits` and `scatter`.
pub(crate) const SORT: &str = files!("shared/pool", "sort");

/// `inspect_quads`.
pub(crate) fn inspect_quads(look: &Look) -> String {
    Source::corners(look).add(files!("draw/inspect")).0
}

/// `vertex`, `shade` and `shade_tested`. `scene_samples` is that of the depth that softens it.
pub(crate) fn draw(look: &Look, pass: &Pass, scene_samples: Option<u32>) -> String {
    use Compare::*;
    let (test, flat) = (pass.alpha_test.0, look.sprite().is_some_and(|s| !s.blends_frames));
    Source::corners(look)
        .add(files!("draw/shade"))
        .add(if flat { files!("draw/flat") } else { files!("draw/smooth") })
        .add(&textured(pass))
        .add(match scene_samples {
            None => "fn softened(colour: vec4f, clip: vec4f) -> vec4f { return colour; }\n",
            Some(_) => files!("draw/soft"),
        })
        .when(scene_samples.is_some(), |source| {
            let kind =
                if scene_samples == Some(1) { "texture_2d" } else { "texture_multisampled_2d" };
            source
                .add(&format!("alias SceneDepth = {kind}<f32>;\n"))
                .flag("PREMULTIPLIED", pass.blend.source == BlendFactor::One)
        })
        .flag("FIXED_COLOUR", pass.colour.is_some())
        .flag("POINTS", look.sprite().is_some_and(|sprite| sprite.points))
        .flag("POINT_SPRITE", pass.point.sprite)
        .flag("ATTENUATED", pass.point.attenuation.is_some())
        .flag("KEEPS_LESS", matches!(test, Less | LessEqual | NotEqual))
        .flag("KEEPS_EQUAL", matches!(test, Equal | LessEqual | GreaterEqual))
        .flag("KEEPS_GREATER", matches!(test, Greater | GreaterEqual | NotEqual))
        .0
}

/// A call for each of a pass's texture layers.
fn textured(pass: &Pass) -> String {
    let mut colour = "colour".to_owned();
    for (index, layer) in pass.layers.iter().enumerate() {
        let mut texel = format!("textureSample(texture_{index}, sampler_{index}, uv)");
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

/// Length of the array that a technique's constants are bound as.
pub(super) fn constant_count(program: &Program) -> usize {
    program.constants.len().next_power_of_two().max(64)
}

struct Source(String);

impl Source {
    fn new(text: &str) -> Self {
        Self(text.to_owned())
    }

    fn add(self, text: &str) -> Self {
        Self(self.0 + text)
    }

    fn when(self, needed: bool, more: impl FnOnce(Self) -> Self) -> Self {
        if needed { more(self) } else { self }
    }

    fn flag(self, name: &str, value: bool) -> Self {
        self.constant(name, value)
    }

    fn number(self, name: &str, value: u32) -> Self {
        self.constant(name, format_args!("{value}u"))
    }

    fn constant(self, name: &str, value: impl Display) -> Self {
        self.add(&format!("const {name} = {value};\n"))
    }

    /// What the kernels that serve every effect start from.
    fn owners() -> Self {
        Self::new(SIMULATION)
            .add(files!("shared/planning", "schedule"))
            .number("BIRTHS_PER_STEP", limits::BIRTHS_PER_STEP)
            .add(variants!(FORM, Form: Absent, Fixed, Random, Linear, Spline, Sine, Square))
            .add(variants!(CLOCK, Clock: System, Random))
            .add(variants!(COUNTING, Counting: Burst, Distance, LaggedRate, LaggedBurst, SingleBurst))
    }

    /// What it takes to load and store particles.
    fn particles(layout: &Layout) -> Self {
        let source = Self::new(SIMULATION)
            .add(PARTICLES)
            .add(variants!(SPACE, Space: World, Local))
            .add(variants!(ORDER, StepOrder: Timed, EmitFirst, EmitLast));
        let columns = layout.optional_columns().into_iter();
        columns.fold(source, |source, (name, place)| source.number(name, place.unwrap_or(NONE)))
    }

    /// What every kernel of one technique starts from.
    fn technique(program: &Program) -> Self {
        Self::particles(&program.layout)
            .add(files!("appearance"))
            .number("CONSTANTS", constant_count(program) as u32)
            .number("COLUMNS", program.layout.columns())
            .number("SPACE", program.space as u32)
            .number("ORDER", program.order as u32)
            .number("VELOCITY_SCALE_AT", program.velocity_scale.unwrap_or(0))
            .number("TRAIL_AT", program.trail().map_or(0, |strip| strip.at))
            .flag("LINGERS", program.trail().is_some_and(|strip| strip.lingers))
            .add(variants!(CYCLE, Cycle: Bounce, Random))
            .flag("GOVERNED", program.is_governed())
            .flag("RANKED", program.ranked())
    }

    /// The same, for a kernel that needs whole particles.
    fn deriving(program: &Program) -> Self {
        Self::technique(program)
            .add(files!("derive"))
            .add(&calls::birth(program, false))
            .add(&calls::step(program, false))
    }

    fn fields(self) -> Self {
        self.add(FIELDS).number("INTEGRAL_PIECES", Felt::INTEGRAL_PIECES)
            .add(variants!(LAW, Law: Gravity, Wind, Cyclone, Rotation, Shake, Walk, Drag, Attractor, Curl))
            .add(variants!(BOUND, Bound: None, Sphere, Box, Cylinder))
            .add(variants!(ANCHOR, Anchor: World, Instance))
    }

    fn trail(self, strip: &Strip) -> Self {
        self.add(files!("trail")).number("NODES", strip.nodes)
    }

    fn strip(self, strip: &Strip) -> Self {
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

    fn beam(self, ray: &Ray) -> Self {
        self.add(files!("beam"))
            .number("BEAM_AT", ray.at)
            .number("KNOTS", ray.knots)
            .flag("JUMPS", ray.jumps)
    }

    fn figure(self, figure: &Figure) -> Self {
        self.add(files!("figure"))
            .add(variants!(POINTING, Pointing: Orientation, Backwards))
            .number("POINTING", figure.pointing as u32)
            .number("FIGURE_AT", figure.at)
            .flag("BY_WIDTH", figure.by_width)
            .flag("LOCAL_AXES", figure.local_axes)
            .flag("COLOURED", figure.coloured)
    }

    fn sprite(self, sprite: &Sprite) -> Self {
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
    fn corners(look: &Look) -> Self {
        Self::new(files!("shared/exact", "shared/pool", "shared/billboard", "draw/corner"))
            .add(match look.geometry {
                Geometry::Sprite(_) => files!("draw/quad"),
                Geometry::Figure(_) => files!("shared/vector", "draw/mesh"),
                _ => files!("draw/joints"),
            })
            .flag(
                "TRANSPOSED",
                matches!(
                    look.geometry,
                    Geometry::Ray(Ray { transposed: true, .. })
                        | Geometry::Strip(Strip { transposed: true, .. })
                ),
            )
            .records(look)
    }

    /// What the writer and the readers of a renderer's records must agree on.
    fn records(self, look: &Look) -> Self {
        let has = |switch: fn(&Sprite) -> bool| look.sprite().is_some_and(switch);
        self.number("RECORD_LENGTH", look.record_length())
            .number("QUADS_EACH", look.quads_each())
            .flag("SORTED", look.sorting != Sorting::None)
            .flag("OWN_AXES", has(|sprite| sprite.own_axes))
            .flag("SHEET", has(|sprite| sprite.sheet))
            .flag("LISTS_CELLS", has(|sprite| sprite.lists_cells))
            .flag("BLENDS_FRAMES", has(|sprite| sprite.blends_frames))
            .flag("HIDES", has(|sprite| sprite.hides))
            .flag("SPINS_TEXTURE", has(|sprite| sprite.spinning == Some(Spinning::Texture)))
    }
}
