//! Twin of `shaders/judge.wgsl`.

use super::act::Marked;
use super::schedule::Spawner;
use super::{Population, Step};
use crate::abi::{
    ActionKind, GpuAction, HostEvent, InstanceFrame, NONE, ParticleEvent, TriggerCounters,
    TriggerDesc, TriggerScope,
};
use crate::compile::CompiledTemplate;
use crate::limits;
use crate::math::random;

fn tally_of(rule: &TriggerDesc, seen: u32, marked: u32, whole: bool) -> TriggerCounters {
    let [first, end] = [rule.least, rule.most].map(|count| count.saturating_sub(seen).min(marked));
    let fired = (end - first).min(if rule.once != 0 { 1 } else { NONE }) + u32::from(whole);
    let posted =
        if whole && rule.subject == TriggerScope::Either { 0 } else { fired.min(rule.capacity) };
    TriggerCounters {
        first,
        fired,
        posted,
        mailbox: 0,
        bare: whole.into(),
        seen: (seen + marked).min(1 << 31),
    }
}

/// The event of a trigger that has no particle.
fn bare_event(step: Step) -> ParticleEvent {
    let position = step.pose().translation;
    ParticleEvent {
        position,
        velocity: step.frame.velocity,
        emitter: NONE,
        ..bytemuck::Zeroable::zeroed()
    }
}

/// Empties the mailboxes for this step's events, and returns how many will find no room.
pub(super) fn judge(population: &mut Population, marked: &[Marked], step: Step) -> u32 {
    let (key, mut lost) = (step.unit_key(population.seed(step.template)), 0);
    let Population { state, mailboxes, empty, .. } = population;
    for ((rule, trigger), (tally, events)) in
        step.template.triggers.rules.iter().zip(0..).zip(mailboxes)
    {
        let holds = match rule.subject {
            TriggerScope::Particles => false,
            TriggerScope::Template => true,
            TriggerScope::Either => *empty,
            TriggerScope::Emptiness => *empty && state.held != 0,
        };
        let whole = state.awake >> trigger & 1 != 0 && holds && random(key, trigger) < rule.chance;
        let count = marked.iter().filter(|marked| marked.marks >> trigger & 1 != 0).count();
        *tally = tally_of(rule, tally.seen, count as u32, whole);
        state.spent |= u32::from(rule.once != 0 && tally.fired != 0) << trigger;
        lost += if rule.capacity != 0 && !whole { tally.fired - tally.posted } else { 0 };
        events.clear();
        events.extend((whole && tally.posted != 0).then(|| bare_event(step)));
    }
    state.held = (!*empty).into();
    lost
}

fn carry_out(population: &mut Population, &GpuAction { kind, index, value, .. }: &GpuAction) {
    let with_bit = |mask: u64| mask & !(1 << index) | u64::from(value) << index;
    let state = &mut population.state;
    match kind {
        ActionKind::Emitter => {
            (state.switched, state.switched_on) =
                (state.switched | 1 << index, with_bit(state.switched_on))
        }
        ActionKind::Affector => state.flipped_affectors = with_bit(state.flipped_affectors),
        ActionKind::Trigger => {
            state.expectant |= (state.flipped_triggers >> index & 1) ^ value;
            state.flipped_triggers = with_bit(state.flipped_triggers.into()) as u32;
        }
        ActionKind::Template => {
            (state.expectant, state.flipped) = (state.expectant | state.flipped ^ value, value)
        }
        ActionKind::Stop | ActionKind::Spawn => state.stopped = 1,
    }
}

/// Fetches what the triggers of an instance's `units` mean for one of them.
pub(super) fn obey(units: &mut [Population], own: usize, template: &CompiledTemplate) {
    units[own].event_spawners.clear();
    for order in &template.orders {
        let sender = (own as u32).wrapping_add(order.sender);
        let (tally, events) = &units[sender as usize].mailboxes[order.trigger as usize];
        if order.kind == ActionKind::Spawn {
            let births =
                tally.posted.min(limits::BIRTHS_PER_STEP / order.value.max(1)) * order.value;
            let inlet = (Spawner::inlet(order, sender, births), events.clone());
            units[own].event_spawners.push(inlet);
        } else if tally.fired != 0 {
            carry_out(&mut units[own], order);
        }
    }
}

/// What the host is told of a unit's step. The notices do not yet say which instance and unit.
pub(super) fn collect<'a>(
    population: &'a Population,
    step: Step<'a>,
    instance: &'a InstanceFrame,
) -> impl Iterator<Item = HostEvent> {
    let triggers = step.template.triggers.rules.iter().zip(0..).zip(&population.mailboxes);
    triggers.flat_map(move |((rule, trigger), (tally, events))| {
        let posted = if rule.notifies & TriggerDesc::NOTIFIES != 0 { &events[..] } else { &[] };
        let stops = rule.notifies & TriggerDesc::STOPS != 0 && tally.fired != 0;
        let events =
            posted.iter().copied().chain((stops && posted.is_empty()).then(|| bare_event(step)));
        let step = instance.taken.wrapping_add(step.round);
        events.zip(0..).map(move |(event, turn)| HostEvent {
            event,
            trigger,
            step,
            turn,
            stops: stops.into(),
            ..HostEvent::default()
        })
    })
}
