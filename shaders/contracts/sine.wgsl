// Takes the place of `sin` and `cos` in the user's simulation code. WGSL allows those an error of 2⁻¹¹, and some drivers use all of it.

// The sine of angles in radians, or with a `shift` of 0.5 the cosine. It is within 3e-7, apart from the angle's own rounding.
fn motes_sine(angle: vec4f, shift: f32) -> vec4f {
    let half_turns = round(angle * 0.31830987 + shift);
    // π is split, so that the first product is exact.
    let rest = (angle - (half_turns - shift) * 3.140625) - (half_turns - shift) * 9.676536e-4;
    let x = clamp(rest, vec4f(-1.6), vec4f(1.6)) * (1.0 - 4.0 * fract(half_turns * 0.5));
    let s = x * x;
    let series = (((-2.4801587e-8 * s + 2.7557319e-6) * s - 1.984127e-4) * s + 8.333333e-3) * s - 0.16666667;
    return clamp(x + x * s * series, vec4f(-1.0), vec4f(1.0));
}
