//! Twin of `shaders/sim/detect_finished.wgsl`.

use super::{Population, Step};

/// Whether a unit keeps its instance from having finished. `step` has the instance's frame.
pub(super) fn is_busy(population: &Population, step: Step) -> bool {
    let (Step { template, frame: instance, .. }, instance_data, state) =
        (step, &step.inputs.instance_data, &population.state);
    let (frame, steps) = (state.shown_frame(instance, &template.config), instance.due);
    if frame.hidden != 0 || !population.particles.is_empty() {
        return frame.hidden == 0;
    } else if !instance_data.is_stopped(steps) && instance.phase_step != 0 && state.stopped == 0 {
        return true;
    }
    let now = instance.seconds_after(steps);
    let may_emit = |(spawner, desc): (&super::Spawner, &crate::abi::EmitterDesc)| {
        let silent = desc.emitted != 0
            || now >= desc.quiet_after
            || step.overrides(spawner.emitter).muted != 0;
        !silent
            && now < instance.period
            && spawner
                .has_more(desc, (state.switched & state.switched_on) >> spawner.emitter & 1 != 0)
    };
    let spawns = population.births != 0
        || population.event_spawners.iter().any(|(event_spawner, _)| event_spawner.births != 0);
    let own = population.spawners.iter().zip(&template.emitter_descs).any(may_emit)
        || state.started == 0
        || state.may_trigger != 0;
    !instance_data.forbids_births(&frame, steps)
        && (spawns || (own && !instance_data.is_stopped(steps)))
}
