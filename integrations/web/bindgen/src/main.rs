//! Writes a WebAssembly module's JavaScript bindings: `motes-bindgen MODULE.wasm FOLDER [--split]`.
//!
//! The `wasm-bindgen` command does the same, but must be installed in exactly the version that the module was built with.
//! Here the lock file sees to that. With `--split`, each part that is downloaded on demand gets a module of its own.

use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};
use wasm_bindgen_cli_support::Bindgen;
use wasm_split_cli_support::{Options, transform};

/// The script that instantiates the parts.
const LOADER: &str = "./parts.js";

fn main() -> Result<()> {
    match &Vec::from_iter(std::env::args_os().map(PathBuf::from))[..] {
        [_, module, folder] => bind(module, folder, false),
        [_, module, folder, flag] if flag.as_os_str() == "--split" => {
            let main = split(module, folder)?;
            bind(&main, folder, true)?;
            Ok(fs::remove_file(main)?)
        }
        _ => bail!("usage: motes-bindgen MODULE.wasm FOLDER [--split]"),
    }
}

/// Writes the parts and their loader, and returns the path of the rest of the module.
fn split(module: &Path, folder: &Path) -> Result<PathBuf> {
    let (bytes, main) = (fs::read(module)?, folder.join("runtime.wasm"));
    let mut options = Options::new(&bytes);
    (options.output_dir, options.main_out_path) = (folder, &main);
    (options.link_name, options.main_module) = (LOADER, "./runtime.js");
    let parts = transform(options).map_err(|error| anyhow!("{error:?}"))?.split_modules;

    // The package's own `fetch` follows the option `wasmUrl`, and keeps the reason for a failure.
    let import = "import { fetchPart as fetch } from '../parts.js';\n";
    let mut loader = import.to_owned() + &fs::read_to_string(folder.join(LOADER))?;
    // A part of another build would corrupt the memory, so each name has the build's hash.
    let build = BuildHasherDefault::<DefaultHasher>::new().hash_one(&bytes) as u32;
    for part in parts {
        let stem = part.file_stem().unwrap_or_default().display();
        let (name, url) = (format!("{stem}.{build:08x}.wasm"), |name: &str| {
            format!(r#"new URL("./{name}", import.meta.url)"#)
        });
        let old_url = url(&format!("{stem}.wasm"));
        ensure!(loader.contains(&old_url), "the loader does not fetch {old_url}");
        loader = loader.replace(&old_url, &format!("{}, {name:?}", url(&name)));
        // Writing a part again drops its functions' names, and the padding of its indices.
        let mut config = walrus::ModuleConfig::new();
        config.generate_name_section(false).parse_file(&part)?.emit_wasm_file(folder.join(name))?;
        fs::remove_file(&part)?;
    }
    fs::write(folder.join(LOADER), loader)?;
    Ok(main)
}

/// The parts of a split module import its table and its stack pointer, so those stay exported.
fn bind(module: &Path, folder: &Path, is_split: bool) -> Result<()> {
    Bindgen::new()
        .input_path(module)
        .web(true)?
        .typescript(true)
        .omit_default_module_path(true)
        .keep_lld_exports(is_split)
        .remove_name_section(true)
        .generate(folder)
}
