// Decides this step's births, with one thread for each owner. Twin: src/cpu/plan.rs.

@group(0) @binding(7) var<storage, read_write> pools: array<Pool>;
@group(0) @binding(8) var<storage, read_write> counters: array<Counters>;
@group(0) @binding(9) var<storage> schedules: array<Schedule>;
@group(0) @binding(10) var<storage> constants: array<vec4f>;

var<private> pool: Pool;
// Live carriers of each emitter.
var<private> carried: array<u32, MAX_EMITTERS>;

fn constant(at: u32) -> vec4f {
    return constants[pool.first_constant + at];
}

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

fn start_emitters(owner: Owner) {
    for (var emitter = 0u; emitter < pool.emitters; emitter++) {
        let schedule = schedules[pool.first_schedule + emitter];
        let key = child_key(owner.seed, emitter);
        sources[owner.first_source + emitter] = start_source(schedule, emitter, key, 0.0);
    }
}

// At the start of a lap. The carry is kept, so that a steady rate has no seam.
fn restart_emitters(owner: Owner, number: u32) {
    for (var emitter = 0u; emitter < pool.emitters; emitter++) {
        var source = sources[owner.first_source + emitter];
        let m = Moment(0.0, 0.0, 0.0, 0.0, child_key(source.key, ~number), source.key);
        wind_up(&source, schedules[pool.first_schedule + emitter], m);
        sources[owner.first_source + emitter] = source;
    }
}

// Drops the sources whose carriers have died, and returns how many are left.
fn retire_carriers(owner: Owner) -> u32 {
    let first = owner.first_source + pool.emitters;
    var kept = 0u;
    for (var row = first; row < first + owner.carriers; row++) {
        let source = sources[row];
        let page = pool.first_page + owner.first_page + source.slot / PAGE;
        if is_set(alive_mask(page) & ~remnant_mask(page), source.slot % PAGE) {
            sources[first + kept] = source;
            carried[source.emitter]++;
            kept++;
        }
    }
    return kept;
}

// Leaves each source's request in its `births`, and returns their sum.
fn gather_requests(owner: Owner, frame: Frame, step: Moment) -> u32 {
    let on_carriers = select(step.dt, 0.0, frame.retired != 0u);
    // A timeline that does not loop ends the instance's own emitters.
    let left = lone(frame.period - seconds_after(frame, this_round.index));
    let own = select(min(on_carriers, left), on_carriers, frame.phase_step != 0u);
    var total = 0u;
    for (var index = 0u; index < pool.emitters + owner.carriers; index++) {
        var source = sources[owner.first_source + index];
        let schedule = schedules[pool.first_schedule + source.emitter];
        let is_copy = index >= pool.emitters;
        if is_copy || schedule.emitted == 0u {
            source.speed = select(frame.speed, source.speed, is_copy);
            source.births = request(&source, schedule, step, select(own, on_carriers, is_copy));
            sources[owner.first_source + index] = source;
            total = min(total + source.births, 1u << 30u);
        }
    }
    return total;
}

// Cuts the requests to what the quotas allow, numbers the births, and starts new carriers.
fn grant(owner: ptr<function, Owner>, index: u32, asked: u32, time: f32) {
    let first = (*owner).first_source;
    let rows = pool.emitters + (*owner).carriers;
    var room = (*owner).quota - min((*owner).live - (*owner).carriers, (*owner).quota);
    var share = 1.0;
    if pool.proportional != 0u && asked > room {
        share = quotient(room, asked);
    }
    // The host reserves enough pages, unless the device has no more.
    let slots = min((*owner).page_count * PAGE, (*owner).quota + pool.carriers);
    let vacant = slots - min((*owner).live, slots);

    for (var row = first; row < first + rows; row++) {
        let emitter = sources[row].emitter;
        let emits = schedules[pool.first_schedule + emitter].emits;
        let number = sources[first + emitter].born;
        let intended = u32(f32(sources[row].births) * share);
        var births = min(intended, vacant - (*owner).births);
        if emits == NONE {
            births = min(births, room);
            room -= births;
        } else {
            births = min(births, pool.carrier_quota - carried[emits]);
            let carriers = first + pool.emitters + (*owner).carriers;
            let schedule = schedules[pool.first_schedule + emits];
            for (var i = 0u; i < births; i++) {
                let key = child_key(sources[first + emitter].key, number + i);
                var source = start_source(schedule, emits, key, time);
                source.owner = index;
                source.first_birth = NONE;
                sources[carriers + i] = source;
            }
            sources[row].first_carrier = carriers;
            carried[emits] += births;
            (*owner).carriers += births;
        }
        sources[row].first_birth = (*owner).births;
        sources[row].births = births;
        sources[row].made += births;
        sources[row].intended = intended;
        sources[row].first_number = number;
        sources[first + emitter].born = number + births;
        (*owner).births += births;
    }
}

@compute @workgroup_size(64)
fn plan(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x >= this_round.owners {
        return;
    }
    var owner = owners[thread.x];
    let frame = frames[owner.instance];
    owner.births = 0u;
    if owner.page_count != 0u && this_round.index < frame.due {
        pool = pools[owner.pool];
        let number = frame.taken + this_round.index;
        let step = Moment(frame.length, time_after(frame, this_round.index + 1u), 0.0, 0.0, number, 0u);
        if number == 0u {
            start_emitters(owner);
        } else if opens_lap(frame, this_round.index) {
            restart_emitters(owner, number);
        }
        let first_page = pool.first_page + owner.first_page;
        owner.live = count_before(first_page + owner.page_count).x - count_before(first_page).x;
        owner.carriers = retire_carriers(owner);
        let asked = gather_requests(owner, frame, step);
        grant(&owner, thread.x, asked, step.time);

        owner.first_birth = atomicAdd(&counters[owner.pool].births, owner.births);
        let dropped = asked - owner.births;
        if dropped != 0u && atomicAdd(&counters[owner.pool].dropped[0], dropped) > NONE - dropped {
            atomicAdd(&counters[owner.pool].dropped[1], 1u);
        }
    }
    owners[thread.x] = owner;
}
