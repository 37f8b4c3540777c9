// Arithmetic for values that decide a count, a branch or the moment of a contact. WGSL lets a driver fuse and reorder
// +, - and *, and its division and sine are only approximate. These functions rule that out, and round each operation
// by itself.
//
// WGSL still lets each result be either of the two nearest numbers, and lets subnormals become zero. The results equal
// the twin's if the driver rounds to nearest, ties to even, and no subnormal arises.
// Twin: src/math/exact.rs.

// This uniform is always zero, but the driver's compiler cannot know that.
@group(0) @binding(49) var<uniform> opaque_zero: vec4u;

// Forces `x` to be rounded here, so that the driver cannot fuse or reorder operations across the call.
@if(!DRAWING) fn no_fma(x: f32) -> f32 {
    return bitcast<f32>(bitcast<u32>(x) ^ opaque_zero.x);
}

@if(!DRAWING) fn no_fma3(x: vec3f) -> vec3f {
    return bitcast<vec3f>(bitcast<vec3u>(x) ^ opaque_zero.xxx);
}

// Nothing in a draw decides a count, so draws need no forced rounding.
@if(DRAWING) fn no_fma(x: f32) -> f32 {
    return x;
}

// a * b + c, rounded twice.
fn mad(a: f32, b: f32, c: f32) -> f32 {
    return no_fma(no_fma(a * b) + c);
}

fn mad3(a: vec3f, b: f32, c: vec3f) -> vec3f {
    return no_fma3(no_fma3(a * b) + c);
}

fn dot3(a: vec3f, b: vec3f) -> f32 {
    return mad(a.z, b.z, mad(a.y, b.y, no_fma(a.x * b.x)));
}

// part / whole for a part no larger than the whole, rounded down to a multiple of 2^-20. The division gives only an
// estimate, which two products correct.
fn ratio(part: f32, whole: f32) -> f32 {
    let scaled = no_fma(part * 1048576.0);
    let guess = floor(scaled / max(whole, 1e-20));
    let above = no_fma(guess + 1.0);
    let steps = guess + f32(no_fma(above * whole) <= scaled) - f32(no_fma(guess * whole) > scaled);
    return select(0.0, steps * (1.0 / 1048576.0), whole > 1e-20);
}

// 1 / √x for an `x` from 1e-24 to 1e36, by Newton's method. Its relative error is below 3e-7.
fn inverse_root(x: f32) -> f32 {
    var inverse = bitcast<f32>(0x5f375a86u - (bitcast<u32>(x) >> 1u));
    for (var step = 0u; step < 3u; step++) {
        inverse = no_fma(inverse * mad(no_fma(x * inverse), no_fma(inverse * -0.5), 1.5));
    }
    return inverse;
}

// 1 / x, for an `x` whose size is from 1e-12 to 1e18. The last step makes it right to the last place but one.
fn reciprocal(x: f32) -> f32 {
    let guess = sign(x) * inverse_root(no_fma(x * x));
    return mad(guess, mad(-x, guess, 1.0), guess);
}

// The length of `v`.
fn magnitude(v: vec3f) -> f32 {
    let square = clamp(dot3(v, v), 1e-24, 1e36);
    return select(0.0, no_fma(square * inverse_root(square)), square > 1e-24);
}

// `v` normalised, or zero if it is shorter than 1e-12.
fn normalise_exactly(v: vec3f) -> vec3f {
    let square = clamp(dot3(v, v), 1e-24, 1e36);
    return no_fma3(v * select(0.0, inverse_root(square), square > 1e-24));
}

fn cross_exactly(a: vec3f, b: vec3f) -> vec3f {
    return no_fma3(no_fma3(a.yzx * b.zxy) - no_fma3(a.zxy * b.yzx));
}

// Rotates `v` by the quaternion `q`.
fn rotate_exactly(q: vec4f, v: vec3f) -> vec3f {
    let t = 2.0 * cross_exactly(q.xyz, v);
    return no_fma3(mad3(t, q.w, v) + cross_exactly(q.xyz, t));
}

// The rotation `b` followed by the rotation `a`.
fn compose_exactly(a: vec4f, b: vec4f) -> vec4f {
    let axis = mad3(b.xyz, a.w, mad3(a.xyz, b.w, cross_exactly(a.xyz, b.xyz)));
    return vec4f(axis, mad(a.w, b.w, -dot3(a.xyz, b.xyz)));
}

// The rotation that is a share `t` of the way along the chord from the quaternion `a` to `b`.
fn blend_exactly(a: vec4f, b: vec4f, t: f32) -> vec4f {
    let q = vec4f(mad3(no_fma3(b.xyz - a.xyz), t, a.xyz), mad(no_fma(b.w - a.w), t, a.w));
    let inverse = inverse_root(mad(q.w, q.w, dot3(q.xyz, q.xyz)));
    return vec4f(no_fma3(q.xyz * inverse), no_fma(q.w * inverse));
}

// The sine of an angle in turns, within 3e-7. It uses a Taylor series on a quarter turn.
fn sine(turns: f32) -> f32 {
    let wrapped = no_fma(turns - round(turns));
    let x = select(wrapped, no_fma(sign(wrapped) * 0.5 - wrapped), abs(wrapped) > 0.25);
    let square = no_fma(x * x);
    var sum = mad(square, -15.094643, 42.058693);
    sum = mad(square, sum, -76.70586);
    sum = mad(square, sum, 81.60525);
    sum = mad(square, sum, -41.3417);
    return no_fma(x * mad(square, sum, 6.2831855));
}

fn cosine(turns: f32) -> f32 {
    return sine(no_fma(0.25 - abs(no_fma(turns - round(turns)))));
}

// Converts radians to turns.
fn turns(radians: f32) -> f32 {
    return no_fma(radians * 0.15915494);
}
