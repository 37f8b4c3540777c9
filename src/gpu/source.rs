//! Puts shaders together: WGSL files, the constants that specialise them, and lists of calls.

use std::fmt::Display;

use super::calls;
use crate::compile::{Form, Look, NONE, Program};
use crate::effect::{
    Address, Combine, Compare, Counting, Facing, Pass, Sorting, Space, Spinning, StepOrder,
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
    "shared/tables"
);
const STAGES: &str = files!("particle", "columns", "shapes", "launch", "motion", "appearance");
const QUADS: &str = files!("shared/exact", "shared/pool", "shared/billboard", "quad");

/// `scan_blocks`, `scan_table`, `plan`, `list`, `size_dispatches` and `size_draws`.
pub(crate) fn planning() -> String {
    Source::new(SIMULATION)
        .add(files!("scan", "schedule", "plan", "list"))
        .number("MAX_EMITTERS", limits::PARTS as u32)
        .number("BIRTHS_PER_STEP", limits::BIRTHS_PER_STEP)
        .number("FORM_ABSENT", Form::Absent as u32)
        .number("FORM_FIXED", Form::Fixed as u32)
        .number("FORM_RANDOM", Form::Random as u32)
        .number("FORM_LINEAR", Form::Linear as u32)
        .number("FORM_SPLINE", Form::Spline as u32)
        .number("FORM_SINE", Form::Sine as u32)
        .number("FORM_SQUARE", Form::Square as u32)
        .number("COUNTING_PRORATED", Counting::Prorated as u32)
        .number("COUNTING_LAGGED", Counting::Lagged as u32)
        .number("COUNTING_BURST", Counting::Burst as u32)
        .number("COUNTING_SINGLE_BURST", Counting::SingleBurst as u32)
        .0
}

/// `emit`.
pub(crate) fn emit(program: &Program) -> String {
    Source::technique(program)
        .add(files!("emit"))
        .add(&calls::birth(program, true))
        .flag("HAS_CARRIERS", program.carriers > 0)
        .0
}

/// `update` and `close_ranks`.
pub(crate) fn update(program: &Program) -> String {
    Source::technique(program).add(files!("update")).add(&calls::step(program, true)).0
}

/// `inspect`.
pub(crate) fn inspect(program: &Program) -> String {
    Source::deriving(program).add(files!("inspect")).0
}

/// `expand`.
pub(crate) fn expand(program: &Program, look: &Look) -> String {
    Source::deriving(program)
        .add(files!("shared/billboard", "expand"))
        .records(look)
        .number("SORTING_DISTANCE", Sorting::Distance as u32)
        .number("FACING", look.renderer.facing as u32)
        .number("FACING_ALONG_DIRECTION", Facing::AlongDirection as u32)
        .number("FACING_ALONG_VELOCITY", Facing::AlongVelocity as u32)
        .number("FACING_ACROSS_DIRECTION", Facing::AcrossDirection as u32)
        .number("FACING_ACROSS_VELOCITY", Facing::AcrossVelocity as u32)
        .flag("ACCURATE_FACING", look.renderer.accurate_facing)
        .flag("SPINS_QUAD", look.spinning == Some(Spinning::Quad))
        .0
}

/// `count_digits`, `scan_digits` and `scatter`.
pub(crate) const SORT: &str = files!("shared/pool", "sort");

/// `inspect_quads`.
pub(crate) fn inspect_quads(look: &Look) -> String {
    Source::new(QUADS).add(files!("inspect_quads")).records(look).0
}

/// `vertex`, `shade` and `shade_tested`.
pub(crate) fn draw(look: &Look, pass: &Pass) -> String {
    use Compare::*;
    let test = pass.alpha_test.0;
    Source::new(QUADS)
        .add(files!("draw"))
        .add(&textured(pass))
        .records(look)
        .flag("FIXED_COLOUR", pass.colour.is_some())
        .flag("POINTS", look.renderer.points)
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

    fn flag(self, name: &str, value: bool) -> Self {
        self.constant(name, value)
    }

    fn number(self, name: &str, value: u32) -> Self {
        self.constant(name, format_args!("{value}u"))
    }

    fn constant(self, name: &str, value: impl Display) -> Self {
        self.add(&format!("const {name} = {value};\n"))
    }

    /// What every kernel of a technique starts from.
    fn technique(program: &Program) -> Self {
        let source = Self::new(SIMULATION)
            .add(STAGES)
            .number("CONSTANTS", constant_count(program) as u32)
            .number("COLUMNS", program.layout.columns())
            .number("SPACE", program.space as u32)
            .number("SPACE_WORLD", Space::World as u32)
            .number("SPACE_LOCAL", Space::Local as u32)
            .flag("EMITS_FIRST", program.order == StepOrder::EmitFirst)
            .flag("RANKED", program.ranked());
        let columns = program.layout.optional_columns().into_iter();
        columns.fold(source, |source, (name, place)| source.number(name, place.unwrap_or(NONE)))
    }

    /// The same, for a kernel that needs whole particles.
    fn deriving(program: &Program) -> Self {
        Self::technique(program)
            .add(files!("derive"))
            .add(&calls::birth(program, false))
            .add(&calls::step(program, false))
    }

    /// What the writer and the readers of a renderer's records must agree on.
    fn records(self, look: &Look) -> Self {
        self.number("RECORD_LENGTH", look.record_length())
            .number("SORTING", look.renderer.sorting as u32)
            .number("SORTING_NONE", Sorting::None as u32)
            .flag("OWN_AXES", look.own_axes)
            .flag("SHEET", look.sheet)
            .flag("CULLS", look.renderer.cull_each)
            .flag("SPINS_TEXTURE", look.spinning == Some(Spinning::Texture))
    }
}
