// Calls the user's fragment function, through the `user_motes_shade` that src/ops/code/fragment.rs adds to it.

import package::abi::bindings::{shading, view_uniform};
import package::generated::{CUSTOM, PASSES_INPUTS, SAMPLES_IN_BRANCH, textured};
import package::render::draw::fragment::Fragment;
import package::render::draw::lookup::{Lookup, lookup_at};
import package::render::draw::records::{vertex_input, vertex_seconds};

// Where the fragment itself reads its textures.
var<private> fragment_lookup: Lookup;

// Gives a vertex what the user's function reads from its record.
fn add_custom_inputs(fragment: ptr<function, Fragment>, index: u32, block: u32) {
    if CUSTOM {
        fragment.seconds = vertex_seconds(index, block);
    }
    if PASSES_INPUTS {
        fragment.inputs_0 = vertex_input(index, block, 0u);
        fragment.inputs_1 = vertex_input(index, block, 1u);
        fragment.inputs_2 = vertex_input(index, block, 2u);
        fragment.inputs_3 = vertex_input(index, block, 3u);
    }
}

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
    var inputs: array<vec4f, 4>;
    if PASSES_INPUTS {
        inputs = array(in.inputs_0, in.inputs_1, in.inputs_2, in.inputs_3);
    }
    return user_motes_shade(colour, in.colour, in.uvs.xy, in.clip.xy, position, in.seconds, numbers, inputs);
}

@if(!CUSTOM) fn apply_custom_shader(colour: vec4f, in: Fragment) -> vec4f {
    return colour;
}
