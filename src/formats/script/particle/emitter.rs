//! `.particle` emitters.

use std::collections::HashSet;

use glam::{Mat3, Vec3, Vec4};

use super::{Block, Line};
use crate::diagnostics::suggestion;
use crate::effect::{Aim, Colour, Emission, Emitter, Shape, Spread, Value};
use crate::formats::source::Word;
use crate::limits;
use crate::math::{normalise, perpendicular};

const TYPES: [&str; 6] = ["Point", "Box", "Cylinder", "Ellipsoid", "HollowEllipsoid", "Ring"];

/// An emitter, with the settings that depend on the system's other emitters.
struct EmitterDraft {
    emitter: Emitter,
    emits: Option<Word>,
    /// Whether it starts switched off if another emitter emits it.
    waits: bool,
}

pub(super) fn read_all(system: &Block) -> Vec<Emitter> {
    let read = |node| {
        let kind = system.type_of(node, &TYPES)?;
        Some(system.inner(node, |block| draft(block, kind)))
    };
    let drafts: Vec<EmitterDraft> =
        system.parts("emitter", limits::PARTS).filter_map(read).collect();
    let names: HashSet<_> = drafts.iter().map(|draft| draft.emitter.name.clone()).collect();
    let emitted: HashSet<_> =
        drafts.iter().filter_map(|d| Some(d.emits.as_ref()?.name())).collect();

    let finish = |EmitterDraft { mut emitter, emits, waits }| {
        if emitted.contains(&emitter.name) && waits {
            emitter.starts_on = false;
        }
        match emits {
            Some(name) if names.contains(&name.name()) => emitter.emits = Some(name.name()),
            Some(name) => {
                let hint = suggestion(name.text(), names.iter().map(String::as_str));
                let message =
                    format!("no emitter is named {name}, so this one emits nothing{hint}");
                system.report.warn(&name, message);
                emitter.emission = Emission::Rate(0.0.into());
            }
            None => {}
        }
        emitter
    };
    drafts.into_iter().map(finish).collect()
}

fn draft(block: &Block, kind: &str) -> EmitterDraft {
    let between = |[min, max]: [f32; 2]| Value::between(min, max);
    let number = |keys, default| range(block, keys, default, Line::number);
    let duration = number(["duration", "duration_min", "duration_max"], 0.0);
    let delay = number(["repeat_delay", "repeat_delay_min", "repeat_delay_max"], 0.0);
    let rate = block.get(&["emission_rate"], |line| {
        let rate = line.number_in(f32::MIN..=limits::RATE)?;
        if rate < 0.0 {
            block.report.warn(&line.values[0], "a negative rate emits nothing");
        }
        Some(rate)
    });
    let colours = ["colour", "colour_range_start", "colour_range_end"];
    let angle = block.number("angle").unwrap_or(0.0).abs();
    let (direction, up) = orientation(block, kind);
    let reference = block.get(&["direction_position_reference"], Line::numbers::<4>);
    let (shape, extents) = shape(block, kind);
    let name = |key| block.get(&[key], Line::text).filter(|name| !name.text().is_empty());

    let rate = rate.unwrap_or(10.0).into();
    let [dimmest, brightest] = range(block, colours, Vec4::ONE, Line::colour).map(Vec4::saturate);
    let emitter = Emitter {
        name: name("name").as_ref().map(Word::name).unwrap_or_default(),
        emission: if duration[1] < 0.0 {
            Emission::LaggedBurst(rate)
        } else {
            Emission::LaggedRate(rate)
        },
        duration: (duration[1] > 0.0).then(|| between(duration)),
        pause: (delay[1] != 0.0).then(|| between(delay)),
        position: block.vector("position").unwrap_or_default().into(),
        shape,
        axes: extents.map_or(Mat3::IDENTITY, |extents| {
            Mat3::from_cols(up.cross(direction), up, direction) * Mat3::from_diagonal(extents / 2.0)
        }),
        aim: match reference {
            Some([x, y, z, on]) if on != 0.0 => Aim::AwayFrom(Vec3::new(x, y, z).into()),
            _ => Aim::Along {
                direction: direction.into(),
                up: (up != Vec3::ZERO).then(|| up.into()),
            },
        },
        angle: angle.into(),
        // In Ogre 14 the cap narrows again above 180°. Scripts with such angles mean the whole sphere that Ogre 1.x
        // gave.
        spread: if angle > 180.0 { Spread::Angle } else { Spread::Cap },
        speed: Some(between(number(["velocity", "velocity_min", "velocity_max"], 1.0))),
        life: Some(between(number(["time_to_live", "time_to_live_min", "time_to_live_max"], 5.0))),
        colour: Some(Colour::between(dimmest, brightest)),
        ..Emitter::default()
    };
    EmitterDraft {
        emitter,
        emits: name("emit_emitter"),
        waits: duration[0] != 0.0 && delay[0] > 0.0,
    }
}

/// Reads a range. `keys` set both ends, the minimum and the maximum, and apply in the order written.
fn range<'a, T: Copy>(
    block: &Block<'a>,
    keys: [&'static str; 3],
    default: T,
    read: impl Fn(Line<'a>) -> Option<T>,
) -> [T; 2] {
    let values = block.lines(&keys).into_iter().filter_map(|line| Some((line.key, read(line)?)));
    values.fold([default; 2], |[min, max], (key, value)| {
        [if key == keys[2] { min } else { value }, if key == keys[1] { max } else { value }]
    })
}

/// The unit direction and up vector. As in Ogre, setting the direction resets the up vector.
fn orientation(block: &Block, kind: &str) -> (Vec3, Vec3) {
    let (mut direction, mut up) = (if kind == "Point" { Vec3::X } else { Vec3::Z }, Vec3::Y);
    let mut last_up = None;
    for line in block.lines(&["direction", "up"]) {
        let Some(vector) = line.vector().map(normalise) else { continue };
        if line.key == "up" {
            (up, last_up) = (vector, Some(line.keyword));
            continue;
        }
        (direction, up) = (vector, perpendicular(vector));
        if let Some(keyword) = last_up.take() {
            block.report.warn(keyword, "`up` is ignored, because the `direction` below resets it");
        }
    }
    (direction, up)
}

/// The shape, spanning −1 to 1, and its full width, height and depth unless it is a point.
fn shape(block: &Block, kind: &str) -> (Shape, Option<Vec3>) {
    let inner = |key| block.number(key).unwrap_or(0.5);
    let shape = match kind {
        "Point" => return (Shape::Point, None),
        "Box" => Shape::Box { size: Vec3::splat(2.0).into() },
        "Cylinder" => Shape::Cylinder,
        "Ellipsoid" => Shape::Sphere { radius: 1.0.into(), volume: true },
        "Ring" => Shape::Tube { inner: ["inner_width", "inner_height"].map(inner).into() },
        _ => {
            let inner = ["inner_width", "inner_height", "inner_depth"].map(inner).into();
            Shape::Shell { inner }
        }
    };
    (shape, Some(["width", "height", "depth"].map(|key| block.number(key).unwrap_or(100.0)).into()))
}
