// The tint and the size that the host gave a particle at birth. Twin: src/abi/instance.rs.

// A spawn tint is the tint and the size that a particle was born with, in 58 bits that are all 0 for none:
// RGBA inverted, then ten for sixteenths of extra brightness, and sixteen for 1,024ths of size.
const BRIGHTNESS = 1023u;

fn spawn_tint_colour(spawn_tint: vec2u) -> vec4f {
    return unpack4x8unorm(~spawn_tint.x) * vec4f(vec3f(1.0 + f32(spawn_tint.y & BRIGHTNESS) / 16.0), 1.0);
}

fn spawn_tint_size(spawn_tint: vec2u) -> f32 {
    return f32((spawn_tint.y >> 10u) ^ 1024u) / 1024.0;
}

// A newborn's, from its emitter's and from that of its parent or its burst, whose tint comes first.
fn blend_spawn_tints(own: vec2u, handed: vec2u) -> vec2u {
    let tint = handed & vec2u(0xffffffffu, BRIGHTNESS);
    return select(own, tint | vec2u(0u, own.y & ~BRIGHTNESS), any(tint != vec2u(0u)));
}
