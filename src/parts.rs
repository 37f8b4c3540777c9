//! Lets a web page download the larger parts of motes only when an effect needs them.
//!
//! With the feature `on-demand`, nothing refers to a [`CodePart`]'s code but its `link_…` function. A tool such as `wasm-split`
//! can then move each part to a WebAssembly module of its own, as the npm package does. After any call that loads or adds
//! something, call [`take_missing`]. If that gives any parts, discard the call's result, link those parts, and call again.
//! Open a [`Library`](crate::Library) anew first, since it remembers what it could not read. [`AsyncFiles`](crate::AsyncFiles) does that itself.
//!
//! Only a final program should turn the feature on, because all other users of motes in that program must then do the same.

pub use crate::on_demand::CodePart;
use crate::{effect, formats, library, on_demand, ops, render};

/// Returns the parts that were needed since the last call, and were not linked.
pub fn take_missing() -> Vec<CodePart> {
    std::mem::take(&mut on_demand::linked_parts().missing).into_iter().collect()
}

/// Links [`CodePart::Scripts`].
pub fn link_scripts() {
    formats::cache::PARSE_SCRIPT.link();
    library::LOAD_SYSTEM.link();
}

/// Links [`CodePart::Images`].
pub fn link_images() {
    formats::assets::DECODE_OTHER_IMAGE.link();
    formats::assets::FROM_PROFILE.link();
    render::COMPRESS_MIPMAPS.link();
}

/// Links [`CodePart::Meshes`].
pub fn link_meshes() {
    formats::assets::DECODE_MESH.link();
    formats::assets::DECODE_FIGURE.link();
    formats::assets::DECODE_VOLUME.link();
    formats::assets::DECODE_PLY.link();
}

/// Links [`CodePart::Wgsl`].
pub fn link_wgsl() {
    ops::COMPILE_EXPRESSION.link();
    ops::LOWER_CUSTOM.link();
    ops::LINK_FRAGMENT.link();
    ops::IS_FIELD_NAME.link();
}

/// Links [`CodePart::OldFiles`].
pub fn link_old_files() {
    effect::FROM_FORMAT_1.link();
    formats::source::DECODE_TEXT.link();
}
