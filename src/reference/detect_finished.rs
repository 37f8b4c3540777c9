//! Finds out whether an instance has finished. Twin: `shaders/sim/detect_finished.wgsl`.

use super::{Population, Step};

/// Whether a population keeps its instance from finishing. `step` has the instance's frame, not the population's.
pub(super) fn is_busy(population: &Population, step: Step) -> bool {
    let (Step { template, frame: instance, .. }, data, state) =
        (step, &step.inputs.instance_data, &population.state);
    let (frame, steps) = (state.shown_frame(instance, &template.config), instance.due);
    let unseen = if frame.rewind > 0.0 { 0 } else { population.dead_count(template) };
    // A level of detail that is off only because of the camera's distance has not finished while it could still emit.
    let out_of_range = frame.retired != 0
        && template.config.carried == 0
        && template.config.starts_off == state.flipped
        && state.stopped == 0;
    if frame.hidden == 0 && population.particles.len() != unseen {
        return true;
    } else if frame.hidden != 0 && !out_of_range {
        return false;
    } else if !data.is_stopped(steps) && instance.phase_step != 0 && state.stopped == 0 {
        return true;
    }
    let now = instance.seconds_after(steps);
    let may_emit = |(spawner, desc): (&super::Spawner, &crate::abi::EmitterDesc)| {
        let settled = desc.mode == crate::abi::EmissionMode::Distance && data.has_settled != 0;
        let silent = settled
            || desc.emitted != 0
            || now >= desc.quiet_after
            || step.overrides(spawner.emitter).muted != 0;
        let switched_on = (state.switched & state.switched_on) >> spawner.emitter & 1 != 0;
        !silent && now < instance.period && spawner.has_more(desc, switched_on)
    };
    let spawns = population.births != 0
        || population.event_spawners.iter().any(|(spawner, _)| spawner.births != 0);
    let emits = population.spawners.iter().zip(&template.emitter_descs).any(may_emit);
    if out_of_range {
        return emits && !data.is_stopped(steps);
    }
    let pending = emits || state.started == 0 || state.may_trigger != 0;
    !data.forbids_births(&frame, steps) && (spawns || (pending && !data.is_stopped(steps)))
}
