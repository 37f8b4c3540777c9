//! Reads the triangles of glTF, OBJ and Ogre mesh files.

mod array;
mod builder;
mod gltf;
mod obj;
mod ogre;

use std::path::Path;

pub(super) use array::{ComponentType, StridedArray};

use crate::Error;
use crate::effect::Surface;
use crate::on_demand::{CodePart, OnDemand};

pub(crate) const MESH_EXTENSIONS: [&str; 4] = ["glb", "gltf", "obj", "mesh"];

/// How much of a glTF file is read.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum MeshDetail {
    /// Only the triangles in their default pose. A broken image or animation then does no harm.
    Shape,
    /// Also the colours, the base colour textures, the joints and the animations.
    Full,
}

/// Reads a file that a mesh refers to, such as a glTF buffer.
type ReadSibling<'a> = &'a dyn Fn(&str) -> Result<Vec<u8>, String>;
type MeshDecoder = fn(&Path, &[u8], MeshDetail, ReadSibling) -> Result<Surface, String>;

pub(crate) const DECODE_MESH: OnDemand<MeshDecoder> =
    OnDemand::new(CodePart::Meshes, "mesh", decode_mesh);

/// An error is one short line.
pub(super) fn decode_mesh(
    path: &Path,
    bytes: &[u8],
    detail: MeshDetail,
    sibling: ReadSibling,
) -> Result<Surface, String> {
    let builder = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("obj") => obj::read(bytes),
        Some("mesh") => ogre::read(bytes),
        _ => gltf::read(bytes, detail, sibling),
    };
    builder?.finish()
}

impl Surface {
    /// Reads the triangles of a glTF, OBJ or Ogre mesh file, whose name is `path`. `sibling` reads a file that it refers to,
    /// such as a glTF buffer.
    ///
    /// # Errors
    /// [`Error::InvalidMesh`].
    pub fn decode(
        path: &Path,
        bytes: &[u8],
        sibling: impl Fn(&str) -> std::io::Result<Vec<u8>>,
    ) -> Result<Self, Error> {
        let sibling = |name: &str| {
            sibling(name).map_err(|error| format!("cannot read `{name:.80}`: {error}"))
        };
        decode_mesh(path, bytes, MeshDetail::Shape, &sibling).map_err(Error::InvalidMesh)
    }
}
