//! What the host has asked of an instance, as far as that takes room.

use crate::abi::{EmitterOverrides, InstanceFrame};
use crate::compile::{CompiledEffect, ExtraLoad};

/// A sum over the last whole period, and so far in this one.
#[derive(Clone, Copy, Debug, Default)]
struct Recent([f64; 2]);

impl Recent {
    fn total(self) -> f64 {
        self.0[0] + self.0[1]
    }
}

#[derive(Clone, Debug)]
pub(super) struct Demand {
    /// Into the present period, which is as long as any particle and its offspring can last.
    seconds: f64,
    travelled: Recent,
    replays: Recent,
    /// For each template, once there has been a burst.
    bursts: Vec<Recent>,
    /// The highest that these factors have been.
    rate: f64,
    life: f64,
    overridden: f64,
}

impl Default for Demand {
    fn default() -> Self {
        let (travelled, replays, bursts) = Default::default();
        Self { seconds: 0.0, travelled, replays, bursts, rate: 1.0, life: 1.0, overridden: 1.0 }
    }
}

impl Demand {
    pub fn add_steps(&mut self, frame: &InstanceFrame, effect: &CompiledEffect) {
        if self.seconds
            >= effect.longest_stay * self.life * f64::from(effect.spawn_graph.generations)
        {
            self.seconds = 0.0;
            for sum in [&mut self.travelled, &mut self.replays].into_iter().chain(&mut self.bursts)
            {
                *sum = Recent([sum.0[1], 0.0]);
            }
        }
        let seconds = f64::from(frame.due) * f64::from(frame.length);
        self.seconds += seconds;
        self.travelled.0[1] += f64::from(frame.speed) * seconds;
    }

    pub fn add_replay(&mut self) {
        self.replays.0[1] += 1.0;
    }

    /// `offspring` is what each particle leads to in each template.
    pub fn add_burst(&mut self, count: u32, offspring: &[f64]) {
        self.bursts.resize(offspring.len(), Recent::default());
        self.bursts
            .iter_mut()
            .zip(offspring)
            .for_each(|(sum, each)| sum.0[1] += f64::from(count) * each);
    }

    pub fn add_rate(&mut self, rate: f32) {
        self.rate = self.rate.max(rate.into());
    }

    /// The factors of the instance's own emitters and of those on carriers multiply each other.
    pub fn add_overrides(&mut self, effect: &CompiledEffect, overrides: &[EmitterOverrides]) {
        let mut most = [1f32; 2];
        for template in &effect.templates {
            for (&index, schedule) in template.emitter_indices.iter().zip(&template.emitter_descs) {
                let EmitterOverrides { rate, life, .. } =
                    overrides.get(index).copied().unwrap_or_default();
                let most = &mut most[(template.config.carried | schedule.emitted) as usize];
                (*most, self.life) =
                    (most.max(rate.max(1.0) * life.max(1.0)), self.life.max(life.into()));
            }
        }
        self.overridden = self.overridden.max((most[0] * most[1]).into());
    }

    pub fn load(&self, template_index: usize) -> ExtraLoad {
        ExtraLoad {
            distance: self.travelled.total(),
            surplus: self.rate * self.overridden * (1.0 + self.replays.total()) - 1.0,
            extra: self.bursts.get(template_index).map_or(0.0, |sum| sum.total() * self.overridden),
        }
    }
}
