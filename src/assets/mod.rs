//! Finding and decoding the files that scripts name.

mod decode;
mod generate;
mod index;
pub(crate) mod recolour;
mod resources;

pub(crate) use decode::{ImageError, decode};
pub(crate) use generate::{generated, soft_disc};
pub(crate) use index::Index;
pub use resources::{Folders, Memory, Resources};
