// The share of the sunlight that reaches a point, past what is in the host's shadow map and past other billboards.

import package::abi::bindings::{sun_shadow, view_uniform};
import package::render::draw::quad::load_quad;
import package::render::draw::inputs::record_footer;
import package::render::draw::shaded::shaded;

// The side of the dither pattern with which particles cast shadows. Averaging just as many texels hides the pattern.
const DITHER_SIDE = 4;

// A threshold from 0 to 1, from a Bayer matrix.
fn dither_threshold(pixel: vec2u) -> f32 {
    let crossed = pixel.x ^ pixel.y;
    let rank = ((crossed & 1u) << 3u) | ((pixel.y & 1u) << 2u) | (crossed & 2u) | ((pixel.y & 2u) >> 1u);
    return (f32(rank) + 0.5) / 16.0;
}

// Whatever lies outside the shadow map is lit.
fn sunlight_at(position: vec3f) -> f32 {
    let direction = view_uniform.environment.shadow_sign;
    if direction == 0.0 {
        return 1.0;
    }
    let biased = position + view_uniform.environment.sun * view_uniform.environment.shadow_bias;
    let clip = view_uniform.environment.to_shadow * vec4f(biased, 1.0);
    let size = vec2i(textureDimensions(sun_shadow));
    let start = clamp(clip.xy / clip.w * vec2f(0.5, -0.5) + 0.5, vec2f(-9.0), vec2f(9.0)) * vec2f(size) - f32(DITHER_SIDE) / 2.0;
    let depth = saturate(clip.z / clip.w);
    var shadow = 0.0;
    for (var nth = 0; nth < (DITHER_SIDE + 1) * (DITHER_SIDE + 1); nth++) {
        let offset = vec2i(nth % (DITHER_SIDE + 1), nth / (DITHER_SIDE + 1));
        let texel = vec2i(floor(start)) + offset;
        let weights = select(select(vec2f(1.0), 1.0 - fract(start), offset == vec2i(0)), fract(start), offset == vec2i(DITHER_SIDE));
        let inside = clamp(texel, vec2i(0), size - 1);
        let is_blocked = all(texel == inside) && (depth - textureLoad(sun_shadow, inside, 0).x) * direction > 0.0;
        shadow += select(0.0, weights.x * weights.y, is_blocked);
    }
    return 1.0 - shadow / f32(DITHER_SIDE * DITHER_SIDE);
}

// The most billboards that a vertex is tested against. In a larger population, each stands for several.
const MOST_OCCLUDERS = 512u;

// Each other billboard counts as a ball that is densest in the middle. The point is halfway from the particle's centre
// to the vertex, since a puff does not fill its quad's corners.
fn shade_by_neighbours(density: f32) {
    let point = mix(load_quad(shaded.record).centre, shaded.position, 0.5);
    let population = record_footer(shaded.record).yz;
    let stride = (population.y + MOST_OCCLUDERS - 1u) / MOST_OCCLUDERS;
    var optical_depth = 0.0;
    for (var other = population.x; other < population.x + population.y; other += stride) {
        let quad = load_quad(other);
        let radius = max((length(quad.right) + length(quad.up)) * 0.25, 1e-9);
        let offset = (quad.centre - point) / radius;
        let along = dot(offset, view_uniform.environment.sun);
        let through = saturate(1.0 - (dot(offset, offset) - along * along));
        let share = through * through * smoothstep(-1.0, 1.0, along);
        optical_depth += select(quad.colour.a * share, 0.0, quad.hidden || other == shaded.record);
    }
    shaded.sunlight *= exp(-max(density, 0.0) * optical_depth * f32(stride));
}
