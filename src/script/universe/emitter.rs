//! `.pu` emitters. Their curves all run on the system's clock.

use glam::{Vec3, Vec4};

use super::{Defaults, dynamic, part_name};
use crate::effect::{Aim, Clock, Counting, Emitter, Schedule, Size, Spread, Value};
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
            schedule: schedule(block),
            position: defaults.position + block.vector("position").unwrap_or_default(),
            aim: Aim::along(block.vector("direction").unwrap_or(Vec3::Y)),
            // A plain angle fills its cone, and any dynamic one is taken exactly.
            spread: if angle.as_ref().is_none_or(|a| a.plain) {
                Spread::Angle
            } else {
                Spread::Rim
            },
            angle: angle.map_or(20.0.into(), |angle| angle.value).scaled(1f32.to_radians()),
            speed: value(block, "velocity").unwrap_or(100.0.into()),
            life: value(block, "time_to_live").unwrap_or(3.0.into()),
            size: size(block, defaults),
            colour: colour(block),
            cell: cell(block),
            ..Emitter::default()
        })
    })
}

fn value(block: &Block, key: &'static str) -> Option<Value> {
    dynamic::value(block, &[key], Clock::System)
}

fn schedule(block: &Block) -> Schedule {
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
    Schedule {
        rate: rate.map_or(10.0.into(), |rate| rate.value),
        counting: if forced { Counting::SingleBurst } else { Counting::Prorated },
        starts_on: block.flag("enabled").unwrap_or(true),
        duration: duration.map(|duration| duration.value),
        delay: value(block, "repeat_delay"),
    }
}

fn size(block: &Block, defaults: &Defaults) -> Size {
    let given = |key| value(block, key).filter(|value| *value != Value::Fixed(0.0));
    let width = given("particle_width").unwrap_or(defaults.size.x.into());
    let height = given("particle_height").unwrap_or(defaults.size.y.into());
    given("all_particle_dimensions").map_or(Size::Each(width, height), Size::Both)
}

/// Either end of a range overrides the plain attribute.
fn range<T: Copy>(plain: T, ends: [Option<T>; 2], defaults: [T; 2]) -> [T; 2] {
    match ends {
        [None, None] => [plain; 2],
        [start, end] => [start.unwrap_or(defaults[0]), end.unwrap_or(defaults[1])],
    }
}

fn colour(block: &Block) -> [Vec4; 2] {
    let ends = [block.colour("start_colour_range"), block.colour("end_colour_range")];
    range(block.colour("colour").unwrap_or(Vec4::ONE), ends, [Vec4::W, Vec4::ONE])
}

fn cell(block: &Block) -> [u32; 2] {
    let cell = |keys: &[&'static str]| block.get(keys, |line| line.count(u16::MAX.into()));
    let start = cell(&["start_texture_coords_range", "start_texture_coords"]);
    let end = cell(&["end_texture_coords_range", "end_texture_coords"]);
    range(cell(&["texture_coords"]).unwrap_or(0), [start, end], [0, 0])
}
