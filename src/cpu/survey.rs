//! Twin of `shaders/survey.wgsl`.

use super::{Owner, Step};

/// Whether a unit keeps its instance from having finished. `step` has the instance's frame.
pub(super) fn is_busy(owner: &Owner, step: Step) -> bool {
    let (Step { program, frame: instance, .. }, seat, state) =
        (step, &step.inputs.seat, &owner.state);
    let (frame, steps) = (state.shown_frame(instance, &program.regime), instance.due);
    if frame.hidden != 0 || !owner.particles.is_empty() {
        return frame.hidden == 0;
    } else if !seat.is_stopped(steps) && instance.phase_step != 0 && state.stopped == 0 {
        return true;
    }
    let now = instance.seconds_after(steps);
    let may_emit = |(source, schedule): (&super::Source, &crate::compile::Schedule)| {
        let silent = schedule.emitted != 0
            || now >= schedule.quiet_after
            || step.tuning(source.emitter).muted != 0;
        !silent
            && now < instance.period
            && source
                .has_more(schedule, (state.switched & state.switched_on) >> source.emitter & 1 != 0)
    };
    let spawns = owner.births != 0 || owner.inlets.iter().any(|(inlet, _)| inlet.births != 0);
    let own = owner.sources.iter().zip(&program.schedules).any(may_emit)
        || state.started == 0
        || state.expectant != 0;
    !seat.is_barren(&frame, steps) && (spawns || (own && !seat.is_stopped(steps)))
}
