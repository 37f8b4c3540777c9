//! Finds the variables that a kernel binds, and the width of its workgroups.

use std::collections::HashMap;

use crate::error::Error;
use crate::ops::validator;

/// Parses and validates WGSL, allowing no more than core WebGPU does.
pub(crate) fn analyse(source: &str) -> Result<(naga::Module, naga::valid::ModuleInfo), Error> {
    let module = naga::front::wgsl::parse_str(source)
        .map_err(|error| Error::Shader(error.emit_to_string(source)))?;
    let info = validator()
        .validate(&module)
        .map_err(|error| Error::Shader(error.emit_to_string(source)))?;
    Ok((module, info))
}

/// A variable in bind group 0.
pub(crate) struct ShaderBinding {
    pub number: u32,
    /// The least size of its buffer. It is `None` for a texture or a sampler, and in a browser.
    pub min_bytes: Option<u32>,
}

#[derive(Default)]
pub(crate) struct ShaderInterface {
    /// The variables that the entry point uses, by name.
    pub bindings: HashMap<String, ShaderBinding>,
    pub workgroup_size: u32,
}

impl ShaderInterface {
    /// A pipeline's layout has the variables that its shader uses. wgpu asks naga which those are. A browser takes all that the
    /// entry point reaches, and the linker has left only those, so a page needs no naga for this.
    pub fn new(source: &str) -> Result<Self, Error> {
        if cfg!(target_arch = "wasm32") {
            Ok(Self::declared(source))
        } else {
            Self::analysed(source)
        }
    }

    pub fn analysed(source: &str) -> Result<Self, Error> {
        let (module, info) = analyse(source)?;
        let Some(entry) = module.entry_points.first() else { return Ok(Self::default()) };
        let used = module.global_variables.iter().filter_map(|(handle, variable)| {
            let binding = variable.binding.as_ref().filter(|binding| binding.group == 0)?;
            let is_used = !info.get_entry_point(0)[handle].is_empty();
            let is_buffer = variable.space != naga::AddressSpace::Handle;
            let min_bytes =
                is_buffer.then(|| module.types[variable.ty].inner.size(module.to_ctx()));
            let binding = ShaderBinding { number: binding.binding, min_bytes };
            Some((variable.name.clone().filter(|_| is_used)?, binding))
        });
        Ok(Self { bindings: used.collect(), workgroup_size: entry.workgroup_size[0] })
    }

    /// Reads linked WGSL, which declares only what its entry point reaches.
    pub fn declared(source: &str) -> Self {
        let bindings = source.split("@group(0) @binding(").skip(1).filter_map(|rest| {
            let (number, rest) = rest.split_once(')')?;
            let name = rest.split_once(':')?.0.rsplit(' ').next()?;
            Some((name.into(), ShaderBinding { number: number.parse().ok()?, min_bytes: None }))
        });
        let word_after =
            |opening: &str| source.split_once(opening)?.1.split([')', ',', ';']).next();
        let width = word_after("@workgroup_size(").and_then(|width| {
            let number = word_after(&format!("const {width} = ")).unwrap_or(width);
            number.trim_end_matches('u').parse().ok()
        });
        Self { bindings: bindings.collect(), workgroup_size: width.unwrap_or_default() }
    }
}
