//! Tracks the host's calls that make an instance need more slots than its effect does alone.

use super::InstanceState;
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

/// The particles that an instance had when its effect was replaced, and all that they lead to. The new effect's own
/// estimate does not count them.
#[derive(Clone, Debug, Default)]
pub(super) struct Leftovers {
    /// One for each template, or empty if there are none.
    counts: Vec<Descendants>,
    /// The seconds for which the oldest effect's particles may yet last.
    seconds: f64,
}

impl Leftovers {
    /// `descendants` is the new effect's [`CompiledEffect::descendants_by_template`].
    pub fn new(old: &InstanceState, descendants: &[[Vec<Descendants>; 2]]) -> Self {
        let mut counts = vec![[0.0; 2]; descendants.len()];
        for (template, by_kind) in old.effect.templates.iter().zip(descendants) {
            // Earlier leftovers are left out, or dragging a slider would add to the room in every frame.
            let room = old.room_with(template, old.demand.own_load(template.index));
            for (alive, each) in
                [room.slots - room.carriers, room.carriers].into_iter().zip(by_kind)
            {
                for (count, each) in counts.as_flattened_mut().iter_mut().zip(each.as_flattened()) {
                    *count += f64::from(alive) * each;
                }
            }
        }
        Self { counts, seconds: old.demand.period(&old.effect) }
    }
}

#[derive(Clone, Debug)]
pub(super) struct CapacityDemand {
    /// Seconds into the current period. A period is as long as any particle and its offspring can last.
    pub seconds: f64,
    distance: RecentSum,
    replays: RecentSum,
    /// The ordinary particles and the carriers that bursts lead to in each template. Empty before the first burst.
    bursts: Vec<[RecentSum; 2]>,
    leftovers: Leftovers,
    /// The highest factor that `set_rate` has been given.
    peak_rate: f64,
    /// The highest factor on any emitter's life.
    peak_life: f64,
    /// The highest factor by which emitter overrides have multiplied the number of particles.
    peak_overrides: f64,
}

impl Default for CapacityDemand {
    fn default() -> Self {
        let (seconds, distance, replays, bursts, leftovers) = Default::default();
        let [peak_rate, peak_life, peak_overrides] = [1.0; 3];
        Self { seconds, distance, replays, bursts, leftovers, peak_rate, peak_life, peak_overrides }
    }
}

impl CapacityDemand {
    /// The longest that any particle and its offspring can last, in seconds.
    fn period(&self, effect: &CompiledEffect) -> f64 {
        effect.longest_stay * self.peak_life * f64::from(effect.spawn_graph.generations)
    }

    /// The seconds into the period and its length, if nothing but those seconds changes until it ends.
    pub fn quiet_period(&self, effect: &CompiledEffect) -> Option<[f64; 2]> {
        self.leftovers.counts.is_empty().then(|| [self.seconds, self.period(effect)])
    }

    /// `travelled` is how far the instance moved before the frame's path.
    pub fn add_steps(&mut self, frame: &InstanceFrame, travelled: f32, effect: &CompiledEffect) {
        let period = self.period(effect);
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
        self.leftovers.seconds -= seconds;
        // The offspring of the last leftover can outlive it by a period.
        if self.leftovers.seconds < -period {
            self.leftovers.counts.clear();
        }
        let distance = travelled + frame.start.distance(frame.end);
        self.distance.current += f64::from(distance * frame.inverse_scale.max(1.0));
    }

    pub fn add_leftovers(&mut self, mut new: Leftovers) {
        for (count, earlier) in
            new.counts.as_flattened_mut().iter_mut().zip(self.leftovers.counts.as_flattened())
        {
            *count = count.max(*earlier);
        }
        self.leftovers = Leftovers { seconds: new.seconds.max(self.leftovers.seconds), ..new };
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
        let mut load = self.own_load(template_index);
        let [particles, carriers] =
            self.leftovers.counts.get(template_index).copied().unwrap_or_default();
        load.extra += particles;
        load.extra_carriers += carriers;
        load
    }

    /// As [`load`](Self::load), without the leftovers.
    fn own_load(&self, template_index: usize) -> HostActivity {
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
