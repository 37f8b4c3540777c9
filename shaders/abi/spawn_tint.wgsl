// The tint and the size that the host gave a particle at birth. Twin: src/abi/instance.rs.

// A spawn tint has 58 bits, which are all 0 if it changes nothing. The first word is RGBA, inverted. The second has 10
// bits of extra brightness in sixteenths, and then 16 bits of size in 1,024ths, XORed with 1,024.
const BRIGHTNESS = 1023u;

fn spawn_tint_colour(spawn_tint: vec2u) -> vec4f {
    return unpack4x8unorm(~spawn_tint.x) * vec4f(vec3f(1.0 + f32(spawn_tint.y & BRIGHTNESS) / 16.0), 1.0);
}

fn spawn_tint_size(spawn_tint: vec2u) -> f32 {
    return f32((spawn_tint.y >> 10u) ^ 1024u) / 1024.0;
}

// A newborn's spawn tint. `parent` is its parent's or its burst's. The size is always the emitter's, and the colour is
// the parent's if the parent has one.
fn blend_spawn_tints(emitter: vec2u, parent: vec2u) -> vec2u {
    let tint = parent & vec2u(0xffffffffu, BRIGHTNESS);
    return select(emitter, tint | vec2u(0u, emitter.y & ~BRIGHTNESS), any(tint != vec2u(0u)));
}
