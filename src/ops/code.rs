//! Checks the user's WGSL by itself, and renames what it declares, so that it can join any shader.

pub(crate) mod fragment;
mod portability;
mod sines;

use std::ops::Range;

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{Module, Span};

use super::{CompileError, at_most};
use crate::effect::Code;
use crate::limits;
use crate::on_demand::{CodePart, OnDemand};

/// The declarations that the user's code is given, and the function that it must define.
pub(crate) struct Contract {
    given: &'static str,
    /// The struct of `given` that gets a further field for each input that the code names.
    extended: &'static str,
    /// The names in `given` that motes's own shaders have too, with `Custom` or `custom_` before them.
    structs: &'static [&'static str],
    functions: &'static [&'static str],
    signature: &'static str,
    /// Words about another function that the code may define instead.
    other_hook: &'static str,
    is_compute: bool,
}

/// What is wrong with a piece of code, and in which bytes of it.
#[derive(Clone, Debug)]
pub(crate) struct WgslError {
    pub range: Range<usize>,
    pub message: String,
}

impl Contract {
    pub const AFFECTOR: Self = Self {
        given: include_str!("../../shaders/contracts/affector.wgsl"),
        extended: "Particle",
        structs: &["Step"],
        functions: &[],
        signature: "fn affect(p: ptr<function, Particle>, step: Step)",
        other_hook: ", or `on_birth` with the same parameters",
        is_compute: true,
    };

    pub const FRAGMENT: Self = Self {
        given: include_str!("../../shaders/contracts/fragment.wgsl"),
        extended: "Fragment",
        structs: &[],
        functions: &["texel", "texel_in_branch", "layer_texel"],
        signature: "fn shade(in: Fragment) -> vec4f",
        other_hook: "",
        is_compute: false,
    };

    /// Returns the contract's shared structs, under the names that motes's own shaders use.
    pub fn declarations(&self) -> String {
        cut(self.given.into(), &format!("struct {} ", self.extended))
            .replace("\nstruct ", "\nstruct Custom")
    }

    fn check(
        &self,
        text: &str,
        fields: &str,
        adapter: impl Fn(&Module) -> String,
    ) -> Result<(Module, ModuleInfo), WgslError> {
        let error = |span: Option<Span>, message: String| WgslError {
            range: span
                .and_then(|span| span.to_range())
                .filter(|range| range.end <= text.len())
                .unwrap_or(0..0),
            message,
        };
        let in_user_code =
            |span: &Span| span.to_range().is_some_and(|range| range.end <= text.len());
        let (start, rest) = self.given.split_once("\n}").unwrap_or_default();
        let whole = format!("{text}\n{start}\n{fields}}}{rest}");
        let (module, info) = read(&whole).map_err(|(spans, message)| {
            match spans.iter().copied().find(in_user_code) {
                None if !spans.is_empty() => {
                    let end = text.trim_end().len();
                    WgslError {
                        range: end..end,
                        message: "the code ends before a bracket or a statement does".into(),
                    }
                }
                span => error(span, message),
            }
        })?;
        let variables = module
            .global_variables
            .iter()
            .map(|(handle, _)| module.global_variables.get_span(handle));
        let refused = variables
            .chain(module.overrides.iter().map(|(handle, _)| module.overrides.get_span(handle)))
            .next();
        if let Some(span) = refused {
            return Err(error(
                Some(span),
                "custom code cannot have bindings, module variables or overrides".into(),
            ));
        } else if !module.entry_points.is_empty() {
            return Err(error(None, "custom code cannot have entry points".into()));
        } else if let Some(span) = needs_pixels(&module, &info).filter(|_| self.is_compute) {
            return Err(error(Some(span), NEEDS_PIXELS.into()));
        }
        let (function, _) = self.signature.split_once('(').unwrap_or_default();
        let range = text.find(function).map_or(0..0, |at| at..at + function.len());
        read(&(whole + &adapter(&module))).map_err(|_| WgslError {
            range,
            message: format!("it must define `{}`{}", self.signature, self.other_hook),
        })
    }

    /// Checks the code, whose extended struct has these further `fields`. `adapter` writes the functions through which motes
    /// calls it, and those are valid only if it defines what it must.
    pub(super) fn parse(
        &self,
        code: &Code,
        fields: &str,
        adapter: impl Fn(&Module) -> String,
    ) -> Result<(Module, ModuleInfo), CompileError> {
        let text =
            code.text.as_deref().ok_or_else(|| format!("the code `{}` has no text", code.name))?;
        at_most("the length of its code", text.len(), limits::CODE_BYTES)?;
        self.check(text, fields, adapter).map_err(|error| CompileError::in_file(code, error))
    }

    /// Returns parsed code with `prefix` before each name that it declares.
    pub(super) fn link(
        &self,
        mut module: Module,
        info: &ModuleInfo,
        prefix: &str,
    ) -> Result<String, CompileError> {
        if self.is_compute {
            sines::mark(&mut module, info);
        }
        portability::redirect_sampling_in_branches(&mut module);
        portability::expand_indexed_writes(&mut module, info);
        let linked = renamed(module, |name| match name {
            _ if self.structs.contains(&name) => format!("Custom{name}"),
            _ if self.functions.contains(&name) => format!("custom_{name}"),
            _ => format!("{prefix}{name}"),
        })?;
        let linked = sines::replace(linked, prefix);
        let structs = self.structs.iter().map(|name| format!("struct Custom{name} "));
        let given = structs.chain(self.functions.iter().map(|name| format!("fn custom_{name}(")));
        Ok(given.fold(linked, |text, opening| cut(text, &opening)))
    }
}

pub(super) const NEEDS_PIXELS: &str = "only a fragment function can take derivatives or discard";

/// Finds a function that a compute shader cannot call.
pub(super) fn needs_pixels(module: &Module, info: &ModuleInfo) -> Option<Span> {
    let mut handles = module.functions.iter().map(|(handle, _)| handle);
    let found = handles.find(|&handle| {
        !info[handle].available_stages.contains(naga::valid::ShaderStages::COMPUTE)
    });
    found.map(|handle| module.functions.get_span(handle))
}

/// Whether WGSL allows a struct's field to have this name.
pub(crate) const IS_FIELD_NAME: OnDemand<fn(&str) -> bool> =
    OnDemand::new(CodePart::Wgsl, "field name", |name| {
        name.chars().all(|c| c.is_alphanumeric() || c == '_')
            && read(&format!("struct S {{ {name}: f32 }}")).is_ok()
    });

/// Whether the code names a field called `name`, outside its line comments.
pub(super) fn names_field(code: &Code, name: &str) -> bool {
    let lines = code.text.as_deref().unwrap_or_default().lines();
    let mut accesses =
        lines.flat_map(|line| line.split("//").next().unwrap_or_default().split('.').skip(1));
    accesses.any(|after| {
        after.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next() == Some(name)
    })
}

/// Puts the file, the line and the column of `span` before a message.
pub(crate) fn located(code: &Code, span: Span, message: &str) -> String {
    let place = span.location(code.text.as_deref().unwrap_or_default());
    format!("{}:{}:{}: {message}", code.name, place.line_number, place.line_position)
}

/// Allows no more than core WebGPU does.
pub(crate) fn validator() -> Validator {
    Validator::new(ValidationFlags::all(), Capabilities::SHADER_FLOAT16_IN_FLOAT32)
}

/// Parses and validates WGSL. An error lists its source spans, the most exact first.
pub(super) fn read(text: &str) -> Result<(Module, ModuleInfo), (Vec<Span>, String)> {
    let module = naga::front::wgsl::parse_str(text).map_err(|error| {
        (error.labels().map(|label| label.0).collect(), error.message().to_owned())
    })?;
    let info = validator().validate(&module).map_err(|error| {
        let first: &dyn std::error::Error = error.as_inner();
        let cause =
            std::iter::successors(Some(first), |error| error.source()).last().unwrap_or(first);
        let mut spans: Vec<_> = error.spans().map(|label| label.0).collect();
        spans.reverse();
        (spans, cause.to_string())
    })?;
    Ok((module, info))
}

/// As [`renamed`], with `prefix` before each name, and with sines that agree with the reference's.
pub(super) fn prefixed(
    mut module: Module,
    info: &ModuleInfo,
    prefix: &str,
) -> Result<String, String> {
    sines::mark(&mut module, info);
    Ok(sines::replace(renamed(module, |name| format!("{prefix}{name}"))?, prefix))
}

/// A module as WGSL, with another name for each of its declarations.
pub(crate) fn renamed(
    mut module: Module,
    rename: impl Fn(&str) -> String,
) -> Result<String, String> {
    let functions = module.functions.iter_mut().map(|(_, function)| &mut function.name);
    let constants = module.constants.iter_mut().map(|(_, constant)| &mut constant.name);
    let variables = module.global_variables.iter_mut().map(|(_, variable)| &mut variable.name);
    functions.chain(constants).chain(variables).flatten().for_each(|name| *name = rename(name));
    let named = module
        .types
        .iter()
        .filter_map(|(handle, ty)| Some((handle, rename(ty.name.as_ref()?), ty.inner.clone())));
    for (handle, name, inner) in named.collect::<Vec<_>>() {
        module.types.replace(handle, naga::Type { name: Some(name), inner });
    }
    let info = validator().validate(&module).map_err(|error| error.to_string())?;
    naga::back::wgsl::write_string(&module, &info, naga::back::wgsl::WriterFlags::empty())
        .map_err(|error| error.to_string())
}

/// Takes out the declaration that starts with `opening`.
fn cut(mut text: String, opening: &str) -> String {
    if let Some(start) = text.find(opening) {
        let end = text[start..].find("\n}").map_or(text.len(), |length| start + length + 2);
        text.replace_range(start..end, "");
    }
    text
}
