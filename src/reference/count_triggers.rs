//! Twin of `shaders/sim/count_triggers.wgsl`.

use super::apply_triggers::Marked;
use super::spawner::Spawner;
use super::{Population, Step};
use crate::abi::{
    ActionKind, GpuAction, HostEvent, InstanceFrame, NONE, ParticleEvent, TriggerCounters,
    TriggerDesc, TriggerScope,
};
use crate::compile::CompiledTemplate;
use crate::limits;
use crate::math::random;

fn counts_of(trigger_desc: &TriggerDesc, seen: u32, marked: u32, whole: bool) -> TriggerCounters {
    let [first, end] =
        [trigger_desc.least, trigger_desc.most].map(|count| count.saturating_sub(seen).min(marked));
    let fired = (end - first).min(if trigger_desc.once != 0 { 1 } else { NONE }) + u32::from(whole);
    let queued = if whole && trigger_desc.subject == TriggerScope::Either {
        0
    } else {
        fired.min(trigger_desc.capacity)
    };
    TriggerCounters {
        first,
        fired,
        queued,
        first_event: 0,
        without_particle: whole.into(),
        seen: (seen + marked).min(1 << 31),
    }
}

/// The event of a trigger that has no particle.
fn event_without_particle(step: Step) -> ParticleEvent {
    let position = step.pose().translation;
    ParticleEvent {
        position,
        velocity: step.frame.velocity,
        emitter: NONE,
        ..bytemuck::Zeroable::zeroed()
    }
}

/// Empties the mailboxes for this step's events, and returns how many will find no room.
pub(super) fn count_triggers(population: &mut Population, marked: &[Marked], step: Step) -> u32 {
    let (key, mut lost) = (step.population_key(population.seed(step.template)), 0);
    let Population { state, mailboxes, empty, .. } = population;
    for ((trigger_desc, trigger), (counts, events)) in
        step.template.triggers.trigger_descs.iter().zip(0..).zip(mailboxes)
    {
        let holds = match trigger_desc.subject {
            TriggerScope::Particles => false,
            TriggerScope::Template => true,
            TriggerScope::Either => *empty,
            TriggerScope::Emptiness => *empty && state.held != 0,
        };
        let whole =
            state.awake >> trigger & 1 != 0 && holds && random(key, trigger) < trigger_desc.chance;
        let count = marked.iter().filter(|marked| marked.marks >> trigger & 1 != 0).count();
        *counts = counts_of(trigger_desc, counts.seen, count as u32, whole);
        state.spent |= u32::from(trigger_desc.once != 0 && counts.fired != 0) << trigger;
        lost += if trigger_desc.capacity != 0 && !whole { counts.fired - counts.queued } else { 0 };
        events.clear();
        events.extend((whole && counts.queued != 0).then(|| event_without_particle(step)));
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
            state.may_trigger |= (state.flipped_triggers >> index & 1) ^ value;
            state.flipped_triggers = with_bit(state.flipped_triggers.into()) as u32;
        }
        ActionKind::Template => {
            (state.may_trigger, state.flipped) = (state.may_trigger | state.flipped ^ value, value)
        }
        ActionKind::Stop | ActionKind::Spawn => state.stopped = 1,
    }
}

/// Fetches what the triggers of an instance's `populations` mean for one of them.
pub(super) fn apply_commands(
    populations: &mut [Population],
    own: usize,
    template: &CompiledTemplate,
) {
    populations[own].event_spawners.clear();
    for order in &template.actions {
        let sender = (own as u32).wrapping_add(order.sender);
        let (counts, events) = &populations[sender as usize].mailboxes[order.trigger as usize];
        if order.kind == ActionKind::Spawn {
            let births =
                counts.queued.min(limits::BIRTHS_PER_STEP / order.value.max(1)) * order.value;
            let event_spawner = (Spawner::event_spawner(order, sender, births), events.clone());
            populations[own].event_spawners.push(event_spawner);
        } else if counts.fired != 0 {
            carry_out(&mut populations[own], order);
        }
    }
}

/// What the host is told of a unit's step. The notices do not yet say which instance and unit.
pub(super) fn collect_events<'a>(
    population: &'a Population,
    step: Step<'a>,
    instance: &'a InstanceFrame,
) -> impl Iterator<Item = HostEvent> {
    let triggers = step.template.triggers.trigger_descs.iter().zip(0..).zip(&population.mailboxes);
    triggers.flat_map(move |((trigger_desc, trigger), (counts, events))| {
        let queued =
            if trigger_desc.notifies & TriggerDesc::NOTIFIES != 0 { &events[..] } else { &[] };
        let stops = trigger_desc.notifies & TriggerDesc::STOPS != 0 && counts.fired != 0;
        let events = queued
            .iter()
            .copied()
            .chain((stops && queued.is_empty()).then(|| event_without_particle(step)));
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
