// What the host has set for an instance and its emitters. Twin: src/instances/seat.rs.

struct InstanceData {
    frame: InstanceFrame,
    parameters: array<vec4f, 4>,
    // These two multiply what is drawn.
    tint: vec4f,
    // Where the instance is, if there is no camera.
    camera: vec3f,
    size: f32,
    // The one multiplies what its own emitters ask for, and the other all births.
    rate: f32,
    quality: f32,
    // Whether any of its particles has had a spawn tint.
    tinted: u32,
    // Steps of this update before it is stopped, and whether that ends carriers and spawns too.
    emits_for: u32,
    stops_children: u32,
    // The host's points, in words of the pool's grids: the first, and from one to the next and to
    // its normal, which may be NONE.
    first_point: u32,
    point_stride: u32,
    point_normal: u32,
    points: u32,
    padding: array<u32, 3>,
}

struct EmitterOverrides {
    rotation: vec4f,
    offset: vec3f,
    rate: f32,
    spawn_tint: vec2u,
    speed: f32,
    life: f32,
    muted: u32,
    // How often it has been switched on.
    switches: u32,
    padding: vec2u,
}

// A spawn tint is the tint and the size that a particle was born with, in 58 bits that are all 0 for none:
// RGBA inverted, then ten for sixteenths of extra brightness, and sixteen for 1,024ths of size.
const BRIGHTNESS = 1023u;

fn spawn_tint_tint(spawn_tint: vec2u) -> vec4f {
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
