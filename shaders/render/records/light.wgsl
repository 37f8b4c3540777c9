// Writes a light's record from the constants that src/compile/model.rs lays out. The buffer's first row holds the
// number of lights, and the records follow it. Twin: src/reference/model.rs.

import package::abi::{Particle, SPACE_LOCAL};
import package::abi::bindings::{constant, records, view_uniform};
import package::abi::current::current_frame;
import package::abi::frame::vector_to_world;
import package::generated::{LIGHT_AT, RECORD_LENGTH, SPACE, light_range, light_specular};
import package::math::exact::no_fma;
import package::math::random::{child_key, random};
import package::math::vector::normalise;
import package::ops::origin::{effect_scale, inverse_effect_scale};
import package::ops::step_order::age_of;
import package::render::shown::{in_world, is_absent, rewind_particle, shown_context, tinted};

// The random draw for a flash.
const FLASH = 0x7fffffe0u;

// `flashes.x` is periods per second, and `flashes.y` is the lit fraction of each. If that is −1, each whole period is
// lit or dark at random.
fn is_lit(p: ptr<function, Particle>, flashes: vec4f) -> bool {
    let periods = min(no_fma(max(no_fma(age_of(p) - current_frame.rewind), 0.0) * flashes.x), 1e9);
    let randomly_lit = random(child_key(p.key, u32(periods)), FLASH) < 0.5;
    return flashes.x == 0.0 || select(fract(periods) < flashes.y, randomly_lit, flashes.y < 0.0);
}

fn write_light(index: u32, slot: u32) -> vec4f {
    var p = rewind_particle(slot);
    let cx = shown_context(&p);
    let cone_power = constant(LIGHT_AT);
    let centre = in_world(p.position);
    let direction = normalise(select(p.velocity, vector_to_world(current_frame, p.velocity), SPACE == SPACE_LOCAL));
    let lit = f32(!is_absent(&p) && is_lit(&p, constant(LIGHT_AT + 2u)));
    let at = 1u + index * RECORD_LENGTH;
    records[at] = bitcast<vec4u>(vec4f(centre + view_uniform.origin, max(light_range(&p, cx), 0.0) * effect_scale()));
    records[at + 1u] = bitcast<vec4u>(vec4f(direction, cone_power.y));
    records[at + 2u] = bitcast<vec4u>(vec4f(tinted(p.colour).rgb * cone_power.w * lit, cone_power.z));
    records[at + 3u] = bitcast<vec4u>(vec4f(light_specular(&p, cx) * lit, cone_power.x));
    let inverse = inverse_effect_scale();
    records[at + 4u] = bitcast<vec4u>(vec4f(constant(LIGHT_AT + 1u).xyz * vec3f(1.0, inverse, inverse * inverse), lit));
    return vec4f(centre, lit);
}
