//! `.pu` affectors.

use std::collections::BTreeMap;

use glam::{Vec3, Vec4};

use super::emitter::{self, ParticleKind};
use super::{crowd, dynamic, motion, part_name, technique::TechniqueDefaults};
use crate::diagnostics::{Severity, suggestion};
use crate::effect::{Affector, Attachment, Clock, Curve, Cycle, Gradient, Shrink, Size, Value};
use crate::formats::report::Report;
use crate::formats::script::{Format, SyntaxNode, block::Block, line::Line};
use crate::formats::source::Word;
use crate::limits;

const TYPES: [&str; 5] =
    ["Colour", "Scale", "TextureRotator", "GeometryRotator", "TextureAnimator"];
const EXTERNS: [&str; 7] = [
    "Gravity",
    "Vortex",
    "SphereCollider",
    "BoxCollider",
    "SceneDecorator",
    "PhysXActor",
    "PhysXFluid",
];

/// One radian, in degrees.
const RADIAN: f32 = 1f32.to_degrees();

const COLOUR_KEY: [&str; 2] = ["time_colour", "colour_aff_time_colour"];

/// Reads a technique's affectors in the order that they run: ordinary ones, emitted ones, and then externs.
pub(super) fn read_all(technique: &Block, defaults: &TechniqueDefaults) -> Vec<Affector> {
    let types = [&TYPES[..], &motion::TYPES, &crowd::TYPES].concat();
    let typed = |node| Some((technique.type_of(node, &types)?, node));
    let mut affectors: Vec<_> =
        technique.parts("affector", limits::PARTS).filter_map(typed).collect();
    let clock = defaults.system.curve_clock.unwrap_or_else(|| infer_clock(technique, &affectors));
    let prototypes = emitter::prototypes(technique.node, ParticleKind::Affector);
    let emitted = |node| prototypes.contains(&part_name(node));
    affectors.sort_by_key(|(_, node)| emitted(node));
    let read = |(kind, node)| {
        technique.inner(node, |block| affector(block, kind, clock, defaults, emitted(node)))
    };
    let externs = technique
        .parts("extern", limits::PARTS)
        .filter_map(|node| attached(technique, node, defaults));
    affectors.into_iter().map(read).chain(externs).collect()
}

/// Reads an `extern` as an affector that the host attaches. An unnamed one is named after its type.
fn attached<'a>(
    technique: &Block<'a>,
    node: &'a SyntaxNode,
    defaults: &TechniqueDefaults,
) -> Option<Affector> {
    let kind = technique.type_of(node, &EXTERNS)?;
    if !motion::TYPES.contains(&kind) {
        let what = if kind == "SceneDecorator" { "the host's scene" } else { "a physics engine" };
        technique
            .report
            .warn(&node.values[0], format!("the {kind} extern needs {what}, and is ignored"));
        return None;
    }
    technique.inner(node, |block| {
        let range =
            block.get(&["distance_threshold", "attachable_distance_threshold"], Line::number);
        Some(Affector::Named {
            name: node.values.get(1).map_or(kind.into(), Word::name),
            enabled: true,
            except: Vec::new(),
            attached: Some(Attachment { range }),
            affector: motion::read(block, kind, 1.0.into(), defaults, true).into(),
        })
    })
}

/// A colour key beyond 1 cannot be a fraction of life, so the author must have meant seconds.
fn infer_clock(technique: &Block, affectors: &[(&str, &SyntaxNode)]) -> Clock {
    for (_, node) in affectors.iter().filter(|(kind, _)| *kind == "Colour") {
        // Problems with the keys are reported later, when the affector is read.
        let discarded = Report::default();
        let late = Block::read(node, Format::Universe, &discarded, |block| {
            let mut lines = block.lines(&COLOUR_KEY).into_iter();
            let late = lines.find(|line| line.colour_key().is_some_and(|(time, _)| time > 1.0));
            late.map(|line| line.values[0].clone())
        });
        if let Some(key) = late {
            let message = "this key is beyond 1, so the technique's Colour and Scale curves run \
                           on seconds since the system started, and not on each particle's life";
            technique.report.add(Severity::Note, &key, message);
            return Clock::System;
        }
    }
    Clock::Life
}

/// `clock` is the one for Colour and Scale curves.
fn affector(
    block: &Block,
    kind: &str,
    clock: Clock,
    defaults: &TechniqueDefaults,
    emitted: bool,
) -> Affector {
    let strength = specialisation(block);
    let affector = match kind {
        "Colour" => colour(block, clock),
        "Scale" => scale(block, clock, strength, defaults.system.scale),
        "TextureRotator" => texture_rotator(block),
        "GeometryRotator" => geometry_rotator(block),
        "TextureAnimator" => texture_animator(block),
        _ if crowd::TYPES.contains(&kind) => crowd::read(block, kind, defaults),
        _ => motion::read(block, kind, strength, defaults, emitted),
    };
    block.ignore(&["position", "mass_affector"]);
    let except = block.lines(&["exclude_emitter"]).into_iter().flat_map(|line| line.values);
    let exists = |name: &&Word| {
        let exists = defaults.emitters.contains(&name.name());
        if !exists {
            let hint = suggestion(name.text(), defaults.emitters.iter().map(String::as_str));
            block.report.warn(
                name,
                format!("no emitter of this technique is named {name}, so none is excluded{hint}"),
            );
        }
        exists
    };
    let except: Vec<_> = except.filter(exists).map(Word::name).collect();
    match (part_name(block.node), block.flag("enabled").unwrap_or(true)) {
        (name, true) if name.is_empty() && except.is_empty() => affector,
        (name, enabled) => {
            Affector::Named { name, enabled, except, attached: None, affector: Box::new(affector) }
        }
    }
}

fn specialisation(block: &Block) -> Value {
    let ramps = [
        ("special_default", None),
        ("special_ttl_increase", Some([(0.0, 0.0), (1.0, 1.0)])),
        ("special_ttl_decrease", Some([(0.0, 1.0), (1.0, 0.0)])),
    ];
    match block.get(&["affect_specialisation"], |line| line.lenient().choice(&ramps)).flatten() {
        Some(points) => Value::Linear(Curve { clock: Clock::Life, points: points.into() }),
        None => Value::Fixed(1.0),
    }
}

fn colour(block: &Block, clock: Clock) -> Affector {
    // A key replaces an earlier one at the same time.
    let keys = block.lines(&COLOUR_KEY).into_iter().filter_map(Line::colour_key);
    let keys: BTreeMap<u32, (f32, Vec4)> = keys.map(|key| ((key.0 + 0.0).to_bits(), key)).collect();
    let operations = [("set", false), ("multiply", true)];
    let multiplies = block.get(&["colour_operation"], |line| line.lenient().choice(&operations));
    let gradient = Gradient { clock, keys: dynamic::from_zero(keys.into_values().collect()) };
    // An empty gradient is white, so multiplying by it keeps the birth colour.
    match multiplies == Some(true) || gradient.keys.is_empty() {
        true => Affector::TintBirthColour(gradient),
        false => Affector::SetColour(gradient),
    }
}

fn scale(block: &Block, clock: Clock, strength: Value, scale: Vec3) -> Affector {
    let clock = if block.flag("since_start_system") == Some(true) { Clock::System } else { clock };
    let [both, x, y, z] = ["xyz_scale", "x_scale", "y_scale", "z_scale"]
        .map(|key| dynamic::value(block, &[key], clock));
    let (rate, strength) = match both {
        Some(both) => (Size::Both(both), strength),
        None => (emitter::sized([x, y, z].map(Option::unwrap_or_default)), 1.0.into()),
    };
    Affector::Grow {
        rate: emitter::scaled(rate, scale),
        strength,
        birth_factor: 1.0.into(),
        shrink: Shrink::Stop,
    }
}

fn texture_rotator(block: &Block) -> Affector {
    let angle = dynamic::value(block, &["rotation", "tex_rot_rotation"], Clock::System);
    let speed = dynamic::value(block, &["rotation_speed", "tex_rot_speed"], Clock::Life);
    let own_speed = block.get(&["use_own_rotation", "tex_rot_use_own_rotation"], Line::flag);
    Affector::Rotate {
        angle: Some(angle.unwrap_or_default().scaled(RADIAN)),
        speed: speed.unwrap_or(10.0.into()).scaled(RADIAN),
        own_speed: own_speed.unwrap_or(false),
    }
}

fn geometry_rotator(block: &Block) -> Affector {
    let axis = block.get(&["rotation_axis", "geom_rot_axis"], Line::vector);
    let speed = dynamic::value(block, &["rotation_speed", "geom_rot_rotation_speed"], Clock::Life);
    let own_speed = block.get(&["use_own_rotation", "geom_rot_use_own_rotation"], Line::flag);
    Affector::Tumble {
        axis: axis.map(Into::into),
        speed: speed.unwrap_or(10.0.into()).scaled(RADIAN * axis.map_or(1.0, Vec3::length)),
        own_speed: own_speed.unwrap_or(false),
    }
}

fn texture_animator(block: &Block) -> Affector {
    let cell = |keys: &[&'static str]| {
        block.get(keys, |line| line.count(u32::from(u16::MAX) - 1)).unwrap_or(0)
    };
    let first = cell(&["start_texture_coords_range", "texture_coords_start"]);
    let cycles = [("loop", Cycle::Loop), ("up_down", Cycle::Bounce), ("random", Cycle::Random)];
    Affector::Animate {
        first,
        count: cell(&["end_texture_coords_range", "texture_coords_end"]).saturating_sub(first) + 1,
        cycle: block
            .get(&["texture_animation_type"], |line| line.lenient().choice(&cycles))
            .unwrap_or_default(),
        interval: block.get(&["time_step", "time_step_animation"], Line::number),
        random_start: block.flag("texture_start_random").unwrap_or(true),
    }
}
