// A fragment's colour, from its textures to its fog.

import package::abi::bindings::view_uniform;
import package::generated::{
    ADDS, BLENDED, BLENDS_FRAMES, FOGGED, LIT, MODIFIED, MULTIPLIES, PREMULTIPLIED, SIX_WAY, modify_colour,
    modify_coordinates, modify_frames, modify_texel, textured,
};
import package::render::draw::corner::encode_light;
import package::render::draw::custom::apply_custom_shader;
import package::render::draw::fragment::Fragment;
import package::render::draw::lighting::light_on_point;
import package::render::draw::lookup::lookup_at;
import package::render::draw::shaded::{begin_shading, orient_surface, shaded};
import package::render::draw::uv::base_in_cell;

@if(FLAT) fn fragment_colour(in: Fragment) -> vec4f {
    return textured(in.colour, lookup_at(in.uv_cell.xy, in.uv_cell.z));
}

@if(!FLAT) fn fragment_colour(in: Fragment) -> vec4f {
    begin_shading(in);
    orient_surface();
    if MODIFIED {
        shaded.colour = in.colour * modified_texel();
    }
    if !MODIFIED {
        shaded.colour = textured(in.colour, lookup_at(in.uvs.xy, in.cells.x));
    }
    if !MODIFIED && BLENDS_FRAMES {
        shaded.colour = mix(shaded.colour, textured(in.colour, lookup_at(in.uvs.zw, in.cells.y)), in.cells.z);
    }
    shaded.colour = apply_custom_shader(shaded.colour, in);
    if LIT {
        shaded.colour *= vec4f(encode_light(light_on_point()), 1.0);
    }
    if MODIFIED {
        let weight = select(1.0, shaded.texel.a, PREMULTIPLIED && BLENDED);
        let glowing = mix(shaded.colour.rgb + shaded.glow * weight, shaded.edge.rgb * weight, shaded.edge.a);
        shaded.colour = vec4f(glowing, shaded.colour.a);
        modify_colour();
        shaded.colour = clamp(shaded.colour, vec4f(0.0), vec4f(vec3f(65504.0), 1.0));
    }
    if FOGGED {
        shaded.colour = apply_fog(shaded.colour, in.position);
    }
    return shaded.colour;
}

fn modified_texel() -> vec4f {
    shaded.base = lookup_at(shaded.place, 0.0);
    shaded.frames = array(base_in_cell(shaded.cells.x), base_in_cell(shaded.cells.y));
    modify_coordinates();
    shaded.frames = array(base_in_cell(shaded.cells.x), base_in_cell(shaded.cells.y));
    modify_frames();
    shaded.texel = vec4f(1.0);
    if !SIX_WAY {
        shaded.texel = textured(vec4f(1.0), shaded.frames[0]);
    }
    if !SIX_WAY && BLENDS_FRAMES {
        shaded.texel = mix(shaded.texel, textured(vec4f(1.0), shaded.frames[1]), shaded.cells.z);
    }
    modify_texel();
    return shaded.texel;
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
