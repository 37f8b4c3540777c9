// Draws a small billboard as one triangle, twice as long each way, which `shade_tested` trims to the quad.
// At that size a rasteriser's time goes by triangles rather than by pixels.

// Along each side, in pixels.
const LONGEST_TRIMMED = 6.0;

// From the middle of the viewport, with y downwards.
fn pixel_at(quad: Record, place: vec2f) -> vec2f {
    let clip = projected(corner_at(quad, place), place).clip;
    return clip.xy / clip.w * vec2f(viewpoint.width, -viewpoint.height) * 0.5;
}

@vertex
fn trimmed_vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) block: u32) -> Fragment {
    let nth = nth_of(index, block);
    let quad = load_quad(drawn_here(nth));
    let origin = pixel_at(quad, vec2f(0.0));
    let across = pixel_at(quad, vec2f(1.0, 0.0)) - origin;
    let down = pixel_at(quad, vec2f(0.0, 1.0)) - origin;
    let sides = vec2f(length(across), length(down));
    let small = all(sides <= vec2f(LONGEST_TRIMMED));

    // The last corner falls on the second, which leaves the other triangle no area.
    let corner = index % 4u;
    let place = select(corner_place(corner), 2.0 * corner_place(select(corner, 1u, corner == 3u)), small);
    var out = projected(corner_at(quad, place), place);
    out.clip = select(out.clip, COLLAPSED, quad.hidden || nth >= batch.count);
    // A rasteriser snaps to 1/256 of a pixel, and gives a sample on an edge only to a top or a left one.
    // Moving the trimmed edges by half of that does the same.
    let shift = sign(vec2f(across.x + across.y, down.x + down.y)) / 512.0;
    out.reach = select(vec2f(0.0), place * (1.0 + shift / max(sides, vec2f(1.0 / 256.0))), small);
    return out;
}
