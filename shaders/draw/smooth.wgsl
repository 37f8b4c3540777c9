// What passes from vertices to fragments for trails, and for cells that fade into each other.

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) colour: vec4f,
    @location(1) uvs: vec4f,
    @location(2) blend: f32,
}

fn fragment_of(clip: vec4f, corner: Corner) -> Fragment {
    return Fragment(clip, corner.colour, vec4f(corner.uv, corner.next_uv), corner.blend);
}

fn colour_of(in: Fragment) -> vec4f {
    let colour = textured(in.colour, in.uvs.xy);
    if BLENDS_FRAMES {
        return mix(colour, textured(in.colour, in.uvs.zw), in.blend);
    }
    return colour;
}
