// Decides what each trigger has fired for, and takes that to the parts that its actions reach, and
// to the host. Twin: src/reference/judge.rs.

// An action, as the unit that it reaches sees it. src/compile/units.rs says what the fields mean.
struct GpuAction {
    sender: u32,
    trigger: u32,
    kind: u32,
    index: u32,
    value: u32,
    inherits: u32,
}

// An event on its way to the host.
struct HostEvent {
    event: ParticleEvent,
    instance: u32,
    generation: u32,
    pool: u32,
    population: u32,
    trigger: u32,
    // Of its instance, from 0.
    step: u32,
    // Among its trigger's in that step.
    turn: u32,
    stops: u32,
}

struct Outbox {
    // Counts those that found no room too.
    count: atomic<u32>,
    capacity: u32,
    notices: array<HostEvent>,
}

@group(0) @binding(21) var<storage> orders: array<GpuAction>;
@group(0) @binding(22) var<storage, read_write> outbox: Outbox;

// The bits of a rule's `notifies`.
const NOTIFIES = 1u;
const STOPS = 2u;

fn less(a: u32, b: u32) -> u32 {
    return a - min(a, b);
}

// `marked` particles meet the rule's condition, and `whole` is whether the unit does.
fn tally_of(rule: TriggerDesc, seen: u32, marked: u32, whole: bool) -> TriggerCounters {
    let first = min(less(rule.least, seen), marked);
    let fired = min(min(less(rule.most, seen), marked) - first, select(NONE, 1u, rule.once != 0u)) + u32(whole);
    let posted = select(min(fired, rule.capacity), 0u, whole && rule.subject == SUBJECT_EITHER);
    return TriggerCounters(first, fired, posted, rule.mailbox, u32(whole), min(seen + marked, 1u << 31u));
}

// After the scan that follows `update`.
@compute @workgroup_size(64)
fn judge(@builtin(global_invocation_id) thread: vec3u) {
    let population = thread.x;
    if !is_stepping(population) || pool.triggers == 0u {
        return;
    }
    let key = unit_key(population, stepping_frame(population, pool.config));
    // A step later than the last death, so that what that has spawned counts.
    let empty = populations[population].live + populations[population].births == 0u;
    for (var trigger = 0u; trigger < pool.triggers; trigger++) {
        let rule = rules[pool.first_trigger + trigger];
        var marked = 0u;
        if pool.first_mark != NONE {
            let first = marks_of(pool, population, trigger);
            marked = count_before(first + populations[population].page_count).x - count_before(first).x;
        }
        let holds = rule.subject == SUBJECT_TEMPLATE
            || (rule.subject == SUBJECT_EITHER && empty)
            || (rule.subject == SUBJECT_EMPTINESS && empty && populations[population].state.held != 0u);
        let awake = ((populations[population].state.awake >> trigger) & 1u) != 0u;
        let row = populations[population].first_counter + trigger;
        var tally = tally_of(rule, trigger_counters[row].seen, marked, awake && holds && random(key, trigger) < rule.chance);
        tally.mailbox += populations[population].first_event;
        trigger_counters[row] = tally;
        populations[population].state.spent |= u32(rule.once != 0u && tally.fired != 0u) << trigger;

        let lost = select(0u, tally.fired - tally.posted, rule.capacity != 0u && tally.bare == 0u);
        if lost != 0u && atomicAdd(&counters[populations[population].pool].lost[0], lost) > NONE - lost {
            atomicAdd(&counters[populations[population].pool].lost[1], 1u);
        }
    }
    populations[population].state.held = u32(!empty);
}

// The event of a trigger that has no particle.
fn bare_event(population: u32) -> ParticleEvent {
    let frame = stepping_frame(population, pool.config);
    var event = ParticleEvent();
    event.position = pose_within(frame, this_round.index, frame.length).translation;
    event.velocity = frame.velocity;
    event.emitter = NONE;
    return event;
}

fn with_bit(mask: vec2u, bit: u32, value: u32) -> vec2u {
    return (mask & ~mask_of(bit)) | (mask_of(bit) * value);
}

fn carry_out(population: u32, order: GpuAction) {
    let state = &populations[population].state;
    switch order.kind {
        case DEED_EMITTER: {
            (*state).switched |= mask_of(order.index);
            (*state).switched_on = with_bit((*state).switched_on, order.index, order.value);
        }
        case DEED_AFFECTOR: { (*state).flipped_affectors = with_bit((*state).flipped_affectors, order.index, order.value); }
        case DEED_TRIGGER: {
            (*state).expectant |= (((*state).flipped_triggers >> order.index) & 1u) ^ order.value; (*state).flipped_triggers = with_bit(vec2u((*state).flipped_triggers), order.index, order.value).x; }
        case DEED_TEMPLATE: {
            (*state).expectant |= (*state).flipped ^ order.value; (*state).flipped = order.value; }
        default: { (*state).stopped = 1u; }
    }
}

// Each unit fetches what is meant for it, so that the order of actions decides, and not of threads.
@compute @workgroup_size(64)
fn obey(@builtin(global_invocation_id) thread: vec3u) {
    let population = thread.x;
    if !is_stepping(population) {
        return;
    }
    for (var trigger = 0u; trigger < pool.triggers; trigger++) {
        let tally = trigger_counters[populations[population].first_counter + trigger];
        if tally.bare != 0u && tally.posted != 0u {
            events[tally.mailbox] = bare_event(population);
        }
    }
    var row = populations[population].first_source + pool.emitters;
    for (var nth = 0u; nth < pool.orders; nth++) {
        let order = orders[pool.first_action + nth];
        let tally = trigger_counters[populations[population + order.sender].first_counter + order.trigger];
        if order.kind == DEED_SPAWN {
            var inlet = SpawnerRow();
            inlet.emitter = order.index;
            inlet.population = population + order.sender;
            inlet.births = min(tally.posted, BIRTHS_PER_STEP / max(order.value, 1u)) * order.value;
            inlet.mailbox = tally.mailbox;
            inlet.per_event = order.value;
            inlet.inherits = order.inherits;
            sources[row] = inlet;
            row++;
        } else if tally.fired != 0u {
            carry_out(population, order);
        }
    }
}

// Workgroups take turns with the populations. The host puts the notices in order.
@compute @workgroup_size(64)
fn collect(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    for (var population = group.x; population < this_round.populations; population += groups.x) {
        if !is_stepping(population) {
            continue;
        }
        let instance = populations[population].instance;
        let step = instances[instance].frame.taken + this_round.index;
        for (var trigger = 0u; trigger < pool.triggers; trigger++) {
            let notifies = rules[pool.first_trigger + trigger].notifies;
            let tally = trigger_counters[populations[population].first_counter + trigger];
            let posted = tally.posted * (notifies & NOTIFIES);
            let stops = u32((notifies & STOPS) != 0u && tally.fired != 0u);
            for (var turn = lane; turn < max(posted, stops); turn += 64u) {
                var event = events[tally.mailbox + turn];
                if posted == 0u || tally.bare != 0u {
                    event = bare_event(population);
                }
                let at = atomicAdd(&outbox.count, 1u);
                if at < outbox.capacity {
                    outbox.notices[at] = HostEvent(event, instance, populations[population].generation, populations[population].pool, population, trigger, step, turn, stops);
                }
            }
        }
    }
}
