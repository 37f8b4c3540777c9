//! An instance's parameters, and the values that the CPU works out for its emitters and fields.

use glam::Vec3;

use super::InstanceState;
use crate::abi::{InstanceData, Parameters};
use crate::effect::Space;
use crate::limits;
use crate::math::child_key;
use crate::ops::{EvalContext, ParameterKind, ParameterTable, Purpose, time_on};

impl ParameterTable {
    pub(super) fn defaults(&self) -> Parameters {
        let mut numbers = [0.0; limits::PARAMETERS];
        self.slots
            .iter()
            .for_each(|slot| numbers[slot.place.range()].copy_from_slice(&slot.default));
        numbers
    }

    /// The defaults, with whatever the host had set in `numbers` for the `old` table's parameters of the same names and
    /// types.
    pub(super) fn carried_over(&self, old: &Self, numbers: &Parameters) -> Parameters {
        let mut carried = self.defaults();
        for slot in &self.slots {
            let before = old.find(&slot.name).filter(|before| {
                (before.place.kind, before.place.in_world) == (slot.place.kind, slot.place.in_world)
            });
            if let Some(before) =
                before.filter(|before| numbers[before.place.range()] != before.default)
            {
                carried[slot.place.range()].copy_from_slice(&numbers[before.place.range()]);
            }
        }
        carried
    }

    /// Moves the points and the transforms that are in the world.
    pub(super) fn shift(&self, numbers: &mut Parameters, offset: Vec3) {
        let places = self.slots.iter().map(|slot| slot.place);
        for place in places.filter(|place| place.in_world && place.kind != ParameterKind::Direction)
        {
            (Vec3::from_slice(&numbers[place.first..]) + offset)
                .write_to_slice(&mut numbers[place.first..]);
        }
    }
}

impl InstanceState {
    /// Adds this update's steps to the integrals of the fields' rates. Each step counts the rate at its middle.
    pub(super) fn add_up_rates(&mut self, data: &InstanceData) {
        let (values, frame) = (&self.effect.parameters.step_values, &data.frame);
        self.integrals.resize(values.len(), Vec::new());
        for (value, sums) in values.iter().zip(&mut self.integrals).filter(|_| frame.due > 0) {
            let Purpose::Integral { timeline, space } = value.purpose else { continue };
            let mut sum = sums.last().copied().filter(|_| frame.taken != 0).unwrap_or(0.0);
            sums.clear();
            for round in 0..frame.due {
                let half = frame.length / 2.0;
                let time = match timeline {
                    Some(timeline) => time_on(timeline, frame.seconds_after(round + 1) - half),
                    None => frame.time_after(round + 1) - half,
                };
                let eval = EvalContext { dt: frame.length, ..EvalContext::at(time, 0, 0) };
                sum += f64::from(value.read(data, eval, space) * frame.length);
                sums.push(sum);
            }
        }
    }

    /// Puts the [`StepValue`]s among the parameters, for the step that follows `round` steps of this update.
    pub(crate) fn work_out_step_values(&self, data: &mut InstanceData, round: u32) {
        for (value, sums) in self.effect.parameters.step_values.iter().zip(&self.integrals) {
            let (frame, key) = (&data.frame, child_key(!self.seed, value.at as u32));
            let step_key = child_key(key, frame.taken.wrapping_add(round));
            let eval = EvalContext {
                dt: frame.length,
                ..EvalContext::at(frame.time_after(round + 1), step_key, key)
            };
            data.parameters[value.at] = match value.purpose {
                Purpose::Timer => value.read(data, eval, Space::World),
                Purpose::Integral { .. } => sums.get(round as usize).map_or(0.0, |sum| *sum as f32),
            };
        }
    }
}
