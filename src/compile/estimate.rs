//! Finds upper bounds on births, from rates, lives, bursts and triggers. All times are in seconds.

use std::cell::Cell;

use super::action_edges::{ActionEdge, ActionTarget};
use super::resolve::{ResolvedEmitter, ResolvedTemplate};
use crate::effect::{
    Action, Affector, Effect, Emission, Emitter, Inherited, Repeat, StepOrder, Test, Value, When,
};
use crate::limits;
use crate::ops::affectors::custom::kills;

/// Stands for a count with no bound. It is finite because infinity times a rate of 0 would be NaN.
pub(super) const UNBOUNDED: f64 = 1e20;

pub(super) fn upper_bound(value: &Value) -> f64 {
    value.bounds().1.max(0.0).into()
}

/// The most that a template's triggers can multiply a life by.
fn life_factor(resolved: &ResolvedTemplate) -> f32 {
    let terms = resolved.authored.triggers.iter().flat_map(|trigger| {
        let once = trigger.repeat != Repeat::Always
            || matches!(
                trigger.when,
                When::Birth | When::Death | When::Count(_) | When::Age(Test::At(_))
            );
        trigger.actions.iter().map(move |action| match action {
            Action::ScaleLife(factor) if once => factor.bounds().1.max(1.0),
            Action::ScaleLife(factor) if factor.bounds().1 > 1.0 => f32::MAX,
            _ => 1.0,
        })
    });
    terms.product::<f32>().min(f32::MAX)
}

/// The shortest life of an emitter's particles, or 0 if that depends on more than their own random numbers.
fn shortest_life(resolved: &ResolvedTemplate, emitter: &ResolvedEmitter) -> f32 {
    let mut actions = resolved.actions();
    let changes =
        actions.any(|action| matches!(action, Action::Expire | Action::ScaleLife(_)))
            || resolved.inherited().any(|value| value == Inherited::Life)
            || resolved.authored.freezes
            || resolved.authored.affectors.iter().any(
                |affector| matches!(affector.plain(), Affector::Custom(custom) if kills(custom)),
            );
    match emitter.values.life {
        Value::Fixed(_) | Value::Random { .. } if !changes => {
            emitter.values.life.bounds().0.max(0.0)
        }
        _ => 0.0,
    }
}

pub(super) struct BirthEstimate<'a> {
    effect: &'a Effect,
    templates: &'a [ResolvedTemplate<'a>],
    shortest_step: f64,
    /// The shortest step length that is likely to be kept up for a particle's whole life.
    usual_step: f64,
    longest_step: f64,
    /// The index in the effect of an emitter that is assumed to make one extra particle.
    extra_birth: Option<usize>,
    /// How many more emitters the current query may visit. The limit ends the recursion on a cycle of spawns.
    visits: Cell<u32>,
}

impl<'a> BirthEstimate<'a> {
    const MOST_VISITS: u32 = 256;

    pub fn new(
        effect: &'a Effect,
        templates: &'a [ResolvedTemplate<'a>],
        extra_birth: Option<usize>,
    ) -> Self {
        let steps = |resolved: &ResolvedTemplate| match resolved.steps() {
            Some((shortest, longest)) => [shortest, shortest, longest],
            None => {
                let longest =
                    effect.warm_up.map_or(0.0, |warm_up| warm_up.step).max(limits::CATCH_UP);
                let scale = effect.time_scale * resolved.timing.scale;
                [0.0, 1e-3 * scale, (longest * scale).max(resolved.timing.warm_step)]
            }
        };
        let widen = |a: [f32; 3], b: [f32; 3]| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2])];
        let [shortest_step, usual_step, longest_step] =
            templates.iter().map(steps).reduce(widen).unwrap_or_default().map(f64::from);
        let visits = Cell::new(0);
        Self { effect, templates, shortest_step, usual_step, longest_step, extra_birth, visits }
    }

    /// The longest that an `f32` countdown from `seconds` can last, with a step at either end.
    fn countdown(&self, seconds: f32) -> f64 {
        // Each subtraction can lose half a unit in the last place, and at worst the whole step.
        let seconds = f64::from(seconds.max(0.0));
        let loss = seconds * f64::from(f32::EPSILON) / self.usual_step;
        if loss < 0.5 { seconds / (1.0 - loss) + 2.0 * self.longest_step } else { 1e30 }
    }

    /// The longest that an emitter's particles live.
    fn life(&self, resolved: &ResolvedTemplate, emitter: &ResolvedEmitter) -> f32 {
        let longest = |parent: &ResolvedTemplate| parent.longest_life() * life_factor(parent);
        let born_with = match resolved.inherited().any(|value| value == Inherited::Life) {
            true => self.templates.iter().map(longest).fold(0.0, f32::max),
            false => emitter.values.life.bounds().1,
        };
        (born_with * life_factor(resolved)).min(f32::MAX)
    }

    /// How long a particle with this life keeps its slot.
    fn stay(&self, resolved: &ResolvedTemplate, life: f32) -> f64 {
        let trail = resolved.trail().filter(|trail| trail.lingers);
        self.countdown(life)
            + trail.map_or(self.last_step(resolved), |trail| self.countdown(trail.life))
    }

    /// The longest that any particle of a template keeps its slot.
    pub fn longest_stay(&self, resolved: &ResolvedTemplate) -> f64 {
        let lives = resolved.emitters.iter().map(|emitter| self.life(resolved, emitter));
        self.stay(resolved, lives.fold(0.0, f32::max))
    }

    /// Starts a query about an emitter, and returns how long its particles keep their slots.
    fn start_query(&self, resolved: &ResolvedTemplate, index: usize) -> f64 {
        self.visits.set(Self::MOST_VISITS);
        self.stay(resolved, self.life(resolved, &resolved.emitters[index]))
    }

    /// The most particles alive at once from one emitter and all its copies.
    pub fn alive(&self, resolved: &ResolvedTemplate, index: usize) -> f64 {
        self.births(resolved, index, self.start_query(resolved, index))
    }

    /// As [`Self::alive`], without the particles that have died and linger for a step.
    pub fn living(&self, resolved: &ResolvedTemplate, index: usize) -> f64 {
        self.births(resolved, index, self.start_query(resolved, index) - self.last_step(resolved))
    }

    fn last_step(&self, resolved: &ResolvedTemplate) -> f64 {
        if resolved.lingers_for_a_step() { self.longest_step } else { 0.0 }
    }

    /// The most particles that a trigger fires for in one step.
    pub fn events_in_a_step(&self, resolved: &ResolvedTemplate, when: &When) -> f64 {
        let births: f64 =
            (0..resolved.emitters.len()).map(|index| self.births_in_a_step(resolved, index)).sum();
        let has_own_life = |emitter| shortest_life(resolved, emitter) > 0.0;
        match when {
            When::Birth | When::Count(_) => births,
            // Lives that are drawn independently spread deaths out, so on average no step has more than one has births.
            // The margin is far beyond six standard deviations.
            When::Death | When::Age(Test::At(_)) if resolved.emitters.iter().all(has_own_life) => {
                2.0 * births + 32.0
            }
            _ => UNBOUNDED,
        }
    }

    /// The most births in one step from one emitter and all its copies.
    pub fn births_in_a_step(&self, resolved: &ResolvedTemplate, index: usize) -> f64 {
        self.visits.set(Self::MOST_VISITS);
        self.births(resolved, index, self.longest_step)
    }

    /// The most particles alive at once that triggers have spawned from one emitter.
    pub fn spawned(&self, resolved: &ResolvedTemplate, index: usize) -> f64 {
        self.spawns(resolved, index, self.start_query(resolved, index))
    }

    /// The most births that triggers spawn from one emitter in `window` seconds.
    fn spawns(&self, resolved: &ResolvedTemplate, index: usize, window: f64) -> f64 {
        let terms = resolved.incoming().map(|edge| match edge.part {
            ActionTarget::Spawn(target, spawn) if target == index => {
                f64::from(spawn.count) * self.firings(edge, window)
            }
            _ => 0.0,
        });
        terms.sum()
    }

    /// The most laps of a looping timeline that a span of `window` seconds overlaps.
    fn laps(&self, window: f64) -> f64 {
        let timeline = self.effect.timeline.filter(|timeline| timeline.looping);
        let span = window + self.longest_step;
        timeline.map_or(1.0, |timeline| (span / f64::from(timeline.length)).floor() + 2.0)
    }

    /// The most times that an edge's trigger fires in `window` seconds.
    fn firings(&self, edge: &ActionEdge, window: f64) -> f64 {
        let source = &self.templates[edge.source];
        let trigger = &source.authored.triggers[edge.trigger];
        let checks = window / self.usual_step.max(trigger.interval.into()) + 2.0;
        // The particles that fire it within the window were born up to this much earlier, given their least and most lives.
        let births = |earlier: fn(f64, f64) -> f64| -> f64 {
            let tested = source.emitters.iter().enumerate();
            let tested =
                tested.filter(|(_, emitter)| !trigger.except.contains(&emitter.authored.name));
            let terms = tested.map(|(index, emitter)| {
                let life = self.countdown(self.life(source, emitter));
                self.births(
                    source,
                    index,
                    window + earlier(shortest_life(source, emitter).into(), life),
                )
            });
            terms.sum()
        };
        match trigger.when {
            _ if source.carried && edge.source != edge.target => UNBOUNDED,
            _ if trigger.repeat == Repeat::Once => self.laps(window),
            When::Time(Test::At(_)) => self.laps(window),
            When::Time(_) | When::Step | When::Empty => checks,
            When::Birth | When::Count(_) => births(|_, _| 0.0),
            When::Death => births(|least, most| most - least),
            When::Age(Test::At(_)) => births(|_, most| most),
            When::Arrival => {
                let homings = source
                    .authored
                    .affectors
                    .iter()
                    .filter(|affector| matches!(affector.plain(), Affector::Home(_)));
                births(|_, most| most) * homings.count() as f64
            }
            _ if trigger.repeat == Repeat::OnceEach => births(|_, most| most),
            // Particle Universe's triggers see a particle again as it dies.
            _ if trigger.actions.contains(&Action::Expire) => {
                let again = source.authored.order != StepOrder::Timed
                    || matches!(trigger.when, When::Any { .. });
                births(|_, most| most) * if again { 2.0 } else { 1.0 }
            }
            _ => births(|_, most| most) * checks,
        }
    }

    /// The most births from one emitter and all its copies in `window` seconds.
    fn births(&self, resolved: &ResolvedTemplate, index: usize, window: f64) -> f64 {
        let Some(visits) = self.visits.get().checked_sub(1) else { return UNBOUNDED };
        self.visits.set(visits);
        let extra = f64::from(self.extra_birth == Some(resolved.emitters[index].index));
        (self.timer_births(resolved, index, window) + self.spawns(resolved, index, window) + extra)
            .min(UNBOUNDED)
    }

    /// Like [`Self::births`], but counts only the births that the emitter's timers make.
    fn timer_births(&self, resolved: &ResolvedTemplate, index: usize, window: f64) -> f64 {
        let emitter = &resolved.emitters[index];
        if emitter.emitted {
            let carriers = resolved
                .emitters
                .iter()
                .enumerate()
                .filter(|(_, parent)| parent.emits == Some(index));
            let on_carriers = carriers.map(|(parent, carrier)| {
                let life = self.countdown(self.life(resolved, carrier));
                self.births(resolved, parent, window + life)
                    * self.in_one_run(emitter.authored, window.min(life))
            });
            return on_carriers.sum();
        }
        // The emitters of a carried template run on past the timeline's end.
        let timeline = self.effect.timeline.filter(|_| !resolved.carried);
        let lap = timeline.map_or(f64::MAX, |timeline| timeline.length.into());
        let in_one_lap =
            self.in_one_run(emitter.authored, window.min(lap + 2.0 * self.longest_step));
        let restarts = resolved.incoming().filter(
            |edge| matches!(edge.part, ActionTarget::Emitter(target, _) if target == index),
        );
        // A lone burst at a fixed time goes off exactly a lap apart, so a window cannot catch one at both ends.
        let Emitter { emission, start, pause, .. } = emitter.authored;
        let is_regular =
            matches!((emission, start, pause), (Emission::Burst(_), Value::Fixed(_), None));
        let runs = (self.laps(window) - f64::from(is_regular)).max(1.0)
            + restarts.map(|edge| self.firings(edge, window)).sum::<f64>();
        match &emitter.authored.emission {
            Emission::Rate(rate) => (in_one_lap * runs).min(upper_bound(rate) * window + 3.0),
            Emission::SingleBurst(_) => in_one_lap * self.laps(window),
            _ => in_one_lap * runs,
        }
    }

    /// The most births in `window` seconds from one copy of an emitter that is not restarted.
    fn in_one_run(&self, emitter: &Emitter, window: f64) -> f64 {
        let amount = upper_bound(emitter.emission.amount());
        let duration =
            emitter.duration.as_ref().map(|duration| self.countdown(duration.bounds().1));
        let until_off = window.min(duration.unwrap_or(window));
        let repeats = |window: f64, steps: f64| {
            emitter.pause.as_ref().map_or(1.0, |pause| {
                // Rounding can also shorten an `f32` countdown, but to no less than half its length.
                let period = (f64::from(pause.bounds().0) / 2.0).max(steps * self.shortest_step);
                (window / period.max(1e-30)).floor() + 1.0
            })
        };
        if emitter.redraws && !matches!(emitter.emission, Emission::Distance(_)) {
            // An emitter that redraws is never off, and each restart resets its count towards its limit.
            let is_rate = matches!(emitter.emission, Emission::Rate(_) | Emission::LaggedRate(_));
            let steps = window / self.usual_step + 2.0;
            return if is_rate { amount * window + steps } else { amount * steps };
        }
        let most = match emitter.emission {
            Emission::SingleBurst(_) => amount,
            Emission::Burst(_) => amount * repeats(until_off, 1.0),
            Emission::LaggedBurst(_) => amount * repeats(window, 2.0),
            Emission::Distance(_) => UNBOUNDED,
            _ if amount == 0.0 && matches!(emitter.emission, Emission::Rate(_)) => 0.0,
            // The rate is joined by the fraction carried from earlier steps, and by one particle each time that the
            // emitter switches on.
            _ if duration.is_some() && emitter.pause.is_some() => {
                amount * window + 2.0 + repeats(window, 2.0)
            }
            _ => amount * until_off + 3.0,
        };
        emitter.limit.map_or(most, |limit| most.min(limit.into()))
    }
}
