// What passes from vertices to fragments, and the colour that a fragment makes of it.

import package::abi::bindings::view_uniform;
import package::generated::{ADDS, BLENDED, BLENDS_FRAMES, FOGGED, LIT, MULTIPLIES, PREMULTIPLIED, textured};
import package::math::vector::normalise;
import package::render::draw::corner::{Corner, as_factor};
import package::render::draw::custom::customised;

// FLAT is for a quad with one colour and one cell.
@if(FLAT) struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(flat, either) colour: vec4f,
    @location(1) uv: vec2f,
    // Positive past the two edges along which trim.wgsl has a triangle cut.
    @location(2) beyond: vec2f,
}

@if(FLAT) fn fragment_of(clip: vec4f, corner: Corner) -> Fragment {
    return Fragment(clip, corner.colour, corner.uv, vec2f(0.0));
}

@if(FLAT) fn colour_of(in: Fragment) -> vec4f {
    return textured(in.colour, in.uv);
}

// The rest is for trails, for cells that fade into each other, and for lighting, fog and custom code.
@if(!FLAT) struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) colour: vec4f,
    @location(1) uvs: vec4f,
    @location(2) blend: f32,
    @location(3) position: vec3f,
    @location(4) bulge: vec3f,
    // Positive past the two edges along which trim.wgsl has a triangle cut.
    @location(5) beyond: vec2f,
}

@if(!FLAT) fn fragment_of(clip: vec4f, corner: Corner) -> Fragment {
    return Fragment(clip, corner.colour, vec4f(corner.uv, corner.next_uv), corner.blend, corner.position, corner.bulge, vec2f(0.0));
}

// As on a ball or a tube of smoke, which lets light some way round.
fn illuminated(colour: vec4f, in: Fragment) -> vec4f {
    let towards = select(normalise(view_uniform.eye - in.position), -view_uniform.forward, view_uniform.orthographic != 0u);
    let normal = normalise(in.bulge + towards * sqrt(saturate(1.0 - dot(in.bulge, in.bulge))));
    let light = view_uniform.environment.ambient + view_uniform.environment.sunlight * (dot(view_uniform.environment.sun, normal) * 0.5 + 0.5);
    return vec4f(colour.rgb * select(vec3f(1.0), as_factor(light), view_uniform.environment.lit != 0u), colour.a);
}

// What is added fades to nothing, what multiplies to white, and what covers to the fog's colour.
fn fogged(colour: vec4f, position: vec3f) -> vec4f {
    let offset = position - view_uniform.eye;
    let d = select(length(offset), dot(offset, view_uniform.forward), view_uniform.orthographic != 0u);
    let fog = view_uniform.environment.fog;
    let left = saturate(fog.x + fog.y * d) * exp(-fog.z * d - fog.w * fog.w * d * d);
    let covering = view_uniform.environment.fog_colour.rgb * select(1.0, colour.a, PREMULTIPLIED && BLENDED);
    return vec4f(mix(select(covering, vec3f(f32(MULTIPLIES)), ADDS || MULTIPLIES), colour.rgb, left), colour.a);
}

@if(!FLAT) fn colour_of(in: Fragment) -> vec4f {
    var colour = textured(in.colour, in.uvs.xy);
    if BLENDS_FRAMES {
        colour = mix(colour, textured(in.colour, in.uvs.zw), in.blend);
    }
    colour = customised(colour, in);
    if LIT {
        colour = illuminated(colour, in);
    }
    if FOGGED {
        colour = fogged(colour, in.position);
    }
    return colour;
}
