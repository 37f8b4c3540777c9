//! Puts shaders together: WGSL files, the constants that specialise them, and lists of calls.

use std::fmt::Display;

use super::{calls, gates};
use crate::abi::{ActionKind, CompareOp, CurveKind, EmissionMode, GpuAction, NONE, TriggerScope};
use crate::compile::{
    Blow, Body, Bound, CompiledBeam, CompiledField, CompiledTemplate, CompiledTrail, Contract, Law,
    Layout, Stage,
};
use crate::effect::{Anchor, Clock, Cycle, Inherited, Response, Sampling, Space, StepOrder};
use crate::limits;

/// Files of `shaders/`, one after another.
macro_rules! files {
    ($($name:literal),*) => {
        concat!($(include_str!(concat!("../../../shaders/", $name, ".wgsl"))),*)
    };
}

const SIMULATION: &str = files!(
    "shared/exact",
    "shared/random",
    "shared/value",
    "shared/vector",
    "shared/frame",
    "shared/seat",
    "shared/pool",
    "shared/state",
    "shared/tables"
);
const PARTICLES: &str = files!("particle", "columns");
const FIELDS: &str = files!("fields", "forces");

/// Constants for some variants of an enum: `FORM, CurveKind: Fixed` gives `FORM_FIXED`.
macro_rules! variants {
    ($prefix:ident, $enum:ident: $($variant:ident),*) => {
        &[$(variant(stringify!($prefix), stringify!($variant), $enum::$variant as u32)),*].concat()
    };
}

mod views;

pub(crate) use views::*;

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

/// `scan_blocks`, `scan_table`, `plan`, `plan_bursts`, `list`, `size_dispatches` and `survey`.
pub(crate) fn planning() -> String {
    Source::populations()
        .add(files!("scan", "plan", "list", "survey"))
        .number("MAX_EMITTERS", limits::PARTS as u32)
        .0
}

/// `enlist`, `relink`, `escort`, `govern`, `judge`, `obey` and `collect`.
pub(crate) fn governing() -> String {
    Source::populations()
        .add(files!("shared/events", "shared/neighbour_slots", "grid", "escort", "govern", "judge"))
        .number("CROWD", limits::CROWD)
        .number("CARRIED_STEPS", limits::CARRIED_STEPS)
        .add(variants!(SPACE, Space: Local))
        .add(variants!(RELATION, CompareOp: Absent, Below, Above, At))
        .add(variants!(SUBJECT, TriggerScope: Template, Either, Emptiness))
        .add(variants!(DEED, ActionKind: Spawn, Emitter, Affector, Trigger, Template))
        .0
}

/// `emit`.
pub(crate) fn emit(template: &CompiledTemplate) -> String {
    Source::technique(template)
        .add(files!("shared/events", "shapes", "launch", "turning", "bequest", "emit"))
        .add(&calls::birth(template, true))
        .flag("HAS_CARRIERS", template.capacity.carriers > 0)
        .number("AT_EVENT", GpuAction::AT_EVENT)
        .add(variants!(SAMPLING, Sampling: Edges))
        .add(
            variants!(INHERITED, Inherited: Position, Normal, Velocity, ScaledVelocity, Life, Mass),
        )
        .add(variants!(INHERITED, Inherited: Orientation, Cell, Colour, Width, Height, Depth))
        .0
}

/// `update`, `compact_order` and `measure_carriers`; and where they are needed, `publish`, `act`,
/// `index_by_age`, `pull_chains` and `align_all`.
pub(crate) fn update(template: &CompiledTemplate) -> String {
    let any = |wanted: fn(&Stage) -> bool| template.calls().any(|call| wanted(&call.stage));
    let (neighbours, watches) = (template.neighbours, template.triggers.watch_particles());
    let collides = template.sweeps() || any(|s| matches!(s, Stage::Rebound { .. }));
    Source::technique(template)
        .add(files!("motion", "steering", "turning", "update"))
        .flag("CLEARS", template.clears)
        .flag("WATCHES", watches)
        .add(&gates::collide(template))
        .add(&gates::triggers(template))
        .add(&calls::fields(template))
        .add(&calls::late(template))
        .when(!template.customs.is_empty(), |source| {
            let source = source.add(&Contract::AFFECTOR.declarations()).add(files!("custom"));
            template.customs.iter().fold(source, |source, custom| source.add(&custom.wgsl))
        })
        .add(&calls::step(template, true))
        .when(!template.fields.is_empty(), Source::fields)
        .when(any(|stage| matches!(stage, Stage::Turbulence { .. })), |source| {
            source.add(files!("noise"))
        })
        .when(collides, |source| {
            source
                .add(files!("colliders"))
                .scene(template)
                .add(variants!(BODY, Body: Plane, Sphere, Box))
                .add(variants!(RESPONSE, Response: Bounce, Flow))
        })
        .when(watches, |source| {
            source
                .add(files!("shared/events", "watch", "act"))
                .add(variants!(RELATION, CompareOp: Below, Above, At))
        })
        .when(neighbours.neighbour_slots() || neighbours.reads, |source| {
            source
                .add(files!("shared/neighbour_slots", "publish", "crowd"))
                .number("GRID_AT", neighbours.grid.unwrap_or(0))
                .number("CROWD", limits::CROWD)
                .add(variants!(BLOW, Blow: Elastic, Angled))
        })
        .when(neighbours.chained, |source| {
            source.add(files!("chain")).add(&gates::chains(template))
        })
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

/// `copy_collision_map`.
pub(crate) fn copy_collision_map(multisampled: bool) -> String {
    Source::new(files!("collision_map")).depth_texture("Original", multisampled).0
}

/// `update_trails`.
pub(crate) fn update_trails(template: &CompiledTemplate) -> String {
    let source = Source::deriving(template).add(files!("lay"));
    let source = template.trail().into_iter().fold(source, Source::trail);
    template.beam().into_iter().fold(source, Source::beam).0
}

/// `inspect`.
pub(crate) fn inspect(template: &CompiledTemplate) -> String {
    Source::deriving(template).add(files!("inspect")).0
}

/// Length of the array that a template's constants are bound as.
pub(super) fn constant_count(template: &CompiledTemplate) -> usize {
    template.constants.len().next_power_of_two().max(64)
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
    fn populations() -> Self {
        Self::new(SIMULATION)
            .add(files!("shared/planning", "schedule"))
            .number("BIRTHS_PER_STEP", limits::BIRTHS_PER_STEP)
            .add(variants!(FORM, CurveKind: Absent, Fixed, Random, Linear, Spline, Sine, Square))
            .add(variants!(CLOCK, Clock: System, Random))
            .add(variants!(COUNTING, EmissionMode: Burst, Distance, LaggedRate, LaggedBurst, SingleBurst))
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

    /// What every kernel of one template starts from.
    fn technique(template: &CompiledTemplate) -> Self {
        Self::particles(&template.layout)
            .add(files!("appearance"))
            .number("CONSTANTS", constant_count(template) as u32)
            .number("COLUMNS", template.layout.columns())
            .number("SPACE", template.space as u32)
            .number("ORDER", template.order as u32)
            .number("VELOCITY_SCALE_AT", template.velocity_scale.unwrap_or(0))
            .number("TRAIL_AT", template.trail().map_or(0, |strip| strip.at))
            .flag("LINGERS", template.trail().is_some_and(|strip| strip.lingers))
            .add(variants!(CYCLE, Cycle: Bounce, Random))
            .flag("STATEFUL", template.is_stateful())
            .flag("RANKED", template.ranked())
    }

    /// The same, for a kernel that needs whole particles.
    fn deriving(template: &CompiledTemplate) -> Self {
        Self::technique(template)
            .add(files!("derive"))
            .add(&calls::birth(template, false))
            .add(&calls::step(template, false))
    }

    fn depth_texture(self, alias: &str, multisampled: bool) -> Self {
        let kind = if multisampled { "texture_multisampled_2d" } else { "texture_2d" };
        self.add(&format!("alias {alias} = {kind}<f32>;\n"))
    }

    fn scene(self, template: &CompiledTemplate) -> Self {
        let Some((sweep, _)) = template.scene else {
            return self.add("fn consider_scene(first: ptr<function, Encounter>, start: vec3f, travel: vec3f, seconds: f32, dt: f32) {}\n");
        };
        self.add(files!("scene"))
            .number("WORLD_COLLIDERS", limits::WORLD_COLLIDERS as u32)
            .number("SCENE_AT", sweep.at)
            .flag("MEETS_COLLIDERS", sweep.colliders)
            .flag("MEETS_DEPTHS", sweep.collision_maps[0])
            .flag("MEETS_HEIGHTS", sweep.collision_maps[1])
    }

    fn fields(self) -> Self {
        self.add(FIELDS).number("INTEGRAL_PIECES", CompiledField::INTEGRAL_PIECES)
            .add(variants!(LAW, Law: Gravity, Wind, Cyclone, Rotation, Shake, Walk, Drag, Attractor, Curl))
            .add(variants!(BOUND, Bound: None, Sphere, Box, Cylinder))
            .add(variants!(ANCHOR, Anchor: World, Instance))
    }

    fn trail(self, strip: &CompiledTrail) -> Self {
        self.add(files!("trail")).number("NODES", strip.nodes)
    }

    fn beam(self, ray: &CompiledBeam) -> Self {
        self.add(files!("beam"))
            .number("BEAM_AT", ray.at)
            .number("KNOTS", ray.knots)
            .flag("JUMPS", ray.jumps)
    }
}
