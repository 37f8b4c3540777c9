// Calls the user's fragment function, which src/ops/code.rs has renamed to `user_shade`.

import package::abi::bindings::{shading, view_uniform};
import package::generated::{SAMPLES_IN_BRANCH, textured};
import package::render::draw::fragment::Fragment;
import package::render::draw::lookup::{Lookup, lookup_at};

// Where the fragment itself reads its textures.
var<private> fragment_lookup: Lookup;

fn custom_texel(uv: vec2f) -> vec4f {
    return textured(vec4f(1.0), lookup_at(uv, fragment_lookup.cell));
}

// Neighbouring pixels may not take the same branch, so `uv` has no derivatives here.
fn custom_texel_in_branch(uv: vec2f) -> vec4f {
    return textured(vec4f(1.0), Lookup(uv, fragment_lookup.slopes, fragment_lookup.cell));
}

@if(CUSTOM) fn apply_custom_shader(colour: vec4f, in: Fragment) -> vec4f {
    fragment_lookup = lookup_at(in.uvs.xy, in.cells.x);
    // Naming the functions here links them, for the user's code to call.
    _ = custom_texel(in.uvs.xy);
    if SAMPLES_IN_BRANCH {
        _ = custom_texel_in_branch(in.uvs.xy);
    }
    let low = shading.numbers[0];
    let high = shading.numbers[1];
    let numbers = array(low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w);
    let position = in.position + view_uniform.origin;
    return user_shade(CustomFragment(colour, in.colour, in.uvs.xy, in.clip.xy, position, in.seconds, numbers));
}

@if(!CUSTOM) fn apply_custom_shader(colour: vec4f, in: Fragment) -> vec4f {
    return colour;
}
