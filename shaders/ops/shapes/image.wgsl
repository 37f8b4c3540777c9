// The pixels of an image, each as likely as it is opaque.
// Twin: src/ops/shapes/image.rs, which lays out the rows.

import package::abi::Particle;
import package::abi::bindings::grids;
import package::math::random::random3;
import package::ops::birth::place::set_sample;
import package::ops::shapes::mesh::find_by_chance;
import package::ops::texels::unpack_texel;
import package::ops::value::EvalContext;

// `pixels` holds the first row, the number of rows, and the image's width and height in pixels.
fn sample_image(p: ptr<function, Particle>, cx: EvalContext, draw: u32, pixels: vec4f, height: f32, decodes: bool) {
    let u = random3(cx.step_key, draw);
    let pixel = grids[find_by_chance(u32(pixels.x), u32(pixels.y), 1u, u.x)];
    p.surface_u = (pixel.x + u.y) / pixels.z;
    p.surface_v = (pixel.y + u.z) / pixels.w;
    p.surface_colour = vec4f(unpack_texel(pixel.z, decodes), 1.0);
    set_sample(p, vec3f((p.surface_u - 0.5) * pixels.z / pixels.w, 0.5 - p.surface_v, 0.0) * height, vec3f(0.0, 0.0, 1.0));
}
