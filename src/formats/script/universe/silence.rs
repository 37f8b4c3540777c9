//! Says why a system can never show a particle, where that is plain from its script.

use crate::effect::{Action, Effect, Emitter, Part, Stepping, Switch};
use crate::formats::report::Report;
use crate::formats::script::Node;

pub(super) fn explain(effect: &Effect, system: &Node, report: &Report) {
    let actions =
        || effect.templates.iter().flat_map(|own| &own.triggers).flat_map(|own| &own.actions);
    let is_enabled = |wanted: Part| {
        actions().any(|action| matches!(action, Action::Switch(Switch { part, on: true, .. }) if *part == wanted))
    };
    let template =
        |emitter: &Emitter| effect.templates.iter().find(|own| own.name == emitter.template);
    let comes_on = |e: &&Emitter| {
        (e.starts_on || e.pause.is_some() || e.redraws || is_enabled(Part::Emitter(e.name.clone())))
            && template(e)
                .is_some_and(|own| own.enabled || is_enabled(Part::Template(own.name.clone())))
    };
    let visual = effect
        .emitters
        .iter()
        .filter(comes_on)
        .filter(|e| e.emits.is_none() && e.carries.is_none());
    let life = |e: &Emitter| Some(e.life.as_ref().or(template(e).map(|own| &own.life))?.bounds().1);
    let step = effect.stepping.length().unwrap_or(Stepping::STANDARD) * effect.time_scale;
    let inherits = actions().any(|action| matches!(action, Action::Spawn(_)));
    let why = match visual.filter_map(life).reduce(f32::max) {
        _ if effect.emitters.is_empty() => return,
        None => "no emitter of visual particles is enabled, and nothing enables one".into(),
        Some(life) if life < step && !inherits => {
            format!(
                "its particles live {life} s at most, which is less than one step of {step:.4} s"
            )
        }
        Some(_) => return,
    };
    let name = system.values.first().unwrap_or(&system.keyword);
    report.warn(name, format!("{name} can never show a particle: {why}"));
}
