// The function that a host's own vertex shader calls. The host gets this code with `motes_` before every name.

import package::abi::bindings::view_uniform;
import package::render::draw::records::{COLLAPSED, vertex_corner};

struct Vertex {
    clip: vec4f,
    position: vec3f,
    centre: vec3f,
    colour: vec4f,
    uv: vec2f,
}

fn vertex(vertex_index: u32, instance_index: u32) -> Vertex {
    let corner = vertex_corner(vertex_index, instance_index);
    let clip = select(view_uniform.to_clip * vec4f(corner.position, 1.0), COLLAPSED, corner.hidden);
    return Vertex(clip, corner.position + view_uniform.origin, corner.centre + view_uniform.origin, corner.colour, corner.uv);
}
