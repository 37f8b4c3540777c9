//! Warns of a system that can never show a particle, where its script makes that certain.

use crate::effect::{Action, Effect, Emitter, Part, Stepping, Switch};
use crate::formats::report::Report;
use crate::formats::script::SyntaxNode;

pub(super) fn warn_if_invisible(effect: &Effect, system: &SyntaxNode, report: &Report) {
    let actions = || {
        effect
            .templates
            .iter()
            .flat_map(|template| &template.triggers)
            .flat_map(|trigger| &trigger.actions)
    };
    let is_enabled = |wanted: Part| {
        actions().any(|action| matches!(action, Action::Switch(Switch { part, on: true, .. }) if *part == wanted))
    };
    let template_of = |emitter: &Emitter| {
        effect.templates.iter().find(|template| template.name == emitter.template)
    };
    let comes_on = |e: &&Emitter| {
        (e.starts_on || e.pause.is_some() || e.redraws || is_enabled(Part::Emitter(e.name.clone())))
            && template_of(e).is_some_and(|template| {
                template.enabled || is_enabled(Part::Template(template.name.clone()))
            })
    };
    let visual = effect
        .emitters
        .iter()
        .filter(comes_on)
        .filter(|e| e.emits.is_none() && e.carries.is_none());
    let life = |e: &Emitter| {
        Some(e.life.as_ref().or(template_of(e).map(|template| &template.life))?.bounds().1)
    };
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
