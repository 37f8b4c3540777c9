//! The timing of carried systems. One that has steps of its own takes them in *extra* rounds, which
//! follow each of its instance's.

use super::resolve::ResolvedTemplate;
use super::{CompileError, bounded, check_warm_up};
use crate::abi::{ChildTiming, InstanceFrame};
use crate::effect::{Cargo, Effect, Pace};
use crate::limits;
use crate::ops::at_most;

impl ChildTiming {
    /// That of a system which one with this tempo carries.
    fn within(self, pace: Pace, effect: &Effect) -> Result<Self, CompileError> {
        bounded("time_scale", self.scale * pace.time_scale, limits::TIME_SCALE)?;
        pace.step
            .map_or(Ok(()), |s| bounded("step", s, limits::SHORTEST_STEP..=limits::LONGEST_STEP))?;
        check_warm_up(pace.warm_up)?;
        let [scale, step, warm_step] =
            [self.scale, pace.step.unwrap_or(self.step), pace.warm_up.map_or(0.0, |own| own.step)]
                .map(|number| number * pace.time_scale);
        let warm_steps = pace.warm_up.map_or(0, |own| own.steps());
        let [inverse_scale, rate, warm_rate] =
            [scale, step, warm_step].map(|n| n.max(1e-9).recip());
        let paced = self.paced | u32::from(step > 0.0 || warm_steps > 0);
        let timing =
            Self { paced, warm_steps, scale, inverse_scale, step, rate, warm_step, warm_rate };
        let usual = effect.stepping.length().unwrap_or(0.0) * effect.time_scale;
        at_most(
            "the number of its steps in one of the effect's",
            timing.steps_in(usual),
            limits::CARRIED_STEPS,
        )?;
        Ok(timing)
    }

    /// The most steps that fall in one of the instance's with this length.
    fn steps_in(&self, length: f32) -> u32 {
        if self.step > 0.0 {
            (length * self.scale * self.rate - InstanceFrame::SLACK).ceil() as u32
        } else {
            1
        }
    }

    /// The extra rounds that it needs after such a step.
    pub fn substeps(&self, length: f32) -> u32 {
        let warm = self.warm_steps.min(limits::CARRIED_WARM_UP);
        self.steps_in(length).max(warm).clamp(1, limits::CARRIED_STEPS) - 1
    }
}

/// Hands each template's tempo on to all that it carries.
pub(super) fn assign(all: &mut [ResolvedTemplate]) -> Result<(), CompileError> {
    let (mut reached, mut next): (Vec<_>, _) =
        ((0..all.len()).filter(|&t| !all[t].carried).collect(), 0);
    while let Some(&holder) = reached.get(next) {
        next += 1;
        for member in 0..all[holder].members.len() {
            let ResolvedTemplate { effect, timing, ref members, .. } = all[holder];
            let (index, emitter) = (members[member].index, members[member].emitter);
            let locate =
                |error: CompileError| error.at("carries").within("emitter", index, &emitter.name);
            let Some(cargo) = &emitter.carries else { continue };
            let timing = match *cargo {
                Cargo::System { pace, .. } => {
                    timing.within(pace, effect).map_err(|f| locate(f.at("pace")))?
                }
                _ => timing,
            };
            for own in all.iter_mut().filter(|own| cargo.templates().contains(&own.model.name)) {
                if !reached.contains(&own.index) {
                    own.timing = timing;
                    reached.push(own.index);
                } else if own.timing != timing {
                    return Err(locate(
                        "a template of it is carried elsewhere, at another pace".into(),
                    ));
                }
            }
        }
    }
    Ok(())
}
