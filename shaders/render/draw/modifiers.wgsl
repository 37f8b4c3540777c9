// A function for each modifier. src/effect/modifier.rs has their formulas, and src/compile/modifiers.rs writes the calls.
// Tests compare pixels with those formulas, so these have no twins.

import package::abi::{OVERLAY_ADD, OVERLAY_MIX, OVERLAY_SUBTRACT};
import package::abi::bindings::{shading, view_uniform};
import package::generated::{BLENDED, HAS_NORMALS, IN_SHADOW_MAP, PREMULTIPLIED};
import package::math::vector::normalise;
import package::render::draw::shaded::{faded, shaded};
import package::render::draw::sheet::cell_area;
import package::render::draw::uv::{UvTransform, mapped_lookup};
import package::render::quad::for_target;

fn red_times_alpha(texel: vec4f) -> f32 {
    return texel.r * texel.a;
}

// Reads a vector from a texel. A byte of 128 stands for 0.
fn signed(texel: vec4f) -> vec3f {
    return (texel.rgb * 255.0 - 128.0) / 127.0;
}

// `header` has the row of the first key, and the number of keys.
fn gradient_at(header: vec4f, input: f32) -> vec4f {
    var colour = vec4f(1.0);
    var last = 0.0;
    for (var key = 0u; key < u32(header.y); key++) {
        let row = u32(header.x) + 2u * key;
        let at = shading.modifiers[row].x;
        let share = select(saturate((input - last) / max(at - last, 1e-9)), 1.0, key == 0u);
        colour = mix(colour, shading.modifiers[row + 1u], share);
        last = at;
    }
    return vec4f(for_target(colour).rgb, max(colour.a, 0.0));
}

fn displace_vertex(height: f32, middle: f32, distance: f32) {
    shaded.position += select(shaded.to_camera, shaded.normal, HAS_NORMALS) * (distance * (height - middle));
}

fn map_base(transform: UvTransform) {
    shaded.base = mapped_lookup(transform);
}

fn warp(texel: vec4f, strength: f32) {
    shaded.place += signed(texel).xy * strength;
    shaded.base.uv += signed(texel).xy * strength;
}

fn follow_motion(now: vec4f, next: vec4f, strength: f32) {
    let scale = cell_area(round(shaded.cells.x)).zw * vec2f(strength, -strength);
    shaded.frames[0].uv -= signed(now).xy * scale * shaded.cells.z;
    shaded.frames[1].uv += signed(next).xy * scale * (1.0 - shaded.cells.z);
}

fn apply_mask(level: f32, strength: f32) {
    shaded.texel = faded(shaded.texel, mix(1.0, level, strength));
}

// A premultiplied texel's colours must stay multiplied by its alpha.
fn texel_weight() -> f32 {
    return select(1.0, shaded.texel.a, PREMULTIPLIED && BLENDED);
}

fn overlay(texel: vec4f, colour: vec4f, mode: u32) {
    let layer = texel * colour;
    let below = shaded.texel.rgb;
    var result = below * mix(vec3f(1.0), layer.rgb, layer.a);
    if mode == OVERLAY_MIX {
        result = mix(below, layer.rgb * texel_weight(), layer.a);
    } else if mode == OVERLAY_ADD {
        result = below + layer.rgb * layer.a * texel_weight();
    } else if mode == OVERLAY_SUBTRACT {
        result = max(below - layer.rgb * layer.a * texel_weight(), vec3f(0.0));
    }
    shaded.texel = vec4f(result, shaded.texel.a);
}

fn map_gradient(level: f32, scale: f32, header: vec4f) {
    let colour = gradient_at(header, level * scale);
    shaded.texel = faded(vec4f(colour.rgb, 1.0), min(colour.a * shaded.texel.a, 1.0));
}

fn smooth_rise(start: f32, width: f32, x: f32) -> f32 {
    let t = saturate((x - start) / max(width, 1e-5));
    return t * t * (3.0 - 2.0 * t);
}

fn erode(level: f32, threshold: f32, softness: f32, from_outline: f32, edge_width: f32, edge_colour: vec4f) {
    let noise = level * mix(1.0, shaded.texel.a, from_outline);
    let width = max(softness, 1e-4) + max(edge_width, 0.0);
    let start = threshold * (1.0 + width) - width;
    shaded.texel = faded(shaded.texel, smooth_rise(start, softness, noise));
    shaded.edge = vec4f(edge_colour.rgb, edge_colour.a * (1.0 - smooth_rise(start + softness, edge_width, noise)));
}

fn glow_evenly(level: f32, scale: f32, colour: vec4f) {
    shaded.glow += colour.rgb * (colour.a * level * scale);
}

fn glow_by_gradient(level: f32, scale: f32, colour: vec4f, header: vec4f) {
    let light = colour * gradient_at(header, level * scale);
    shaded.glow += light.rgb * light.a;
}

fn bend_normal(texel: vec4f, strength: f32) {
    shaded.normal = normalise(shaded.tangents * (signed(texel) * vec3f(strength, strength, 1.0)));
}

fn take_six_way(positive: vec4f, negative: vec4f) {
    shaded.six_way = mat2x3f(positive.rgb, negative.rgb);
    shaded.texel = faded(shaded.texel, positive.a);
}

fn cast_shadow(opacity: f32, dither_shift: f32) {
    shaded.shadow = vec2f(opacity, dither_shift);
}

fn distort(texel: vec4f, distance: f32, refraction: f32) {
    let sideways = shaded.normal - shaded.to_camera * dot(shaded.normal, shaded.to_camera);
    shaded.distortion += shaded.tangents * vec3f(signed(texel).xy * distance, 0.0) - sideways * refraction;
}

fn fresnel(edge: vec4f, centre: vec4f, power: f32) {
    let factor = mix(edge, centre, pow(clamp(abs(dot(shaded.normal, shaded.to_camera)), 1e-6, 1.0), max(power, 0.0)));
    shaded.colour = faded(shaded.colour * vec4f(factor.rgb, 1.0), factor.a);
}

fn intensify(factor: f32) {
    shaded.colour *= vec4f(vec3f(max(factor, 0.0)), 1.0);
}

// A shadow map's camera is the sun, so nothing fades there.
fn fade_near_camera(near: f32, far: f32) {
    let depth = dot(shaded.position - view_uniform.eye, view_uniform.forward);
    shaded.colour = faded(shaded.colour, select(saturate((depth - near) / max(far - near, 1e-9)), 1.0, IN_SHADOW_MAP));
}
