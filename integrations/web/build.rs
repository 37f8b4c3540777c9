//! Describes the effect model for the editor's inspector, as the root package's build script does.

#[path = "../../build/describe.rs"]
mod describe;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=../../src/effect");
    let out = std::path::PathBuf::from(std::env::var("OUT_DIR")?);
    Ok(std::fs::write(out.join("model.rs"), describe::model("../../src/effect").to_string())?)
}
