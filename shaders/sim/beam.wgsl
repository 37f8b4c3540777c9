// The knots of a particle's beam, relative to its population's position. Each knot has a column, and the next column
// holds the target that the knot moves towards. Twin: src/reference/beam.rs.

import package::abi::{InstanceFrame, Particle, SPACE_LOCAL};
import package::abi::bindings::{constant, this_round};
import package::abi::current::current_frame;
import package::abi::frame::ticks;
import package::generated::{BEAM_AT, JUMPS, KNOTS, STRIP_COLUMN, SPACE};
import package::math::exact::no_fma3;
import package::math::random::random_perpendicular;
import package::ops::origin::effect_scale;
import package::ops::particle::step_key_of;
import package::sim::columns::{load_column, store_column};

// The index of the first random draw for the knots' targets.
const KNOT_TARGETS = 0x7fff0000u;

fn beam_start(frame: InstanceFrame) -> vec3f {
    return select(frame.translation, vec3f(0.0), SPACE == SPACE_LOCAL);
}

fn update_beam(slot: u32, p: ptr<function, Particle>) {
    let frame = current_frame;
    let settings = constant(BEAM_AT);
    let end = no_fma3(p.position - beam_start(frame));
    let retargets = p.just_born != 0u || ticks(frame, this_round.index, settings.w);
    let key = step_key_of(p);
    for (var nth = 0u; nth < KNOTS; nth++) {
        var knot = select(load_column(slot, STRIP_COLUMN + 1u + 2u * nth).xyz, vec3f(0.0), p.just_born != 0u);
        var aim = load_column(slot, STRIP_COLUMN + 2u + 2u * nth).xyz;
        if retargets {
            let side = settings.xyz * effect_scale() * random_perpendicular(end, key, KNOT_TARGETS + 3u * nth);
            aim = end * (f32(nth + 1u) / f32(KNOTS + 1u)) + side;
        }
        knot += (aim - knot) * select(min(frame.length, 1.0), 1.0, JUMPS);
        store_column(slot, STRIP_COLUMN + 1u + 2u * nth, vec4f(knot, 0.0));
        store_column(slot, STRIP_COLUMN + 2u + 2u * nth, vec4f(aim, 0.0));
    }
}
