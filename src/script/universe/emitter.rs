//! `.pu` emitters. Their curves all run on the system's clock.

use std::collections::HashSet;

use glam::{Vec3, Vec4};

use super::{Defaults, dynamic, part_name, shape};
use crate::effect::{Aim, Clock, Colour, Emission, Emitter, Follow, Size, Spread, Value};
use crate::limits;
use crate::script::{Node, Word, block::Block, line::Line, suggestion};

pub(super) fn read_all(technique: &Block, defaults: &Defaults) -> Vec<Emitter> {
    let drafts: Vec<_> =
        technique.blocks("emitter").filter_map(|node| read(technique, node, defaults)).collect();
    let names: HashSet<_> = drafts.iter().map(|(emitter, _)| emitter.name.clone()).collect();
    let emitted: HashSet<_> =
        drafts.iter().filter_map(|(_, emits)| Some(emits.as_ref()?.name())).collect();
    let finish = |(mut emitter, emits): (Emitter, Option<Word>)| {
        if emitted.contains(&emitter.name) && emitter.follows != defaults.follows {
            let message = format!(
                "`keep_local` on the emitted emitter `{}` is not supported, and is ignored",
                emitter.name
            );
            technique.report.warn(&technique.node.keyword, message);
            emitter.follows = defaults.follows;
        }
        match emits {
            Some(name) if names.contains(&name.name()) => emitter.emits = Some(name.name()),
            Some(name) => {
                let hint = suggestion(name.text(), names.iter().map(String::as_str));
                technique.report.warn(
                    &name,
                    format!("no emitter is named {name}, so this one emits nothing{hint}"),
                );
                emitter.emission = Emission::Rate(0.0.into());
            }
            None => {}
        }
        emitter
    };
    drafts.into_iter().map(finish).collect()
}

/// The name of the emitter that it emits, if it does.
fn emits(line: Line) -> Option<Option<Word>> {
    let kinds = [
        "visual_particle",
        "emitter_particle",
        "affector_particle",
        "technique_particle",
        "system_particle",
    ];
    match (
        line.only(0..1)?.lenient().choice(&kinds.map(|kind| (kind, kind)))?,
        line.only(1..usize::MAX),
    ) {
        ("visual_particle", _) => Some(None),
        ("emitter_particle", Some(name)) => Some(name.text()),
        ("emitter_particle", None) => line.reject(line.keyword, "the emitter's name is missing"),
        _ => {
            line.lenient().reject(&line.values[0], &format!("{} is not supported", line.values[0]))
        }
    }
}

/// A size or its rate, in a system with this scale.
pub(super) fn scaled(size: Size, scale: Vec3) -> Size {
    match size {
        Size::Both(both) if scale.x == scale.y => Size::Both(both.scaled(scale.x)),
        size => {
            let [width, height] = size.values().map(Value::clone);
            Size::Each(width.scaled(scale.x), height.scaled(scale.y))
        }
    }
}

fn read(technique: &Block, node: &Node, defaults: &Defaults) -> Option<(Emitter, Option<Word>)> {
    let kind = technique.type_of(node, &shape::TYPES, &shape::UNSUPPORTED)?;
    technique.inner(node, |block| {
        block.harmless(&["particle_depth"]);
        let scale = defaults.system.scale;
        let (shaped, has_normals) = shape::read(block, kind, scale);
        let position = defaults.position + block.vector("position").unwrap_or_default() * scale;
        let direction = block.vector("direction").unwrap_or(Vec3::Y);
        let outwards = block.flag("auto_direction") == Some(true) && has_normals;
        let keeps_local = block.flag("keep_local") == Some(true);
        block.unsupported(&[
            "camera_dependency",
            "orientation",
            "start_orientation_range",
            "end_orientation_range",
            "range_start_orientation",
            "range_end_orientation",
        ]);
        let angle = dynamic::read(block, &["angle"], Clock::System);
        let emitter = Emitter {
            name: part_name(node),
            template: defaults.template.clone(),
            position: position.into(),
            shape: shaped.shape,
            axes: shaped.axes,
            limit: shaped.limit,
            mass: value(block, "mass"),
            follows: if keeps_local { Some(Follow::Point(position)) } else { defaults.follows },
            aim: if outwards { Aim::Normal } else { Aim::along(direction) },
            // A plain angle fills its cone, and any dynamic one is taken exactly.
            spread: if angle.as_ref().is_none_or(|a| a.plain) {
                Spread::Angle
            } else {
                Spread::Rim
            },
            angle: angle.map_or(20.0.into(), |angle| angle.value),
            speed: value(block, "velocity"),
            life: value(block, "time_to_live"),
            size: size(block, defaults).map(|size| scaled(size, scale)),
            colour: colour(block),
            cell: cell(block),
            ..timing(block)
        };
        Some((emitter, block.get(&["emits"], emits).flatten()))
    })
}

fn value(block: &Block, key: &'static str) -> Option<Value> {
    dynamic::value(block, &[key], Clock::System)
}

fn timing(block: &Block) -> Emitter {
    let rate = dynamic::read(block, &["emission_rate"], Clock::System);
    if let Some(rate) = rate.as_ref().filter(|rate| rate.value.bounds().1 > limits::RATE) {
        let message = format!("{} is too large: the limit is {}", rate.keyword, limits::RATE);
        block.report.error(rate.keyword, message);
    }
    let duration = dynamic::read(block, &["duration"], Clock::System).filter(|duration| {
        let zero = duration.value == Value::Fixed(0.0);
        if zero {
            block.report.warn(duration.keyword, "a duration of 0 would never emit, and is ignored");
        }
        !zero
    });
    let forced = block.flag("force_emission").unwrap_or(false);
    let rate = rate.map_or(10.0.into(), |rate| rate.value);
    Emitter {
        emission: if forced { Emission::SingleBurst(rate) } else { Emission::Rate(rate) },
        starts_on: block.flag("enabled").unwrap_or(true),
        duration: duration.map(|duration| duration.value),
        pause: value(block, "repeat_delay"),
        ..Emitter::default()
    }
}

fn size(block: &Block, defaults: &Defaults) -> Option<Size> {
    let given = |key| value(block, key).filter(|value| *value != Value::Fixed(0.0));
    let (width, height) = (given("particle_width"), given("particle_height"));
    let each = (width.is_some() || height.is_some()).then(|| {
        Size::Each(
            width.unwrap_or(defaults.size.x.into()),
            height.unwrap_or(defaults.size.y.into()),
        )
    });
    given("all_particle_dimensions").map(Size::Both).or(each)
}

/// Either end of a range overrides the plain attribute.
fn range<T: Copy>(plain: Option<T>, ends: [Option<T>; 2], defaults: [T; 2]) -> Option<[T; 2]> {
    match ends {
        [None, None] => Some([plain?; 2]),
        [start, end] => Some([start.unwrap_or(defaults[0]), end.unwrap_or(defaults[1])]),
    }
}

fn colour(block: &Block) -> Option<Colour> {
    let ends = [block.colour("start_colour_range"), block.colour("end_colour_range")];
    let [start, end] = range(block.colour("colour"), ends, [Vec4::W, Vec4::ONE])?;
    Some(Colour::between(start, end))
}

fn cell(block: &Block) -> Option<[u32; 2]> {
    let cell = |keys: &[&'static str]| block.get(keys, |line| line.count(u16::MAX.into()));
    let start = cell(&["start_texture_coords_range", "start_texture_coords"]);
    let end = cell(&["end_texture_coords_range", "end_texture_coords"]);
    range(cell(&["texture_coords"]), [start, end], [0, 0])
}
