//! The expected values are from WGSL's specification. `native/interpreted` compares the interpreter with a GPU.

use glam::Vec4;

use super::*;

/// Runs `body`, which sets `*out`. `one` and `int` are 1, and keep naga from working out the result itself.
fn run(body: &str) -> Result<Vec4, (u32, &'static str)> {
    let text = format!(
        "struct Pair {{ a: vec2f, b: array<f32, 3> }} const TABLE = array(vec2f(1, 2), vec2f(3, 4));
        fn twice(x: ptr<function, f32>) -> f32 {{ *x *= 2.0; return 1.0; }}
        fn main(out: ptr<function, vec4f>, one: f32) {{ let int = i32(one);\n{body} }}"
    );
    let module = naga::front::wgsl::parse_str(&text)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(&text)));
    let result = Interpreter::new(module).call("main", Vec4::ZERO.into(), &[1f32.into()]);
    result
        .map(|out| out.lanes().to_vec4())
        .map_err(|error| (error.span.location(&text).line_number - 3, error.message))
}

#[test]
fn expressions_have_the_values_that_the_specification_gives() {
    for (expression, expected) in [
        ("7 / (int - 1), 7 % (int - 1), -7 / (2 * int), -7 % (2 * int)", [7.0, 0.0, -3.0, -1.0]),
        (
            "(-8 * int) >> 1u, int << u32(32 + int), 2147483647 + int, abs(-3 * int)",
            [-4.0, 2.0, -2147483648.0, 3.0],
        ),
        (
            "-5.5 % (2.0 * one), round(2.5 * one), round(-3.5 * one), fract(-0.25 * one)",
            [-1.5, 2.0, -4.0, 0.75],
        ),
        (
            "i32(-2.7 * one), u32(-one), u32(1e30 * one) & 255u, bitcast<u32>(one) >> 23u",
            [-2.0, 0.0, 0.0, 127.0],
        ),
        (
            "sign(one - 1.0), step(one, 1.0), smoothstep(0.0, 4.0, one), clamp(5 * int, 0, 3)",
            [0.0, 1.0, 0.15625, 3.0],
        ),
        (
            "modf(-2.5 * one).fract, modf(-2.5 * one).whole, frexp(12.0 * one).fract, frexp(12.0 * one).exp",
            [-0.5, -2.0, 0.75, 4.0],
        ),
        (
            "firstLeadingBit(-5 * int), firstLeadingBit(-int), firstTrailingBit(12 * int), countOneBits(-int)",
            [2.0, -1.0, 2.0, 32.0],
        ),
        (
            "extractBits(240 * int, 4u, 4u), extractBits(u32(240 * int), 4u, 4u), insertBits(int, 7, 2u, 2u), ldexp(3.0, int)",
            [-1.0, 15.0, 13.0, 6.0],
        ),
        (
            "pack4x8unorm(vec4f(0.5 * one, 2, -1, 0)), unpack4x8snorm(u32(128 * int)).x, pack2x16float(vec2f(one, 0)), unpack4xI8(u32(255 * int)).x",
            [65408.0, -1.0, 15360.0, -1.0],
        ),
        (
            "(mat2x3f(1, 2, 3, 4, 5, 6) * vec2f(one, 2)).z, (vec3f(one) * mat2x3f(1, 2, 3, 4, 5, 6)).y, determinant(mat2x2f(one, 2, 3, 4)), transpose(mat2x3f(one, 2, 3, 4, 5, 6))[2].x",
            [15.0, 15.0, -2.0, 3.0],
        ),
        (
            "(mat2x2f(one, 2, 3, 4) * mat2x2f(5, 6, 7, 8))[1].x, (2.0 * mat2x2f(one, 2, 3, 4))[1].y, dot(vec2i(int, -2), vec2i(3, 4)), TABLE[9 * int].y",
            [31.0, 8.0, -5.0, 4.0],
        ),
        (
            "reflect(vec2f(one, -1), vec2f(0, 1)).y, refract(vec2f(0.8, -0.6 * one), vec2f(0, 1), 2.0).x, cross(vec3f(one, 0, 0), vec3f(0, 1, 0)).z, distance(vec2f(3, 4), vec2f(one - 1.0))",
            [1.0, 0.0, 1.0, 5.0],
        ),
        (
            "all(vec2f(one, 2) > vec2f(1)), any(vec2f(one, 2) > vec2f(1)), select(vec2f(1), vec2f(2), vec2(false, one > 0.0)).y, -int < 0",
            [0.0, 1.0, 2.0, 1.0],
        ),
    ] {
        let text = format!("*out = vec4f({});", as_floats(expression));
        assert_eq!(run(&text), Ok(Vec4::from(expected)), "{expression}");
    }
}

/// Wraps each of some expressions, which commas separate, in `f32(…)`.
fn as_floats(list: &str) -> String {
    let mut depth = 0;
    let at_top = |c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        c == ',' && depth == 0
    };
    list.split(at_top).map(|item| format!("f32({item})")).collect::<Vec<_>>().join(", ")
}

#[test]
fn statements_run_in_order_and_values_are_copies() {
    for (body, expected) in [
        (
            "var p = Pair(); p.b[int] = 5.0; let copy = p; p.b[1] = 6.0; p.a.y = one; *out = vec4f(copy.b[1], p.b[1], p.a);",
            [5.0, 6.0, 0.0, 1.0],
        ),
        (
            "var x = 3.0; let before = x; let y = twice(&x) + x; *out = vec4f(before, x, y, 0);",
            [3.0, 6.0, 7.0, 0.0],
        ),
        (
            "var x = one; if one < 0.0 && twice(&x) > 0.0 { return; } (*out).x = x;",
            [1.0, 0.0, 0.0, 0.0],
        ),
        (
            "for (var i = 0; i < 9; i++) { var fresh: f32; fresh += 1.0; if i == 1 { continue; } if i == 3 { break; } (*out)[i] = fresh; }",
            [1.0, 0.0, 1.0, 0.0],
        ),
        (
            "for (var i = 0; i < 4; i++) { switch i { case 0, 2: { continue; } default: { break; } case 3: { return; } } (*out)[i] = 1.0; }",
            [0.0, 1.0, 0.0, 0.0],
        ),
        (
            "loop { (*out).x += 1.0; continuing { (*out).y += 2.0; break if (*out).x > 2.0; } }",
            [3.0, 6.0, 0.0, 0.0],
        ),
    ] {
        assert_eq!(run(body), Ok(Vec4::from(expected)), "{body}");
    }
}

#[test]
fn code_that_does_not_end_is_refused_with_its_line() {
    for (body, expected) in [
        ("\nloop {}", (2, TOO_LONG)),
        ("while one > 0.0 {\nfor (var i = 0; i < 9; i++) {} }", (1, TOO_LONG)),
        ("for (var i = 0; i < 9; i++) {\nwhile one > 0.0 {} }", (2, TOO_LONG)),
        ("var a: array<f32, 60000>;\nloop { let b = a; a[int] = b[0]; }", (2, TOO_LONG)),
        ("\n\nvar a: array<f32, 100000000>;", (3, TOO_LARGE)),
        ("(*out).x = dpdx(one);", (1, IMPURE)),
    ] {
        assert_eq!(run(body), Err(expected), "{body}");
    }
}
