//! Compiles each trigger into a [`TriggerDesc`], which kernels shared by all effects read as data, and a
//! [`ParticleTest`], which becomes code in the kernels of the trigger's template.

use std::sync::Arc;

use glam::Vec3;

use super::estimate::BirthEstimate;
use super::lowered::inherited_attributes;
use super::resolve::ResolvedTemplate;
use super::{CompileError, HostActivity, affectors, bounded};
use crate::abi::attribute::*;
use crate::abi::{Attributes, CompareOp, NONE, TriggerDesc, TriggerScope, flags};
use crate::effect::{Action, Repeat, Test, Trigger, When};
use crate::limits;
use crate::ops::{Builder, Op, ValueTest, actions, in_range, parts};

/// The condition that a trigger tests each particle for.
#[derive(Clone, Debug)]
pub(crate) enum Condition {
    Flags(u32),
    Alive,
    Age { comparison: CompareOp, bound: f32 },
    Position { comparisons: [CompareOp; 3], bounds: Vec3 },
    Speed { comparison: CompareOp, bound: f32 },
    Full,
    Values(Arc<ValueTest>),
}

/// The part of a trigger that runs for each particle.
#[derive(Debug)]
pub(crate) struct ParticleTest {
    /// `None` if the trigger fires for the template as a whole, and not for particles.
    pub condition: Option<Condition>,
    /// A bit for each emitter whose particles the trigger ignores.
    pub excluded: u64,
    /// The chance of firing, and the number of the random draw that decides it. `None` if the chance is 1.
    pub chance: Option<(f32, u32)>,
    pub once_each: bool,
    /// The ops that run on the particle before its event is written, and those that run after.
    pub before: Vec<Op>,
    pub after: Vec<Op>,
    pub posts: bool,
    /// Whether the event's position is the point of contact.
    pub at_contact: bool,
    /// The attributes that the condition and the event read.
    pub reads: Attributes,
}

impl ParticleTest {
    pub fn ops(&self) -> impl Iterator<Item = &Op> {
        self.before.iter().chain(&self.after)
    }
}

#[derive(Debug, Default)]
pub(crate) struct Triggers {
    pub trigger_descs: Vec<TriggerDesc>,
    pub particle_tests: Vec<ParticleTest>,
    /// For each trigger, the most events that it can have in a step if the host leaves the effect alone.
    peaks: Vec<f64>,
}

impl Triggers {
    pub(super) fn new(
        resolved: &ResolvedTemplate,
        tests: Vec<ParticleTest>,
        estimate: &BirthEstimate,
    ) -> Result<Self, CompileError> {
        let mut triggers = Self { particle_tests: tests, ..Self::default() };
        for (index, (trigger, test)) in
            resolved.authored.triggers.iter().zip(&triggers.particle_tests).enumerate()
        {
            let desc = trigger_desc(trigger, test)
                .map_err(|error| error.within("trigger", index, &trigger.name))?;
            triggers.peaks.push(estimate.events_in_a_step(resolved, &trigger.when));
            triggers.trigger_descs.push(desc);
        }
        Ok(triggers)
    }

    /// How many rows of the event table a population with this many slots needs.
    pub fn event_rows(&self, slots: u32, activity: HostActivity) -> u32 {
        let rows = |(desc, peak): (&TriggerDesc, &f64)| {
            let peak =
                peak * (1.0 + activity.extra_rate) + activity.extra + activity.extra_carriers;
            desc.capacity.min(slots.min(peak.ceil() as u32).max(1))
        };
        self.trigger_descs.iter().zip(&self.peaks).map(rows).sum::<u32>().min(limits::EVENTS)
    }

    /// Whether any trigger has events for the host.
    pub fn notifies(&self) -> bool {
        self.trigger_descs.iter().any(|desc| desc.notifies != 0)
    }

    pub fn conditions(&self) -> impl Iterator<Item = &Condition> {
        self.particle_tests.iter().filter_map(|particle_test| particle_test.condition.as_ref())
    }

    /// The condition and index of each trigger that tests for crossing an age. A particle records a crossing as if the
    /// trigger had fired, so that the condition is true for it in only one step.
    pub fn crossings(&self) -> impl Iterator<Item = (&Condition, u32)> {
        let crosses = |condition: &&Condition| {
            matches!(condition, Condition::Age { comparison: CompareOp::At, .. })
        };
        self.particle_tests.iter().zip(0..).filter_map(move |(particle_test, trigger)| {
            Some((particle_test.condition.as_ref().filter(crosses)?, trigger))
        })
    }

    pub fn tests_particles(&self) -> bool {
        self.conditions().next().is_some()
    }
}

fn comparison(test: Option<Test>) -> (CompareOp, f32) {
    match test {
        None => (CompareOp::Absent, 0.0),
        Some(Test::Below(value)) => (CompareOp::Below, value),
        Some(Test::Above(value)) => (CompareOp::Above, value),
        Some(Test::At(value)) => (CompareOp::At, value),
    }
}

fn condition(when: &When, ops: &mut Builder) -> Option<Condition> {
    let mut checked = |test| {
        let (comparison, bound) = comparison(test);
        ops.admit(&bound);
        (comparison, bound)
    };
    let of_values = |test: ValueTest, ops: &mut Builder| {
        ops.admit(&test);
        Condition::Values(test.into())
    };
    Some(match *when {
        When::Holds(ref value) => of_values(ValueTest::not_zero(value, ops), ops),
        When::Inside { ref region, ref position, ref rotation } => {
            of_values(ValueTest::inside(region, position, rotation, ops), ops)
        }
        When::Arrival => Condition::Flags(flags::ARRIVED),
        When::Birth | When::Count(_) => Condition::Flags(flags::BORN),
        When::Death => Condition::Flags(flags::DIED),
        When::Collision => Condition::Flags(flags::COLLIDED),
        When::Any { birth, death, collision } => {
            let events = [(birth, flags::BORN), (death, flags::DIED), (collision, flags::COLLIDED)];
            Condition::Flags(events.iter().map(|(wanted, flag)| u32::from(*wanted) * flag).sum())
        }
        When::Alive | When::During(_) => Condition::Alive,
        When::Age(test) => {
            let (comparison, bound) = checked(Some(test));
            Condition::Age { comparison, bound }
        }
        When::Speed(test) => {
            let (comparison, bound) = checked(Some(test));
            Condition::Speed { comparison, bound }
        }
        When::Position { x, y, z } => {
            let tests = [x, y, z].map(checked);
            Condition::Position {
                comparisons: tests.map(|test| test.0),
                bounds: tests.map(|test| test.1).into(),
            }
        }
        When::Full => Condition::Full,
        When::Time(_) | When::Step | When::Empty => return None,
    })
}

/// Lowers one test for each of a template's triggers.
pub(super) fn lower_tests(
    ops: &mut Builder,
    resolved: &ResolvedTemplate,
) -> Result<Vec<ParticleTest>, CompileError> {
    let triggers = &resolved.authored.triggers;
    if !resolved.authored.order.updates_newborns() && !triggers.is_empty() {
        return Err(
            CompileError::from("`triggers` need an `order` of Timed or EmitFirst").at("order")
        );
    }
    let lower = |(index, trigger): (usize, &Trigger)| {
        lower_test(ops, resolved, trigger, index)
            .map_err(|error| error.within("trigger", index, &trigger.name))
    };
    triggers.iter().enumerate().map(lower).collect()
}

fn lower_test(
    ops: &mut Builder,
    resolved: &ResolvedTemplate,
    trigger: &Trigger,
    index: usize,
) -> Result<ParticleTest, CompileError> {
    bounded("chance", trigger.chance, 0.0..=1.0)?;
    ops.begin_part(parts::FIRST_TRIGGER + index);
    let chance = (trigger.chance < 1.0).then(|| (trigger.chance, ops.draws(1)));
    let condition = condition(&trigger.when, ops);
    ops.end_part().map_err(|error| error.at("when"))?;
    let by_values = if let Some(Condition::Values(test)) = &condition {
        test.reads()
    } else {
        Attributes::NONE
    };
    let crosses_speed = matches!(trigger.when, When::Speed(Test::At(_)));
    let mut test = ParticleTest {
        condition: condition.clone(),
        excluded: resolved.mask_named(&trigger.except),
        chance,
        once_each: trigger.repeat == Repeat::OnceEach
            || matches!(trigger.when, When::Age(Test::At(_))),
        before: Vec::new(),
        after: Vec::new(),
        posts: false,
        at_contact: trigger.when == When::Collision,
        reads: (FLAGS | FIRED).only_if(condition.is_some())
            | LAST_SPEED.only_if(crosses_speed)
            | by_values,
    };
    for (nth, action) in trigger.actions.iter().enumerate() {
        let lowered = affectors::lower_separately(ops, |ops| match action {
            _ if action.needs_particle() && condition.is_none() => {
                Err("this needs a particle, and the trigger's condition has none".into())
            }
            Action::Apply(name) => affectors::lower_applied(ops, resolved, name),
            Action::Spawn(spawn) => bounded("count", spawn.count, 0..=limits::BIRTHS_PER_STEP),
            _ => actions::lower(ops, action),
        });
        let lowered = lowered.map_err(|error| error.within("action", nth, ""))?;
        if test.posts { &mut test.after } else { &mut test.before }.extend(lowered);
        test.posts |= matches!(action, Action::Spawn(_) | Action::Notify);
        test.reads |= event_reads(action).only_if(condition.is_some());
    }
    test.reads |= (CONTACT | CONTACT_NORMAL).only_if(test.at_contact && test.posts);
    Ok(test)
}

/// The attributes that an action reads from its event.
fn event_reads(action: &Action) -> Attributes {
    match action {
        Action::Notify => COLOUR | SIZE | SIZE_FACTOR,
        Action::Spawn(spawn) => {
            let inherited: Attributes =
                spawn.inherit.iter().copied().map(inherited_attributes).collect();
            (inherited - BIRTH_COLOUR) | SIZE_FACTOR.only_if(inherited.contains(SIZE))
        }
        _ => Attributes::NONE,
    }
}

fn trigger_desc(
    trigger: &Trigger,
    particle_test: &ParticleTest,
) -> Result<TriggerDesc, CompileError> {
    bounded("interval", trigger.interval, 0.0..=limits::MAGNITUDE)?;
    let (scope, timed) = match trigger.when {
        When::During(test) => (TriggerScope::Either, Some(test)),
        When::Time(test) => (TriggerScope::Template, Some(test)),
        When::Step => (TriggerScope::Template, None),
        When::Empty => (TriggerScope::Emptiness, None),
        _ => (TriggerScope::Particles, None),
    };
    let (least, most) = match trigger.when {
        When::Count(test) => birth_range(test)?,
        _ => (0, NONE),
    };
    let (comparison, time) = comparison(timed);
    in_range([time])?;
    let once = trigger.repeat == Repeat::Once;

    let capacity = match particle_test.condition {
        _ if !particle_test.posts => 0,
        Some(_) if !once => trigger.capacity.unwrap_or(u32::MAX).min(limits::EVENTS),
        _ => 1,
    };
    bounded("capacity", capacity, u32::from(particle_test.posts)..=limits::EVENTS)?;
    Ok(TriggerDesc {
        scope,
        enabled: trigger.enabled.into(),
        once: once.into(),
        rate: if trigger.interval > 0.0 {
            trigger.interval.max(limits::SHORTEST_STEP).recip()
        } else {
            0.0
        },
        chance: trigger.chance,
        comparison,
        time,
        least,
        most,
        capacity,
        notifies: u32::from(trigger.actions.contains(&Action::Notify)) * TriggerDesc::NOTIFIES
            + u32::from(trigger.actions.contains(&Action::Stop)) * TriggerDesc::STOPS,
        active_until: active_until(
            trigger,
            timed,
            particle_test.posts && scope != TriggerScope::Either,
        )
        .filter(|_| scope != TriggerScope::Particles)
        .unwrap_or(-1.0),
    })
}

/// The time on the system's clock until which a trigger can have an effect with no particle alive, or `None` if it
/// never can. `posts` is whether the trigger spawns or notifies the host when there is no particle.
fn active_until(trigger: &Trigger, time: Option<Test>, posts: bool) -> Option<f32> {
    let switches_on =
        trigger.actions.iter().any(|action| matches!(action, Action::Switch(switch) if switch.on));
    // A trigger that only switches, and does so in every step, has done its work after the first of them. From then on,
    // the part that it switched on keeps the instance alive.
    let steady = !posts && trigger.interval == 0.0 && trigger.chance == 1.0;
    (posts || switches_on).then_some(match time {
        Some(Test::Below(time)) => time,
        Some(Test::Above(time)) if steady => time,
        _ => f32::MAX,
    })
}

/// The range of birth numbers that pass a `Count` test. Births are numbered from 0, and the end is exclusive.
fn birth_range(test: Test) -> Result<(u32, u32), CompileError> {
    in_range([comparison(Some(test)).1])?;
    Ok(match test {
        Test::Below(count) => (0, (count.ceil() as u32).saturating_sub(1)),
        Test::Above(count) => (count as u32, NONE),
        Test::At(count) if count.fract() == 0.0 => ((count as u32).saturating_sub(1), count as u32),
        Test::At(_) => (0, 0),
    })
}
