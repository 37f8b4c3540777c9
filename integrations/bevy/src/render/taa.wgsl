// Blends the picture from before temporal anti-aliasing back in, as far as particles changed each pixel.

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var reactive_mask: texture_2d<f32>;

@vertex
fn fullscreen_vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment
fn restore_particles(@builtin(position) clip: vec4f) -> @location(0) vec4f {
    let pixel = vec2u(clip.xy);
    // The filter keeps almost none of a moving particle, so even a faint one needs most of the unfiltered picture.
    let share = saturate(4.0 * textureLoad(reactive_mask, pixel, 0).r);
    return vec4f(textureLoad(picture, pixel, 0).rgb, share);
}
