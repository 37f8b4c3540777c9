// Bends the host's picture by the shifts that distorting particles have drawn. docs/architecture.md explains how the
// particles in front of them are kept still.

import package::abi::bindings::{distortion_shifts, nearer_particles, scene_depth, undistorted_picture, view_uniform};
import package::generated::{HAS_ALPHA, SCENE_DEPTH, SCENE_SAMPLES};
import package::render::draw::soft::linear_depth;
import package::render::splat::composite::FullscreenVertex;

fn near_plane_depth() -> f32 {
    return min(linear_depth(0.0), linear_depth(1.0));
}

// A nearness falls from 1 at the near plane, and is never 0. Half floats hold it to a thousandth of the depth.
fn nearness_of(depth: f32) -> f32 {
    return max(1.0 / (1.0 + max(depth - near_plane_depth(), 0.0)), 1e-6);
}

fn depth_of_nearness(nearness: f32) -> f32 {
    return near_plane_depth() + 1.0 / nearness - 1.0;
}

struct DepthFragment {
    @location(0) colour: vec4f,
    @builtin(frag_depth) depth: f32,
}

// Writes the depth of the nearest distortion. Where there is none, it writes the near plane's, which hides everything.
@fragment
fn write_distortion_depth(in: FullscreenVertex) -> DepthFragment {
    let nearness = textureLoad(distortion_shifts, vec2u(in.clip.xy), 0).a;
    let depth = depth_of_nearness(select(nearness, 1.0, nearness == 0.0));
    let terms = view_uniform.depth_terms;
    return DepthFragment(vec4f(0.0), saturate((terms.y - depth * terms.w) / (depth * terms.z - terms.x)));
}

// The picture without the nearer particles, and in `a` the share of it that those let through.
fn behind_distortion(pixel: vec2i) -> vec4f {
    let nearer = textureLoad(nearer_particles, pixel, 0);
    let through = select(1.0, saturate(1.0 - nearer.a), HAS_ALPHA);
    let behind = max(textureLoad(undistorted_picture, pixel, 0).rgb - nearer.rgb, vec3f(0.0));
    return vec4f(behind / max(through, 1e-3), through);
}

// Whether a pixel is within the distortion, and its scene is not nearer than `depth`.
fn can_be_pulled_in(pixel: vec2i, depth: f32) -> bool {
    var result = textureLoad(distortion_shifts, pixel, 0).a > 0.0;
    if SCENE_DEPTH {
        for (var sample = 0; sample < i32(SCENE_SAMPLES); sample++) {
            result &= linear_depth(textureLoad(scene_depth, pixel, sample).x) >= depth;
        }
    }
    return result;
}

@fragment
fn apply_distortion(in: FullscreenVertex) -> @location(0) vec4f {
    let here = vec2i(in.clip.xy);
    let shift = textureLoad(distortion_shifts, here, 0);
    if shift.a == 0.0 {
        discard;
    }
    let own = behind_distortion(here);
    let source = in.clip.xy - 0.5 + shift.xy;
    let last = vec2i(textureDimensions(distortion_shifts)) - 1;
    var change = vec3f(0.0);
    // Each of the four texels is tested by itself. One that cannot be used leaves its share of the pixel as it was.
    for (var corner = 0; corner < 4; corner++) {
        let offset = vec2i(corner & 1, corner >> 1u);
        let texel = clamp(vec2i(floor(source)) + offset, vec2i(0), last);
        let weights = select(1.0 - fract(source), fract(source), offset == vec2i(1));
        let behind = behind_distortion(texel);
        // Little is known of what lies behind a nearly opaque particle.
        let trust = saturate(behind.a * 8.0 - 0.5) * f32(can_be_pulled_in(texel, depth_of_nearness(shift.a)));
        change += (behind.rgb - own.rgb) * (weights.x * weights.y * trust);
    }
    let picture = textureLoad(undistorted_picture, here, 0);
    return vec4f(max(picture.rgb + change * own.a, vec3f(0.0)), picture.a);
}
