//! Upper bounds on births, from rates, lives, bursts and triggers. All times are seconds.

use std::cell::Cell;

use super::action_edges::{ActionEdge, ActionTarget};
use super::resolve::{ResolvedEmitter, ResolvedTemplate};
use crate::effect::{Action, Effect, Emission, Inherited, Repeat, StepOrder, Test, Value, When};
use crate::limits;

/// Not infinity, which would make NaN of a rate of 0.
pub(super) const UNBOUNDED: f64 = 1e20;

pub(super) fn most(value: &Value) -> f64 {
    value.bounds().1.max(0.0).into()
}

/// The most that a template's triggers can multiply a life by.
fn stretch(resolved: &ResolvedTemplate) -> f32 {
    let each = resolved.model.triggers.iter().flat_map(|trigger| {
        let once = trigger.repeat != Repeat::Always
            || matches!(
                trigger.when,
                When::Birth | When::Death | When::Count(_) | When::Age(Test::At(_))
            );
        trigger.actions.iter().map(move |action| match *action {
            Action::ScaleLife(factor) if factor > 1.0 && once => factor,
            Action::ScaleLife(factor) if factor > 1.0 => f32::MAX,
            _ => 1.0,
        })
    });
    each.product::<f32>().min(f32::MAX)
}

pub(super) struct BirthEstimate<'a> {
    effect: &'a Effect,
    all: &'a [ResolvedTemplate<'a>],
    shortest_step: f64,
    /// The shortest that is likely to go on for a whole life.
    usual_step: f64,
    longest_step: f64,
    /// An emitter of the effect that is taken to make one particle more.
    extra: Option<usize>,
    /// Emitters that the present question may still look at, so that cycles end.
    visits: Cell<u32>,
}

impl<'a> BirthEstimate<'a> {
    const VISITS: u32 = 256;

    pub fn new(effect: &'a Effect, all: &'a [ResolvedTemplate<'a>], extra: Option<usize>) -> Self {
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
            all.iter().map(steps).reduce(widen).unwrap_or_default().map(f64::from);
        Self { effect, all, shortest_step, usual_step, longest_step, extra, visits: Cell::new(0) }
    }

    /// The longest that an `f32` countdown from `seconds` can last, with a step at either end.
    fn countdown(&self, seconds: f32) -> f64 {
        // Each subtraction can lose half a unit in the last place, and at worst the whole step.
        let seconds = f64::from(seconds.max(0.0));
        let loss = seconds * f64::from(f32::EPSILON) / self.usual_step;
        if loss < 0.5 { seconds / (1.0 - loss) + 2.0 * self.longest_step } else { 1e30 }
    }

    /// The longest that a member's particles live.
    fn life(&self, resolved: &ResolvedTemplate, member: &ResolvedEmitter) -> f32 {
        let born_with = match resolved.inherited().any(|value| value == Inherited::Life) {
            true => {
                self.all.iter().map(|own| own.longest_life() * stretch(own)).fold(0.0, f32::max)
            }
            false => member.values.life.bounds().1,
        };
        (born_with * stretch(resolved)).min(f32::MAX)
    }

    /// How long a particle with this life keeps its slot.
    fn stay(&self, resolved: &ResolvedTemplate, life: f32) -> f64 {
        let trail = resolved.trail().filter(|trail| trail.lingers);
        self.countdown(life) + trail.map_or(0.0, |trail| self.countdown(trail.life))
    }

    /// The same for any particle of a template.
    pub fn longest_stay(&self, resolved: &ResolvedTemplate) -> f64 {
        let lives = resolved.members.iter().map(|member| self.life(resolved, member));
        self.stay(resolved, lives.fold(0.0, f32::max))
    }

    /// Starts a question about a member, and returns how long its particles keep their slots.
    fn ask(&self, resolved: &ResolvedTemplate, index: usize) -> f64 {
        self.visits.set(Self::VISITS);
        self.stay(resolved, self.life(resolved, &resolved.members[index]))
    }

    /// Particles of one emitter and all its copies that are alive at once.
    pub fn alive(&self, resolved: &ResolvedTemplate, index: usize) -> f64 {
        self.births(resolved, index, self.ask(resolved, index))
    }

    /// Those of them that triggers have spawned.
    pub fn spawned(&self, resolved: &ResolvedTemplate, index: usize) -> f64 {
        self.spawns(resolved, index, self.ask(resolved, index))
    }

    fn spawns(&self, resolved: &ResolvedTemplate, index: usize, window: f64) -> f64 {
        let each = resolved.incoming().map(|edge| match edge.part {
            ActionTarget::Spawn(member, spawn) if member == index => {
                f64::from(spawn.count) * self.firings(edge, window)
            }
            _ => 0.0,
        });
        each.sum()
    }

    /// Laps of a looping timeline that any `window` touches.
    fn laps(&self, window: f64) -> f64 {
        let timeline = self.effect.timeline.filter(|timeline| timeline.looping);
        timeline
            .map_or(1.0, |own| ((window + self.longest_step) / f64::from(own.length)).floor() + 2.0)
    }

    /// Events from a link's trigger within any `window`.
    fn firings(&self, edge: &ActionEdge, window: f64) -> f64 {
        let source = &self.all[edge.source];
        let trigger = &source.model.triggers[edge.trigger];
        let checks = window / self.usual_step.max(trigger.interval.into()) + 2.0;
        let births = |lives: f64| -> f64 {
            let watched = source.members.iter().enumerate();
            let watched =
                watched.filter(|(_, member)| !trigger.except.contains(&member.emitter.name));
            let each = watched.map(|(index, member)| {
                let life = self.countdown(self.life(source, member));
                self.births(source, index, window + life * lives)
            });
            each.sum()
        };
        match trigger.when {
            _ if source.carried && edge.source != edge.target => UNBOUNDED,
            _ if trigger.repeat == Repeat::Once => self.laps(window),
            When::Time(Test::At(_)) => self.laps(window),
            When::Time(_) | When::Step | When::Empty => checks,
            When::Birth | When::Count(_) => births(0.0),
            When::Death | When::Age(Test::At(_)) => births(1.0),
            _ if trigger.repeat == Repeat::OnceEach => births(1.0),
            // Particle Universe's triggers see a particle again as it dies.
            _ if trigger.actions.contains(&Action::Expire) => {
                let again = source.model.order != StepOrder::Timed
                    || matches!(trigger.when, When::Any { .. });
                births(1.0) * if again { 2.0 } else { 1.0 }
            }
            _ => births(1.0) * checks,
        }
    }

    /// Births from one emitter and all its copies within any `window`.
    fn births(&self, resolved: &ResolvedTemplate, index: usize, window: f64) -> f64 {
        let Some(visits) = self.visits.get().checked_sub(1) else { return UNBOUNDED };
        self.visits.set(visits);
        let extra = f64::from(self.extra == Some(resolved.members[index].index));
        (self.own_births(resolved, index, window) + self.spawns(resolved, index, window) + extra)
            .min(UNBOUNDED)
    }

    fn own_births(&self, resolved: &ResolvedTemplate, index: usize, window: f64) -> f64 {
        let member = &resolved.members[index];
        if member.emitted {
            let carriers =
                resolved.members.iter().enumerate().filter(|(_, m)| m.emits == Some(index));
            let on_carriers = carriers.map(|(parent, carrier)| {
                let life = self.countdown(self.life(resolved, carrier));
                self.births(resolved, parent, window + life)
                    * self.in_one_run(member, window.min(life))
            });
            return on_carriers.sum();
        }
        // A copy's emitters run on past the timeline's end.
        let lap = self
            .effect
            .timeline
            .filter(|_| !resolved.carried)
            .map_or(f64::MAX, |timeline| timeline.length.into());
        let in_one_lap = self.in_one_run(member, window.min(lap + 2.0 * self.longest_step));
        let restarts = resolved
            .incoming()
            .filter(|edge| matches!(edge.part, ActionTarget::Emitter(at, _) if at == index));
        let runs = self.laps(window) + restarts.map(|edge| self.firings(edge, window)).sum::<f64>();
        match &member.emitter.emission {
            Emission::Rate(rate) => (in_one_lap * runs).min(most(rate) * window + 3.0),
            Emission::SingleBurst(_) => in_one_lap * self.laps(window),
            _ => in_one_lap * runs,
        }
    }

    /// Births within any `window` from one source that is not started again.
    fn in_one_run(&self, member: &ResolvedEmitter, window: f64) -> f64 {
        let emitter = member.emitter;
        let amount = most(emitter.emission.amount());
        let duration = emitter.duration.as_ref().map(|d| self.countdown(d.bounds().1));
        let until_off = window.min(duration.unwrap_or(window));
        let repeats = |window: f64, steps: f64| {
            emitter.pause.as_ref().map_or(1.0, |pause| {
                // A countdown can run fast too, but at most twice as fast.
                let period = (f64::from(pause.bounds().0) / 2.0).max(steps * self.shortest_step);
                (window / period.max(1e-30)).floor() + 1.0
            })
        };
        if emitter.redraws && !matches!(emitter.emission, Emission::Distance(_)) {
            // It is never off, and each new start lifts its limit.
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
            // Beside the rate there is the carry, and the particle that opens each window.
            _ if duration.is_some() && emitter.pause.is_some() => {
                amount * window + 2.0 + repeats(window, 2.0)
            }
            _ => amount * until_off + 3.0,
        };
        emitter.limit.map_or(most, |limit| most.min(limit.into()))
    }
}
