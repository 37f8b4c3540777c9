//! Lints: things that are valid in a `.ron` file, but are probably mistakes.

use glam::Vec4;

use crate::diagnostics::{Severity, suggestion};
use crate::effect::{Action, Cargo, Part, Spawn, Switch, Template, Value, When};
use crate::effect::{Affector, Clock, Colour, Effect, Emission, Emitter, Facing, Renderer, Size};

pub(crate) struct Lint {
    pub severity: Severity,
    /// The field names and list indices that lead from the effect to the value.
    pub path: Vec<String>,
    pub message: String,
}

/// A lint is a warning only if no converted script can cause it. The rest are notes.
pub(crate) fn lints(effect: &Effect) -> Vec<Lint> {
    let mut lints = Vec::new();
    let mut add = |list: &str, index: usize, found: Vec<FieldLint>| {
        lints.extend(found.into_iter().map(|(severity, key, message)| Lint {
            severity,
            path: vec![list.into(), index.to_string(), key.into()],
            message,
        }));
    };
    for (index, template) in effect.templates.iter().enumerate() {
        add(
            "templates",
            index,
            [template_lints(template), reference_lints(template, effect)].concat(),
        );
    }
    for (index, emitter) in effect.emitters.iter().enumerate() {
        add("emitters", index, emitter_lints(emitter, effect));
    }
    for (index, field) in effect.fields.iter().enumerate() {
        if !effect.emitters.iter().any(|emitter| emitter.fields.contains(&field.name)) {
            add("fields", index, vec![note("name", "no emitter lists this among its `fields`")]);
        }
    }
    lints
}

/// A severity, the name of the field that the lint is about, and a message.
type FieldLint = (Severity, &'static str, String);

fn note(key: &'static str, message: &str) -> FieldLint {
    (Severity::Note, key, message.into())
}

/// Warns of Life and Age curves in values that are read only at birth, when those clocks are 0.
fn at_birth(
    values: [(&'static str, Option<&Value>); 3],
    size: Option<&Size>,
    colour: Option<&Colour>,
) -> Vec<FieldLint> {
    let sizes = size.into_iter().flat_map(Size::values).map(|value| ("size", value.clock()));
    let gradient = colour.and_then(Colour::clock);
    let clocks = values.map(|(key, value)| (key, value.and_then(Value::clock)));
    let clocks = clocks.into_iter().chain(sizes).chain([("colour", gradient)]);
    let stuck = clocks.filter(|(_, clock)| matches!(clock, Some(Clock::Life | Clock::Age)));
    let advice = |key| match key {
        "size" => "use the affector `Size`",
        "colour" => "use the affector `Colour`",
        "spin" => "use the affector `Spin`",
        _ => "use the System or the Random clock",
    };
    let warn = |(key, _)| {
        let message = format!("`{key}` is read at birth, when this curve is at 0; {}", advice(key));
        (Severity::Warning, key, message)
    };
    stuck.map(warn).collect()
}

/// Notes a colour that looks as if its channels ran to 255. A bright colour of linear light seldom has such numbers.
fn byte_colours(key: &'static str, mut colours: impl Iterator<Item = Vec4>) -> Option<FieldLint> {
    let is_bytes =
        |colour: Vec4| (100.0..=255.0).contains(&colour.max_element()) && colour.round() == colour;
    let message = "a channel of 1 is full brightness, so divide by 255 if this colour runs to that";
    colours.any(is_bytes).then(|| note(key, message))
}

fn template_lints(template: &Template) -> Vec<FieldLint> {
    let Template { life, speed, spin, size, colour, .. } = template;
    let values = [("life", Some(life)), ("speed", Some(speed)), ("spin", Some(spin))];
    let mut found = at_birth(values, Some(size), Some(colour));
    found.extend(byte_colours("colour", colour.extremes().into_iter()));
    let keys = template.affectors.iter().flat_map(|affector| match affector.plain() {
        Affector::Colour(colour) => colour.extremes(),
        Affector::SetColour(gradient) | Affector::TintBirthColour(gradient) => {
            Colour::from(gradient.clone()).extremes()
        }
        _ => Vec::new(),
    });
    found.extend(byte_colours("affectors", keys));
    let is_clock = |name: &&str| ["age", "life", "lifetime", "time", "dt"].contains(name);
    let hidden = template.attributes.iter().map(|attribute| &attribute.name[..]).filter(is_clock);
    found.extend(hidden.map(|name| {
        note("attributes", &format!("this `{name}` hides the built-in one from expressions"))
    }));
    let homes =
        template.affectors.iter().any(|affector| matches!(affector.plain(), Affector::Home(_)));
    if !homes && template.triggers.iter().any(|trigger| trigger.when == When::Arrival) {
        found.push((
            Severity::Warning,
            "triggers",
            "`Arrival` never holds without a `Home` affector".into(),
        ));
    }
    let last_cell = |affector: &Affector| match affector.plain() {
        Affector::Flipbook { first, count, .. } | Affector::Animate { first, count, .. } => {
            first.saturating_add(*count).saturating_sub(1)
        }
        _ => 0,
    };
    let last = template.affectors.iter().map(last_cell).chain(template.cell).max().unwrap_or(0);
    for renderer in &template.renderers {
        let Renderer::Billboard(billboard) = renderer else { continue };
        let cells = match billboard.cells.len() as u32 {
            0 => billboard.sheet[0].max(1) * billboard.sheet[1].max(1),
            listed => listed,
        };
        if last >= cells {
            found.push(note("renderers", &format!("cell {last} is beyond a `sheet` of {cells}")));
        }
        if billboard.stretch != 0.0 && billboard.facing != Facing::Motion {
            found.push((Severity::Warning, "renderers", "`stretch` needs `facing: Motion`".into()));
        }
    }
    found
}

/// Warns of references that are valid, but can have no effect.
fn reference_lints(template: &Template, effect: &Effect) -> Vec<FieldLint> {
    let members = |template: &Template| {
        let (only, name) = (effect.templates.len() == 1, template.name.clone());
        effect.emitters.iter().filter(move |e| only || e.template == name).map(|e| &e.name[..])
    };
    let of_triggers =
        template.triggers.iter().flat_map(|trigger| &trigger.except).map(|name| ("triggers", name));
    let of_affectors =
        template.affectors.iter().flat_map(Affector::exceptions).map(|name| ("affectors", name));
    let unknown = of_triggers
        .chain(of_affectors)
        .filter(|(_, name)| members(template).all(|known| known != *name));
    let warn = |(key, name): (_, &String)| {
        let hint = suggestion(name, members(template));
        (
            Severity::Warning,
            key,
            format!("`except` names `{name}`, which is no emitter of this template{hint}"),
        )
    };
    let mut found: Vec<_> = unknown.map(warn).collect();

    let cargoes = || effect.emitters.iter().flat_map(|e| &e.carries).flat_map(Cargo::templates);
    let carried = |template: &Template| cargoes().any(|name| *name == template.name);
    for action in template.actions().filter(|_| !carried(template)) {
        let (Action::Spawn(Spawn { emitter: name, .. })
        | Action::Switch(Switch { part: Part::Emitter(name), .. })) = action
        else {
            continue;
        };
        if effect
            .templates
            .iter()
            .filter(|template| members(template).any(|known| known == name))
            .all(carried)
        {
            found.push((
                Severity::Warning,
                "triggers",
                format!("`{name}` is in a carried template, which no action reaches from outside"),
            ));
        }
    }
    found
}

fn emitter_lints(emitter: &Emitter, effect: &Effect) -> Vec<FieldLint> {
    let Emitter { life, speed, spin, size, colour, emission, duration, pause, .. } = emitter;
    let values = [("life", life.as_ref()), ("speed", speed.as_ref()), ("spin", spin.as_ref())];
    let mut found = at_birth(values, size.as_ref(), colour.as_ref());
    found.extend(byte_colours("colour", colour.iter().flat_map(Colour::extremes)));
    if matches!(emission.amount().clock(), Some(Clock::Life | Clock::Age)) {
        let message =
            "an emitter has no life or age, so this curve stays at 0; use the System clock";
        found.push((Severity::Warning, "emission", message.into()));
    }
    let most = |value: &Value| value.bounds().1;
    let carried = effect.emitters.iter().any(|other| other.emits.as_ref() == Some(&emitter.name));
    let end =
        effect.timeline.filter(|_| !carried).map_or(f32::INFINITY, |timeline| timeline.length);
    let least = if matches!(emission, Emission::Burst(_)) { 1.0 } else { f32::MIN_POSITIVE };
    let actions = || {
        effect
            .templates
            .iter()
            .flat_map(|template| &template.triggers)
            .flat_map(|trigger| &trigger.actions)
    };
    let spawned = actions()
        .any(|action| matches!(action, Action::Spawn(spawn) if spawn.emitter == emitter.name));
    let switched = actions().any(|action| matches!(action, Action::Switch(Switch { part: Part::Emitter(name), .. }) if *name == emitter.name));
    let reasons = [
        ("emission", most(emission.amount()) < least && !spawned, "it asks for no whole particle"),
        ("life", life.as_ref().is_some_and(|life| most(life) <= 0.0), "they have no life"),
        ("duration", duration.as_ref().is_some_and(|d| most(d) <= 0.0), "it is on for no time"),
        (
            "starts_on",
            !emitter.starts_on && pause.is_none() && !switched && !emitter.redraws,
            "it has no `pause` to come on after",
        ),
        ("start", emitter.start.bounds().0 >= end, "it starts after the timeline's end"),
    ];
    let reasons = reasons.into_iter().filter(|(_, holds, _)| *holds);
    found.extend(
        reasons.map(|(key, _, why)| {
            note(key, &format!("this emitter shows nothing by itself: {why}"))
        }),
    );
    let steady = matches!(emission, Emission::Rate(_) | Emission::Distance(_));
    if spawned && duration.is_some() && most(emission.amount()) == 0.0 {
        found.push(note("duration", "triggers cannot spawn from this emitter once it is off"));
    }
    if steady && emitter.starts_on && pause.is_some() && duration.is_none() {
        found.push(note("pause", "with no `duration`, this emitter never pauses"));
    }
    found
}
