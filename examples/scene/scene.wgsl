// The game's own shader: boxes under a sun and a lamp, in fog.

struct Frame {
    to_clip: mat4x4f,
    to_shadow: mat4x4f,
    eye: vec4f,
    sun: vec4f,
    sunlight: vec4f,
    ambient: vec4f,
    lamp: vec4f,
    lamplight: vec4f,
    // The fog's colour in rgb, and its density in w.
    fog: vec4f,
    // Each box's centre, size and colour.
    boxes: array<mat3x4f, 16>,
}

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var shadow_map: texture_depth_2d;

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) colour: vec3f,
    @location(2) normal: vec3f,
}

// Each box is one instance of 36 vertices.
fn box_vertex(index: u32, nth: u32) -> Fragment {
    let face = index / 6u;
    let corner = array(0u, 1u, 2u, 2u, 1u, 3u)[index % 6u];
    let axis = vec3f(vec3u(0u, 1u, 2u) == vec3u(face % 3u));
    let normal = axis * select(-1.0, 1.0, face < 3u);
    let offset = normal * 0.5 + axis.yzx * (f32(corner & 1u) - 0.5) + axis.zxy * (f32(corner >> 1u) - 0.5);
    let block = frame.boxes[nth];
    let position = block[0].xyz + offset * block[1].xyz;
    return Fragment(frame.to_clip * vec4f(position, 1.0), position, block[2].rgb, normal);
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) nth: u32) -> Fragment {
    return box_vertex(index, nth);
}

@vertex
fn shadow_vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) nth: u32) -> @builtin(position) vec4f {
    return frame.to_shadow * vec4f(box_vertex(index, nth).position, 1.0);
}

// Smoke is drawn into the map with a dither of 4 by 4 texels, so this averages as many.
fn sunlit_share(position: vec3f) -> f32 {
    let clip = frame.to_shadow * vec4f(position, 1.0);
    if any(abs(clip.xy) > vec2f(0.99)) {
        return 1.0;
    }
    let corner = vec2u((clip.xy * vec2f(0.5, -0.5) + 0.5) * vec2f(textureDimensions(shadow_map)) - 1.5);
    var lit = 0.0;
    for (var nth = 0u; nth < 16u; nth++) {
        lit += step(textureLoad(shadow_map, corner + vec2u(nth % 4u, nth / 4u), 0), clip.z);
    }
    return lit / 16.0;
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    let sun = max(dot(in.normal, frame.sun.xyz), 0.0) * sunlit_share(in.position + in.normal * 0.05);
    let to_lamp = frame.lamp.xyz - in.position;
    let lamp = max(dot(in.normal, normalize(to_lamp)), 0.0) / dot(to_lamp, to_lamp);
    let light = frame.ambient.rgb + frame.sunlight.rgb * sun + frame.lamplight.rgb * lamp;
    let left = exp(-frame.fog.w * distance(in.position, frame.eye.xyz));
    return vec4f(mix(frame.fog.rgb, in.colour * light, left), 1.0);
}
