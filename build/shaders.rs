//! Lists the files of `shaders/` for `src/wgsl`, so that a new shader needs no registering.

use std::path::Path;

/// A Rust slice with the module path and the text of each WGSL file under `folder`.
pub fn list(folder: &Path) -> Result<String, Box<dyn std::error::Error>> {
    let mut rows = String::new();
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| extension == "wgsl") {
            let stem = path.strip_prefix(folder)?.with_extension("");
            let module: Vec<_> = stem.iter().map(|part| part.to_string_lossy()).collect();
            rows += &format!("({:?}, include_str!({path:?})),\n", module.join("::"));
        }
    }
    Ok(format!("&[{rows}]"))
}
