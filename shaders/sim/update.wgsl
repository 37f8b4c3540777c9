// Ages, affects and moves the particles of each page in use. Twin: src/reference/update.rs.

import package::abi::{Particle, BORN, BURIED, CLEARS_ALL, CLEARS_OLDER, DIED, EXPIRING, FROZEN, PAGE, SLACK, TOUCHING};
import package::abi::bindings::{pages, pool, this_round, world_motion};
import package::abi::current::{current_frame, current_slot, stepping_frame};
import package::abi::frame::{pose_within, seconds_after};
import package::abi::pages::{is_set, lingering_mask, mask_of};
import package::generated::{
    CLEARS, HAS_STEP_OPS, LINGERS, RANKED, STATEFUL, TESTS_PARTICLES, THREADS_PER_PAGE, TRACKS_DISTANCE, TRACKS_TRAVEL,
    after_move, apply_fields, collide, remember_attributes, stored_step, test_triggers,
};
import package::math::exact::{mad, mad3, magnitude, no_fma};
import package::ops::affectors::collide::StepStart;
import package::ops::origin::{inverse_effect_scale, reset_origin};
import package::ops::particle::{has, total_velocity, track_travel};
import package::ops::step_order::{advance_timer, expires, is_unstepped, start_lingering, stays_put};
import package::sim::columns::{load_particle, store_particle, world_motion_row};
import package::sim::merged::enter_pool;
import package::sim::slices::{enter_slice, population_page};

// Clears the flags that last for one step, and sets those that this step starts with.
fn reset_flags(p: ptr<function, Particle>, dies: bool) {
    p.flags = (p.flags & (FROZEN | EXPIRING)) | select(0u, BORN, p.awaits_step != 0u) | select(0u, DIED, dies);
    p.last_speed = magnitude(p.velocity);
}

fn advance(p: ptr<function, Particle>) {
    remember_attributes(p);
    let cx = advance_timer(p);
    let start = StepStart(p.position, p.velocity, has(p, TOUCHING));
    reset_flags(p, false);
    p.drift = vec3f(0.0);
    apply_fields(p, cx);
    stored_step(p, cx);
    let moves = !stays_put(p);
    p.position = mad3(p.velocity, select(0.0, cx.dt * pool.config.velocity_scale, moves), p.position);
    if moves {
        collide(p, cx, start);
    }
    p.position = select(p.position, start.position, has(p, FROZEN));
    if TRACKS_DISTANCE && moves {
        p.distance += length(total_velocity(p)) * cx.dt * inverse_effect_scale();
    }
    after_move(p, cx);
    p.just_born = p.awaits_step;
    p.awaits_step = 0u;
    if TRACKS_TRAVEL {
        track_travel(p, pose_within(current_frame, this_round.index, current_frame.length));
    }
}

// Whether the particle vanishes in this step, leaving no trail and firing no trigger.
fn is_cleared(p: ptr<function, Particle>) -> bool {
    let frame = current_frame;
    let ended = CLEARS && mad(frame.length, SLACK, seconds_after(frame, this_round.index + 1u)) >= frame.period;
    return ended || (STATEFUL && frame.cleared >= select(CLEARS_OLDER, CLEARS_ALL, is_unstepped(p)));
}

@compute @workgroup_size(THREADS_PER_PAGE)
fn update(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    enter_pool(group);
    let slice = enter_slice(group, lane);
    current_frame = stepping_frame();
    if this_round.index >= current_frame.due || all(slice.alive == vec2u(0u)) {
        return;
    }
    reset_origin();
    let lingering = select(vec2u(0u), lingering_mask(slice.page), LINGERS);
    var deaths = vec2u(0u);
    var starts_lingering = vec2u(0u);
    // Unrolling makes a few short ops a fifth faster on lavapipe. With none it gains nothing, and so is not worth compiling.
    let end = select(slice.end, PAGE, HAS_STEP_OPS);
    for (var nth = 0u; nth < end; nth += THREADS_PER_PAGE) {
        // Most templates step vacant slots too. Nothing reads the results, and it is cheaper than a branch.
        let bit = slice.first + nth;
        let occupied = slice.alive & mask_of(bit);
        if STATEFUL && all(occupied == vec2u(0u)) {
            continue;
        }
        current_slot = slice.base + bit;
        var p = load_particle(current_slot);
        var cleared = is_cleared(&p);
        var dies = expires(&p);
        if LINGERS && is_set(lingering, bit) {
            dies = p.timer < current_frame.length || pool.config.linger_seconds == 0.0;
            p.timer = no_fma(p.timer - current_frame.length);
        } else {
            if (LINGERS || TESTS_PARTICLES) && dies {
                reset_flags(&p, true);
            } else {
                if (TRACKS_TRAVEL || TRACKS_DISTANCE) && current_frame.world_fields != 0u && pool.channels != 0u {
                    p.world_drift = world_motion[world_motion_row(current_slot)].xyz;
                }
                advance(&p);
                cleared |= has(&p, BURIED);
            }
            if !cleared {
                test_triggers(&p);
            }
            // A particle that dies in the step of its birth has no trail to leave.
            if LINGERS && dies && (p.awaits_step == 0u || pool.config.linger_seconds == 0.0) {
                starts_lingering |= occupied;
                dies = false;
                start_lingering(&p, pool.config.linger_seconds);
            }
        }
        store_particle(current_slot, &p);
        let death = select(vec2u(0u), occupied, dies || cleared);
        deaths |= death;
        if RANKED && any(death != vec2u(0u)) {
            let row = population_page() + p.rank / PAGE;
            atomicOr(&pages[row].gaps[p.rank % PAGE / 32u], 1u << (p.rank % 32u));
        }
    }
    if any(deaths != vec2u(0u)) {
        atomicAnd(&pages[slice.page].alive[0], ~deaths.x);
        atomicAnd(&pages[slice.page].alive[1], ~deaths.y);
    }
    if LINGERS && any(starts_lingering != vec2u(0u)) {
        atomicOr(&pages[slice.page].lingering[0], starts_lingering.x);
        atomicOr(&pages[slice.page].lingering[1], starts_lingering.y);
    }
}
