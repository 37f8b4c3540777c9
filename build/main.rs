//! Lists the shaders for the library, and describes the effect model for the viewer.
//!
//! The inspector and the manual's reference tables are both made from that description, which is read from the
//! declarations in `src/effect`. A field is therefore declared and documented in one place.

use std::path::PathBuf;
use std::{env, fs};

#[cfg(feature = "viewer")]
mod describe;
mod shaders;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=shaders");
    println!("cargo::rerun-if-changed=src/effect");
    let (root, out) =
        (PathBuf::from(env::var("CARGO_MANIFEST_DIR")?), PathBuf::from(env::var("OUT_DIR")?));
    fs::write(out.join("shaders.rs"), shaders::list(&root.join("shaders"))?)?;
    #[cfg(feature = "viewer")]
    fs::write(out.join("model.rs"), describe::model("src/effect").to_string())?;
    Ok(())
}
