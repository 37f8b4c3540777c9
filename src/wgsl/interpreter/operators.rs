//! WGSL's operators and conversions, with the results that its specification gives for overflow and for division by zero.

use glam::Vec4;
use naga::ScalarKind::{self, Bool, Float, Sint, Uint};
use naga::{BinaryOperator, UnaryOperator};

use super::value::{Lanes, WgslValue};

pub(super) fn unary(operator: UnaryOperator, a: Lanes) -> Lanes {
    Lanes::from_fn(a.kind, a.len, |nth| match (operator, a.kind) {
        (UnaryOperator::Negate, Float) => (-a.float(nth)).to_bits(),
        (UnaryOperator::Negate, _) => a.lane(nth).wrapping_neg(),
        (UnaryOperator::LogicalNot, _) => a.lane(nth) ^ 1,
        (UnaryOperator::BitwiseNot, _) => !a.lane(nth),
    })
}

pub(super) fn binary(operator: BinaryOperator, left: &WgslValue, right: &WgslValue) -> WgslValue {
    let times_vector = |columns: &[WgslValue], vector: Lanes| {
        let terms = columns
            .iter()
            .enumerate()
            .map(|(nth, column)| column.lanes().to_vec4() * vector.float(nth));
        Lanes::from_vec4(columns[0].lanes().len, terms.sum::<Vec4>()).into()
    };
    match (left, right) {
        (WgslValue::Composite(a), WgslValue::Composite(b))
            if operator == BinaryOperator::Multiply =>
        {
            WgslValue::composite(b.iter().map(|column| times_vector(a, column.lanes())))
        }
        (WgslValue::Composite(a), WgslValue::Composite(b)) => {
            WgslValue::composite(a.iter().zip(b.iter()).map(|(a, b)| binary(operator, a, b)))
        }
        (WgslValue::Composite(columns), other) | (other, WgslValue::Composite(columns))
            if other.lanes().len == 1 =>
        {
            WgslValue::composite(columns.iter().map(|column| binary(operator, column, other)))
        }
        (WgslValue::Composite(columns), vector) => times_vector(columns, vector.lanes()),
        (vector, WgslValue::Composite(columns)) => {
            let dot = |nth: usize| vector.lanes().to_vec4().dot(columns[nth].lanes().to_vec4());
            Lanes::floats(columns.len() as u8, dot).into()
        }
        _ => lane_by_lane(operator, left.lanes(), right.lanes()).into(),
    }
}

fn lane_by_lane(operator: BinaryOperator, a: Lanes, b: Lanes) -> Lanes {
    use BinaryOperator::*;
    let len = a.len.max(b.len);
    let compare = |holds: fn(f64, f64) -> bool| {
        Lanes::from_fn(Bool, len, |nth| holds(number(a, nth), number(b, nth)).into())
    };
    let floats =
        |result: fn(f32, f32) -> f32| Lanes::floats(len, |nth| result(a.float(nth), b.float(nth)));
    let words = |result: fn(u32, u32) -> u32| {
        Lanes::from_fn(a.kind, len, |nth| result(a.lane(nth), b.lane(nth)))
    };
    match (operator, a.kind) {
        (Equal, _) => compare(|a, b| a == b),
        (NotEqual, _) => compare(|a, b| a != b),
        (Less, _) => compare(|a, b| a < b),
        (LessEqual, _) => compare(|a, b| a <= b),
        (Greater, _) => compare(|a, b| a > b),
        (GreaterEqual, _) => compare(|a, b| a >= b),
        (Add, Float) => floats(|a, b| a + b),
        (Subtract, Float) => floats(|a, b| a - b),
        (Multiply, Float) => floats(|a, b| a * b),
        (Divide, Float) => floats(|a, b| a / b),
        (Modulo, Float) => floats(|a, b| a - b * (a / b).trunc()),
        (Add, _) => words(u32::wrapping_add),
        (Subtract, _) => words(u32::wrapping_sub),
        (Multiply, _) => words(u32::wrapping_mul),
        (Divide, Sint) => {
            words(|a, b| (a as i32).checked_div(b as i32).map_or(a, |quotient| quotient as u32))
        }
        (Divide, _) => words(|a, b| a.checked_div(b).unwrap_or(a)),
        (Modulo, Sint) => words(|a, b| (a as i32).checked_rem(b as i32).unwrap_or(0) as u32),
        (Modulo, _) => words(|a, b| a.checked_rem(b).unwrap_or(0)),
        (And | LogicalAnd, _) => words(|a, b| a & b),
        (InclusiveOr | LogicalOr, _) => words(|a, b| a | b),
        (ExclusiveOr, _) => words(|a, b| a ^ b),
        (ShiftLeft, _) => words(u32::wrapping_shl),
        (ShiftRight, Sint) => words(|a, b| (a as i32).wrapping_shr(b) as u32),
        (ShiftRight, _) => words(u32::wrapping_shr),
    }
}

/// A lane of any kind as a number. An `f64` holds each exactly.
pub(super) fn number(a: Lanes, nth: usize) -> f64 {
    match a.kind {
        Float => a.float(nth).into(),
        Sint => (a.lane(nth) as i32).into(),
        _ => a.lane(nth).into(),
    }
}

pub(super) fn convert(a: Lanes, kind: ScalarKind) -> Lanes {
    Lanes::from_fn(kind, a.len, |nth| match (a.kind, kind) {
        (_, Bool) => (number(a, nth) != 0.0).into(),
        (_, Float) => (number(a, nth) as f32).to_bits(),
        // A float that is too large gives the largest integer that a float can hold.
        (Float, Sint) => (a.float(nth) as i32).min(0x7fff_ff80) as u32,
        (Float, Uint) => (a.float(nth) as u32).min(0xffff_ff00),
        _ => a.lane(nth),
    })
}
