// Draws records with one pass of a material.

@group(0) @binding(14) var<uniform> shading: PassUniform;
@group(1) @binding(0) var texture_0: texture_2d<f32>;
@group(1) @binding(1) var sampler_0: sampler;
@group(2) @binding(0) var texture_1: texture_2d<f32>;
@group(2) @binding(1) var sampler_1: sampler;
@group(3) @binding(0) var texture_2: texture_2d<f32>;
@group(3) @binding(1) var sampler_2: sampler;

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) block: u32) -> Fragment {
    let corner = corner_of(index, block);
    var out = projected(corner, corner_place(index % 4u));
    out.clip = select(out.clip, COLLAPSED, corner.hidden);
    return out;
}

@fragment
fn shade(in: Fragment) -> @location(0) vec4f {
    return softened(colour_of(in), in.clip);
}

// Apart from `shade`, because a shader that can discard and writes depth loses early depth testing.
@fragment
fn shade_tested(in: Fragment) -> @location(0) vec4f {
    let colour = colour_of(in);
    if any(in.beyond > vec2f(0.0)) || !passes_alpha_test(colour.a) {
        discard;
    }
    return softened(colour, in.clip);
}
