//! Links the files of `shaders/` into WGSL.
//!
//! The files use a subset of [WESL](https://wesl-lang.dev): `import package::…` with `as`, and
//! `@if(FLAG)` or `@if(!FLAG)` before an import or a top-level declaration. Two modules have no file:
//! `package::abi` is written from the Rust structs, and `package::generated` holds what a [`ShaderVariant`] adds.
//!
//! The linked text has only the declarations that its entry points reach. Templates that differ in
//! nothing else therefore get the same text, and share a pipeline. A branch that constants rule out is
//! emptied, because drivers spend time on it before they find that it is dead.

mod constants;
mod fuse;
mod interpreter;
mod module;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::{Display, Write};
use std::sync::LazyLock;

pub(crate) use constants::Constants;
pub(crate) use fuse::fuse;
pub(crate) use interpreter::{Interpreter, WgslValue};
use module::{Branch, Declaration, FlagCondition, Module};

use crate::{Error, abi};

/// Each file's module path and code, as `build/shaders.rs` lists them.
pub(crate) const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/shaders.rs"));

const GENERATED: &str = "generated";

/// The contracts are left out: they are what users' code sees, under names of its own.
static MODULES: LazyLock<BTreeMap<&str, Module>> = LazyLock::new(|| {
    let files = FILES.iter().filter(|(path, _)| !path.starts_with("contracts::"));
    let modules = files.map(|(path, text)| (*path, Module::parse(text)));
    modules.chain([("abi", Module::parse(&abi::wgsl()))]).collect()
});

/// The module that declares each name. A test checks that no two declare the same one.
static HOMES: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    let names = |(path, module): (&&'static str, &'static Module)| {
        let path = *path;
        module.declarations.iter().map(move |declaration| (&declaration.name[..], path))
    };
    MODULES.iter().flat_map(names).collect()
});

/// One specialisation of the shaders, from which any of their entry points can be linked.
#[derive(Clone, Default)]
pub(crate) struct ShaderVariant {
    /// The flags that are set. `@if` takes any other as unset.
    flags: BTreeSet<&'static str>,
    generated: String,
    verbatim: String,
    /// The numbers that the generated code reads.
    pub constants: Constants,
}

impl ShaderVariant {
    /// Sets a flag for `@if`, and declares it as a constant.
    pub fn flag(mut self, name: &'static str, value: bool) -> Self {
        self.flags.extend(value.then_some(name));
        self.constant(name, value)
    }

    /// Declares a `u32` constant.
    pub fn number(self, name: &str, value: u32) -> Self {
        self.constant(name, format_args!("{value}u"))
    }

    pub fn constant(self, name: &str, value: impl Display) -> Self {
        self.code(&format!("const {name} = {value};\n"))
    }

    /// Adds rows to the constants, and declares the place of the first.
    pub fn rows(mut self, name: &str, rows: impl IntoIterator<Item = glam::Vec4>) -> Self {
        let at = self.constants.push(rows);
        self.number(name, at)
    }

    /// Adds declarations to `package::generated`. They may use any file's names without an import.
    pub fn code(mut self, text: &str) -> Self {
        self.generated += text;
        self
    }

    /// Adds declarations that need constants. `write` adds those and returns the text.
    pub fn code_with(mut self, write: impl FnOnce(&mut Constants) -> String) -> Self {
        let text = write(&mut self.constants);
        self.code(&text)
    }

    /// Adds users' code, which is copied unread so that its names pull in nothing.
    pub fn verbatim(mut self, text: &str) -> Self {
        self.verbatim += text;
        self
    }

    pub fn has_users_code(&self) -> bool {
        !self.verbatim.is_empty()
    }

    /// As [`ShaderVariant::link_tuned`], for code that no tuning changes.
    pub fn link(&self, roots: &[&str]) -> Result<String, Error> {
        self.link_tuned(roots, abi::Tuning::Software)
    }

    /// The WGSL of these declarations and all that they use.
    ///
    /// # Errors
    /// [`Error::Shader`] if an imported name is not declared, which is a fault in motes.
    pub fn link_tuned(&self, roots: &[&str], tuning: abi::Tuning) -> Result<String, Error> {
        let generated = Module::parse(&(tuning.wgsl() + &self.generated));
        let home = |name: &str| match self.find(&generated, name) {
            Some(_) => Some(GENERATED),
            None => HOMES.get(name).copied(),
        };
        let mut pending: Vec<_> =
            roots.iter().map(|&name| (home(name).unwrap_or(""), name)).collect();
        let (mut linked, mut text) = (BTreeSet::new(), String::new());
        while let Some((path, name)) = pending.pop() {
            if !linked.insert((path, name)) {
                continue;
            }
            let module = if path == GENERATED { Some(&generated) } else { MODULES.get(path) };
            let found = module.and_then(|module| Some((module, self.find(module, name)?)));
            let missing = || Error::Shader(format!("`package::{path}` does not declare `{name}`"));
            let (module, declaration) = found.ok_or_else(missing)?;
            let mut copied = 0;
            let is_dead =
                |branch: &&Branch| branch.terms.iter().any(|term| self.is_false(&generated, term));
            let mut dead =
                declaration.branches.iter().filter(is_dead).map(|branch| &branch.inside).peekable();
            // A last, empty range lets the branches after the last reference be left out too.
            let end = declaration.text.len()..declaration.text.len();
            for range in declaration.references.iter().chain([&end]) {
                while let Some(inside) = dead.next_if(|inside| inside.start <= range.start) {
                    text += &declaration.text[copied..inside.start.max(copied)];
                    copied = copied.max(inside.end);
                }
                if range.start < copied || range.is_empty() {
                    continue;
                }
                let word = &declaration.text[range.clone()];
                let mut imports = module.imports.iter();
                match imports.find(|import| import.alias == word && self.holds(&import.condition)) {
                    Some(import) => {
                        _ = write!(
                            text,
                            "{}{}",
                            &declaration.text[copied..range.start],
                            import.name
                        );
                        copied = range.end;
                        pending.push((&import.module, &import.name));
                    }
                    None if path == GENERATED => {
                        pending.extend(home(word).map(|path| (path, word)))
                    }
                    None => pending.extend(self.find(module, word).map(|_| (path, word))),
                }
            }
            _ = writeln!(text, "{}", &declaration.text[copied..]);
        }
        for (name, function) in &self.constants.functions {
            if text.contains(name) {
                text += function;
            }
        }
        // Only the generated code calls users' code.
        let calls_users_code = linked.iter().any(|(_, name)| name.starts_with("custom"));
        // naga lets users' code take derivatives in a branch, which a browser refuses without this directive.
        let directive = "diagnostic(off, derivative_uniformity);";
        Ok(if calls_users_code { format!("{directive}\n{text}{}", self.verbatim) } else { text })
    }

    /// Whether a term is `A`, `!A`, `A == B` or `A != B`, for constants that make it false.
    fn is_false(&self, generated: &Module, term: &[String]) -> bool {
        let value = |name: &str| {
            let declaration =
                self.find(generated, name).or_else(|| self.find(&MODULES["abi"], name))?;
            Some(declaration.text.strip_prefix("const ")?.split_once(" = ")?.1)
        };
        match term.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            [flag] => value(flag) == Some("false;"),
            ["!", flag] => value(flag) == Some("true;"),
            [a, sign @ ("=" | "!"), "=", b] => {
                value(a).zip(value(b)).is_some_and(|(a, b)| (a == b) != (sign == "="))
            }
            _ => false,
        }
    }

    fn holds(&self, condition: &FlagCondition) -> bool {
        condition.iter().all(|(flag, wanted)| self.flags.contains(&flag[..]) == *wanted)
    }

    fn find<'a>(&self, module: &'a Module, name: &str) -> Option<&'a Declaration> {
        let mut declarations = module.declarations.iter();
        declarations
            .find(|declaration| declaration.name == name && self.holds(&declaration.condition))
    }
}

/// The name and the module of every function in the files.
#[cfg(test)]
pub(crate) fn functions() -> impl Iterator<Item = (&'static str, &'static str)> {
    MODULES.iter().flat_map(|(path, module)| {
        let functions = module
            .declarations
            .iter()
            .filter(|item| item.text.contains(&format!("fn {}(", item.name)));
        functions.map(|function| (&function.name[..], *path))
    })
}
