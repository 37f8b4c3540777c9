// What passes from vertices to fragments where a quad has one colour and one cell.

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(flat, either) colour: vec4f,
    @location(1) uv: vec2f,
    // Positive past the two edges along which trim.wgsl has a triangle cut.
    @location(2) beyond: vec2f,
}

fn fragment_of(clip: vec4f, corner: Corner) -> Fragment {
    return Fragment(clip, corner.colour, corner.uv, vec2f(0.0));
}

fn colour_of(in: Fragment) -> vec4f {
    return textured(in.colour, in.uv);
}
