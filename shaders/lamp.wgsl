// A light's record, from the constants that src/compile/model.rs lays out. The records follow one
// row with their number. Twin: src/reference/figure.rs.

// The random draw for a flash.
const FLASH = 0x7fffffe0u;

// `flashes` holds periods per second, and the share of each that is lit, or −1 for all or none.
fn is_lit(p: Particle, frame: InstanceFrame, flashes: vec4f) -> bool {
    let periods = min(no_fma(max(no_fma(age_of(p) - frame.rewind), 0.0) * flashes.x), 1e9);
    let lucky = random(child_key(p.key, u32(periods)), FLASH) < 0.5;
    return flashes.x == 0.0 || select(fract(periods) < flashes.y, lucky, flashes.y < 0.0);
}

fn write_record(index: u32, slot: u32, frame: InstanceFrame) -> vec3f {
    let p = rewound(slot, frame);
    let reach = constant(LAMP_AT);
    let centre = in_world(p.position, frame);
    let direction = unit(select(p.velocity, vector_to_world(frame, p.velocity), SPACE == SPACE_LOCAL));
    let lit = f32(!is_absent(p, frame) && is_lit(p, frame, constant(LAMP_AT + 3u)));
    let at = 1u + index * RECORD_LENGTH;
    records[at] = bitcast<vec4u>(vec4f(centre, reach.x));
    records[at + 1u] = bitcast<vec4u>(vec4f(direction, reach.y));
    records[at + 2u] = bitcast<vec4u>(vec4f(tinted(p.colour).rgb * reach.w * lit, reach.z));
    records[at + 3u] = bitcast<vec4u>(constant(LAMP_AT + 1u) * vec4f(vec3f(lit), 1.0));
    records[at + 4u] = bitcast<vec4u>(vec4f(constant(LAMP_AT + 2u).xyz, lit));
    return centre;
}
