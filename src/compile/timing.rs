//! Works out the timing of carried systems. A system with its own step length or warm-up takes its steps in *extra*
//! rounds, which follow each step of its instance.

use super::resolve::ResolvedTemplate;
use super::{CompileError, bounded, check_warm_up};
use crate::abi::{ChildTiming, InstanceFrame};
use crate::effect::{Cargo, Effect, Pace};
use crate::limits;
use crate::ops::at_most;

impl ChildTiming {
    /// The timing of a system with this `pace`, when its carrier has the timing `self`.
    fn nested(self, pace: Pace, effect: &Effect) -> Result<Self, CompileError> {
        bounded("time_scale", self.scale * pace.time_scale, limits::TIME_SCALE)?;
        if let Some(step) = pace.step {
            bounded("step", step, limits::SHORTEST_STEP..=limits::LONGEST_STEP)?;
        }
        check_warm_up(pace.warm_up)?;
        let warm_step = pace.warm_up.map_or(0.0, |warm_up| warm_up.step);
        let unscaled = [self.scale, pace.step.unwrap_or(self.step), warm_step];
        let [scale, step, warm_step] = unscaled.map(|number| number * pace.time_scale);
        let warm_steps = pace.warm_up.map_or(0, |warm_up| warm_up.steps());
        let [inverse_scale, rate, warm_rate] =
            [scale, step, warm_step].map(|number| number.max(1e-9).recip());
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

    /// The most steps that the system takes in one instance step of `length` seconds.
    fn steps_in(&self, length: f32) -> u32 {
        if self.step > 0.0 {
            (length * self.scale * self.rate - InstanceFrame::SLACK).ceil() as u32
        } else {
            1
        }
    }

    /// How many extra rounds the system needs after an instance step of `length` seconds.
    pub fn substeps(&self, length: f32) -> u32 {
        let warm = self.warm_steps.min(limits::CARRIED_WARM_UP);
        self.steps_in(length).max(warm).clamp(1, limits::CARRIED_STEPS) - 1
    }
}

/// Gives every carried template its timing, working outwards from the templates that nothing carries.
pub(super) fn assign(templates: &mut [ResolvedTemplate]) -> Result<(), CompileError> {
    let (mut reached, mut next): (Vec<_>, _) =
        ((0..templates.len()).filter(|&index| !templates[index].carried).collect(), 0);
    while let Some(&carrier) = reached.get(next) {
        next += 1;
        for nth in 0..templates[carrier].emitters.len() {
            let ResolvedTemplate { effect, timing, ref emitters, .. } = templates[carrier];
            let (index, emitter) = (emitters[nth].index, emitters[nth].authored);
            let locate =
                |error: CompileError| error.at("carries").within("emitter", index, &emitter.name);
            let Some(cargo) = &emitter.carries else { continue };
            let timing = match *cargo {
                Cargo::System { pace, .. } => {
                    timing.nested(pace, effect).map_err(|error| locate(error.at("pace")))?
                }
                _ => timing,
            };
            for carried in templates
                .iter_mut()
                .filter(|carried| cargo.templates().contains(&carried.authored.name))
            {
                if !reached.contains(&carried.index) {
                    carried.timing = timing;
                    reached.push(carried.index);
                } else if carried.timing != timing {
                    return Err(locate(
                        "one of its templates is also carried elsewhere, at another pace".into(),
                    ));
                }
            }
        }
    }
    Ok(())
}
