// The point that a vertex or a fragment shader is shading. Modifiers and lighting read and change it.

import package::abi::bindings::view_uniform;
import package::generated::{BLENDED, HAS_NORMALS, MODIFIED, NEEDS_TANGENTS, PASSES_INPUTS, PREMULTIPLIED};
import package::math::vector::normalise;
import package::render::draw::fragment::Fragment;
import package::render::draw::lookup::Lookup;
import package::render::draw::sheet::cell_area;

struct ShadedPoint {
    // Vectors are in the world, and the position is measured from the view's origin.
    position: vec3f,
    to_camera: vec3f,
    normal: vec3f,
    // Unit vectors to the texture's right, towards its top, and out of the surface on the camera's side.
    tangents: mat3x3f,
    // The place on the particle, from (0, 0) at its top left to (1, 1).
    place: vec2f,
    // Where the material's own textures are read within a cell, and then in this cell of the sheet and in the next.
    base: Lookup,
    frames: array<Lookup, 2>,
    cells: vec3f,
    seconds: f32,
    // The share of the sunlight that reaches the point.
    sunlight: f32,
    // The record that a vertex belongs to.
    record: u32,
    // The textures' colour, and then the whole colour.
    texel: vec4f,
    colour: vec4f,
    // Light that is added after the lighting, and a colour that then covers the result by its alpha.
    glow: vec3f,
    edge: vec4f,
    // The six-way maps: right, top and back, and then left, bottom and front.
    six_way: mat2x3f,
    // The factor on a shadow's alpha, and the particle's shift of the dither's thresholds.
    shadow: vec2f,
    // From the point to the one whose background it shows.
    distortion: vec3f,
}

var<private> shaded: ShadedPoint;
// The particle's numbers that src/ops/code/fragment.rs packs.
var<private> particle_inputs: array<vec4f, 6>;

fn begin_shading(in: Fragment) {
    shaded.position = in.position;
    shaded.to_camera = select(normalise(view_uniform.eye - in.position), -view_uniform.forward, view_uniform.orthographic != 0u);
    shaded.cells = in.cells.xyz;
    shaded.sunlight = in.cells.w;
    shaded.seconds = in.seconds;
    // Without normals, a quad counts as a ball and a strip as a tube.
    let bulge = in.bulge.xyz;
    shaded.normal = normalise(bulge + shaded.to_camera * select(sqrt(saturate(1.0 - dot(bulge, bulge))), 0.0, HAS_NORMALS));
    if MODIFIED {
        let area = cell_area(round(in.cells.x));
        shaded.place = (in.uvs.xy - area.xy) / area.zw;
    }
    if PASSES_INPUTS {
        particle_inputs = array(in.inputs_0, in.inputs_1, in.inputs_2, in.inputs_3, in.inputs_4, in.inputs_5);
    }
}

// Finds what needs the neighbouring pixels. The tangents follow the texture however it is laid on the surface
// (Schüler, "Normal Mapping Without Precomputed Tangents", 2013).
fn orient_surface() {
    if HAS_NORMALS {
        let face = cross(dpdx(shaded.position), dpdy(shaded.position));
        shaded.normal *= select(1.0, -1.0, dot(face, shaded.normal) * dot(face, shaded.to_camera) < 0.0);
    }
    if NEEDS_TANGENTS {
        let scale = 1.0 / max(length(dpdx(shaded.position)), 1e-20);
        let x = dpdx(shaded.position) * scale;
        let y = dpdy(shaded.position) * scale;
        let slopes = mat2x2f(dpdx(shaded.place), dpdy(shaded.place)) * (1.0 / max(length(fwidth(shaded.place)), 1e-20));
        let flip = select(1.0, -1.0, determinant(slopes) < 0.0);
        let right = normalise(x * slopes[1].y - y * slopes[0].y) * flip;
        let up = normalise(x * slopes[1].x - y * slopes[0].x) * flip;
        let face = normalise(cross(x, y));
        shaded.tangents = mat3x3f(right, up, select(face * sign(dot(face, shaded.to_camera)), shaded.normal, HAS_NORMALS));
    }
}

// Multiplies alpha, and the colour too if the blend does not.
fn faded(colour: vec4f, factor: f32) -> vec4f {
    return colour * vec4f(vec3f(select(1.0, factor, PREMULTIPLIED && BLENDED)), factor);
}
