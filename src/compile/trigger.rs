//! A trigger becomes a rule that one kernel reads for every effect, and calls for its own template's.

use glam::Vec4;

use super::affector::Stages;
use super::constants::Constants;
use super::fault::in_range;
use super::technique::ResolvedTemplate;
use super::{Call, Capacity, CompileError, Stage, bounded};
use crate::abi::{CompareOp, NONE, TriggerDesc, TriggerScope, flags};
use crate::effect::{Action, Repeat, StepOrder, Test, Trigger, When};
use crate::limits;

/// What is asked of each particle. `at` is the constant with the numbers.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Condition {
    Flags(u32),
    Alive,
    Age { relation: CompareOp, at: u32 },
    Position { relations: [CompareOp; 3], at: u32 },
    Speed { relation: CompareOp, at: u32 },
    Full,
}

/// The part of a trigger that runs for each particle.
#[derive(Debug)]
pub(crate) struct ParticleTest {
    /// `None` if it fires only for the template.
    pub condition: Option<Condition>,
    pub spared: u64,
    /// The constant with the chance, and the draw, unless it is certain.
    pub chance: Option<(u32, u32)>,
    pub once_each: bool,
    /// What is done to the particle before its event is posted, and after.
    pub before: Vec<Call>,
    pub after: Vec<Call>,
    pub posts: bool,
    /// Whether its event is at the point of contact.
    pub at_contact: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Triggers {
    pub rules: Vec<TriggerDesc>,
    pub watches: Vec<ParticleTest>,
    /// Rows of the table of events that each unit needs.
    pub events: u32,
}

impl Triggers {
    pub(super) fn new(
        resolved: &ResolvedTemplate,
        capacity: &Capacity,
        constants: &mut Constants,
    ) -> Result<Self, CompileError> {
        let (template, mut all) = (resolved.model, Self::default());
        if template.order == StepOrder::EmitLast && !template.triggers.is_empty() {
            return Err(
                CompileError::from("`triggers` need an `order` of Timed or EmitFirst").at("order")
            );
        }
        for (index, trigger) in template.triggers.iter().enumerate() {
            let blame = |fault: CompileError| fault.within("trigger", index, &trigger.name);
            let watch = watch(trigger, index, resolved, constants).map_err(blame)?;
            let rule = rule(trigger, &watch, capacity, all.events).map_err(blame)?;
            all.events += rule.capacity;
            all.rules.push(rule);
            all.watches.push(watch);
        }
        Ok(all)
    }

    /// All that they can do to a particle.
    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.watches.iter().flat_map(|watch| watch.before.iter().chain(&watch.after))
    }

    pub fn conditions(&self) -> impl Iterator<Item = Condition> {
        self.watches.iter().filter_map(|watch| watch.condition)
    }

    /// The triggers whose condition is that an age has been crossed, with those conditions. A particle
    /// notes that it has, as if they had fired, so that each holds for it in one step alone.
    pub fn crossings(&self) -> impl Iterator<Item = (Condition, u32)> {
        let crosses = |condition: &Condition| {
            matches!(condition, Condition::Age { relation: CompareOp::At, .. })
        };
        self.watches
            .iter()
            .zip(0..)
            .filter_map(move |(watch, trigger)| Some((watch.condition.filter(crosses)?, trigger)))
    }

    pub fn watch_particles(&self) -> bool {
        self.conditions().next().is_some()
    }
}

fn relation(test: Option<Test>) -> (CompareOp, f32) {
    match test {
        None => (CompareOp::Absent, 0.0),
        Some(Test::Below(value)) => (CompareOp::Below, value),
        Some(Test::Above(value)) => (CompareOp::Above, value),
        Some(Test::At(value)) => (CompareOp::At, value),
    }
}

fn condition(when: When, constants: &mut Constants) -> Option<Condition> {
    let mut single = |test| {
        let (relation, value) = relation(Some(test));
        (relation, constants.vectors([Vec4::X * value]))
    };
    Some(match when {
        When::Birth | When::Count(_) => Condition::Flags(flags::BORN),
        When::Death => Condition::Flags(flags::DIED),
        When::Collision => Condition::Flags(flags::COLLIDED),
        When::Any { birth, death, collision } => {
            let each = [(birth, flags::BORN), (death, flags::DIED), (collision, flags::COLLIDED)];
            Condition::Flags(each.iter().map(|(wanted, flag)| u32::from(*wanted) * flag).sum())
        }
        When::Alive | When::During(_) => Condition::Alive,
        When::Age(test) => {
            let (relation, at) = single(test);
            Condition::Age { relation, at }
        }
        When::Speed(test) => {
            let (relation, at) = single(test);
            Condition::Speed { relation, at }
        }
        When::Position { x, y, z } => {
            let tests = [x, y, z].map(relation);
            let at = constants.vectors([glam::Vec3::from(tests.map(|test| test.1)).extend(0.0)]);
            Condition::Position { relations: tests.map(|test| test.0), at }
        }
        When::Full => Condition::Full,
        When::Time(_) | When::Step | When::Empty => return None,
    })
}

fn watch(
    trigger: &Trigger,
    index: usize,
    resolved: &ResolvedTemplate,
    constants: &mut Constants,
) -> Result<ParticleTest, CompileError> {
    bounded("chance", trigger.chance, 0.0..=1.0)?;
    let (condition, chance) =
        constants.for_part(Constants::FIRST_TRIGGER + index, |constants| {
            let chance = (trigger.chance < 1.0)
                .then(|| (constants.vectors([Vec4::X * trigger.chance]), constants.draws(1)));
            Ok((condition(trigger.when, constants), chance))
        })?;
    let mut watch = ParticleTest {
        condition,
        spared: resolved.named(&trigger.except),
        chance,
        once_each: trigger.repeat == Repeat::OnceEach
            || matches!(trigger.when, When::Age(Test::At(_))),
        before: Vec::new(),
        after: Vec::new(),
        posts: false,
        at_contact: trigger.when == When::Collision,
    };
    for (nth, action) in trigger.actions.iter().enumerate() {
        let calls = match action.needs_particle() && condition.is_none() {
            true => Err("this needs a particle, and the trigger's condition has none".into()),
            false => reaction(action, resolved, constants),
        };
        let calls = calls.map_err(|fault| fault.within("action", nth, ""))?;
        if watch.posts { &mut watch.after } else { &mut watch.before }.extend(calls);
        watch.posts |= matches!(action, Action::Spawn(_) | Action::Notify);
    }
    Ok(watch)
}

fn reaction(
    action: &Action,
    resolved: &ResolvedTemplate,
    constants: &mut Constants,
) -> Result<Vec<Call>, CompileError> {
    let mut number =
        |n: f32| constants.for_part(0, |constants| Ok(constants.vectors([Vec4::X * n])));
    let stage = match action {
        Action::Expire => Stage::Flag { bits: flags::DOOMED },
        Action::Freeze => Stage::Flag { bits: flags::FROZEN },
        Action::ScaleLife(factor) => Stage::ScaleLife { at: number(*factor)? },
        Action::ScaleSpeed(factor) => Stage::ScaleSpeed { at: number(*factor)? },
        Action::Apply(name) => return Stages::applied(name, resolved, constants),
        Action::Spawn(spawn) => {
            return bounded("count", spawn.count, 0..=limits::BIRTHS_PER_STEP).map(|()| Vec::new());
        }
        _ => return Ok(Vec::new()),
    };
    Ok(vec![stage.into()])
}

fn rule(
    trigger: &Trigger,
    watch: &ParticleTest,
    capacity: &Capacity,
    mailbox: u32,
) -> Result<TriggerDesc, CompileError> {
    bounded("interval", trigger.interval, 0.0..=limits::MAGNITUDE)?;
    let (subject, timed) = match trigger.when {
        When::During(test) => (TriggerScope::Either, Some(test)),
        When::Time(test) => (TriggerScope::Template, Some(test)),
        When::Step => (TriggerScope::Template, None),
        When::Empty => (TriggerScope::Emptiness, None),
        _ => (TriggerScope::Particles, None),
    };
    let (least, most) = match trigger.when {
        When::Count(test) => window(test)?,
        _ => (0, NONE),
    };
    let (relation, time) = relation(timed);
    in_range([time])?;
    let once = trigger.repeat == Repeat::Once;
    let usual = match capacity.travels() {
        true => limits::USUAL_EVENTS,
        false => capacity.usual_slots().min(limits::USUAL_EVENTS),
    };
    let capacity = match watch.condition {
        _ if !watch.posts => 0,
        Some(_) if !once => trigger.capacity.unwrap_or(usual),
        _ => 1,
    };
    bounded("capacity", capacity, u32::from(watch.posts)..=limits::EVENTS)?;
    Ok(TriggerDesc {
        subject,
        enabled: trigger.enabled.into(),
        once: once.into(),
        rate: if trigger.interval > 0.0 {
            trigger.interval.max(limits::SHORTEST_STEP).recip()
        } else {
            0.0
        },
        chance: trigger.chance,
        relation,
        time,
        least,
        most,
        mailbox,
        capacity,
        notifies: u32::from(trigger.actions.contains(&Action::Notify)) * TriggerDesc::NOTIFIES
            + u32::from(trigger.actions.contains(&Action::Stop)) * TriggerDesc::STOPS,
        stirs_until: stirs_until(trigger, timed, watch.posts && subject != TriggerScope::Either)
            .filter(|_| subject != TriggerScope::Particles)
            .unwrap_or(-1.0),
    })
}

/// `posts` is whether it spawns or tells the host when it has no particle.
fn stirs_until(trigger: &Trigger, time: Option<Test>, posts: bool) -> Option<f32> {
    let switches_on =
        trigger.actions.iter().any(|action| matches!(action, Action::Switch(own) if own.on));
    // A switch that is thrown in every step shows in what it switches.
    let steady = !posts && trigger.interval == 0.0 && trigger.chance == 1.0;
    (posts || switches_on).then_some(match time {
        Some(Test::Below(time)) => time,
        Some(Test::Above(time)) if steady => time,
        _ => f32::MAX,
    })
}

/// The births that pass a test of their count, numbered from 0.
fn window(test: Test) -> Result<(u32, u32), CompileError> {
    in_range([relation(Some(test)).1])?;
    Ok(match test {
        Test::Below(count) => (0, (count.ceil() as u32).saturating_sub(1)),
        Test::Above(count) => (count as u32, NONE),
        Test::At(count) if count.fract() == 0.0 => ((count as u32).saturating_sub(1), count as u32),
        Test::At(_) => (0, 0),
    })
}
