// Measures a billboard on the screen.

import package::abi::bindings::view_uniform;
import package::render::quad::Quad;

fn half_viewport() -> vec2f {
    return vec2f(view_uniform.width, -view_uniform.height) * 0.5;
}

// Positive if `b` is clockwise from `a` on the screen.
fn winding(a: vec2f, b: vec2f) -> f32 {
    return a.x * b.y - a.y * b.x;
}

// A quad's sides in pixels, as they would be without perspective within the quad.
struct ScreenSides {
    across: vec2f,
    down: vec2f,
    // How much the depth varies over the quad, as a share of the centre's.
    tilt: f32,
}

fn screen_sides(quad: Quad) -> ScreenSides {
    let centre = view_uniform.to_clip * vec4f(quad.centre, 1.0);
    let w = max(centre.w, 1e-9);
    let right = view_uniform.to_clip * vec4f(quad.right, 0.0) / w;
    let up = view_uniform.to_clip * vec4f(quad.up, 0.0) / w;
    let across = right.xy - centre.xy / w * right.w;
    let down = centre.xy / w * up.w - up.xy;
    return ScreenSides(across * half_viewport(), down * half_viewport(), abs(right.w) + abs(up.w));
}
