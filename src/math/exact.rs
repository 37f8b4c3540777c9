//! Arithmetic that gives the same bits as a driver that rounds to nearest, unless a subnormal arises. Rust never fuses
//! or reorders floating-point operations, so it needs no `no_fma`. Twin: `shaders/math/exact.wgsl`.

use std::f32::consts::TAU;

use glam::{Quat, Vec3};

pub(crate) fn dot3(a: Vec3, b: Vec3) -> f32 {
    a.x * b.x + a.y * b.y + a.z * b.z
}

/// `part / whole` for a part no larger than the whole, rounded down to a multiple of 2⁻²⁰.
pub(crate) fn ratio(part: f32, whole: f32) -> f32 {
    const STEPS: f32 = 1_048_576.0;
    if whole <= 1e-20 {
        return 0.0;
    }
    let scaled = part * STEPS;
    // Adding 2²³ rounds to a whole number, and is faster than a cast.
    let guess = scaled / whole + 8_388_608.0 - 8_388_608.0;
    let steps =
        guess + f32::from((guess + 1.0) * whole <= scaled) - f32::from(guess * whole > scaled);
    steps / STEPS
}

/// `1 / √x`, for an `x` from 1e-24 to 1e36.
pub(crate) fn inverse_root(x: f32) -> f32 {
    let guess = f32::from_bits(0x5f37_5a86_u32.wrapping_sub(x.to_bits() >> 1));
    (0..3).fold(guess, |inverse, _| inverse * (x * inverse * (inverse * -0.5) + 1.5))
}

/// `1 / x`, for an `x` whose size is from 1e-12 to 1e18.
pub(crate) fn reciprocal(x: f32) -> f32 {
    let guess = x.signum() * inverse_root(x * x);
    guess * (-x * guess + 1.0) + guess
}

/// The length of `v`.
pub(crate) fn magnitude(v: Vec3) -> f32 {
    let square = dot3(v, v).clamp(1e-24, 1e36);
    if square > 1e-24 { square * inverse_root(square) } else { 0.0 }
}

/// `v` normalised, or zero if it is shorter than 1e-12.
pub(crate) fn normalise_exactly(v: Vec3) -> Vec3 {
    let square = dot3(v, v).clamp(1e-24, 1e36);
    if square > 1e-24 { v * inverse_root(square) } else { Vec3::ZERO }
}

/// The rotation `b` followed by the rotation `a`. The order of glam's sums differs between platforms.
pub(crate) fn compose_exactly(a: Quat, b: Quat) -> Quat {
    let axis = b.xyz() * a.w + (a.xyz() * b.w + a.xyz().cross(b.xyz()));
    Quat::from_vec4(axis.extend(a.w * b.w - dot3(a.xyz(), b.xyz())))
}

/// The rotation that is a share `t` of the way along the chord from `a` to `b`.
pub(crate) fn blend_exactly(a: Quat, b: Quat, t: f32) -> Quat {
    let q = (b - a) * t + a;
    q * inverse_root(q.w * q.w + dot3(q.xyz(), q.xyz()))
}

/// The sine of an angle in turns.
pub(crate) fn sine(turns: f32) -> f32 {
    let wrapped = turns - turns.round_ties_even();
    let x = if wrapped.abs() > 0.25 { wrapped.signum() * 0.5 - wrapped } else { wrapped };
    let terms = [42.058_693, -76.705_86, 81.605_25, -41.3417, TAU];
    x * terms.iter().fold(-15.094_643, |sum, term| x * x * sum + term)
}

pub(crate) fn cosine(turns: f32) -> f32 {
    sine(0.25 - (turns - turns.round_ties_even()).abs())
}

/// Converts radians to turns.
pub(crate) fn turns(radians: f32) -> f32 {
    radians * 0.159_154_94
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sine_and_cosine_match_the_standard_library() {
        for step in -30_000..30_000 {
            let turns = step as f32 / 9973.0;
            let (sin, cos) = (f64::from(turns) * std::f64::consts::TAU).sin_cos();
            assert!((f64::from(sine(turns)) - sin).abs() < 3e-7, "sine of {turns}");
            assert!((f64::from(cosine(turns)) - cos).abs() < 3e-7, "cosine of {turns}");
        }
    }

    #[test]
    fn magnitudes_match_the_standard_library() {
        assert_eq!(magnitude(Vec3::ZERO), 0.0);
        for power in -2000..2000 {
            let v = Vec3::new(1.0, -2.0, 0.5) * 1.01f32.powi(power);
            assert!((f64::from(magnitude(v)) / v.as_dvec3().length() - 1.0).abs() < 3e-7, "{v}");
        }
    }

    #[test]
    fn ratios_are_exact_for_round_numbers_and_close_otherwise() {
        assert_eq!([ratio(0.75, 1.5), ratio(0.3, 0.3), ratio(0.0, 0.0)], [0.5, 1.0, 0.0]);
        for part in 0..=1000 {
            let part = part as f32 * 0.0037;
            assert!((ratio(part, 3.71) - part / 3.71).abs() < 1.1e-6);
        }
    }
}
