// The share of the sunlight that reaches a point, past what is in the host's shadow map and past other billboards.

import package::abi::bindings::{sun_shadow, view_uniform};
import package::render::draw::quad::load_quad;
import package::render::draw::inputs::record_footer;
import package::render::draw::shaded::shaded;

// The side of the dither pattern with which particles cast shadows. Averaging just as many texels hides the pattern.
const DITHER_SIDE = 4;

// Flattens a caster that lies before the near plane of the sun's camera onto that plane, where it still casts its shadow.
@if(IN_SHADOW_MAP) fn kept_in_shadow_map(clip: vec4f) -> vec4f {
    let flattened = select(min(clip.z, 1.0), max(clip.z, 0.0), view_uniform.depth_terms.x > 0.0);
    return vec4f(clip.xy, select(clip.z, flattened, view_uniform.orthographic != 0u), clip.w);
}

@if(!IN_SHADOW_MAP) fn kept_in_shadow_map(clip: vec4f) -> vec4f {
    return clip;
}

// A threshold from 0 to 1, from a Bayer matrix.
fn dither_threshold(pixel: vec2u) -> f32 {
    let crossed = pixel.x ^ pixel.y;
    let rank = ((crossed & 1u) << 3u) | ((pixel.y & 1u) << 2u) | (crossed & 2u) | ((pixel.y & 2u) >> 1u);
    return (f32(rank) + 0.5) / 16.0;
}

// A point's place in one cascade's clip space, after the bias has moved it towards the sun.
fn cascade_point(position: vec3f, cascade: u32) -> vec3f {
    let bias = view_uniform.environment.shadow_bias * view_uniform.environment.cascade_scales[cascade];
    let clip = view_uniform.environment.to_shadow[cascade] * vec4f(position + view_uniform.environment.sun * bias, 1.0);
    return clip.xyz / clip.w;
}

// The first cascade that holds a point, with a margin for the filter, or else the last.
@if(CASCADES) fn cascade_of(position: vec3f) -> u32 {
    var cascade = 0u;
    for (; cascade < 3u && view_uniform.environment.cascade_scales[cascade + 1u] > 0.0; cascade++) {
        let point = cascade_point(position, cascade);
        if all(abs(point.xy) < vec2f(0.99)) && point.z == saturate(point.z) {
            break;
        }
    }
    return cascade;
}

@if(!CASCADES) fn cascade_of(position: vec3f) -> u32 {
    return 0u;
}

@if(CASCADES) fn shadow_depth(texel: vec2i, cascade: u32) -> f32 {
    return textureLoad(sun_shadow, texel, cascade, 0).x;
}

@if(!CASCADES) fn shadow_depth(texel: vec2i, cascade: u32) -> f32 {
    return textureLoad(sun_shadow, texel, 0).x;
}

// Whatever lies outside the shadow map is lit.
fn sunlight_at(position: vec3f) -> f32 {
    let direction = view_uniform.environment.shadow_sign;
    if direction == 0.0 {
        return 1.0;
    }
    let cascade = cascade_of(position);
    let point = cascade_point(position, cascade);
    let size = vec2i(textureDimensions(sun_shadow));
    let start = clamp(point.xy * vec2f(0.5, -0.5) + 0.5, vec2f(-9.0), vec2f(9.0)) * vec2f(size) - f32(DITHER_SIDE) / 2.0;
    let depth = saturate(point.z);
    var shadow = 0.0;
    for (var nth = 0; nth < (DITHER_SIDE + 1) * (DITHER_SIDE + 1); nth++) {
        let offset = vec2i(nth % (DITHER_SIDE + 1), nth / (DITHER_SIDE + 1));
        let texel = vec2i(floor(start)) + offset;
        let weights = select(select(vec2f(1.0), 1.0 - fract(start), offset == vec2i(0)), fract(start), offset == vec2i(DITHER_SIDE));
        let inside = clamp(texel, vec2i(0), size - 1);
        let is_blocked = all(texel == inside) && (depth - shadow_depth(inside, cascade)) * direction > 0.0;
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
