//! Describes the effect model to the viewer, by reading the declarations in `src/effect`.
//!
//! The inspector and the manual's reference tables are both made from this description, so a field
//! is declared and documented in one place. The library does not use it, and without the `viewer`
//! feature this script does nothing.

#[cfg(feature = "viewer")]
mod describe;

fn main() {
    println!("cargo::rerun-if-changed=src/effect");
    #[cfg(feature = "viewer")]
    {
        let folder = std::env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
        let code = describe::model("src/effect").to_string();
        std::fs::write(std::path::Path::new(&folder).join("model.rs"), code)
            .expect("OUT_DIR is writable");
    }
}
