//! The npm package's WebAssembly. `js/` wraps these bindings in the package's classes, and has their documentation.

mod canvas;
mod engine;
mod handles;
mod instances;
mod loading;
mod parts;
mod reading;
mod snapshot;
mod values;
mod view;
mod world;

/// The passes that give a canvas the editor's picture.
#[path = "../../../../../src/bin/motes/framebuffer"]
#[allow(dead_code)]
mod framebuffer {
    mod bloom;
    mod fullscreen_pass;
    mod textures;

    pub use {bloom::Bloom, fullscreen_pass::FullscreenPass, textures::*};
}

fn main() {
    console_error_panic_hook::set_once();
}
