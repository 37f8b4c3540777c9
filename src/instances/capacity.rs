//! Tracks the host's calls that make an instance need more slots than its effect does alone.

use crate::abi::{EmitterOverrides, InstanceFrame};
use crate::compile::{CompiledEffect, Descendants, HostActivity};

/// A sum over the last whole period and the current one.
#[derive(Clone, Copy, Debug, Default)]
struct RecentSum {
    previous: f64,
    current: f64,
}

impl RecentSum {
    fn total(self) -> f64 {
        self.previous + self.current
    }
}

#[derive(Clone, Debug)]
pub(super) struct CapacityRequest {
    /// Seconds into the current period. A period is as long as any particle and its offspring can last.
    seconds: f64,
    distance: RecentSum,
    replays: RecentSum,
    /// The ordinary particles and the carriers that bursts lead to in each template. Empty before the first burst.
    bursts: Vec<[RecentSum; 2]>,
    /// The highest factor that `set_rate` has been given.
    peak_rate: f64,
    /// The highest factor on any emitter's life.
    peak_life: f64,
    /// The highest factor by which emitter overrides have multiplied the number of particles.
    peak_overrides: f64,
}

impl Default for CapacityRequest {
    fn default() -> Self {
        let (seconds, distance, replays, bursts) = Default::default();
        let [peak_rate, peak_life, peak_overrides] = [1.0; 3];
        Self { seconds, distance, replays, bursts, peak_rate, peak_life, peak_overrides }
    }
}

impl CapacityRequest {
    /// `travelled` is how far the instance moved before the frame's path.
    pub fn add_steps(&mut self, frame: &InstanceFrame, travelled: f32, effect: &CompiledEffect) {
        let period =
            effect.longest_stay * self.peak_life * f64::from(effect.spawn_graph.generations);
        if self.seconds >= period {
            self.seconds = 0.0;
            for sum in [&mut self.distance, &mut self.replays]
                .into_iter()
                .chain(self.bursts.as_flattened_mut())
            {
                *sum = RecentSum { previous: sum.current, current: 0.0 };
            }
        }
        let seconds = f64::from(frame.due) * f64::from(frame.length);
        self.seconds += seconds;
        let distance = travelled + frame.start.distance(frame.end);
        self.distance.current += f64::from(distance * frame.inverse_scale.max(1.0));
    }

    pub fn add_replay(&mut self) {
        self.replays.current += 1.0;
    }

    /// `descendants` is how many particles each of the `count` leads to in each template.
    pub fn add_burst(&mut self, count: u32, descendants: &[Descendants]) {
        self.bursts.resize(descendants.len(), Default::default());
        for (sum, each) in self.bursts.as_flattened_mut().iter_mut().zip(descendants.as_flattened())
        {
            sum.current += f64::from(count) * each;
        }
    }

    pub fn add_rate(&mut self, rate: f32) {
        self.peak_rate = self.peak_rate.max(rate.into());
    }

    /// The factor on the instance's own emitters and the factor on carried ones multiply each other.
    pub fn add_overrides(&mut self, effect: &CompiledEffect, overrides: &[EmitterOverrides]) {
        let (mut direct, mut carried) = (1f32, 1f32);
        for template in &effect.templates {
            for (&index, desc) in template.emitter_indices.iter().zip(&template.emitter_descs) {
                let EmitterOverrides { rate, life, .. } =
                    overrides.get(index).copied().unwrap_or_default();
                let is_carried = template.config.carried | desc.emitted != 0;
                let peak = if is_carried { &mut carried } else { &mut direct };
                *peak = peak.max(rate.max(1.0) * life.max(1.0));
                self.peak_life = self.peak_life.max(life.into());
            }
        }
        self.peak_overrides = self.peak_overrides.max((direct * carried).into());
    }

    pub fn load(&self, template_index: usize) -> HostActivity {
        let bursts = self.bursts.get(template_index).copied().unwrap_or_default();
        let [extra, extra_carriers] = bursts.map(|sum| sum.total() * self.peak_overrides);
        HostActivity {
            distance: self.distance.total(),
            extra_rate: self.peak_rate * self.peak_overrides * (1.0 + self.replays.total()) - 1.0,
            extra,
            extra_carriers,
        }
    }
}
