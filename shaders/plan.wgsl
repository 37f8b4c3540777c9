// Decides this step's births, with one thread for each population. Twin: src/reference/plan.rs.

// Live carriers of each hold.
var<private> carried: array<u32, MAX_EMITTERS>;

// part / whole for a smaller part, correctly rounded as a CPU does it, by long division.
fn quotient(part: u32, whole: u32) -> f32 {
    if part == 0u {
        return 0.0;
    }
    var rest = part;
    var bits = 0u;
    var exponent = 1;
    // 24 bits, and one more to round by.
    while bits < (1u << 24u) {
        rest *= 2u;
        bits = bits * 2u + u32(rest >= whole);
        rest -= select(0u, whole, rest >= whole);
        exponent--;
    }
    let round_up = (bits & 1u) != 0u && (rest != 0u || (bits & 2u) != 0u);
    return ldexp(f32(bits / 2u + u32(round_up)), exponent);
}

fn start_emitters(population: u32, time: f32) {
    for (var emitter = 0u; emitter < pool.emitters; emitter++) {
        let schedule = emitter_descs[pool.first_emitter + emitter];
        let key = child_key(seed_of(population, pool.config), emitter);
        let row = populations[population].first_source + emitter;
        var source = start_source(schedule, emitter, key, time);
        source.overrides = sources[row].overrides;
        // The host's bursts may have come first.
        source.born = select(0u, sources[row].born, populations[population].begun != 0u && pool.config.carried == 0u);
        sources[row] = source;
    }
    populations[population].begun = 1u;
}

// At the start of a lap, or as triggers or the host have ordered. The carry is kept, so that a steady rate has
// no seam.
fn switch_emitters(population: u32, step: Moment, lap: bool) {
    for (var emitter = 0u; emitter < pool.emitters; emitter++) {
        var source = sources[populations[population].first_source + emitter];
        let schedule = emitter_descs[pool.first_emitter + emitter];
        let m = Moment(0.0, select(step.time, 0.0, lap), 0.0, 0.0, child_key(source.key, ~step.key), source.key);
        if lap {
            wind_up(&source, schedule, m);
        } else if is_set(populations[population].state.switched, emitter) {
            switch_source(&source, schedule, m, u32(is_set(populations[population].state.switched_on, emitter)));
        }
        let switches = overrides_of(population, emitter).switches;
        if switches != select(source.obeyed, 0u, lap) {
            wind_up(&source, schedule, m);
            switch_source(&source, schedule, m, 1u);
        }
        source.obeyed = switches;
        sources[populations[population].first_source + emitter] = source;
    }
    populations[population].state.switched = vec2u(0u);
}

// Drops the sources whose carriers have died.
fn retire_carriers(population: u32) {
    let first = first_carrier(population);
    var kept = 0u;
    for (var row = first; row < first + populations[population].carriers; row++) {
        let source = sources[row];
        let page = pool.first_page + populations[population].first_page + source.slot / PAGE;
        if is_set(alive_mask(page) & ~remnant_mask(page), source.slot % PAGE) {
            sources[first + kept] = source;
            carried[source.hold]++;
            kept++;
        }
    }
    populations[population].carriers = kept;
}

// What triggers have asked for counts only if its emitter is on. Returns the sum.
fn admit_spawns(population: u32, frame: InstanceFrame, number: u32) -> u32 {
    let first = populations[population].first_source;
    var total = 0u;
    for (var row = first + pool.emitters; row < first_carrier(population); row++) {
        // In the first step, the rows are another instance's.
        let emitter = sources[row].emitter;
        if number == 0u || is_barren(frame, this_round.index) || sources[first + emitter].on == 0u || overrides_of(population, emitter).muted != 0u {
            sources[row] = SpawnerRow();
        }
        let each = u32(thinned(f32(sources[row].per_event)));
        sources[row].births = sources[row].births / max(sources[row].per_event, 1u) * each;
        sources[row].per_event = each;
        total = min(total + sources[row].births, 1u << 30u);
    }
    return total;
}

// Leaves each emitter's request in its `births`, and returns their sum with `spawned`.
fn gather_requests(population: u32, frame: InstanceFrame, step: Moment, spawned: u32) -> u32 {
    let on_carriers = select(step.dt, 0.0, is_barren(frame, this_round.index));
    // The host, or a timeline that does not loop, ends the instance's own emitters.
    let left = no_fma(frame.period - seconds_after(frame, this_round.index));
    let until_end = select(min(on_carriers, left), on_carriers, frame.phase_step != 0u);
    let own = select(select(until_end, 0.0, is_stopped(this_round.index)), on_carriers, pool.config.carried != 0u);
    var total = spawned;
    var wipes = 0u;
    for (var index = 0u; index < pool.emitters + populations[population].carriers; index++) {
        let is_copy = index >= pool.emitters;
        let row = populations[population].first_source + index + select(0u, pool.event_spawners, is_copy);
        var source = sources[row];
        let schedule = emitter_descs[pool.first_emitter + source.emitter];
        if select(schedule.emitted == 0u, emitter_descs[pool.first_emitter + source.hold].emits != NONE, is_copy) {
            let overrides = overrides_of(population, source.emitter);
            let allowed = select(select(own, on_carriers, is_copy), 0.0, overrides.muted != 0u);
            let rate = select(instances[current_instance].rate, 1.0, is_copy || pool.config.carried != 0u);
            let factor = no_fma(no_fma(falloff(frame, schedule.falloff) * rate) * overrides.rate);
            if schedule.redraws != 0u && source.on == 0u && allowed > 0.0 {
                redraw(&source, schedule, step);
                wipes = 1u;
            }
            source.speed = select(frame.speed, source.speed, is_copy);
            source.births = request(&source, schedule, step, allowed, select(factor, 0.0, schedule.supplied > instances[current_instance].points));
            sources[row] = source;
            total = min(total + source.births, 1u << 30u);
        }
    }
    populations[population].state.wipes = wipes;
    return total;
}

// A bit for each emitter whose kind of particle has no room.
fn full_kinds(room: u32) -> vec2u {
    var full = vec2u(0u);
    for (var emitter = 0u; emitter < pool.emitters; emitter++) {
        let hold = emitter_descs[pool.first_emitter + emitter].hold;
        let held = carried[min(hold, MAX_EMITTERS - 1u)] >= emitter_descs[pool.first_emitter + emitter].hold_quota;
        full |= mask_of(emitter) * u32(select(held, room == 0u, hold == NONE));
    }
    return full;
}

// Gives each of an emitter's `births` carriers a source, from row `first` on.
fn start_carriers(population: u32, emitter: u32, first: u32, births: u32, time: f32) {
    let own = populations[population].first_source + emitter;
    let emits = emitter_descs[pool.first_emitter + emitter].emits;
    let runs = select(emits, emitter, emits == NONE);
    for (var nth = 0u; nth < births; nth++) {
        let key = child_key(sources[own].key, sources[own].born + nth);
        var source = start_source(emitter_descs[pool.first_emitter + runs], runs, key, time);
        source.population = population;
        source.first_birth = NONE;
        source.hold = emitter_descs[pool.first_emitter + emitter].hold;
        source.copy = NONE;
        sources[first + nth] = source;
    }
}

// Cuts the requests of the sources that are asking to what the quotas allow, numbers the births, and
// returns how many there are.
fn grant(population: u32, asked: u32, time: f32) -> u32 {
    let first = populations[population].first_asking;
    let end = first + populations[population].asking;
    let quota = populations[population].quota;
    var room = quota - min(populations[population].live - populations[population].carriers, quota);
    if pool.triggers != 0u {
        populations[population].state.full = full_kinds(room);
    }
    var share = 1.0;
    if pool.proportional != 0u && asked > room {
        share = quotient(room, asked);
    }
    // The host reserves enough pages, unless the device has no more.
    let slots = min(populations[population].page_count * PAGE, quota + pool.carriers);
    let vacant = slots - min(populations[population].live, slots);

    var granted = 0u;
    for (var row = first; row < end; row++) {
        let emitter = sources[row].emitter;
        let own = populations[population].first_source + emitter;
        let hold = emitter_descs[pool.first_emitter + emitter].hold;
        let intended = u32(f32(sources[row].births) * share);
        // An event spawner's births count as its emitter's.
        let counter = select(row, own, sources[row].per_event != 0u);
        var births = min(min(intended, vacant - granted), births_left(sources[counter]));
        if hold == NONE {
            births = min(births, room);
            room -= births;
        } else {
            births = min(births, emitter_descs[pool.first_emitter + emitter].hold_quota - carried[hold]);
            sources[row].first_carrier = first_carrier(population) + populations[population].carriers;
            start_carriers(population, emitter, sources[row].first_carrier, births, time);
            carried[hold] += births;
            populations[population].carriers += births;
        }
        sources[row].first_birth = granted;
        sources[row].births = births;
        sources[counter].made += births;
        sources[row].first_serial = sources[counter].made - births;
        sources[row].run = sources[counter].run;
        sources[row].intended = intended;
        sources[row].first_number = sources[own].born;
        sources[own].born += births;
        granted += births;
    }
    return granted;
}

fn book(population: u32, asked: u32, births: u32) {
    let counter = &counters[populations[population].pool];
    populations[population].births = births;
    populations[population].first_birth = atomicAdd(&(*counter).births, births);
    let dropped = asked - births;
    if dropped != 0u && atomicAdd(&(*counter).dropped[0], dropped) > NONE - dropped {
        atomicAdd(&(*counter).dropped[1], 1u);
    }
}

// The first of the host's bursts that is for this population or a later one.
fn first_burst_of(population: u32) -> u32 {
    var low = this_round.first_burst;
    var high = low + this_round.bursts;
    while low < high {
        let middle = (low + high) / 2u;
        let earlier = sources[middle].population < population;
        low = select(low, middle + 1u, earlier);
        high = select(middle, high, earlier);
    }
    return low;
}

// Takes the place of `plan` in a round that only makes the host's bursts.
@compute @workgroup_size(64)
fn plan_bursts(@builtin(global_invocation_id) thread: vec3u) {
    let population = thread.x;
    if !is_taken(population) {
        return;
    }
    populations[population].births = 0u;
    let first = first_burst_of(population);
    let end = first_burst_of(population + 1u);
    if first == end {
        return;
    }
    if populations[population].begun == 0u {
        start_emitters(population, 0.0);
    }
    var asked = 0u;
    for (var row = first; row < end; row++) {
        asked = min(asked + sources[row].births, 1u << 30u);
    }
    populations[population].live = live_in(population);
    retire_carriers(population);
    let frame = stepping_frame(population, pool.config);
    populations[population].first_asking = first;
    populations[population].asking = select(end - first, 0u, frame.retired != 0u);
    book(population, asked, grant(population, asked, time_after(frame, 1u)));
}

@compute @workgroup_size(64)
fn plan(@builtin(global_invocation_id) thread: vec3u) {
    let population = thread.x;
    if population >= this_round.populations {
        return;
    }
    populations[population].births = 0u;
    if !is_due(population) {
        return;
    }
    let frame = stepping_frame(population, pool.config);
    if this_round.index >= frame.due {
        return;
    }
    let number = frame.taken + this_round.index;
    let step = Moment(frame.length, time_after(frame, this_round.index + 1u), 0.0, 0.0, number, 0u);
    let opens = select(number == 0u, populations[population].state.started == 1u, pool.config.stateful != 0u);
    if opens {
        start_emitters(population, select(0.0, step.time, number != 0u));
    }
    let lap = !opens && starts_lap(frame);
    if lap || populations[population].overridden != 0u || any(populations[population].state.switched != vec2u(0u)) {
        switch_emitters(population, step, lap);
    }
    populations[population].live = live_in(population);
    retire_carriers(population);
    let asked = gather_requests(population, frame, step, admit_spawns(population, frame, number));
    populations[population].first_asking = populations[population].first_source;
    populations[population].asking = pool.emitters + pool.event_spawners + populations[population].carriers;
    book(population, asked, grant(population, asked, step.time));
}
