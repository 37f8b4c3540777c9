//! For tests: imitates a driver that fuses, reorders and approximates, by moving results one ulp up or down.
//!
//! Only these are left alone: the functions of `exact.wgsl`, a sum or a product that goes straight to `no_fma`, and
//! one that needs no rounding.

use std::cell::Cell;
use std::cmp::Reverse;
use std::ops::Range;

use naga::valid::FunctionInfo;
use naga::{BinaryOperator, Expression, Function, Handle, MathFunction, Module, Scalar, TypeInner};

use super::analyse;
use crate::wgsl::functions;

thread_local! {
    /// Chooses the direction of each error, while this thread is perturbing.
    static SEED: Cell<Option<u32>> = const { Cell::new(None) };
}

/// The float, integer and boolean types with one to four components.
const TYPES: [[&str; 3]; 4] = [
    ["f32", "u32", "bool"],
    ["vec2f", "vec2u", "vec2<bool>"],
    ["vec3f", "vec3u", "vec3<bool>"],
    ["vec4f", "vec4u", "vec4<bool>"],
];

/// Perturbs the kernels that `work` builds.
pub(crate) fn with_perturbed_arithmetic<T>(seed: u32, work: impl FnOnce() -> T) -> T {
    SEED.set(Some(seed));
    let result = work();
    SEED.set(None);
    result
}

pub(super) fn instrument(mut source: String) -> String {
    let Some(seed) = SEED.get() else { return source };
    let (module, info) = analyse(&source).unwrap();
    // The one addition in `round_to_int` is there to be rounded, and has nothing to fuse with but an exact product.
    let exact =
        functions().filter(|(name, path)| *path == "math::exact" || *name == "round_to_int");
    let exact: Vec<_> = exact.map(|(name, _)| Some(name)).collect();
    let is_exact = |function: &Function| exact.contains(&function.name.as_deref());
    let inner = module.functions.iter().map(|(handle, function)| (function, &info[handle]));
    let entry_points = (module.entry_points.iter().enumerate())
        .map(|(index, entry)| (&entry.function, info.get_entry_point(index)));
    let inexact = inner.chain(entry_points).filter(|(function, _)| !is_exact(function));
    let mut edits: Vec<_> =
        inexact.flat_map(|(function, info)| edits(&source, &module, function, info)).collect();
    // The edits run from the end, so that the places of the others hold. The sort is stable, and naga lists operands
    // first, so of the calls that start at one place the outermost is inserted last.
    edits.sort_by_key(|(range, _)| Reverse((range.start, range.end)));
    edits.into_iter().for_each(|(range, text)| source.replace_range(range, &text));
    for [float, whole, flags] in TYPES {
        source += &include_str!("perturbation.wgsl")
            .replace("FLOAT", float)
            .replace("WHOLE", whole)
            .replace("FLAGS", flags)
            .replace("SEED", &format!("{seed}u"));
    }
    source
}

/// The places in `text` that are outside all brackets.
fn unbracketed(text: &str) -> impl Iterator<Item = usize> {
    let mut depth = 0;
    text.char_indices().filter_map(move |(at, mark)| {
        depth += i32::from("([".contains(mark)) - i32::from(")]".contains(mark));
        (depth == 0).then_some(at)
    })
}

/// The replacements that make each of a function's inexact operations a call into `perturbation.wgsl`.
fn edits(
    source: &str,
    module: &Module,
    function: &Function,
    info: &FunctionInfo,
) -> Vec<(Range<usize>, String)> {
    use {BinaryOperator::*, MathFunction::*};
    let float_type = |handle: Handle<Expression>| match *info[handle].ty.inner_with(&module.types) {
        TypeInner::Scalar(Scalar::F32) => Some(TYPES[0][0]),
        TypeInner::Vector { size, scalar: Scalar::F32 } => Some(TYPES[size as usize - 1][0]),
        _ => None,
    };
    let mut edits = Vec::new();
    for (handle, expression) in function.expressions.iter() {
        let span = function.expressions.get_span(handle).to_range();
        let (Some(float), Some(Range { start, end })) = (float_type(handle), span) else {
            continue;
        };
        let (operator, operands) = match *expression {
            Expression::Math {
                fun:
                    Abs | Min | Max | Clamp | Saturate | Floor | Fract | Ceil | Round | Trunc | Sign
                    | Step | Ldexp | Unpack2x16float,
                ..
            } => continue,
            Expression::Math { .. } => {
                // The span of a built-in function has only its name.
                let end = end + unbracketed(&source[end..]).next().unwrap() + 1;
                edits.extend([(start..start, format!("perturb_{float}(")), (end..end, ")".into())]);
                continue;
            }
            Expression::Binary { op, left, right } => (op, [left, right]),
            _ => continue,
        };
        let (sign, name) = match operator {
            Add => ("+", Some("add")),
            Subtract => ("-", Some("subtract")),
            Multiply => (
                "*",
                operands.iter().all(|factor| float_type(*factor).is_some()).then_some("multiply"),
            ),
            Divide => ("/", None),
            _ => ("%", None),
        };
        // An operator may begin or end a line.
        let text = &source[start..end].trim_end_matches(';').replace('\n', " ");
        let end = start + text.len();
        let is_forced = ["no_fma(", "no_fma3("].iter().any(|call| source[..start].ends_with(call))
            && source[end..].starts_with(')');
        let (opening, middle) = match name {
            Some(_) if is_forced => continue,
            Some(name) => (format!("perturb_{name}_{float}({float}("), format!("), {float}(")),
            None => (format!("perturb_{float}(("), format!(") {sign} (")),
        };
        let find =
            |word: String| unbracketed(text).filter(|at| text[*at..].starts_with(&word)).last();
        if let Some(at) = find(format!(" {sign}= ")) {
            edits
                .push((start + at..start + at + 4, format!(" = {opening}{}{middle}", &text[..at])));
        } else {
            let at = start + find(format!(" {sign} ")).unwrap();
            edits.extend([(start..start, opening), (at..at + 3, middle)]);
        }
        edits.push((end..end, "))".into()));
    }
    edits
}
