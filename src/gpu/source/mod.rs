//! Puts shaders together: WGSL files, the constants that specialise them, and lists of calls.

use std::fmt::Display;

use super::{calls, gates};
use crate::compile::{
    Blow, Body, Bound, Contract, Counting, Deed, Felt, Form, Law, Layout, NONE, Order, Program,
    Ray, Relation, Stage, Strip, Subject,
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

/// Constants for some variants of an enum: `FORM, Form: Fixed` gives `FORM_FIXED`.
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
    Source::owners()
        .add(files!("scan", "plan", "list", "survey"))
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
    let collides = program.sweeps() || any(|s| matches!(s, Stage::Rebound { .. }));
    Source::technique(program)
        .add(files!("motion", "steering", "turning", "update"))
        .flag("CLEARS", program.clears)
        .flag("WATCHES", watches)
        .add(&gates::collide(program))
        .add(&gates::triggers(program))
        .add(&calls::fields(program))
        .add(&calls::late(program))
        .when(!program.customs.is_empty(), |source| {
            let source = source.add(&Contract::AFFECTOR.declarations()).add(files!("custom"));
            program.customs.iter().fold(source, |source, custom| source.add(&custom.wgsl))
        })
        .add(&calls::step(program, true))
        .when(!program.fields.is_empty(), Source::fields)
        .when(any(|stage| matches!(stage, Stage::Turbulence { .. })), |source| {
            source.add(files!("noise"))
        })
        .when(collides, |source| {
            source
                .add(files!("colliders"))
                .scene(program)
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

/// `copy_relief`.
pub(crate) fn copy_relief(multisampled: bool) -> String {
    Source::new(files!("relief")).depth_texture("Original", multisampled).0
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

    fn depth_texture(self, alias: &str, multisampled: bool) -> Self {
        let kind = if multisampled { "texture_multisampled_2d" } else { "texture_2d" };
        self.add(&format!("alias {alias} = {kind}<f32>;\n"))
    }

    fn scene(self, program: &Program) -> Self {
        let Some((sweep, _)) = program.scene else {
            return self.add("fn consider_scene(first: ptr<function, Encounter>, start: vec3f, travel: vec3f, seconds: f32, dt: f32) {}\n");
        };
        self.add(files!("scene"))
            .number("WORLD_COLLIDERS", limits::WORLD_COLLIDERS as u32)
            .number("SCENE_AT", sweep.at)
            .flag("MEETS_COLLIDERS", sweep.colliders)
            .flag("MEETS_DEPTHS", sweep.reliefs[0])
            .flag("MEETS_HEIGHTS", sweep.reliefs[1])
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

    fn beam(self, ray: &Ray) -> Self {
        self.add(files!("beam"))
            .number("BEAM_AT", ray.at)
            .number("KNOTS", ray.knots)
            .flag("JUMPS", ray.jumps)
    }
}
