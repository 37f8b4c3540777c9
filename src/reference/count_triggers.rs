//! Decides what each trigger fires for, and delivers its actions and events. Twin: `shaders/sim/count_triggers.wgsl`.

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

/// A trigger's counters for this step. `marked` particles meet its condition, `seen` met it in earlier steps, and
/// `whole` is whether the population as a whole meets it.
fn counts_of(
    desc: &TriggerDesc,
    seen: u32,
    marked: u32,
    whole: bool,
    room: u32,
) -> TriggerCounters {
    let [first, end] = [desc.least, desc.most].map(|count| count.saturating_sub(seen).min(marked));
    let fired = (end - first).min(if desc.once != 0 { 1 } else { NONE }) + u32::from(whole);
    let queued = if whole && desc.scope == TriggerScope::Either {
        0
    } else {
        fired.min(desc.capacity).min(room)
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

/// Counts each trigger's firings, and empties its list for this step's events. Returns how many will find no room.
pub(super) fn count_triggers(population: &mut Population, marked: &[Marked], step: Step) -> u32 {
    let (key, mut lost) = (step.population_key(population.seed(step.template)), 0);
    let Population { state, trigger_events, empty, .. } = population;
    let mut room = limits::EVENTS;
    for ((desc, trigger), (counts, events)) in
        step.template.triggers.trigger_descs.iter().zip(0..).zip(trigger_events)
    {
        let holds = match desc.scope {
            TriggerScope::Particles => false,
            TriggerScope::Template => true,
            TriggerScope::Either => *empty,
            TriggerScope::Emptiness => *empty && state.had_particles != 0,
        };
        let whole = state.awake >> trigger & 1 != 0 && holds && random(key, trigger) < desc.chance;
        let count = marked.iter().filter(|marked| marked.marks >> trigger & 1 != 0).count();
        *counts = counts_of(desc, counts.seen, count as u32, whole, room);
        room -= counts.queued;
        state.spent |= u32::from(desc.once != 0 && counts.fired != 0) << trigger;
        lost += if desc.capacity != 0 && !whole { counts.fired - counts.queued } else { 0 };
        events.clear();
        events.extend((whole && counts.queued != 0).then(|| event_without_particle(step)));
    }
    state.had_particles = (!*empty).into();
    lost
}

fn apply_command(population: &mut Population, &GpuAction { kind, index, value, .. }: &GpuAction) {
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

/// Applies the actions that target the `index`-th of an instance's `populations`.
pub(super) fn apply_commands(
    populations: &mut [Population],
    index: usize,
    template: &CompiledTemplate,
) {
    populations[index].event_spawners.clear();
    for action in &template.actions {
        let sender = (index as u32).wrapping_add(action.sender);
        let (counts, events) =
            &populations[sender as usize].trigger_events[action.trigger as usize];
        if action.kind == ActionKind::Spawn {
            let births =
                counts.queued.min(limits::BIRTHS_PER_STEP / action.value.max(1)) * action.value;
            let event_spawner = (Spawner::event_spawner(action, births), events.clone());
            populations[index].event_spawners.push(event_spawner);
        } else if counts.fired != 0 {
            apply_command(&mut populations[index], action);
        }
    }
}

/// The events that the host receives from a population's step. The caller fills in the instance and the population.
pub(super) fn collect_events<'a>(
    population: &'a Population,
    step: Step<'a>,
    instance: &'a InstanceFrame,
) -> impl Iterator<Item = HostEvent> {
    let triggers =
        step.template.triggers.trigger_descs.iter().zip(0..).zip(&population.trigger_events);
    triggers.flat_map(move |((desc, trigger), (counts, events))| {
        let queued = if desc.notifies & TriggerDesc::NOTIFIES != 0 { &events[..] } else { &[] };
        let stops = desc.notifies & TriggerDesc::STOPS != 0 && counts.fired != 0;
        let stop_event = (stops && queued.is_empty()).then(|| event_without_particle(step));
        let events = queued.iter().copied().chain(stop_event);
        let scale = instance.effect_scale(step.template.space);
        let in_world = move |event: ParticleEvent| ParticleEvent {
            position: event.position + instance.origin,
            size: event.size * scale,
            ..event
        };
        let step = instance.taken.wrapping_add(step.round);
        events.zip(0..).map(move |(event, event_index)| HostEvent {
            event: in_world(event),
            trigger,
            step,
            event_index,
            stops: stops.into(),
            ..HostEvent::default()
        })
    })
}
