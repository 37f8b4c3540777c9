// Decides this step's births, with one thread for each population. Twin: src/reference/count_spawns.rs.
//
// The constants CURVES, HAS_CARRIERS and STATEFUL compile out the features that no playing effect needs.

import package::abi::{EMISSION_DISTANCE, MAX_EMITTERS, NONE, PAGE, SLACK, SPACE_WORLD};
import package::abi::bindings::{counters, emitter_descs, instances, pool, populations, spawners, this_round};
import package::abi::current::{
    current_frame, current_instance, current_population, first_spawner, overrides_of, seed_of, stepping_frame,
};
import package::abi::dispatch::table_row;
import package::abi::frame::{falloff, seconds_after, seconds_on_path, time_after};
import package::abi::pages::{alive_mask, dead_count, is_set, lingering_mask, mask_of};
import package::generated::{CURVES, HAS_CARRIERS, ROWS_PER_GROUP, STATEFUL};
import package::math::exact::no_fma;
import package::math::random::child_key;
import package::ops::value::{EvalContext, context_at};
import package::sim::populations::{
    count_lost, enter_population, first_carrier_row, forbids_births, is_due, is_stopped, restarts, slot_counts,
};
import package::sim::spawner::{
    births_left, delay_start, request, request_along, reset_spawner, rewind_counts, switch_spawner, thinned,
};

// The number of live carriers in each carrier group, which is a set of emitters with the same cargo.
var<private> live_carriers: array<u32, MAX_EMITTERS>;

// Sums of requests are clamped to this, so that they cannot overflow.
const MAX_REQUESTED = 1u << 30u;

// part / whole for a part smaller than the whole. Long division rounds the result exactly as a CPU does.
fn quotient(part: u32, whole: u32) -> f32 {
    if part == 0u {
        return 0.0;
    }
    var rest = part;
    var bits = 0u;
    var exponent = 1;
    // The loop finds 24 bits, and one more to round by.
    while bits < (1u << 24u) {
        rest *= 2u;
        bits = bits * 2u + u32(rest >= whole);
        rest -= select(0u, whole, rest >= whole);
        exponent--;
    }
    let round_up = (bits & 1u) != 0u && (rest != 0u || (bits & 2u) != 0u);
    return ldexp(f32(bits / 2u + u32(round_up)), exponent);
}

// Starts the emitters' own spawners, rewinds them when the timeline loops, and switches them as triggers and the host
// have asked. A loop keeps `carry`, so that a steady rate has no gap.
fn switch_emitters(step: EvalContext, starts: bool, stepless: bool) {
    let population = &populations[current_population];
    let loops = !starts && !stepless && restarts(current_frame);
    let switched = select(vec2u(0u), population.state.switched, STATEFUL && !stepless && !loops);
    for (var emitter = 0u; emitter < pool.emitters; emitter++) {
        let row = first_spawner + emitter;
        let desc = pool.first_emitter + emitter;
        let key = child_key(seed_of(current_population), emitter);
        if starts {
            reset_spawner(row, emitter, key);
            // The host's bursts may have come before the first step, and their births stay counted.
            if population.begun == 0u || pool.config.carried != 0u {
                spawners[row].born = 0u;
            }
        }
        let switches = select(overrides_of(emitter).switches, 0u, stepless);
        let by_host = !stepless && switches != select(spawners[row].switches_seen, 0u, loops);
        let by_trigger = is_set(switched, emitter);
        let step_key = child_key(key, ~step.step_key);
        if starts || loops || by_host {
            rewind_counts(row, desc, select(step_key, key, starts && !by_host));
        }
        if starts || loops || by_host || by_trigger {
            var cx = context_at(select(step.time, 0.0, loops), step_key, key);
            var on = u32(by_host || is_set(population.state.switched_on, emitter));
            let as_at_start = !by_host && !by_trigger;
            if as_at_start {
                on = emitter_descs[desc].starts_on;
                if starts {
                    cx = context_at(select(step.time, 0.0, stepless || step.step_key == 0u), key, key);
                }
            }
            switch_spawner(row, desc, cx, on);
            if as_at_start {
                delay_start(row, desc, cx);
            }
            spawners[row].switches_seen = switches;
        }
    }
    population.begun = 1u;
    if STATEFUL && !stepless {
        population.state.switched = vec2u(0u);
    }
}

// Drops the spawners whose carriers have died.
fn retire_carriers() {
    let population = &populations[current_population];
    let first = first_carrier_row();
    var kept = 0u;
    for (var row = first; row < first + population.carriers; row++) {
        let spawner = &spawners[row];
        let slot = spawner.slot;
        let page = pool.first_page + population.first_page + slot / PAGE;
        if is_set(alive_mask(page) & ~lingering_mask(page), slot % PAGE) {
            // The population may have moved to another row.
            spawner.population = current_population;
            spawners[first + kept] = *spawner;
            live_carriers[spawner.carrier_group]++;
            kept++;
        }
    }
    population.carriers = kept;
}

// Drops the births that triggers have asked for if their emitter is off, and scales the rest by the quality. Returns
// their sum.
fn admit_event_spawns(step_number: u32) -> u32 {
    let first = first_spawner;
    var total = 0u;
    for (var row = first + pool.emitters; row < first_carrier_row(); row++) {
        let spawner = &spawners[row];
        // In the first step, the rows still hold another instance's data.
        let emitter = select(spawner.emitter, 0u, step_number == 0u);
        let refused = step_number == 0u || forbids_births(this_round.index) || spawners[first + emitter].on == 0u || overrides_of(emitter).muted != 0u;
        let per_event = select(u32(thinned(f32(spawner.per_event))), 0u, refused);
        let births = spawner.births / max(spawner.per_event, 1u) * per_event;
        spawner.emitter = emitter;
        spawner.births = births;
        spawner.per_event = per_event;
        total = min(total + births, MAX_REQUESTED);
    }
    return total;
}

// The seconds of a step of `dt` in which the population's own emitters may emit. Those of an instance end when the host
// stops it, or when a timeline that does not loop runs out.
fn emitting_seconds(dt: f32) -> f32 {
    let allowed = select(dt, 0.0, forbids_births(this_round.index));
    let left = no_fma(current_frame.period - seconds_after(current_frame, this_round.index));
    let until_end = select(min(allowed, left), allowed, current_frame.phase_step != 0u);
    return select(select(until_end, 0.0, is_stopped(this_round.index)), allowed, pool.config.carried != 0u);
}

// What the camera's distance and the host's settings multiply an emitter's amount by.
fn amount_factor(emitter: u32, on_carrier: bool) -> f32 {
    let instance = &instances[current_instance];
    let desc = &emitter_descs[pool.first_emitter + emitter];
    let rate = select(instance.rate, 1.0, on_carrier || pool.config.carried != 0u);
    let nearness = select(1.0, falloff(current_frame, desc.falloff), CURVES);
    let factor = no_fma(no_fma(nearness * rate) * overrides_of(emitter).rate);
    return select(factor, 0.0, CURVES && desc.supplied > instance.points);
}

// Converts a distance or a speed from the world's units to the effect's.
fn in_effect_units(length: f32) -> f32 {
    return no_fma(length * select(1.0, current_frame.inverse_scale, pool.space == SPACE_WORLD));
}

// Leaves each emitter's request for the instance's `travelled` stretch in its `births`, and returns their sum.
fn gather_travel(step: EvalContext, travelled: f32) -> u32 {
    var total = 0u;
    for (var emitter = 0u; emitter < pool.emitters; emitter++) {
        let row = first_spawner + emitter;
        let desc = pool.first_emitter + emitter;
        var births = 0u;
        let travels = emitter_descs[desc].mode == EMISSION_DISTANCE && emitter_descs[desc].emitted == 0u;
        if travels && overrides_of(emitter).muted == 0u && emitting_seconds(step.dt) > step.dt * SLACK {
            births = request_along(row, desc, step, amount_factor(emitter, false), in_effect_units(travelled));
        }
        spawners[row].births = births;
        total = min(total + births, MAX_REQUESTED);
    }
    return total;
}

// Leaves each spawner's request in its `births`, and returns their sum.
fn gather_requests(step: EvalContext) -> u32 {
    let population = &populations[current_population];
    let on_carriers = select(step.dt, 0.0, forbids_births(this_round.index));
    let on_instance = emitting_seconds(step.dt);
    var total = 0u;
    var restarted = 0u;
    for (var index = 0u; index < pool.emitters + select(0u, population.carriers, HAS_CARRIERS); index++) {
        let on_carrier = HAS_CARRIERS && index >= pool.emitters;
        let row = first_spawner + index + select(0u, pool.event_spawners, on_carrier);
        let spawner = &spawners[row];
        let emitter = select(index, spawner.emitter, on_carrier);
        let desc = pool.first_emitter + emitter;
        if on_carrier {
            if emitter_descs[pool.first_emitter + spawner.carrier_group].emits == NONE {
                continue;
            }
        } else if HAS_CARRIERS && emitter_descs[desc].emitted != 0u {
            spawner.births = 0u;
            continue;
        }
        let allowed = select(select(on_instance, on_carriers, on_carrier), 0.0, overrides_of(emitter).muted != 0u);
        if STATEFUL && emitter_descs[desc].redraws != 0u && spawner.on == 0u && allowed > 0.0 {
            let cx = context_at(step.time, child_key(spawner.run, ~step.step_key), spawner.key);
            rewind_counts(row, desc, cx.step_key);
            switch_spawner(row, desc, cx, 1u);
            restarted = 1u;
        }
        let speed = in_effect_units(select(current_frame.speed, spawner.speed, on_carrier));
        let moves_for = select(seconds_on_path(current_frame, this_round.index), step.dt, on_carrier);
        let births = request(row, desc, step, allowed, amount_factor(emitter, on_carrier), vec2f(speed, moves_for));
        spawner.births = births;
        total = min(total + births, MAX_REQUESTED);
    }
    if STATEFUL {
        population.state.clears_on_restart = restarted;
    }
    return total;
}

// A bit for each emitter whose kind of particle has no room left.
fn full_emitters(room: u32) -> vec2u {
    var full = vec2u(0u);
    for (var emitter = 0u; emitter < pool.emitters; emitter++) {
        let carrier_group = emitter_descs[pool.first_emitter + emitter].carrier_group;
        let at_quota = live_carriers[min(carrier_group, MAX_EMITTERS - 1u)] >= emitter_descs[pool.first_emitter + emitter].carrier_quota;
        full |= mask_of(emitter) * u32(select(at_quota, room == 0u, carrier_group == NONE));
    }
    return full;
}

// Gives a spawner to each of the `births` carriers that an emitter makes, from row `first` on.
fn start_carriers(emitter: u32, first: u32, births: u32, time: f32) {
    let parent = &spawners[first_spawner + emitter];
    let emits = emitter_descs[pool.first_emitter + emitter].emits;
    let cargo_emitter = select(emits, emitter, emits == NONE);
    let desc = pool.first_emitter + cargo_emitter;
    for (var nth = 0u; nth < births; nth++) {
        let row = first + nth;
        let key = child_key(parent.key, parent.born + nth);
        let cx = context_at(time, key, key);
        reset_spawner(row, cargo_emitter, key);
        rewind_counts(row, desc, key);
        switch_spawner(row, desc, cx, emitter_descs[desc].starts_on);
        delay_start(row, desc, cx);
        let spawner = &spawners[row];
        spawner.population = current_population;
        spawner.speed = 0.0;
        spawner.first_birth = NONE;
        spawner.carrier_group = emitter_descs[pool.first_emitter + emitter].carrier_group;
        spawner.copy = NONE;
    }
}

// Cuts the requests of `count` spawners, from row `first` on, to what the quotas allow. Numbers the births and returns
// how many there are. `live` is the number of slots in use before these births.
fn grant(first: u32, count: u32, live: u32, asked: u32, time: f32) -> u32 {
    let population = &populations[current_population];
    let quota = population.quota;
    var room = quota - min(live - population.dead - select(0u, population.carriers, HAS_CARRIERS), quota);
    if STATEFUL && pool.triggers != 0u {
        population.state.full = full_emitters(room);
    }
    var share = 1.0;
    if pool.proportional != 0u && asked > room {
        share = quotient(room, asked);
    }
    // The host reserves enough pages, unless the device has no more.
    let slots = min(population.page_count * PAGE, quota + pool.carriers + population.dead);
    let vacant = slots - min(live, slots);
    var granted = 0u;
    for (var row = first; row < first + count; row++) {
        let spawner = &spawners[row];
        let emitter = spawner.emitter;
        let emitter_row = first_spawner + emitter;
        let intended = u32(f32(spawner.births) * share);
        // An event spawner's births count as its emitter's.
        let counter = select(emitter_row, row, HAS_CARRIERS && spawner.per_event == 0u);
        var births = min(min(intended, vacant - granted), births_left(counter));
        let carrier_group = emitter_descs[pool.first_emitter + emitter].carrier_group;
        if HAS_CARRIERS && carrier_group != NONE {
            let carrier_quota = emitter_descs[pool.first_emitter + emitter].carrier_quota;
            births = min(births, carrier_quota - min(live_carriers[carrier_group], carrier_quota));
            births = min(births, population.carrier_rows - population.carriers);
            spawner.first_carrier = first_carrier_row() + population.carriers;
            start_carriers(emitter, spawner.first_carrier, births, time);
            live_carriers[carrier_group] += births;
            population.carriers += births;
        } else {
            births = min(births, room);
            room -= births;
        }
        let made = spawners[counter].made;
        let born = spawners[emitter_row].born;
        spawner.first_birth = granted;
        spawner.births = births;
        spawner.intended = intended;
        spawner.first_serial = made;
        spawner.first_number = born;
        spawner.run = spawners[counter].run;
        spawners[counter].made = made + births;
        spawners[emitter_row].born = born + births;
        granted += births;
    }
    return granted;
}

// The first row and the number of the spawners that make the host's bursts for the current population. The burst
// spawners are sorted by population.
fn find_bursts() -> vec2u {
    let end = this_round.first_burst + this_round.bursts;
    var low = this_round.first_burst;
    var high = end;
    while low < high {
        let middle = (low + high) / 2u;
        let earlier = spawners[middle].population < current_population;
        low = select(low, middle + 1u, earlier);
        high = select(middle, high, earlier);
    }
    while high < end && spawners[high].population == current_population {
        high++;
    }
    return vec2u(low, high - low);
}

// One kernel serves steps and stepless rounds, so that the first burst has nothing to compile.
@compute @workgroup_size(ROWS_PER_GROUP)
fn count_spawns(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let own_row = table_row(group, lane);
    if !enter_population(own_row) {
        return;
    }
    let population = &populations[own_row];
    population.births = 0u;
    current_frame = stepping_frame();
    let stepless = this_round.stepless != 0u;
    var rows = find_bursts();
    let travelled = instances[current_instance].correction.travelled;
    let travels = CURVES && stepless && this_round.bursts == 0u && travelled > 0.0 && pool.config.carried == 0u && population.begun != 0u;
    if select(!is_due() || this_round.index >= current_frame.due, rows.y == 0u && !travels, stepless) {
        return;
    }
    let step_number = current_frame.taken + this_round.index;
    let step = EvalContext(current_frame.length, time_after(current_frame, this_round.index + 1u), 0.0, 0.0, step_number, 0u);
    let first_step = select(step_number == 0u, population.state.started == 1u, STATEFUL && pool.config.stateful != 0u);
    switch_emitters(step, select(first_step, population.begun == 0u, stepless), stepless);
    let counts = slot_counts();
    let live = counts.x;
    population.dead = dead_count(counts, pool.config);
    if HAS_CARRIERS {
        retire_carriers();
    }

    var asked = 0u;
    if travels {
        asked = gather_travel(step, travelled);
        rows = vec2u(first_spawner, pool.emitters);
    } else if stepless {
        for (var row = rows.x; row < rows.x + rows.y; row++) {
            asked = min(asked + spawners[row].births, MAX_REQUESTED);
        }
        rows.y *= u32(current_frame.retired == 0u);
    } else {
        if STATEFUL {
            asked = admit_event_spawns(step_number);
        }
        asked = min(asked + gather_requests(step), MAX_REQUESTED);
        rows = vec2u(first_spawner, pool.emitters + pool.event_spawners + select(0u, population.carriers, HAS_CARRIERS));
    }
    let births = grant(rows.x, rows.y, live, asked, step.time);
    population.live = live;
    population.first_birth_spawner = rows.x;
    population.birth_spawners = rows.y;
    population.births = births;
    population.first_birth = atomicAdd(&counters[population.pool].births, births);
    count_lost(0u, asked - births);
}
