// The game's own shader: boxes under a sun, in fog.

struct Frame {
    to_clip: mat4x4f,
    eye: vec4f,
    sun: vec4f,
    sunlight: vec4f,
    ambient: vec4f,
    // The fog's colour in rgb, and its density in w.
    fog: vec4f,
    // Each box's centre, size and colour.
    boxes: array<mat3x4f, 16>,
}

@group(0) @binding(0) var<uniform> frame: Frame;

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) colour: vec3f,
}

// Each box is one instance of 36 vertices.
@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) nth: u32) -> Fragment {
    let face = index / 6u;
    let corner = array(0u, 1u, 2u, 2u, 1u, 3u)[index % 6u];
    let axis = vec3f(vec3u(0u, 1u, 2u) == vec3u(face % 3u));
    let normal = axis * select(-1.0, 1.0, face < 3u);
    let offset = normal * 0.5 + axis.yzx * (f32(corner & 1u) - 0.5) + axis.zxy * (f32(corner >> 1u) - 0.5);
    let block = frame.boxes[nth];
    let position = block[0].xyz + offset * block[1].xyz;
    let light = frame.ambient.rgb + frame.sunlight.rgb * max(dot(normal, frame.sun.xyz), 0.0);
    return Fragment(frame.to_clip * vec4f(position, 1.0), position, block[2].rgb * light);
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    let left = exp(-frame.fog.w * distance(in.position, frame.eye.xyz));
    return vec4f(mix(frame.fog.rgb, in.colour, left), 1.0);
}
