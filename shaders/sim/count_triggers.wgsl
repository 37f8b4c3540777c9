// Decides what each trigger fires for, applies its actions to the parts that they target, and copies its events out for
// the host. Twin: src/reference/count_triggers.rs.

import package::abi::{
    GpuAction, HostEvent, ParticleEvent, SpawnerRow, TriggerCounters, TriggerDesc, ACTION_AFFECTOR, ACTION_EMITTER,
    ACTION_SPAWN, ACTION_TEMPLATE, ACTION_TRIGGER, BIRTHS_PER_STEP, NONE, NOTIFIES, SCOPE_EITHER, SCOPE_EMPTINESS,
    SCOPE_TEMPLATE, SPACE_WORLD, STOPS,
};
import package::abi::bindings::{
    actions, events, host_events, instances, pool, populations, spawners, this_round, trigger_counters, trigger_descs,
};
import package::abi::current::stepping_frame;
import package::abi::dispatch::table_row;
import package::abi::frame::pose_within;
import package::abi::pages::{count_before, marks_of, mask_of};
import package::generated::ROWS_PER_GROUP;
import package::math::random::random;
import package::sim::populations::{count_lost, enter_population, is_stepping};
import package::sim::update_populations::population_key;

fn saturating_sub(a: u32, b: u32) -> u32 {
    return a - min(a, b);
}

// A trigger's counters for this step. `marked` particles meet its condition, `seen` met it in earlier steps, and
// `whole` is whether the population as a whole meets it. There is `room` for that many more events.
fn counts_of(desc: TriggerDesc, seen: u32, marked: u32, whole: bool, room: u32) -> TriggerCounters {
    let first = min(saturating_sub(desc.least, seen), marked);
    let fired = min(min(saturating_sub(desc.most, seen), marked) - first, select(NONE, 1u, desc.once != 0u)) + u32(whole);
    let queued = select(min(min(fired, desc.capacity), room), 0u, whole && desc.scope == SCOPE_EITHER);
    return TriggerCounters(first, fired, queued, 0u, u32(whole), min(seen + marked, 1u << 31u));
}

// This kernel runs after the scan that follows `update`.
@compute @workgroup_size(ROWS_PER_GROUP)
fn count_triggers(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let population = table_row(group, lane);
    if !enter_population(population) || !is_stepping() || pool.triggers == 0u {
        return;
    }
    let key = population_key(stepping_frame());
    // `empty` becomes true one step after the last death, so that particles spawned by that death are counted.
    let empty = populations[population].live + populations[population].births == populations[population].dead;
    var queued = 0u;
    for (var trigger = 0u; trigger < pool.triggers; trigger++) {
        let desc = trigger_descs[pool.first_trigger + trigger];
        var marked = 0u;
        if pool.first_mark != NONE {
            let first = marks_of(population, trigger);
            marked = count_before(first + populations[population].page_count).x - count_before(first).x;
        }
        let holds = desc.scope == SCOPE_TEMPLATE
            || (desc.scope == SCOPE_EITHER && empty)
            || (desc.scope == SCOPE_EMPTINESS && empty && populations[population].state.had_particles != 0u);
        let awake = ((populations[population].state.awake >> trigger) & 1u) != 0u;
        let row = populations[population].first_counter + trigger;
        let whole = awake && holds && random(key, trigger) < desc.chance;
        var counts = counts_of(desc, trigger_counters[row].seen, marked, whole, populations[population].event_rows - queued);
        counts.first_event = queued;
        queued += counts.queued;
        trigger_counters[row] = counts;
        populations[population].state.spent |= u32(desc.once != 0u && counts.fired != 0u) << trigger;

        count_lost(1u, select(0u, counts.fired - counts.queued, desc.capacity != 0u && counts.without_particle == 0u));
    }
    populations[population].state.had_particles = u32(!empty);
}

// The event of a trigger that has no particle.
fn event_without_particle() -> ParticleEvent {
    let frame = stepping_frame();
    var event = ParticleEvent();
    event.position = pose_within(frame, this_round.index, frame.length).translation;
    event.velocity = frame.velocity;
    event.emitter = NONE;
    return event;
}

fn with_bit(mask: vec2u, bit: u32, value: u32) -> vec2u {
    return (mask & ~mask_of(bit)) | (mask_of(bit) * value);
}

fn apply_command(population: u32, action: GpuAction) {
    let state = &populations[population].state;
    switch action.kind {
        case ACTION_EMITTER: {
            state.switched |= mask_of(action.index);
            state.switched_on = with_bit(state.switched_on, action.index, action.value);
        }
        case ACTION_AFFECTOR: { state.flipped_affectors = with_bit(state.flipped_affectors, action.index, action.value); }
        case ACTION_TRIGGER: {
            state.may_trigger |= ((state.flipped_triggers >> action.index) & 1u) ^ action.value;
            state.flipped_triggers = with_bit(vec2u(state.flipped_triggers), action.index, action.value).x;
        }
        case ACTION_TEMPLATE: {
            state.may_trigger |= state.flipped ^ action.value;
            state.flipped = action.value;
        }
        default: { state.stopped = 1u; }
    }
}

// Each population fetches the actions that target it, so that the order of actions decides the result, and not the
// order of threads.
@compute @workgroup_size(ROWS_PER_GROUP)
fn apply_commands(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let population = table_row(group, lane);
    if !enter_population(population) || !is_stepping() {
        return;
    }
    for (var trigger = 0u; trigger < pool.triggers; trigger++) {
        let counts = trigger_counters[populations[population].first_counter + trigger];
        if counts.without_particle != 0u && counts.queued != 0u {
            events[populations[population].first_event + counts.first_event] = event_without_particle();
        }
    }
    var row = populations[population].first_spawner + pool.emitters;
    for (var nth = 0u; nth < pool.actions; nth++) {
        let action = actions[pool.first_action + nth];
        let counts = trigger_counters[populations[population + action.sender].first_counter + action.trigger];
        if action.kind == ACTION_SPAWN {
            var spawner = SpawnerRow();
            spawner.emitter = action.index;
            spawner.sender = action.sender;
            spawner.births = min(counts.queued, BIRTHS_PER_STEP / max(action.value, 1u)) * action.value;
            spawner.first_event = counts.first_event;
            spawner.per_event = action.value;
            spawner.inherits = action.inherits;
            spawners[row] = spawner;
            row++;
        } else if counts.fired != 0u {
            apply_command(population, action);
        }
    }
}

// Copies events out for the host, which sorts them. Each workgroup takes every `groups.x`-th population.
@compute @workgroup_size(64)
fn collect_events(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    for (var population = group.x; population < this_round.populations; population += groups.x) {
        if !enter_population(population) || !is_stepping() {
            continue;
        }
        let instance = populations[population].instance;
        let step = instances[instance].frame.taken + this_round.index;
        for (var trigger = 0u; trigger < pool.triggers; trigger++) {
            let notifies = trigger_descs[pool.first_trigger + trigger].notifies;
            let counts = trigger_counters[populations[population].first_counter + trigger];
            let queued = counts.queued * (notifies & NOTIFIES);
            let stops = u32((notifies & STOPS) != 0u && counts.fired != 0u);
            for (var event_index = lane; event_index < max(queued, stops); event_index += 64u) {
                var event = events[populations[population].first_event + counts.first_event + event_index];
                if queued == 0u || counts.without_particle != 0u {
                    event = event_without_particle();
                }
                event.position += instances[instance].frame.origin;
                event.size *= select(1.0, instances[instance].frame.mean_scale, pool.space == SPACE_WORLD);
                let at = atomicAdd(&host_events.count, 1u);
                if at < host_events.capacity {
                    host_events.entries[at] = HostEvent(event, instance, populations[population].generation, populations[population].pool, population, trigger, step, event_index, stops);
                }
            }
        }
    }
}
