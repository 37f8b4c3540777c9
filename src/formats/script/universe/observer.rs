//! `.pu` observers and their handlers.

use super::{SystemSettings, emitter::ParticleKind, part_name};
use crate::effect::{Action, Inherited, Part, Repeat, Spawn, Test, Trigger, When};
use crate::formats::script::{block::Block, line::Line};
use crate::formats::source::Word;
use crate::limits;

const OBSERVERS: [&str; 11] = [
    "OnEmission",
    "OnExpire",
    "OnCollision",
    "OnEventFlag",
    "OnCount",
    "OnTime",
    "OnPosition",
    "OnVelocity",
    "OnRandom",
    "OnQuota",
    "OnClear",
];

const HANDLERS: [&str; 7] = [
    "DoEnableComponent",
    "DoStopSystem",
    "DoExpire",
    "DoFreeze",
    "DoScale",
    "DoAffector",
    "DoPlacementParticle",
];

/// An observer whose names are not yet resolved. Its trigger has no exceptions or actions so far.
#[derive(Clone)]
pub(super) struct Observer {
    pub trigger: Trigger,
    /// The only kind of particle that it observes.
    pub kind: Option<ParticleKind>,
    pub handlers: Vec<Handler>,
}

/// An action, with the name of its target still to be resolved.
#[derive(Clone)]
pub(super) enum Handler {
    Plain(Action),
    Place(Word, Spawn),
    Enable(Part, Word, bool),
    /// The affector's name, and the handler's `pre_post` flag.
    Affect(Word, bool),
}

pub(super) fn read_all(technique: &Block, system: &SystemSettings) -> Vec<Observer> {
    let read = |node| {
        let kind = technique.type_of(node, &OBSERVERS)?;
        Some(technique.inner(node, |block| observer(block, kind, system)))
    };
    technique.parts("observer", limits::TRIGGERS).filter_map(read).collect()
}

fn observer(block: &Block, kind: &str, system: &SystemSettings) -> Observer {
    let mut trigger = Trigger {
        name: part_name(block.node),
        when: condition(block, kind, system),
        enabled: block.flag("enabled").unwrap_or(true),
        ..Trigger::default()
    };
    if kind == "OnRandom" {
        trigger.chance = (1.0 - block.number("random_threshold").unwrap_or(0.5)).clamp(0.0, 1.0);
    }
    let (interval, once) = (block.number("observe_interval"), block.flag("observe_until_event"));
    let only =
        block.get(&["observe_particle_type"], |line| line.lenient().choice(&ParticleKind::NAMES));
    if kind != "OnClear" {
        trigger.interval = interval.unwrap_or(0.0).max(0.0);
        trigger.repeat = if once == Some(true) { Repeat::Once } else { Repeat::Always };
    }
    let has_particle = !matches!(trigger.when, When::Step | When::Empty);
    let read = |node| {
        let name = block.type_of(node, &HANDLERS)?;
        let handler = block.inner(node, |block| handler(block, name, system))?;
        if !has_particle && !matches!(name, "DoEnableComponent" | "DoStopSystem") {
            block.report.warn(
                &node.values[0],
                format!("{kind} has no particle, so this handler does nothing"),
            );
            return None;
        }
        Some(handler)
    };
    Observer {
        trigger,
        kind: only.filter(|_| has_particle),
        handlers: block.parts("handler", limits::PARTS).filter_map(read).collect(),
    }
}

fn condition(block: &Block, kind: &str, system: &SystemSettings) -> When {
    let test = |key, factor| block.get(&[key], |line| comparison(line, factor));
    match kind {
        "OnEmission" => When::Birth,
        "OnExpire" => When::Death,
        "OnCollision" => When::Collision,
        "OnEventFlag" => {
            let mask = block.count("event_flag", u32::MAX).unwrap_or(0);
            When::Any { death: mask & 1 != 0, birth: mask & 2 != 0, collision: mask & 4 != 0 }
        }
        "OnCount" => When::Count(test("count_threshold", 1.0).unwrap_or(Test::Below(0.0))),
        "OnTime" => {
            let test = test("on_time", 1.0).unwrap_or(Test::Above(0.0));
            if block.flag("since_start_system") == Some(true) {
                When::During(test)
            } else {
                When::Age(test)
            }
        }
        "OnPosition" => {
            let [x, y, z] = [0, 1, 2].map(|axis| {
                test(["position_x", "position_y", "position_z"][axis], system.scale[axis])
            });
            When::Position { x, y, z }
        }
        "OnVelocity" => When::Speed(
            test("velocity_threshold", system.velocity_scale).unwrap_or(Test::Below(0.0)),
        ),
        "OnRandom" => When::Step,
        "OnQuota" => When::Full,
        _ => When::Empty,
    }
}

fn comparison(line: Line, factor: f32) -> Option<Test> {
    let tests = [
        ("less_than", Test::Below as fn(f32) -> Test),
        ("greater_than", Test::Above),
        ("equals", Test::At),
    ];
    let Some(number) = line.only(1..usize::MAX) else {
        return line.lenient().reject(
            line.keyword,
            "it takes `less_than`, `greater_than` or `equals`, and then a number",
        );
    };
    Some(line.only(0..1)?.lenient().choice(&tests)?(number.number()? * factor))
}

fn handler(block: &Block, kind: &str, system: &SystemSettings) -> Option<Handler> {
    let name = |key| block.required(key, Line::text, "this handler does nothing");
    Some(match kind {
        "DoStopSystem" => Handler::Plain(Action::Stop),
        "DoExpire" => Handler::Plain(Action::Expire),
        "DoFreeze" => Handler::Plain(Action::Freeze),
        "DoScale" => {
            let kinds = [
                ("time_to_live", false),
                ("st_time_to_live", false),
                ("velocity", true),
                ("st_velocity", true),
            ];
            let change = block.number("scale_fraction").unwrap_or(0.2) * system.step;
            Handler::Plain(match block.get(&["scale_type"], |line| line.lenient().choice(&kinds)) {
                Some(true) => Action::ScaleSpeed((1.0 + change).into()),
                _ => Action::ScaleLife((1.0 - change).into()),
            })
        }
        "DoAffector" => {
            let prepares = block.flag("pre_post").unwrap_or(false);
            Handler::Affect(name("force_affector")?, prepares)
        }
        "DoPlacementParticle" => {
            let spawn = placement(block);
            Handler::Place(name("force_emitter")?, spawn)
        }
        _ => block.required("enable_component", enabling, "this handler does nothing")?,
    })
}

fn enabling(line: Line) -> Option<Handler> {
    let parts = [
        ("emitter_component", Part::Emitter as fn(String) -> Part),
        ("affector_component", Part::Affector),
        ("observer_component", Part::Trigger),
        ("technique_component", Part::Template),
    ];
    let last = line.values.len() - 1;
    let Some(name) = line.only(1..last).and_then(Line::text) else {
        return line
            .lenient()
            .reject(line.keyword, "it takes a kind of component, a name, and `true` or `false`");
    };
    let part = line.only(0..1)?.lenient().choice(&parts)?;
    Some(Handler::Enable(part(name.name()), name, line.only(last..last + 1)?.flag()?))
}

fn placement(block: &Block) -> Spawn {
    let values = [
        ("inherit_position", Inherited::Position),
        ("inherit_direction", Inherited::Velocity),
        ("inherit_orientation", Inherited::Orientation),
        ("inherit_time_to_live", Inherited::Life),
        ("inherit_mass", Inherited::Mass),
        ("inherit_texture_coord", Inherited::Cell),
        ("inherit_colour", Inherited::Colour),
        ("inherit_width", Inherited::Width),
        ("inherit_height", Inherited::Height),
        ("inherit_depth", Inherited::Depth),
    ];
    let taken = values
        .into_iter()
        .filter(|(key, value)| block.flag(key).unwrap_or(*value == Inherited::Position));
    let inherit: Vec<_> = taken.map(|(_, value)| value).collect();
    Spawn {
        count: block.count("number_of_particles", limits::BIRTHS_PER_STEP).unwrap_or(1),
        at_event: inherit.contains(&Inherited::Position),
        inherit,
        ..Spawn::default()
    }
}
