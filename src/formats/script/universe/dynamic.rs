//! Dynamic attributes: a plain number, or a `dyn_` block with a random range, a curve or a wave.

use std::ops::{Mul, Sub};

use crate::diagnostics::suggestion;
use crate::effect::{Clock, Curve, Value, Wave, Waveform, in_order};
use crate::formats::script::{SyntaxNode, block::Block, line::Line};
use crate::formats::source::Word;

const FORMS: [&str; 5] =
    ["dyn_fixed", "dyn_random", "dyn_curved_linear", "dyn_curved_spline", "dyn_oscillate"];

/// An attribute's value, and how it was written.
pub(super) struct Dynamic<'a> {
    pub value: Value,
    pub keyword: &'a Word,
    /// Whether it was a plain number.
    pub plain: bool,
}

/// The last attribute that has one of `keys`. Its curve, if it has one, follows `clock`.
pub(super) fn read<'a>(
    block: &Block<'a>,
    keys: &[&'static str],
    clock: Clock,
) -> Option<Dynamic<'a>> {
    let each = block.take(keys, |_| true).into_iter().filter_map(|(key, node)| {
        let (line, plain) = (block.line(key, node)?, node.children.is_none());
        let form = &line.values[0];
        let value = match plain {
            true if form.key().starts_with("dyn_") => line.reject(form, "no `{` follows"),
            true => line.number().map(Value::Fixed),
            false => from_block(block, line, node, clock),
        };
        Some(Dynamic { value: value?, keyword: line.keyword, plain })
    });
    each.last()
}

pub(super) fn value(block: &Block, keys: &[&'static str], clock: Clock) -> Option<Value> {
    read(block, keys, clock).map(|dynamic| dynamic.value)
}

fn from_block<'a>(
    outer: &Block<'a>,
    line: Line,
    node: &'a SyntaxNode,
    clock: Clock,
) -> Option<Value> {
    let (word, form) = (line.word(), line.values[0].key());
    if !FORMS.contains(&form.as_str()) {
        let hint = suggestion(&form, FORMS);
        return line.reject(word, &format!("{word} is not a kind of dynamic attribute{hint}"));
    }
    Some(outer.inner(node, |block| {
        let number = |key, default| block.number(key).unwrap_or(default);
        match form.as_str() {
            "dyn_fixed" => Value::Fixed(number("value", 0.0)),
            "dyn_random" => Value::between(number("min", 0.0), number("max", 0.0)),
            "dyn_curved_linear" => Value::Linear(Curve { clock, points: from_zero(points(block)) }),
            "dyn_curved_spline" => {
                Value::Spline(Curve { clock, points: points(block) }.spread_evenly())
            }
            _ => {
                let forms = [("sine", Waveform::Sine), ("square", Waveform::Square)];
                let form = block.get(&["oscillate_type"], |line| line.lenient().choice(&forms));
                Value::Wave(Wave {
                    clock,
                    form: form.unwrap_or_default(),
                    frequency: number("oscillate_frequency", 1.0),
                    phase: number("oscillate_phase", 0.0).to_degrees(),
                    base: number("oscillate_base", 0.0),
                    amplitude: number("oscillate_amplitude", 1.0),
                })
            }
        }
    }))
}

fn points(block: &Block) -> Vec<(f32, f32)> {
    let points = block.lines(&["control_point"]).into_iter().filter_map(Line::numbers::<2>);
    let points: Vec<_> = points.map(Into::into).collect();
    if points.is_empty() {
        block.report.warn(&block.node.keyword, "this curve has no control points, so it is 0");
    }
    points
}

/// Particle Universe extrapolates a curve's first segment backwards. Adding a point at 0 does the same, since
/// inputs are never negative.
pub(super) fn from_zero<T>(points: Vec<(f32, T)>) -> Vec<(f32, T)>
where
    T: Copy + Sub<Output = T> + Mul<f32, Output = T>,
{
    let mut points = in_order(&points);
    if let [(x0, y0), (x1, y1), ..] = points[..]
        && x0 > 0.0
        && x1 > x0
    {
        points.insert(0, (0.0, y0 - (y1 - y0) * (x0 / (x1 - x0))));
    }
    points
}
