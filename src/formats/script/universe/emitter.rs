//! `.pu` emitters. Their curves all run on the system's clock.

use glam::{Quat, Vec3, Vec4};

use super::technique::{self, TechniqueDefaults, TechniqueDraft};
use super::{dynamic, part_name, shape};
use crate::effect::{
    Aim, Clock, Colour, Emission, Emitter, Follow, Orientation, Size, Spread, Value,
};
use crate::formats::script::{SyntaxNode, block::Block, line::Line};
use crate::formats::source::Word;
use crate::limits;

/// Whether a particle is drawn, or which kind of component it carries.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ParticleKind {
    Visual,
    Emitter,
    Affector,
    Technique,
    System,
}

impl ParticleKind {
    pub const NAMES: [(&str, Self); 5] = [
        ("visual_particle", Self::Visual),
        ("emitter_particle", Self::Emitter),
        ("affector_particle", Self::Affector),
        ("technique_particle", Self::Technique),
        ("system_particle", Self::System),
    ];
}

/// The technique, and perhaps the emitter, whose births a Slave emitter follows.
pub(super) struct Master {
    pub technique: Word,
    pub emitter: Option<Word>,
}

/// The names of the components of this kind that a technique's emitters emit. They are needed before those
/// components are read.
pub(super) fn prototypes(technique: &SyntaxNode, kind: ParticleKind) -> Vec<String> {
    let emitters = technique.children.iter().flatten().filter(|node| node.keyword.is("emitter"));
    let lines = emitters
        .filter_map(|node| node.children.iter().flatten().rfind(|line| line.keyword.is("emits")));
    let lines = lines.filter_map(|line| line.values.split_first());
    let of_kind = lines.filter(|(word, _)| word.key() == ParticleKind::NAMES[kind as usize].0);
    of_kind.filter_map(|(_, name)| Some(Word::spanning(name)?.name())).collect()
}

/// Makes an emitter emit nothing, whatever enables it.
pub(super) fn disable(emitter: &mut Emitter) {
    (emitter.emission, emitter.limit) = (Emission::Rate(0.0.into()), Some(0));
}

/// Adds a technique's emitters to its draft.
pub(super) fn read_all(
    technique: &Block,
    defaults: &TechniqueDefaults,
    draft: &mut TechniqueDraft,
) {
    let read_behaviour =
        |node| technique.type_of(node, &["Slave"]).map(|_| technique.inner(node, |_| ()));
    let has_slave_behaviour = technique.blocks("behaviour").filter_map(read_behaviour).count() > 0;
    let emitted = prototypes(technique.node, ParticleKind::Emitter);
    for node in technique.parts("emitter", limits::PARTS) {
        let Some(kind) = technique.type_of(node, &shape::TYPES) else { continue };
        technique.inner(node, |block| {
            let mut emitter = read(block, kind, defaults, emitted.contains(&part_name(node)));
            let emitted_item = block.get(&["emits"], emits).unwrap_or((ParticleKind::Visual, None));
            if emitted_item.0 != ParticleKind::Visual {
                emitter.size = None;
            }
            if kind == "Slave" {
                let technique = block.required(
                    "master_technique_name",
                    Line::text,
                    "this emitter emits nothing",
                );
                let master = block.get(&["master_emitter_name"], Line::text);
                draft.masters.extend(technique.map(|technique| {
                    (draft.emitters.len(), Master { technique, emitter: master })
                }));
                (emitter.emission, emitter.duration, emitter.pause) =
                    (Emission::Rate(0.0.into()), None, None);
                emitter.follows =
                    if has_slave_behaviour { Some(Follow::Master) } else { emitter.follows.take() };
            }
            draft.emitters.push(emitter);
            draft.emitted.push(emitted_item);
        });
    }
}

fn emits(line: Line) -> Option<(ParticleKind, Option<Word>)> {
    match (line.only(0..1)?.lenient().choice(&ParticleKind::NAMES)?, line.only(1..usize::MAX)) {
        (ParticleKind::Visual, _) => Some((ParticleKind::Visual, None)),
        (kind, Some(name)) => Some((kind, name.text())),
        (_, None) => line.reject(line.keyword, "the name of what it emits is missing"),
    }
}

/// The simplest [`Size`] that evaluates the width, height and depth independently.
pub(super) fn sized([width, height, depth]: [Value; 3]) -> Size {
    match (&width, &depth) {
        (Value::Fixed(a), Value::Fixed(b)) if a == b => Size::Each(width, height),
        _ => Size::Solid(width, height, depth),
    }
}

/// Applies a system's scale to a size, or to a rate of growth.
pub(super) fn scaled(size: Size, scale: Vec3) -> Size {
    match size {
        Size::Both(both) if scale == Vec3::splat(scale.x) => Size::Both(both.scaled(scale.x)),
        size => sized([0, 1, 2].map(|axis| size.values()[axis].clone().scaled(scale[axis]))),
    }
}

fn read(block: &Block, kind: &str, defaults: &TechniqueDefaults, emitted: bool) -> Emitter {
    let scale = defaults.system.scale;
    let (shaped, has_normals) = shape::read(block, kind, scale, defaults.assets);
    let position = defaults.position + block.vector("position").unwrap_or_default() * scale;
    let direction = block.vector("direction").unwrap_or(Vec3::Y);
    let outwards = block.flag("auto_direction") == Some(true) && has_normals;
    let anchor = if emitted { Follow::Parent } else { Follow::Point(position.into()) };
    let angle = dynamic::read(block, &["angle"], Clock::System);
    Emitter {
        name: part_name(block.node),
        template: defaults.template.clone(),
        position: position.into(),
        shape: shaped.shape,
        axes: shaped.axes,
        limit: shaped.limit,
        redraws: shaped.redraws,
        falloff: technique::falloffs(block, ["emission_rate"])[0],
        mass: value(block, "mass"),
        follows: if block.flag("keep_local") == Some(true) {
            Some(anchor)
        } else {
            defaults.follows.clone()
        },
        aim: if outwards { Aim::Normal } else { Aim::along(direction) },
        // With a plain angle, directions fill the cone. With a dynamic one they lie on its rim.
        spread: if angle.as_ref().is_none_or(|a| a.plain) { Spread::Angle } else { Spread::Rim },
        angle: angle.map_or(20.0.into(), |angle| angle.value),
        speed: value(block, "velocity"),
        life: value(block, "time_to_live"),
        size: size(block, defaults).map(|size| scaled(size, scale)),
        colour: colour(block),
        cell: cell(block),
        orientation: orientation(block),
        ..timing(block)
    }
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

fn size(block: &Block, defaults: &TechniqueDefaults) -> Option<Size> {
    let given = |key| value(block, key).filter(|value| *value != Value::Fixed(0.0));
    let sides = ["particle_width", "particle_height", "particle_depth"].map(given);
    let side = |axis: usize| sides[axis].clone().unwrap_or(defaults.size[axis].into());
    let each = sides.iter().any(Option::is_some).then(|| sized([0, 1, 2].map(side)));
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

fn orientation(block: &Block) -> Option<Orientation> {
    let turn = |keys: &[&'static str]| {
        block.get(keys, Line::numbers).map(|[w, x, y, z]| Quat::from_xyzw(x, y, z, w))
    };
    let start = turn(&["start_orientation_range", "range_start_orientation"]);
    let end = turn(&["end_orientation_range", "range_end_orientation"]);
    let [start, end] = range(turn(&["orientation"]), [start, end], [Quat::IDENTITY; 2])?;
    Some(Orientation::Between(start, end))
}
