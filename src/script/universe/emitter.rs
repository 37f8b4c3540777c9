//! `.pu` emitters. Their curves all run on the system's clock.

use glam::{Vec3, Vec4};

use super::{Defaults, dynamic, part_name};
use crate::effect::{Aim, Clock, Colour, Emission, Emitter, Size, Spread, Value};
use crate::limits;
use crate::script::{Node, block::Block};

pub(super) fn read(technique: &Block, node: &Node, defaults: &Defaults) -> Option<Emitter> {
    let unsupported =
        ["Box", "Circle", "SphereSurface", "Line", "Position", "MeshSurface", "Vertex", "Slave"];
    technique.type_of(node, &["Point"], &unsupported)?;
    technique.inner(node, |block| {
        block.harmless(&["mass", "auto_direction", "particle_depth"]);
        block.unsupported(&[
            "emits",
            "keep_local",
            "camera_dependency",
            "orientation",
            "start_orientation_range",
            "end_orientation_range",
            "range_start_orientation",
            "range_end_orientation",
        ]);
        let angle = dynamic::read(block, &["angle"], Clock::System);
        Some(Emitter {
            name: part_name(node),
            template: defaults.template.clone(),
            position: (defaults.position + block.vector("position").unwrap_or_default()).into(),
            aim: Aim::along(block.vector("direction").unwrap_or(Vec3::Y)),
            // A plain angle fills its cone, and any dynamic one is taken exactly.
            spread: if angle.as_ref().is_none_or(|a| a.plain) {
                Spread::Angle
            } else {
                Spread::Rim
            },
            angle: angle.map_or(20.0.into(), |angle| angle.value),
            speed: value(block, "velocity"),
            life: value(block, "time_to_live"),
            size: size(block, defaults),
            colour: colour(block),
            cell: cell(block),
            ..timing(block)
        })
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
