// Adds small quads to the sums of their pixels, and marks the rest in the sieve for `expand`. Tests hold
// its picture to that of the quads, so it has no twin.

@group(0) @binding(30) var<storage, read_write> sums: array<atomic<u32>>;
@group(0) @binding(31) var<storage, read_write> sieve: array<array<atomic<u32>, 2>>;
@group(0) @binding(32) var<uniform> shading: PassUniform;
@group(0) @binding(33) var texture_0: texture_2d<f32>;
@group(0) @binding(34) var sampler_0: sampler;
@group(0) @binding(35) var texture_1: texture_2d<f32>;
@group(0) @binding(36) var sampler_1: sampler;
@group(0) @binding(37) var texture_2: texture_2d<f32>;
@group(0) @binding(38) var sampler_2: sampler;

// How the present quad's texture coordinates change from one pixel to the next, in x and in y.
var<private> uv_slopes: mat2x2f;

fn add_light(at: u32, plane: u32, light: vec3u) {
    // What goes straight to a high word must carry as well.
    var units = light;
    units.g += units.r >> LOW_BITS.r;
    units.b += units.g >> LOW_BITS.g;
    let low = (units & LOW_MASKS) << LOW_SHIFTS;
    var total = fields_of(atomicAdd(&sums[at], low.r | low.g | low.b)) + (units & LOW_MASKS);
    total.g += total.r >> LOW_BITS.r;
    total.b += total.g >> LOW_BITS.g;
    var high = (units >> LOW_BITS) + (total >> LOW_BITS);
    // Seldom more than once, and most often not at all. Not `while`, since lavapipe runs the body of that
    // once more, masked.
    if all(high == vec3u(0u)) {
        return;
    }
    loop {
        let channel = select(select(3u, 2u, high.g != 0u), 1u, high.r != 0u);
        let chosen = vec3u(1u, 2u, 3u) == vec3u(channel);
        atomicAdd(&sums[at + channel * plane], dot(high, vec3u(chosen)));
        high = select(high, vec3u(0u), chosen);
        continuing {
            break if all(high == vec3u(0u));
        }
    }
}

// What blending would add. A target that holds whole units rounds each addition. For others `dither`
// keeps what is fainter than a unit from being lost.
fn light_of(shaded: vec4f, share: f32, brightest: f32, dither: f32) -> vec3u {
    let colour = select(shaded, saturate(shaded), CLAMPS);
    let light = clamp(colour.rgb * select(colour.a, 1.0, PREMULTIPLIED), vec3f(0.0), vec3f(brightest)) * f32(UNITS);
    return vec3u(rounded(floor(select(light, round(light), ROUNDS) * share + dither).rgbb).rgb);
}

// Returns false, having done nothing, for one that must be drawn as a quad.
fn splat_quad(quad: Record, dither: f32) -> bool {
    let top_left = projected(corner_at(quad, vec2f(0.0)), vec2f(0.0));
    let top_right = projected(corner_at(quad, vec2f(1.0, 0.0)), vec2f(1.0, 0.0)).clip;
    let bottom_right = projected(corner_at(quad, vec2f(1.0)), vec2f(1.0)).clip;
    let bottom_left = projected(corner_at(quad, vec2f(0.0, 1.0)), vec2f(0.0, 1.0)).clip;
    let clip = transpose(mat4x4f(top_left.clip, top_right, bottom_right, bottom_left));
    let w = clip[3];
    let x = (clip[0] / w + 1.0) * (0.5 * view_uniform.width);
    let y = (1.0 - clip[1] / w) * (0.5 * view_uniform.height);
    let z = clip[2] / w;
    let low = min(min(vec2f(x.x, y.x), vec2f(x.y, y.y)), min(vec2f(x.z, y.z), vec2f(x.w, y.w)));
    let high = max(max(vec2f(x.x, y.x), vec2f(x.y, y.y)), max(vec2f(x.z, y.z), vec2f(x.w, y.w)));

    let beyond = all(clip[0] < -w) | all(clip[0] > w) | all(clip[1] < -w) | all(clip[1] > w) | all(clip[2] < vec4f(0.0)) | all(clip[2] > w);
    if quad.hidden || beyond {
        return true;
    }
    // Nothing here clips, or corrects for perspective within a quad. Light and added layers can brighten it.
    let even = all(z == saturate(z)) & all(abs(w - w.x) < vec4f(0.02 * w.x));
    let light = select(vec3f(1.0), max(view_uniform.environment.ambient + view_uniform.environment.sunlight, vec3f(1.0)), LIT);
    let dim = CLAMPS || all((top_left.colour.rgb + 3.0) * light <= vec3f(batch.brightest));
    if !(even & dim & all(high - low <= vec2f(f32(WIDEST)))) {
        return false;
    }

    let outline = outline_of(x, y, low, high);
    if outline.last.y < outline.first.y {
        return true;
    }
    let spans = vec2f(max(outline.start.wx + outline.start.yz, vec2i(1))) / f32(SUBPIXELS);
    let origin = corner_uv(quad, quad.cell, vec2f(0.0));
    let axes = mat2x2f(corner_uv(quad, quad.cell, vec2f(1.0, 0.0)) - origin, corner_uv(quad, quad.cell, vec2f(0.0, 1.0)) - origin);
    uv_slopes = axes * mat2x2f(vec2f(outline.along_x.wx) / spans, vec2f(outline.along_y.wx) / spans) * f32(!POINTS || POINT_SPRITE);

    // Not every driver takes these reads out of the loop.
    let width = tiled_size().x;
    let plane = plane_length();
    let brightest = batch.brightest;
    var pixel = outline.first;
    loop {
        let edges = vec4f(edges_at(outline, pixel, vec2i(SUBPIXELS / 2)));
        let place = edges.wx / max(edges.wx + edges.yz, vec2f(1.0));
        var fragment = projected(corner_at(quad, place), place);
        fragment.clip = vec4f(vec2f(pixel), z.x + dot(place, z.yw - z.x), 1.0);
        let colour = colour_of(fragment);
        let share = coverage(outline, pixel, fragment.clip.z) * f32(passes_alpha_test(colour.a));
        let units = light_of(select(colour, softened(colour, fragment.clip), SOFT), share, brightest, dither);
        if any(units != vec3u(0u)) {
            add_light(word_of(vec2u(pixel), width), plane, units);
        }
        continuing {
            pixel = select(vec2i(pixel.x + 1, pixel.y), vec2i(outline.first.x, pixel.y + 1), pixel.x >= outline.last.x);
            break if pixel.y > outline.last.y;
        }
    }
    return true;
}

@compute @workgroup_size(64)
fn splat(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let stripe = stripe_of(group, lane);
    if is_culled(stripe.page) {
        return;
    }
    let frame = shown_frame(stripe.page, stripe.instance);
    let livery = own_livery();
    var left = vec2u(0u);
    for (var nth = 0u; nth < PAGE; nth += STRIPES) {
        let bit = stripe.first + nth;
        if is_set(stripe.alive, bit) {
            let slot = stripe.base + bit;
            dress(slot, livery);
            let dither = f32((slot * 0x9e3779b9u) >> 22u) / 1024.0;
            let quad = make_quad(as_shown(rewound(slot, frame), frame), frame);
            left |= select(mask_of(bit), vec2u(0u), splat_quad(quad, dither));
        }
    }
    if any(left != vec2u(0u)) {
        let rows = sieve_rows(stripe.page - batch.first_page);
        atomicAdd(&sieve[rows.x][0], count_bits(left));
        atomicOr(&sieve[rows.y][0], left.x);
        atomicOr(&sieve[rows.y][1], left.y);
    }
}
