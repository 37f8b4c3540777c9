// After an update: counts each pool's particles, and tells the host which instances have not finished.
// Twin: src/reference/survey.rs.

// For each instance. They are zeroed before.
@group(0) @binding(12) var<storage, read_write> busy: array<atomic<u32>>;

fn may_emit(population: u32, emitter: u32, now: f32) -> bool {
    let source = sources[populations[population].first_source + emitter];
    let schedule = emitter_descs[pool.first_emitter + emitter];
    let ordered = is_set(populations[population].state.switched & populations[population].state.switched_on, emitter);
    let will_be_on = ordered || (source.wait < FOR_EVER && (source.on != 0u || schedule.pause.form != FORM_ABSENT));
    let has_more = births_left(source) != 0u && source.spent == 0u;
    let silent = schedule.emitted != 0u || now >= schedule.quiet_after || overrides_of(population, emitter).muted != 0u;
    return !silent && (schedule.redraws != 0u || (will_be_on && has_more));
}

fn is_busy(population: u32) -> bool {
    let steps = instances[current_instance].frame.due;
    let instance = instances[current_instance].frame;
    let frame = frame_of(instance, populations[population].state, pool.config, max(steps, 1u) - 1u, 0.0);
    if frame.hidden != 0u || live_in(population) != 0u {
        return frame.hidden == 0u;
    }
    if !is_stopped(steps) && instance.phase_step != 0u && populations[population].state.stopped == 0u {
        return true;
    }
    if is_barren(frame, steps) {
        return false;
    }
    var coming = populations[population].births != 0u;
    for (var row = populations[population].first_source + pool.emitters; row < first_carrier(population); row++) {
        coming |= sources[row].births != 0u;
    }
    if is_stopped(steps) {
        return coming;
    }
    let now = seconds_after(instance, steps);
    for (var emitter = 0u; emitter < pool.emitters && now < instance.period; emitter++) {
        coming |= may_emit(population, emitter, now);
    }
    return coming || populations[population].begun == 0u || populations[population].state.expectant != 0u;
}

// With a thread for each population and for each pool.
@compute @workgroup_size(64)
fn survey(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x < this_round.pools {
        let first = pools[thread.x].first_page;
        pools[thread.x].live = count_before(first + pools[thread.x].page_count).x - count_before(first).x;
    }
    if is_taken(thread.x) && is_busy(thread.x) {
        atomicStore(&busy[current_instance], 1u);
    }
}
