//! Finding and decoding the files that scripts name.

mod decode;
mod generate;
mod index;
mod mesh;
mod paint;
mod recolour;
mod resources;
mod solids;

pub(crate) use decode::{ImageError, decode, is_image};
pub(crate) use generate::{generated, generated_names, stand_in};
pub(crate) use index::Index;
pub(crate) use mesh::{MESH_EXTENSIONS, decode_mesh};
pub(crate) use recolour::recolour;
pub(crate) use resources::embedded;
pub use resources::{Folders, Memory, Resources};
pub(crate) use solids::{box_corners, solid, solid_names, stand_in_surface};
