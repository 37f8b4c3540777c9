// What a custom affector sees. Its text comes first, so that errors have its own lines.

// This struct also gets each further input that the code names.
struct Particle {
    position: vec3f,
    velocity: vec3f,
    colour: vec4f,
    size: vec3f,
    spin: f32,
}

struct Step {
    dt: f32,
    time: f32,
    age: f32,
    life: f32,
    origin: vec3f,
    random: vec4f,
    traits: vec4f,
    numbers: array<f32, 8>,
}
