// The vertex shader's outputs, and the colour that the fragment shader computes from them.

import package::abi::bindings::view_uniform;
import package::generated::{ADDS, BLENDED, BLENDS_FRAMES, FOGGED, LIT, MULTIPLIES, PREMULTIPLIED, textured};
import package::math::vector::normalise;
import package::render::draw::corner::{Corner, encode_light};
import package::render::draw::custom::apply_custom_shader;
import package::render::draw::lookup::lookup_at;

// The FLAT variant is for a quad with one colour and one flipbook cell.
@if(FLAT) struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(flat, either) colour: vec4f,
    // The texture coordinates, and the number of the cell.
    @location(1) uv_cell: vec3f,
    // A component is positive outside one of the two quad edges along which trim.wgsl cuts its triangle.
    @location(2) beyond: vec2f,
}

@if(FLAT) fn make_fragment(clip: vec4f, corner: Corner) -> Fragment {
    return Fragment(clip, corner.colour, vec3f(corner.uv, corner.cells.x), vec2f(0.0));
}

@if(FLAT) fn fragment_colour(in: Fragment) -> vec4f {
    return textured(in.colour, lookup_at(in.uv_cell.xy, in.uv_cell.z));
}

// The full variant is for trails, for cross-fades between cells, and for lighting, fog and custom code.
@if(FULL) struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) colour: vec4f,
    @location(1) uvs: vec4f,
    @location(2) cells: vec3f,
    @location(3) position: vec3f,
    @location(4) bulge: vec3f,
    // A component is positive outside one of the two quad edges along which trim.wgsl cuts its triangle.
    @location(5) beyond: vec2f,
    // The instance's time, for a custom fragment function.
    @location(6) @interpolate(flat, either) seconds: f32,
}

// This variant adds what a custom fragment function reads of its particle.
@if(PASSES_INPUTS) struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) colour: vec4f,
    @location(1) uvs: vec4f,
    @location(2) cells: vec3f,
    @location(3) position: vec3f,
    @location(4) bulge: vec3f,
    @location(5) beyond: vec2f,
    @location(6) @interpolate(flat, either) seconds: f32,
    @location(7) @interpolate(flat, either) inputs_0: vec4f,
    @location(8) @interpolate(flat, either) inputs_1: vec4f,
    @location(9) @interpolate(flat, either) inputs_2: vec4f,
    @location(10) @interpolate(flat, either) inputs_3: vec4f,
}

@if(!FLAT) fn make_fragment(clip: vec4f, corner: Corner) -> Fragment {
    var fragment = Fragment();
    fragment.clip = clip;
    fragment.colour = corner.colour;
    fragment.uvs = vec4f(corner.uv, corner.next_uv);
    fragment.cells = corner.cells;
    fragment.position = corner.position;
    fragment.bulge = corner.bulge;
    return fragment;
}

// Lights the fragment as a ball or a tube of smoke. The half-Lambert term lets light wrap round to the far side.
fn apply_lighting(colour: vec4f, in: Fragment) -> vec4f {
    let orthographic = view_uniform.orthographic != 0u;
    let to_eye = select(normalise(view_uniform.eye - in.position), -view_uniform.forward, orthographic);
    let normal = normalise(in.bulge + to_eye * sqrt(saturate(1.0 - dot(in.bulge, in.bulge))));
    let half_lambert = dot(view_uniform.environment.sun, normal) * 0.5 + 0.5;
    let light = view_uniform.environment.ambient + view_uniform.environment.sunlight * half_lambert;
    return vec4f(colour.rgb * select(vec3f(1.0), encode_light(light), view_uniform.environment.lit != 0u), colour.a);
}

// In fog, an additive colour fades to black, a multiplying one to white, and any other to the fog's colour.
fn apply_fog(colour: vec4f, position: vec3f) -> vec4f {
    let offset = position - view_uniform.eye;
    let d = select(length(offset), dot(offset, view_uniform.forward), view_uniform.orthographic != 0u);
    let fog = view_uniform.environment.fog;
    let visibility = saturate(fog.x + fog.y * d) * exp(-fog.z * d - fog.w * fog.w * d * d);
    let covering = view_uniform.environment.fog_colour.rgb * select(1.0, colour.a, PREMULTIPLIED && BLENDED);
    return vec4f(mix(select(covering, vec3f(f32(MULTIPLIES)), ADDS || MULTIPLIES), colour.rgb, visibility), colour.a);
}

@if(!FLAT) fn fragment_colour(in: Fragment) -> vec4f {
    var colour = textured(in.colour, lookup_at(in.uvs.xy, in.cells.x));
    if BLENDS_FRAMES {
        colour = mix(colour, textured(in.colour, lookup_at(in.uvs.zw, in.cells.y)), in.cells.z);
    }
    colour = apply_custom_shader(colour, in);
    if LIT {
        colour = apply_lighting(colour, in);
    }
    if FOGGED {
        colour = apply_fog(colour, in.position);
    }
    return colour;
}
