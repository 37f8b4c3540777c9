//! Reads the triangles of glTF, OBJ and Ogre mesh files. Their materials are not used.

mod array;
mod builder;
mod gltf;
mod obj;
mod ogre;

use std::path::Path;

use crate::effect::Surface;

pub(crate) const MESH_EXTENSIONS: [&str; 4] = ["glb", "gltf", "obj", "mesh"];

/// `sibling` reads a file that the mesh refers to, such as a glTF buffer. An error is one short line.
pub(crate) fn decode_mesh(
    path: &Path,
    bytes: &[u8],
    sibling: impl Fn(&str) -> Result<Vec<u8>, String>,
) -> Result<Surface, String> {
    let builder = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("obj") => obj::read(bytes),
        Some("mesh") => ogre::read(bytes),
        _ => gltf::read(bytes, &sibling),
    };
    builder?.finish()
}
