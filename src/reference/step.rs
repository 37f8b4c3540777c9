//! The inputs for stepping one population.

use crate::abi::{EmitterOverrides, HistoryRows, InstanceFrame, ScalarDesc};
use crate::compile::CompiledTemplate;
use crate::math::child_key;
use crate::ops::{EvalContext, Globals, Inputs, Neighbours, Origin};

use super::Population;

/// The inputs for stepping a population of `template` in the `round`-th step of an update.
#[derive(Clone, Copy)]
pub(crate) struct Step<'a> {
    pub template: &'a CompiledTemplate,
    pub frame: &'a InstanceFrame,
    pub round: u32,
    pub inputs: &'a Inputs<'a>,
}

impl<'a> Step<'a> {
    /// What ops see in this step. `population` is the `index`-th of its instance.
    pub(super) fn globals(
        &self,
        population: &Population,
        index: usize,
        all_neighbours: &'a [Neighbours],
    ) -> Globals<'a> {
        let Self { template, frame, round, inputs } = *self;
        Globals {
            frame,
            round,
            inputs,
            space: template.space,
            order: template.order,
            velocity_scale: template.config.velocity_scale,
            stored: template.layout.stored(),
            grids: &template.grids,
            state: population.state,
            attachments: population.attachments,
            all_neighbours,
            population: index,
            origin: Origin::after(self.frame, self.round),
            host_volumes: &template.host_volumes,
            birth: None,
        }
    }

    /// Evaluates one of an emitter's amounts or times.
    pub(super) fn evaluate(&self, scalar: &ScalarDesc, cx: &EvalContext) -> f32 {
        scalar.evaluate(&self.template.constants, cx, &self.inputs.instance_data.parameters)
    }

    /// What the host has set for one of the template's emitters.
    pub fn overrides(&self, emitter: u32) -> EmitterOverrides {
        let index = self.template.emitter_indices[emitter as usize];
        self.inputs.overrides.get(index).copied().unwrap_or_default()
    }

    /// The attributes whose last values this step keeps. The reference derives nothing, so it keeps them all if the
    /// frame falls within the step.
    pub fn history(&self) -> &'a [HistoryRows] {
        let layout = &self.template.layout;
        if self.inputs.instance_data.frame.rewind > 0.0 {
            &layout.interpolated
        } else {
            &layout.history
        }
    }

    /// The instance's pose at the end of the step.
    pub fn pose(&self) -> InstanceFrame {
        self.frame.pose_within(self.round, self.frame.length)
    }

    /// The key for the random numbers that a population with this seed draws in this step.
    pub fn population_key(&self, seed: u32) -> u32 {
        child_key(!seed, self.frame.taken.wrapping_add(self.round))
    }

    /// Whether the emitters start again in this step. A carried copy does not loop with its instance's timeline.
    pub fn restarts(&self) -> bool {
        self.template.config.carried == 0 && self.frame.starts_loop(self.round)
    }
}
