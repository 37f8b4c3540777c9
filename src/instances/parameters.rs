//! An instance's parameters, and the values that the CPU works out for its emitters.

use glam::Vec3;

use super::InstanceState;
use crate::abi::{InstanceData, Parameters, Particle};
use crate::effect::Space;
use crate::limits;
use crate::math::child_key;
use crate::ops::{Context, EvalContext, Globals, Inputs, ParameterKind, ParameterTable, Read};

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
    /// Works out the emitters' amounts and times that are expressions, for the step that follows `round` steps of this
    /// update, and puts them among the parameters.
    pub(crate) fn work_out_timer_values(&self, data: &mut InstanceData, round: u32) {
        for value in &self.effect.parameters.timer_values {
            let (inputs, frame) =
                (&Inputs { instance_data: *data, ..Inputs::default() }, data.frame);
            let key = child_key(!self.seed, value.at as u32);
            let eval = EvalContext {
                dt: frame.length,
                ..EvalContext::at(
                    frame.time_after(round + 1),
                    child_key(key, frame.taken.wrapping_add(round)),
                    key,
                )
            };
            let cx = &Context { eval, globals: &Globals::at_frame(&frame, inputs, Space::World) };
            data.parameters[value.at] = value
                .scalar
                .read(&Particle::default(), cx)
                .clamp(-limits::MAGNITUDE, limits::MAGNITUDE);
        }
    }
}
