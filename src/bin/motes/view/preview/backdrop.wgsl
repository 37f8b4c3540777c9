// A plain background, with a grid on the plane y = 0.

struct Backdrop {
    // The eye's position. `w` is the side of the smallest squares.
    eye: vec4f,
    // From the eye to the middle of the picture. `w` is the distance at which the grid has faded.
    forward: vec4f,
    // From the middle of the picture to its right edge. `w` is the opacity of the smallest squares.
    right: vec4f,
    // From the middle of the picture to its top edge.
    up: vec4f,
    // The background, in sRGB. `w` is 1 if the target holds linear colours.
    colour: vec4f,
}

@group(0) @binding(0) var<uniform> backdrop: Backdrop;

// How much of the pixel the nearest line along each axis covers. `pixel` is the pixel's size on the ground.
fn lines(offset: vec2f, pixel: vec2f) -> vec2f {
    return saturate(1.0 - abs(offset) / pixel);
}

// Squares that are only a few pixels wide fade out, since they would shimmer.
fn squares(ground: vec2f, pixel: vec2f, side: f32) -> f32 {
    let both = lines(ground - round(ground / side) * side, pixel) * saturate(side / pixel * 0.1 - 0.3);
    return max(both.x, both.y);
}

@fragment
fn draw_backdrop(in: FullscreenVertex) -> @location(0) vec4f {
    let b = backdrop;
    let ray = b.forward.xyz + b.right.xyz * (in.uv.x * 2.0 - 1.0) + b.up.xyz * (1.0 - in.uv.y * 2.0);
    let along = -b.eye.y / select(ray.y, 1e-6, abs(ray.y) < 1e-6);
    let ground = b.eye.xz + ray.xz * along;
    let pixel = max(fwidth(ground), vec2f(1e-9));

    let shown = select(0.0, saturate(1.0 - along * length(ray) / b.forward.w), along > 0.0);
    let grid = max(squares(ground, pixel, b.eye.w) * b.right.w, squares(ground, pixel, b.eye.w * 10.0));
    let line_colour = vec3f(select(1.0, 0.0, b.colour.g > 0.5));
    var colour = mix(b.colour.rgb, line_colour, grid * shown * 0.16);
    let axes = lines(ground, pixel) * shown * 0.5;
    colour = mix(mix(colour, vec3f(0.9, 0.3, 0.3), axes.y), vec3f(0.3, 0.5, 1.0), axes.x);
    return vec4f(select(colour, from_srgb(colour), b.colour.w > 0.0), 1.0);
}
