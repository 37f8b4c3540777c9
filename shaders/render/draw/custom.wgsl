// Calls the user's fragment function, through the `user_motes_shade` that src/ops/code/fragment.rs adds to it.

import package::abi::bindings::{shading, view_uniform};
import package::generated::{MODIFIED, SAMPLES_IN_BRANCH, SAMPLES_LAYERS, one_layer, textured};
import package::render::draw::fragment::Fragment;
import package::render::draw::lookup::{Lookup, lookup_at};
import package::render::draw::shaded::{particle_inputs, shaded};
import package::render::draw::soft::scene_distance;

// Where the fragment itself reads its textures.
var<private> fragment_lookup: Lookup;

fn custom_texel(uv: vec2f) -> vec4f {
    return textured(vec4f(1.0), lookup_at(uv, fragment_lookup.cell));
}

// Neighbouring pixels may not take the same branch, so `uv` has no derivatives here.
fn custom_texel_in_branch(uv: vec2f) -> vec4f {
    return textured(vec4f(1.0), Lookup(uv, fragment_lookup.slopes, fragment_lookup.cell));
}

fn custom_layer_texel(layer: u32, uv: vec2f) -> vec4f {
    return one_layer(layer, Lookup(uv, fragment_lookup.slopes, fragment_lookup.cell));
}

@if(CUSTOM) fn apply_custom_shader(colour: vec4f, in: Fragment) -> vec4f {
    fragment_lookup = lookup_at(in.uvs.xy, in.cells.x);
    if MODIFIED {
        fragment_lookup = shaded.frames[0];
    }
    // Naming the functions here links them, for the user's code to call.
    _ = custom_texel(in.uvs.xy);
    if SAMPLES_IN_BRANCH {
        _ = custom_texel_in_branch(in.uvs.xy);
    }
    if SAMPLES_LAYERS {
        _ = custom_layer_texel(0u, in.uvs.xy);
    }
    let low = shading.numbers[0];
    let high = shading.numbers[1];
    let numbers = array(low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w);
    let depth = dot(in.position - view_uniform.eye, view_uniform.forward);
    return user_motes_shade(
        colour, in.colour, fragment_lookup.uv, in.clip.xy, in.position + view_uniform.origin, in.seconds, numbers,
        shaded.normal, shaded.to_camera, depth, scene_distance(vec2u(in.clip.xy)), particle_inputs,
    );
}

@if(!CUSTOM) fn apply_custom_shader(colour: vec4f, in: Fragment) -> vec4f {
    return colour;
}
