// Affectors that need the next older particle, and so have kernels of their own.
// Twin: src/ops/affectors/chain.rs.

import package::abi::{Particle, FROZEN};
import package::abi::current::current_frame;
import package::math::exact::{mad3, magnitude, no_fma3, ratio};
import package::math::vector::normalise;
import package::ops::origin::{effect_scale, inverse_effect_scale};
import package::ops::particle::has;

// `authored` holds the length of a link, and that at which it breaks. Returns whether the particle has moved.
fn follow_leader(p: ptr<function, Particle>, leader: vec3f, authored: vec3f) -> bool {
    let lengths = no_fma3(max(authored, vec3f(0.0)) * effect_scale());
    let offset = no_fma3(p.position - leader);
    let gap = magnitude(offset);
    let is_taut = gap > lengths.x && gap < lengths.y && !has(p, FROZEN);
    if is_taut {
        let pulled = mad3(offset, ratio(lengths.x, gap), leader);
        p.drift += (pulled - p.position) / current_frame.length;
        p.position = pulled;
    }
    return is_taut;
}

fn align_to_leader(p: ptr<function, Particle>, leader: vec3f, resize: bool) {
    let offset = leader - p.position;
    p.orientation = vec4f(normalise(offset), p.orientation.w);
    p.size.y = select(p.size.y, length(offset) * inverse_effect_scale(), resize);
}
