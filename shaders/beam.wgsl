// The knots of a particle's beam, which are measured from where its unit is. Each has a column, and
// its target the next. Twin: src/reference/beam.rs.

// The first random draw for their targets.
const STRAYING = 0x7fff0000u;

fn beam_start(frame: InstanceFrame) -> vec3f {
    return select(frame.translation, vec3f(0.0), SPACE == SPACE_LOCAL);
}

fn lay(slot: u32, p: Particle, frame: InstanceFrame) {
    let settings = constant(BEAM_AT);
    let end = no_fma3(p.position - beam_start(frame));
    let strays = p.unmoved != 0u || ticks(frame, this_round.index, settings.w);
    let key = step_key(p, frame, this_round.index);
    for (var nth = 0u; nth < KNOTS; nth++) {
        var knot = select(load_column(slot, TRAIL + 1u + 2u * nth).xyz, vec3f(0.0), p.unmoved != 0u);
        var aim = load_column(slot, TRAIL + 2u + 2u * nth).xyz;
        if strays {
            aim = end * (f32(nth + 1u) / f32(KNOTS + 1u)) + settings.xyz * aside(end, key, STRAYING + 3u * nth);
        }
        knot += (aim - knot) * select(min(frame.length, 1.0), 1.0, JUMPS);
        store_column(slot, TRAIL + 1u + 2u * nth, vec4f(knot, 0.0));
        store_column(slot, TRAIL + 2u + 2u * nth, vec4f(aim, 0.0));
    }
}
