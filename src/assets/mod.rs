//! Finding and decoding the files that scripts name.

mod decode;
mod generate;
mod index;
mod paint;
mod recolour;
mod resources;

pub(crate) use decode::{ImageError, decode};
pub(crate) use generate::{generated, generated_names, stand_in};
pub(crate) use index::Index;
pub(crate) use recolour::recolour;
pub(crate) use resources::embedded;
pub use resources::{Folders, Memory, Resources};
