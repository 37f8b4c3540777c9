// What expansion and drawing both know. Twins: src/instances/camera.rs, src/compile/billboard.rs and
// src/reference/sprite.rs.

// The host's lighting and fog, in linear light.
struct Environment {
    ambient: vec3f,
    lit: u32,
    // The unit direction to the light, and its colour.
    sun: vec3f,
    // Of all the engine's updates.
    seconds: f32,
    sunlight: vec3f,
    padding: f32,
    // At a distance `d`, what is left of a colour is `saturate(x + y d) · exp(−z d − (w d)²)`.
    fog: vec4f,
    fog_colour: vec4f,
}

struct ViewUniform {
    to_clip: mat4x4f,
    // The frustum's six sides, with unit normals that point inwards.
    planes: array<vec4f, 6>,
    // A depth `d` is (x d + y) / (z d + w) along the view direction.
    depth_terms: vec4f,
    eye: vec3f,
    // Whether the target blends in linear light.
    linear: u32,
    right: vec3f,
    // The viewport, in pixels.
    width: f32,
    up: vec3f,
    height: f32,
    forward: vec3f,
    orthographic: u32,
    environment: Environment,
}

// A renderer's numbers.
struct RendererUniform {
    // For a mesh, the light.
    direction: vec3f,
    columns: u32,
    up: vec3f,
    rows: u32,
    origin: vec2f,
    // Whether the effect's colours are linear.
    linear: u32,
    stretch: f32,
    // If cells are listed, `columns` is their number.
    cells: array<vec4f, 256>,
}

// An expanded particle, in world space. It is stored as RECORD_LENGTH vec4s:
//   0           the centre and the texture's spin
//   1           with the camera's axes: width, height and the colour as four halves
//   1, 2        with OWN_AXES: each axis, and two of those halves
//   last        with a SHEET: the cell, the next one, and how far it has faded into that
struct Record {
    centre: vec3f,
    // The full width and height, as vectors.
    right: vec3f,
    up: vec3f,
    size: vec2f,
    colour: vec4f,
    cell: u32,
    next_cell: u32,
    blend: f32,
    // In whole turns.
    spin: f32,
    hidden: bool,
}

// In place of the spin, for a quad that is not drawn.
const HIDDEN = 0xffffffffu;

@group(0) @binding(12) var<uniform> view_uniform: ViewUniform;
@group(0) @binding(13) var<uniform> billboard: RendererUniform;

// An effect's colour as the target wants it.
fn for_target(colour: vec4f) -> vec4f {
    let c = clamp(colour, vec4f(0.0), vec4f(select(1.0, 65504.0, billboard.linear != 0u)));
    var rgb = c.rgb;
    if billboard.linear < view_uniform.linear {
        rgb = select(pow((rgb + 0.055) / 1.055, vec3f(2.4)), rgb / 12.92, rgb <= vec3f(0.04045));
    } else if billboard.linear > view_uniform.linear {
        let curved = 1.055 * pow(max(rgb, vec3f(0.003)), vec3f(1.0 / 2.4)) - 0.055;
        rgb = select(curved, rgb * 12.92, rgb <= vec3f(0.0031308));
    }
    return vec4f(rgb, min(c.a, 1.0));
}
