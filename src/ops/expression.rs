//! Compiles an expression into a WGSL function of its inputs, which the reference stepper interprets.
//!
//! naga checks that function by itself and writes it out again under a new name. An expression therefore cannot name
//! anything of the shader that it joins.

mod source;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use glam::Vec4;
use naga::TypeInner;

use super::arguments::Read;
use super::code::{self, WgslError};
use super::inputs::{Dependence, Input, padded, type_of_size};
use super::{Argument, CompileError, Context, Scope};
use crate::abi::{Attributes, Particle};
use crate::diagnostics::suggestion;
use crate::limits;
use crate::on_demand::{CodePart, OnDemand};
use crate::wgsl::{Constants, Interpreter, WgslValue};
use source::ExpressionSource;

const FUNCTIONS: &str = include_str!("../../shaders/contracts/expression.wgsl");

/// What an expression must give.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ResultKind {
    Number,
    /// A vector. A transform gives its origin.
    Vector,
    /// Three angles. A transform gives its rotation.
    Angles,
    Colour,
    /// One to four numbers.
    Numbers,
}

#[derive(Debug)]
pub(crate) struct CompiledExpression {
    /// The name of its function, which depends only on the function's text.
    name: String,
    wgsl: Arc<str>,
    interpreter: Interpreter,
    /// This is a pointer, so that the interpreter's code is downloaded with the compiler's.
    evaluate: fn(&Interpreter, Vec<WgslValue>) -> Vec4,
    pub inputs: Vec<Input>,
    numbers: Vec<Vec4>,
    draw: u32,
    /// How many numbers the user's text gives. A single one fills the whole result.
    pub size: u32,
}

type ExpressionCompiler =
    fn(&str, ResultKind, &Scope, u32) -> Result<CompiledExpression, WgslError>;

pub(crate) const COMPILE_EXPRESSION: OnDemand<ExpressionCompiler> =
    OnDemand::new(CodePart::Wgsl, "expression", CompiledExpression::compile);

impl CompiledExpression {
    pub(super) fn new(
        text: &str,
        kind: ResultKind,
        scope: &Scope,
        draw: u32,
    ) -> Result<Self, CompileError> {
        COMPILE_EXPRESSION.get()?(text, kind, scope, draw)
            .map_err(|error| CompileError::in_expression(text, error))
    }

    fn compile(text: &str, kind: ResultKind, scope: &Scope, draw: u32) -> Result<Self, WgslError> {
        let source = ExpressionSource::new(text, |name| scope.find(name))?;
        let has_functions =
            kind == ResultKind::Angles || text.contains("noise") || text.contains("angles");
        let opening =
            format!("fn motes_value({}) -> vec4f {{ let motes_result = (", source.parameters());
        let function = |result: &str| {
            let functions = if has_functions { FUNCTIONS } else { "" };
            let whole = format!(
                "{opening}{}); return {result}; }}\nconst pi = 3.141592653589793;\n{functions}",
                source.wgsl
            );
            code::read(&whole).map_err(|(spans, message)| {
                let within = |range: std::ops::Range<usize>| {
                    Some(range.start.checked_sub(opening.len())?..range.end - opening.len())
                };
                let mut ranges = spans.iter().filter_map(|span| within(span.to_range()?));
                let range = ranges.find(|range| range.start <= source.wgsl.len());
                explain(
                    text,
                    range.map_or(0..text.len(), |range| source.original(range)),
                    message,
                    scope,
                )
            })
        };

        // The first reading finds the text's type.
        let (module, info) = function("vec4f()")?;
        let found = module.functions.iter().find_map(|(handle, function)| {
            let (result, _) =
                function.named_expressions.iter().find(|(_, name)| *name == "motes_result")?;
            Some(info[handle][*result].ty.inner_with(&module.types))
        });
        let whole_text = |message: String| WgslError { range: 0..text.len(), message };
        if code::needs_pixels(&module, &info).is_some() {
            return Err(whole_text(code::NEEDS_PIXELS.into()));
        }
        let (size, result) = found
            .and_then(|found| conversion(found, kind))
            .ok_or_else(|| whole_text(format!("this must give {}", kind.description())))?;
        let (module, info) = function(&result)?;

        let mut hasher = DefaultHasher::new();
        (&opening, &source.wgsl, &result, has_functions).hash(&mut hasher);
        let prefix = format!("expression_{:016x}_", hasher.finish());
        let row = |numbers: &[f32]| {
            Vec4::from(std::array::from_fn(|lane| numbers.get(lane).copied().unwrap_or(0.0)))
        };
        Ok(Self {
            name: format!("{prefix}motes_value"),
            wgsl: code::prefixed(module.clone(), &info, &prefix).map_err(whole_text)?.into(),
            interpreter: Interpreter::new(module),
            // An expression has no loop, so it cannot run out of operations.
            evaluate: |interpreter, arguments| {
                interpreter.evaluate("motes_value", arguments).unwrap_or_default().lanes().to_vec4()
            },
            numbers: source.numbers.chunks(4).map(row).collect(),
            inputs: source.inputs,
            draw,
            size,
        })
    }

    pub fn reads(&self) -> Attributes {
        self.inputs.iter().map(|input| input.reads()).collect()
    }

    /// Whether the result is the same for all particles of all instances.
    pub fn is_shared(&self) -> bool {
        self.inputs.iter().all(|input| Some(*input) == Input::built_in("time"))
    }

    pub fn dependence(&self) -> Dependence {
        self.inputs.iter().map(|input| input.dependence()).max().unwrap_or(Dependence::Repeatable)
    }
}

impl ResultKind {
    fn description(self) -> &'static str {
        match self {
            Self::Number => "one number",
            Self::Vector | Self::Angles => "a `vec3f`",
            Self::Colour => "a `vec3f` or a `vec4f`",
            Self::Numbers => "a number or a vector",
        }
    }
}

/// How many numbers a result of the type `found` has, and the WGSL that makes a `vec4f` of it.
fn conversion(found: &TypeInner, kind: ResultKind) -> Option<(u32, String)> {
    use ResultKind::*;
    let size = match *found {
        TypeInner::Scalar(_) => 1,
        TypeInner::Vector { size, .. } => size as u32,
        TypeInner::Matrix {
            columns: naga::VectorSize::Quad, rows: naga::VectorSize::Quad, ..
        } => {
            let vector =
                if kind == Angles { "angles(motes_result)" } else { "motes_result[3].xyz" };
            return matches!(kind, Vector | Angles | Numbers).then(|| (3, padded(vector, 3)));
        }
        _ => return None,
    };
    let floats = format!("{}(motes_result)", type_of_size(size));
    let wgsl = match (kind, size) {
        (Colour, 1 | 3) => format!("vec4f(vec3f({floats}), 1.0)"),
        (_, 1) => format!("vec4f({floats})"),
        (Vector | Angles, 3) | (Colour, 4) | (Numbers, _) => padded(&floats, size),
        _ => return None,
    };
    Some((size, wgsl))
}

/// Rewords naga's messages that would puzzle the author of an expression.
fn explain(text: &str, range: std::ops::Range<usize>, message: String, scope: &Scope) -> WgslError {
    let marked = &text[range.clone()];
    let message = if message.starts_with("no definition in scope")
        || message.contains("reserved keyword")
    {
        let names = scope.names();
        let hint = suggestion(
            marked,
            names.iter().map(String::as_str).chain(["noise", "noise3", "angles", "pi"]),
        );
        format!(
            "`{marked}` is not a built-in name, or an attribute or a parameter that is declared before it{hint}"
        )
    } else if message.starts_with("Operation ") {
        "the types on the two sides of this operator do not go together".into()
    } else if message.starts_with("Argument ") {
        "an argument has the wrong type; `noise` and `noise3` take a `vec3f`, and `angles` a transform".into()
    } else if message.starts_with("expected expression, found") && range.end == text.len() {
        "the expression ends too soon".into()
    } else {
        message
    };
    WgslError { range, message }
}

impl Argument for CompiledExpression {
    fn wgsl(&self, constants: &mut Constants) -> String {
        constants.functions.insert(self.name.clone(), self.wgsl.clone());
        let inputs = self.inputs.iter().map(|input| input.wgsl(self.draw));
        let arguments: Vec<_> =
            inputs.chain(self.numbers.iter().map(|row| row.wgsl(constants))).collect();
        format!("usable_result({}({}))", self.name, arguments.join(", "))
    }
}

impl Read for CompiledExpression {
    type Value<'a> = Vec4;

    fn read(&self, p: &Particle, cx: &Context) -> Vec4 {
        let inputs = self.inputs.iter().map(|input| input.read(p, cx, self.draw));
        let arguments = inputs.chain(self.numbers.iter().copied().map(WgslValue::from)).collect();
        (self.evaluate)(&self.interpreter, arguments).map(|number| {
            if number.is_nan() { 0.0 } else { number.clamp(-limits::MAGNITUDE, limits::MAGNITUDE) }
        })
    }
}
