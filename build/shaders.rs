//! Lists the files of `shaders/` for `src/wgsl`, so that a new shader needs no registering.

use std::path::Path;

/// A Rust slice with the module path and the code of each WGSL file under `folder`.
pub fn list(folder: &Path) -> Result<String, Box<dyn std::error::Error>> {
    let mut rows = String::new();
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| extension == "wgsl") {
            let stem = path.strip_prefix(folder)?.with_extension("");
            let module: Vec<_> = stem.iter().map(|part| part.to_string_lossy()).collect();
            let code = without_comments(&std::fs::read_to_string(&path)?);
            rows += &format!("({:?}, {code:?}),\n", module.join("::"));
        }
    }
    Ok(format!("&[{rows}]"))
}

/// Comments and indentation are a quarter of the shaders, and a web page would download them. WGSL has no strings, so
/// `//` always starts a comment.
fn without_comments(text: &str) -> String {
    let lines = text.lines().map(|line| line.split("//").next().unwrap_or_default().trim());
    lines.filter(|line| !line.is_empty()).flat_map(|line| [line, "\n"]).collect()
}
