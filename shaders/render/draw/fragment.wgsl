// What the vertex shader hands to the fragment shader.

import package::render::draw::corner::Corner;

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

// The FULL variant is for everything else whose material reads no inputs.
@if(FULL) struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) colour: vec4f,
    @location(1) uvs: vec4f,
    // A corner's `cells`, and then the share of the sunlight that reaches it.
    @location(2) cells: vec4f,
    @location(3) position: vec3f,
    @location(4) bulge: vec4f,
    @location(5) beyond: vec2f,
    // The instance's time.
    @location(6) @interpolate(flat, either) seconds: f32,
}

// This variant adds what modifiers and custom code read of the particle.
@if(PASSES_INPUTS) struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) colour: vec4f,
    @location(1) uvs: vec4f,
    @location(2) cells: vec4f,
    @location(3) position: vec3f,
    @location(4) bulge: vec4f,
    @location(5) beyond: vec2f,
    @location(6) @interpolate(flat, either) seconds: f32,
    @location(7) @interpolate(flat, either) inputs_0: vec4f,
    @location(8) @interpolate(flat, either) inputs_1: vec4f,
    @location(9) @interpolate(flat, either) inputs_2: vec4f,
    @location(10) @interpolate(flat, either) inputs_3: vec4f,
    @location(11) @interpolate(flat, either) inputs_4: vec4f,
    @location(12) @interpolate(flat, either) inputs_5: vec4f,
}

@if(!FLAT) fn make_fragment(clip: vec4f, corner: Corner) -> Fragment {
    var fragment = Fragment();
    fragment.clip = clip;
    fragment.colour = corner.colour;
    fragment.uvs = vec4f(corner.uv, corner.next_uv);
    fragment.cells = vec4f(corner.cells, 1.0);
    fragment.position = corner.position;
    fragment.bulge = vec4f(corner.bulge, 0.0);
    return fragment;
}
