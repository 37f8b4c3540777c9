//! Makes the user's `sin` and `cos` as exact on every GPU as they are in the reference.

use naga::valid::ModuleInfo;
use naga::{Expression, MathFunction, Module};

const FUNCTION: &str = include_str!("../../../shaders/contracts/sine.wgsl");
const NAME: &str = "motes_sine";
/// Begins the name of each marked call's result. The count of its numbers follows.
const MARK: &str = "motes_sine_of";

/// Has naga write each call on a line of its own, under a name that tells its type. WGSL has no overloading, so the
/// replacement must know that.
pub(super) fn mark(module: &mut Module, info: &ModuleInfo) {
    for (function, body) in module.functions.iter_mut() {
        for (handle, expression) in body.expressions.iter() {
            if let Expression::Math { fun: MathFunction::Sin | MathFunction::Cos, .. } = expression
            {
                let ty = info[function][handle].ty.inner_with(&module.types);
                let size = ty
                    .vector_size_and_scalar()
                    .and_then(|(size, _)| size)
                    .map_or(1, |size| size as u32);
                body.named_expressions.insert(handle, format!("{MARK}{size}x"));
            }
        }
    }
}

/// Replaces the marked calls in written code, and adds the function that they then need, with `prefix` before its name.
pub(super) fn replace(wgsl: String, prefix: &str) -> String {
    if !wgsl.contains(MARK) {
        return wgsl;
    }
    let replaced = |line: &str| {
        let (name, call) = line.split_once(" = ")?;
        let size = name
            .trim_start()
            .strip_prefix("let ")?
            .strip_prefix(MARK)?
            .get(..1)?
            .parse::<usize>()
            .ok()
            .filter(|size| *size <= 4)?;
        let (shift, angle) = call
            .strip_prefix("sin(")
            .map(|angle| (0.0, angle))
            .or(call.strip_prefix("cos(").map(|angle| (0.5, angle)))?;
        let (angle, padding, lanes) =
            (angle.strip_suffix(");")?, ", 0.0".repeat(4 - size), &"xyzw"[..size]);
        Some(format!("{name} = {prefix}{NAME}(vec4f({angle}{padding}), {shift:?}).{lanes};"))
    };
    let lines = wgsl.lines().map(|line| replaced(line).unwrap_or_else(|| line.into()) + "\n");
    lines.chain([FUNCTION.replace(NAME, &format!("{prefix}{NAME}"))]).collect()
}

#[test]
fn replaced_calls_agree_with_the_exact_functions() {
    let text = "fn f(a: f32) -> vec4f { let b = sin(vec2f(a, -a)); return vec4f(b, cos(a), cos(sin(vec3f(a))).z); }";
    let (module, info) = super::read(text).unwrap();
    let written = super::prefixed(module, &info, "own_").unwrap();
    assert!(!written.contains("sin(") && !written.contains("cos("), "{written}");
    let interpreter = crate::wgsl::Interpreter::new(super::read(&written).unwrap().0);
    for angle in (-2000..=2000).map(|step| step as f32 * 0.0503) {
        let found = interpreter.evaluate("own_f", vec![angle.into()]).unwrap().lanes().to_vec4();
        let (sine, cosine) = f64::from(angle).sin_cos();
        let expected = glam::dvec4(sine, -sine, cosine, sine.cos()).as_vec4();
        assert!(found.abs_diff_eq(expected, 3e-7), "{angle}: {found} is not {expected}");
    }
}
