// Values and gradients, read from the constants that src/compile/constants.rs lays out.
// Twin: src/reference/value.rs.

// What a stage may know of the step that it runs in.
struct Moment {
    // Seconds to advance by.
    dt: f32,
    // Seconds since the instance started.
    time: f32,
    // The particle's age as curves see it, in seconds and as a fraction of its life.
    age: f32,
    life: f32,
    // For draws that are made anew in each step.
    key: u32,
    // For those that are made once for each particle.
    own: u32,
}

// The input of curves on the Random clock.
fn lot(m: Moment) -> f32 {
    return random(m.own, 0x7fffffffu);
}

fn fixed_value(at: u32) -> f32 {
    return constant(at).x;
}

fn random_value(at: u32, key: u32, draw: u32) -> f32 {
    let range = constant(at);
    return mad(range.y, random(key, draw), range.x);
}

// Up to so many, it is faster for all threads to read every segment than for each to fetch its own.
const FEW_SEGMENTS = 4u;

// The last of `count` segments that starts at or before `x`, or else the first.
fn find_segment(at: u32, count: u32, stride: u32, x: f32) -> u32 {
    var found = at;
    for (var span = count; span > 1u; span -= span / 2u) {
        let middle = found + span / 2u * stride;
        found = select(found, middle, constant(middle).x <= x);
    }
    return found;
}

fn linear_value(at: u32, count: u32, x: f32) -> f32 {
    let segment = constant(find_segment(at, count, 1u, x));
    return mad(segment.w, no_fma(clamp(x, segment.x, segment.y) - segment.x), segment.z);
}

fn spline_value(at: u32, count: u32, x: f32) -> f32 {
    let along = clamp(no_fma(x * constant(at).x), 0.0, f32(count));
    let index = min(u32(along), count - 1u);
    let t = no_fma(along - f32(index));
    let cubic = constant(at + 1u + index);
    return mad(mad(mad(cubic.w, t, cubic.z), t, cubic.y), t, cubic.x);
}

fn sine_value(at: u32, x: f32) -> f32 {
    let wave = constant(at);
    return mad(wave.w, sine(mad(wave.x, x, wave.y)), wave.z);
}

fn square_value(at: u32, x: f32) -> f32 {
    let wave = constant(at);
    return mad(wave.w, sign(sine(mad(wave.x, x, wave.y))), wave.z);
}

fn segment_colour(segment: u32, x: f32) -> vec4f {
    let span = constant(segment);
    return constant(segment + 1u) + constant(segment + 2u) * (clamp(x, span.x, span.y) - span.x);
}

fn gradient(at: u32, count: u32, x: f32) -> vec4f {
    if count > FEW_SEGMENTS {
        return segment_colour(find_segment(at, count, 3u, x), x);
    }
    var colour = segment_colour(at, x);
    for (var segment = at + 3u; segment < at + count * 3u; segment += 3u) {
        colour = select(colour, segment_colour(segment, x), constant(segment).x <= x);
    }
    return colour;
}
