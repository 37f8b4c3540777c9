//! Writes the functions that test a template's triggers on a particle, and that carry out their actions.

use super::{calls, function};
use crate::compile::{Condition, ParticleTest, Triggers};
use crate::ops::{Argument, wgsl_mask};
use crate::wgsl::Constants;

/// `test_triggers` and `trigger_actions`.
pub(super) fn functions(triggers: &Triggers, constants: &mut Constants) -> String {
    let (mut holding, mut actions) = (String::new(), String::new());
    for (test, trigger) in triggers.particle_tests.iter().zip(0..) {
        let ParticleTest { condition: Some(ref condition), excluded, at_contact, .. } = *test
        else {
            continue;
        };
        let bit = 1u32 << trigger;
        let conditions = [
            (excluded != 0).then(|| format!("!is_set({}, p.emitter)", wgsl_mask(excluded))),
            Some(holds(condition, constants)),
            test.once_each.then(|| format!("(p.fired & {bit}u) == 0u")),
            test.chance.map(|(chance, draw)| {
                format!("passes_chance(p, {}, {draw}u)", chance.wgsl(constants))
            }),
        ];
        let conditions: Vec<_> = conditions.into_iter().flatten().collect();
        holding += &format!("\n| select(0u, {bit}u, {})", conditions.join(" && "));
        let (before, after) = (calls(&test.before, constants), calls(&test.after, constants));
        let post = if test.posts {
            format!("queue_event(p, {trigger}u, index, {at_contact});\n")
        } else {
            String::new()
        };
        actions += &format!(
            "{{\nlet index = firing_index(p, {trigger}u);\nif index != NONE {{\np.fired |= {bit}u;\n{before}{post}{after}}}\n}}\n"
        );
    }
    let mut tests =
        if holding.is_empty() { holding } else { format!("mark(p.rank, 0u{holding});\n") };
    if triggers.conditions().any(|condition| matches!(condition, Condition::Values(_))) {
        tests.insert_str(0, "let cx = test_context(p);\n");
    }
    for (condition, trigger) in triggers.crossings() {
        tests += &format!("p.fired |= u32({}) << {trigger}u;\n", holds(condition, constants));
    }
    format!(
        "fn test_triggers(p: ptr<function, Particle>) {{\n{tests}}}\n{}",
        function("trigger_actions", &actions)
    )
}

fn holds(condition: &Condition, constants: &mut Constants) -> String {
    match *condition {
        Condition::Flags(flags) => format!("has(p, {flags}u)"),
        Condition::Alive => "is_testable(p)".into(),
        Condition::Age { comparison, bound } => {
            format!("age_holds(p, {}u, {})", comparison as u32, bound.wgsl(constants))
        }
        Condition::Position { comparisons, bounds } => {
            let [x, y, z] = comparisons.map(|comparison| comparison as u32);
            format!("position_holds(p, vec3u({x}u, {y}u, {z}u), {})", bounds.wgsl(constants))
        }
        Condition::Speed { comparison, bound } => {
            format!("speed_holds(p, {}u, {})", comparison as u32, bound.wgsl(constants))
        }
        Condition::Full => "is_full(p)".into(),
        Condition::Values(ref test) => format!("is_testable(p) && {}", test.wgsl(constants)),
    }
}
