//! Finding and decoding the files that scripts name.

mod archive;
mod billow;
mod dds;
mod decode;
mod encoding;
mod generate;
mod index;
mod mesh;
mod patterns;
mod ply;
mod recolour;
mod resources;
mod solids;
mod tiles;
mod volume;

pub(crate) use decode::{DECODE_OTHER_IMAGE, ImageError, decode, is_image};
pub(crate) use encoding::{Conversion, FROM_PROFILE};
pub(crate) use generate::{fill_missing_images, generated, generated_names};
pub(crate) use index::FileIndex;
pub(crate) use mesh::{DECODE_MESH, MESH_EXTENSIONS, MeshDetail};
pub(crate) use ply::DECODE_PLY;
pub(crate) use recolour::recolour;
pub(crate) use resources::embedded;
pub use resources::{Folders, Memory, Resources};
pub(crate) use solids::{
    DECODE_FIGURE, box_corners, builtin_mesh, builtin_mesh_names, placeholder_surface,
};
pub(crate) use volume::{DECODE_VOLUME, VOLUME_EXTENSIONS, builtin_distances};
