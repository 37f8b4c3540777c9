//! Writes a WebAssembly module's JavaScript bindings: `motes-bindgen MODULE.wasm FOLDER`.
//!
//! The `wasm-bindgen` command does the same, but must be installed in exactly the version that the module was built with.
//! Here the lock file sees to that.

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let [_, module, folder] = &Vec::from_iter(std::env::args_os())[..] else {
        bail!("usage: motes-bindgen MODULE.wasm FOLDER");
    };
    Bindgen::new()
        .input_path(module)
        .web(true)?
        .typescript(true)
        .omit_default_module_path(true)
        .remove_name_section(true)
        .generate(folder)
}
