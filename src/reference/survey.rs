//! Twin of `shaders/survey.wgsl`.

use super::{Population, Step};

/// Whether a unit keeps its instance from having finished. `step` has the instance's frame.
pub(super) fn is_busy(population: &Population, step: Step) -> bool {
    let (Step { template, frame: instance, .. }, seat, state) =
        (step, &step.inputs.seat, &population.state);
    let (frame, steps) = (state.shown_frame(instance, &template.config), instance.due);
    if frame.hidden != 0 || !population.particles.is_empty() {
        return frame.hidden == 0;
    } else if !seat.is_stopped(steps) && instance.phase_step != 0 && state.stopped == 0 {
        return true;
    }
    let now = instance.seconds_after(steps);
    let may_emit = |(source, schedule): (&super::Spawner, &crate::abi::EmitterDesc)| {
        let silent = schedule.emitted != 0
            || now >= schedule.quiet_after
            || step.overrides(source.emitter).muted != 0;
        !silent
            && now < instance.period
            && source
                .has_more(schedule, (state.switched & state.switched_on) >> source.emitter & 1 != 0)
    };
    let spawns = population.births != 0
        || population.event_spawners.iter().any(|(inlet, _)| inlet.births != 0);
    let own = population.sources.iter().zip(&template.emitter_descs).any(may_emit)
        || state.started == 0
        || state.expectant != 0;
    !seat.is_barren(&frame, steps) && (spawns || (own && !seat.is_stopped(steps)))
}
