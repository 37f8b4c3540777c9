// Copies a depth texture. wgpu's GL back end cannot do that by itself.

@group(0) @binding(0) var depths: texture_2d<f32>;

@fragment
fn copy_depth(in: FullscreenVertex) -> @builtin(frag_depth) f32 {
    return textureLoad(depths, vec2u(in.pixel.xy), 0).x;
}
