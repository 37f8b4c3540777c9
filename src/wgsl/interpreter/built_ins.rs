//! WGSL's numeric built-in functions, by the formulas of its specification.

use glam::{Mat4, Vec4};
use half::f16;
use naga::MathFunction;
use naga::ScalarKind::{self, Float, Sint, Uint};

use super::operators::number;
use super::value::{Lanes, WgslValue};

/// Returns `None` for a function that WGSL does not have. Arguments that a function does not take are ignored.
pub(super) fn call(function: MathFunction, arguments: [&WgslValue; 4]) -> Option<WgslValue> {
    let (columns, lanes) = (arguments[0].parts(), arguments.map(WgslValue::lanes));
    let [a, ..] = lanes;
    let each = |result: fn(f32) -> f32| Lanes::floats(a.len, |nth| result(a.float(nth))).into();
    Some(match function {
        MathFunction::Transpose => {
            let row = |nth| {
                Lanes::floats(columns.len() as u8, |column| columns[column].lanes().float(nth))
            };
            WgslValue::composite((0..columns[0].lanes().len.into()).map(|nth| row(nth).into()))
        }
        MathFunction::Determinant => {
            let column = |nth: usize| {
                columns.get(nth).map_or(Vec4::AXES[nth], |column| column.lanes().to_vec4())
            };
            Mat4::from_cols(column(0), column(1), column(2), column(3)).determinant().into()
        }
        MathFunction::Modf => WgslValue::composite([each(f32::fract), each(f32::trunc)]),
        MathFunction::Frexp => WgslValue::composite([
            each(|x| (f64::from(x) * 2f64.powi(-exponent(x))) as f32),
            Lanes::from_fn(Sint, a.len, |nth| exponent(a.float(nth)) as u32).into(),
        ]),
        _ => [on_any_number, on_floats, on_vectors, on_bits, packing]
            .iter()
            .find_map(|group| group(function, lanes))?
            .into(),
    })
}

/// The power of two that leaves `x` a size from 0.5 up to 1.
fn exponent(x: f32) -> i32 {
    if x == 0.0 { 0 } else { (f64::from(x).to_bits() >> 52 & 0x7ff) as i32 - 1022 }
}

fn on_any_number(function: MathFunction, [a, b, c, _]: [Lanes; 4]) -> Option<Lanes> {
    let result: fn(f64, f64, f64) -> f64 = match function {
        MathFunction::Abs => |a, _, _| a.abs(),
        MathFunction::Sign => |a, _, _| f64::from(a > 0.0) - f64::from(a < 0.0),
        MathFunction::Min => |a, b, _| a.min(b),
        MathFunction::Max => |a, b, _| a.max(b),
        MathFunction::Clamp => |a, low, high| a.max(low).min(high),
        _ => return None,
    };
    Some(Lanes::from_fn(a.kind, a.len, |nth| {
        let result = result(number(a, nth), number(b, nth), number(c, nth));
        if a.kind == Float { (result as f32).to_bits() } else { result as i64 as u32 }
    }))
}

fn on_floats(function: MathFunction, [a, b, c, _]: [Lanes; 4]) -> Option<Lanes> {
    use MathFunction::*;
    let one = |result: fn(f32) -> f32| Lanes::floats(a.len, |nth| result(a.float(nth)));
    let three = |result: fn(f32, f32, f32) -> f32| {
        Lanes::floats(a.len, |nth| result(a.float(nth), b.float(nth), c.float(nth)))
    };
    Some(match function {
        Saturate => one(|x| x.clamp(0.0, 1.0)),
        Cos => one(f32::cos),
        Cosh => one(f32::cosh),
        Sin => one(f32::sin),
        Sinh => one(f32::sinh),
        Tan => one(f32::tan),
        Tanh => one(f32::tanh),
        Acos => one(f32::acos),
        Asin => one(f32::asin),
        Atan => one(f32::atan),
        Asinh => one(f32::asinh),
        Acosh => one(f32::acosh),
        Atanh => one(f32::atanh),
        Radians => one(f32::to_radians),
        Degrees => one(f32::to_degrees),
        Ceil => one(f32::ceil),
        Floor => one(f32::floor),
        Round => one(f32::round_ties_even),
        Fract => one(|x| x - x.floor()),
        Trunc => one(f32::trunc),
        Exp => one(f32::exp),
        Exp2 => one(f32::exp2),
        Log => one(f32::ln),
        Log2 => one(f32::log2),
        Sqrt => one(f32::sqrt),
        InverseSqrt => one(|x| x.sqrt().recip()),
        QuantizeToF16 => one(|x| f16::from_f32(x).to_f32()),
        Atan2 => three(|y, x, _| y.atan2(x)),
        Pow => three(|x, power, _| x.powf(power)),
        Step => three(|edge, x, _| f32::from(edge <= x)),
        Fma => three(|a, b, c| a * b + c),
        Mix => three(|a, b, t| a * (1.0 - t) + b * t),
        SmoothStep => three(|low, high, x| {
            let t = ((x - low) / (high - low)).clamp(0.0, 1.0);
            t * t * (3.0 - 2.0 * t)
        }),
        Ldexp => {
            Lanes::floats(a.len, |nth| (number(a, nth) * 2f64.powi(b.lane(nth) as i32)) as f32)
        }
        _ => return None,
    })
}

fn on_vectors(function: MathFunction, lanes: [Lanes; 4]) -> Option<Lanes> {
    let ([a, b, c, _], Lanes { kind, len, .. }) = (lanes.map(Lanes::to_vec4), lanes[0]);
    let (scalar, vector) =
        (|x: f32| Lanes::scalar(Float, x.to_bits()), |v| Lanes::from_vec4(len, v));
    Some(match function {
        MathFunction::Dot if kind != Float => Lanes::scalar(kind, wrapping_dot(lanes[0], lanes[1])),
        MathFunction::Dot => scalar(a.dot(b)),
        MathFunction::Length => scalar(a.length()),
        MathFunction::Distance => scalar(a.distance(b)),
        MathFunction::Cross => vector(a.truncate().cross(b.truncate()).extend(0.0)),
        MathFunction::Normalize => vector(a / a.length()),
        MathFunction::FaceForward => vector(if b.dot(c) < 0.0 { a } else { -a }),
        MathFunction::Reflect => vector(a - 2.0 * b.dot(a) * b),
        MathFunction::Refract => {
            let (ratio, along) = (c.x, b.dot(a));
            let square = 1.0 - ratio * ratio * (1.0 - along * along);
            vector(if square < 0.0 {
                Vec4::ZERO
            } else {
                ratio * a - (ratio * along + square.sqrt()) * b
            })
        }
        _ => return None,
    })
}

fn wrapping_dot(a: Lanes, b: Lanes) -> u32 {
    a.bits.into_iter().zip(b.bits).fold(0, |sum, (a, b)| sum.wrapping_add(a.wrapping_mul(b)))
}

fn on_bits(function: MathFunction, [a, b, c, d]: [Lanes; 4]) -> Option<Lanes> {
    let each =
        |result: &dyn Fn(u32) -> u32| Lanes::from_fn(a.kind, a.len, |nth| result(a.lane(nth)));
    // Offsets and counts are clamped to the word.
    let field = |offset: Lanes, count: Lanes| {
        let offset = offset.bits[0].min(32);
        (offset, count.bits[0].min(32 - offset))
    };
    Some(match function {
        MathFunction::CountTrailingZeros => each(&u32::trailing_zeros),
        MathFunction::CountLeadingZeros => each(&u32::leading_zeros),
        MathFunction::CountOneBits => each(&u32::count_ones),
        MathFunction::ReverseBits => each(&u32::reverse_bits),
        MathFunction::FirstTrailingBit => {
            each(&|x| if x == 0 { u32::MAX } else { x.trailing_zeros() })
        }
        MathFunction::FirstLeadingBit => each(&|x| {
            let unlike_sign = if a.kind == Sint && (x as i32) < 0 { !x } else { x };
            unlike_sign.checked_ilog2().unwrap_or(u32::MAX)
        }),
        MathFunction::ExtractBits => {
            let (offset, count) = field(b, c);
            each(&|x| extract(x, offset, count, a.kind))
        }
        MathFunction::InsertBits => {
            let (offset, count) = field(c, d);
            let mask = u32::MAX.unbounded_shr(32 - count).unbounded_shl(offset);
            Lanes::from_fn(a.kind, a.len, |nth| {
                a.lane(nth) & !mask | b.lane(nth).unbounded_shl(offset) & mask
            })
        }
        _ => return None,
    })
}

/// Returns `count` bits from `offset` on. A signed `kind` extends their sign.
fn extract(word: u32, offset: u32, count: u32, kind: ScalarKind) -> u32 {
    let top = word.unbounded_shl(32 - offset - count);
    match (count, kind) {
        (0, _) => 0,
        (_, Sint) => (top as i32 >> (32 - count)) as u32,
        _ => top >> (32 - count),
    }
}

fn packing(function: MathFunction, [a, b, ..]: [Lanes; 4]) -> Option<Lanes> {
    use MathFunction::*;
    let pack = |lane: &dyn Fn(usize) -> u32| {
        let bits = 32 / u32::from(a.len);
        let placed = |nth: u8| extract(lane(nth.into()), 0, bits, Uint) << (u32::from(nth) * bits);
        Lanes::scalar(Uint, (0..a.len).map(placed).sum())
    };
    let pack_clamped = |low: f64, high: f64, scale: f64| {
        pack(&|nth| (0.5 + scale * number(a, nth).clamp(low, high)).floor() as i32 as u32)
    };
    let unpack = |word: Lanes, kind, len: u8| {
        let bits = 32 / u32::from(len);
        Lanes::from_fn(kind, len, |nth| extract(word.bits[0], nth as u32 * bits, bits, kind))
    };
    let unpack_scaled = |kind, len, scale: f32| {
        Lanes::floats(len, |nth| (number(unpack(a, kind, len), nth) as f32 / scale).max(-1.0))
    };
    let dot_packed =
        |kind| Lanes::scalar(kind, wrapping_dot(unpack(a, kind, 4), unpack(b, kind, 4)));
    Some(match function {
        Pack4x8snorm => pack_clamped(-1.0, 1.0, 127.0),
        Pack4x8unorm => pack_clamped(0.0, 1.0, 255.0),
        Pack2x16snorm => pack_clamped(-1.0, 1.0, 32_767.0),
        Pack2x16unorm => pack_clamped(0.0, 1.0, 65_535.0),
        Pack4xI8Clamp => pack_clamped(-128.0, 127.0, 1.0),
        Pack4xU8Clamp => pack_clamped(0.0, 255.0, 1.0),
        Pack4xI8 | Pack4xU8 => pack(&|nth| a.lane(nth)),
        Pack2x16float => pack(&|nth| f16::from_f32(a.float(nth)).to_bits().into()),
        Unpack4x8snorm => unpack_scaled(Sint, 4, 127.0),
        Unpack4x8unorm => unpack_scaled(Uint, 4, 255.0),
        Unpack2x16snorm => unpack_scaled(Sint, 2, 32_767.0),
        Unpack2x16unorm => unpack_scaled(Uint, 2, 65_535.0),
        Unpack4xI8 => unpack(a, Sint, 4),
        Unpack4xU8 => unpack(a, Uint, 4),
        Unpack2x16float => {
            Lanes::floats(2, |nth| f16::from_bits(unpack(a, Uint, 2).lane(nth) as u16).to_f32())
        }
        Dot4I8Packed => dot_packed(Sint),
        Dot4U8Packed => dot_packed(Uint),
        _ => return None,
    })
}
