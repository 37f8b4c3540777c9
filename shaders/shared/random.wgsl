// Random numbers with no state: a hash of who draws, and what for. Twin: src/cpu/random.rs.

// Chris Wellons's lowbias32.
fn hash(input: u32) -> u32 {
    var x = input;
    x = (x ^ (x >> 16u)) * 0x7feb352du;
    x = (x ^ (x >> 15u)) * 0x846ca68bu;
    return x ^ (x >> 16u);
}

// A key for one of the things that `key` has: an emitter, a birth, a step.
fn child_key(key: u32, index: u32) -> u32 {
    return hash(key ^ hash(index + 0x9e3779b9u));
}

// Uniform in [0, 1). Each use of a key has its own `draw`.
fn random(key: u32, draw: u32) -> f32 {
    return f32(child_key(key, draw) >> 8u) * (1.0 / 16777216.0);
}

// Three draws, from `draw` on.
fn random3(key: u32, draw: u32) -> vec3f {
    return vec3f(random(key, draw), random(key, draw + 1u), random(key, draw + 2u));
}
