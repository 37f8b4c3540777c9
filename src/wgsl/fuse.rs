//! Fuses several kernels into one, in which each workgroup runs the kernel of its own pool.
//!
//! The kernels have declarations of the same names, such as `stored_step`. Those that are the same, with all that they use,
//! are kept once. The others are numbered.

use std::collections::HashMap;
use std::fmt::Write;

use super::ShaderVariant;
use super::module::{Declaration, Module};
use crate::abi::Tuning;
use crate::error::Error;

/// The function of `shaders/sim/merged.wgsl` that says which kernel a workgroup runs.
const FUSED_INDEX: &str = "fused_index";

/// Links the merged variants in `shaders` into one kernel. Their entry point must take the workgroup's index and then
/// the thread's, as `group` and `lane`.
pub(crate) fn fuse<'a>(
    shaders: impl IntoIterator<Item = &'a ShaderVariant>,
    entry_point: &str,
    tuning: Tuning,
) -> Result<String, Error> {
    let (mut fused, mut header, mut cases) = (Fused::default(), String::new(), String::new());
    for (case, shader) in shaders.into_iter().enumerate() {
        let module = Module::parse(&shader.link_tuned(&[entry_point, FUSED_INDEX], tuning)?);
        let mut kernel = KernelCopy { module: &module, names: HashMap::new(), fused: &mut fused };
        kernel.copy(FUSED_INDEX);
        let entry =
            kernel.find(entry_point).map(|entry| kernel.copy_references(entry, entry_point));
        if let Some((start, body)) = entry.as_ref().and_then(|text| text.split_once('{')) {
            header = start.into();
            _ = writeln!(fused.text, "fn kernel_{case}(group: vec3u, lane: u32) {{{body}");
            _ = writeln!(cases, "case {case}u: {{ kernel_{case}(group, lane); }}");
        }
    }
    let switch = format!("switch {FUSED_INDEX}(group) {{\n{cases}default: {{}}\n}}");
    Ok(format!("{}{header}{{\n{switch}\n}}\n", fused.text))
}

#[derive(Default)]
struct Fused {
    text: String,
    /// For each name, the different declarations that it has had.
    versions: HashMap<String, Vec<String>>,
}

/// Copies one kernel's declarations to the fused text.
struct KernelCopy<'a> {
    module: &'a Module,
    /// The new name of each declaration that has been copied.
    names: HashMap<&'a str, String>,
    fused: &'a mut Fused,
}

impl<'a> KernelCopy<'a> {
    fn find(&self, name: &str) -> Option<&'a Declaration> {
        self.module.declarations.iter().find(|declaration| declaration.name == name)
    }

    /// Copies the declaration of `name` and all that it uses, and returns its new name. A built-in name stays as it is.
    fn copy(&mut self, name: &'a str) -> String {
        if let Some(known) = self.names.get(name) {
            return known.clone();
        }
        let mut new_name = name.to_owned();
        if let Some(declaration) = self.find(name) {
            let text = self.copy_references(declaration, name);
            let versions = self.fused.versions.entry(name.into()).or_default();
            let nth = versions.iter().position(|known| *known == text).unwrap_or(versions.len());
            if nth > 0 {
                new_name = format!("{name}_version_{nth}");
            }
            if nth == versions.len() {
                versions.push(text);
                let renamed = self.copy_references(declaration, &new_name);
                _ = writeln!(self.fused.text, "{renamed}");
            }
        }
        self.names.insert(name, new_name.clone());
        new_name
    }

    /// Copies all that a declaration uses. Returns its text with their new names, and with `own_name` as its own.
    fn copy_references(&mut self, declaration: &'a Declaration, own_name: &str) -> String {
        let mut words: Vec<_> =
            declaration.references.iter().chain([&declaration.name_at]).collect();
        words.sort_unstable_by_key(|range| range.start);
        let (mut text, mut copied) = (String::new(), 0);
        for range in words {
            text += &declaration.text[copied..range.start];
            match *range == declaration.name_at {
                true => text += own_name,
                false => text += &self.copy(&declaration.text[range.clone()]),
            }
            copied = range.end;
        }
        text + &declaration.text[copied..]
    }
}
