// Copies the first sample of each texel of one of the host's textures, so that other kernels read only one format.

@if(!MULTISAMPLED_DEPTH) @group(0) @binding(0) var original: texture_2d<f32>;
@if(MULTISAMPLED_DEPTH) @group(0) @binding(0) var original: texture_multisampled_2d<f32>;
@group(0) @binding(1) var copy: texture_storage_2d<r32float, write>;

@compute @workgroup_size(8, 8)
fn copy_collision_map(@builtin(global_invocation_id) thread: vec3u) {
    if all(thread.xy < textureDimensions(copy)) {
        textureStore(copy, thread.xy, vec4f(textureLoad(original, thread.xy, 0).x));
    }
}
