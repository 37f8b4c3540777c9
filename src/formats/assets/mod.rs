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

pub(crate) use decode::{ImageError, decode, is_image};
pub(crate) use encoding::Conversion;
pub(crate) use generate::{fill_missing_images, generated, generated_names};
pub(crate) use index::FileIndex;
pub(crate) use mesh::{MESH_EXTENSIONS, MeshDetail, decode_mesh};
pub(crate) use ply::decode_ply;
pub(crate) use recolour::recolour;
pub(crate) use resources::embedded;
pub use resources::{Folders, Memory, Resources};
pub(crate) use solids::{box_corners, builtin_mesh, builtin_mesh_names, placeholder_surface};
pub(crate) use volume::{VOLUME_EXTENSIONS, builtin_distances, decode_volume};
