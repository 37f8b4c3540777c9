// For scripts: Particle Universe's force field, which is the slope of a Perlin noise.
// Twin: src/ops/affectors/noise.rs.

import package::abi::{Particle, SPACE_LOCAL};
import package::abi::bindings::{constant, populations};
import package::abi::current::current_population;
import package::generated::SPACE;
import package::math::exact::{mad3, no_fma, no_fma3, sine};
import package::math::vector::cube_corner;
import package::ops::origin::{effect_vector, in_effect_axes};
import package::ops::value::EvalContext;

fn permuted(at: u32, index: u32) -> u32 {
    return u32(constant(at + 4u + index % 256u / 4u)[index % 4u]);
}

// Ken Perlin's improved noise (2002).
fn perlin(at: u32, point: vec3f) -> f32 {
    let cell = floor(clamp(point, vec3f(-1e9), vec3f(1e9)));
    let t = saturate(point - cell);
    let ease = t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
    var sum = 0.0;
    for (var index = 0u; index < 8u; index++) {
        let corner = cube_corner(index);
        let id = bitcast<vec3u>(vec3i(cell)) + corner;
        let h = permuted(at, permuted(at, permuted(at, id.x) + id.y) + id.z) % 16u;
        let d = t - vec3f(corner);
        let u = select(d.y, d.x, h < 8u);
        let v = select(select(d.z, d.x, h == 12u || h == 14u), d.y, h < 4u);
        let w = select(1.0 - ease, ease, corner == vec3u(1u));
        sum += (select(-u, u, (h & 1u) == 0u) + select(-v, v, (h & 2u) == 0u)) * w.x * w.y * w.z;
    }
    return sum;
}

fn octaves(at: u32, x: vec3f) -> f32 {
    let settings = constant(at + 3u);
    var scales = vec2f(settings.x, 1.0);
    var sum = 0.0;
    for (var octave = 0u; octave < u32(constant(at + 1u).w); octave++) {
        sum += abs(perlin(at, no_fma3(x * scales.x))) * scales.y;
        scales *= vec2f(2.0, settings.y);
    }
    return sum;
}

fn turbulence(p: ptr<function, Particle>, cx: EvalContext, force: vec3f, at: u32) {
    let movement = constant(at + 2u);
    let start = select(populations[current_population].state.origin, vec3f(0.0), SPACE == SPACE_LOCAL);
    let centre = mad3(effect_vector(movement.xyz), sine(no_fma(cx.time * movement.w)), start);
    var x = no_fma3(no_fma3(in_effect_axes(no_fma3(p.position - centre)) * constant(at + 1u).xyz) + 0.5);
    if any(x != saturate(x)) {
        return;
    }
    let cells = constant(at + 3u).zw;
    x = select(x, no_fma3(floor(no_fma3(x * cells.x)) * cells.y), cells.x != 0.0);
    var slope = vec3f(0.0);
    for (var side = 0u; side < 6u; side++) {
        let way = select(vec3f(0.0), vec3f(f32(side % 2u) * 2.0 - 1.0), vec3u(0u, 1u, 2u) == vec3u(side / 2u));
        slope += way * octaves(at, mad3(way, constant(at).x, x));
    }
    p.velocity += effect_vector(slope * force) * cx.dt;
}
