//! Scripts: one brace grammar, and a vocabulary for each of `.particle`, `.pu` and `.material`.
//!
//! Text is cut into tokens (`lexer`) and built into a tree (`parser`). Each system's bases and
//! variables are expanded (`resolve`), and a vocabulary reads the result through a `Block`.

mod block;
mod common;
mod lexer;
mod line;
pub(crate) mod material;
mod number;
mod parser;
pub(crate) mod particle;
mod resolve;
pub(crate) mod universe;

pub(crate) use parser::{Format, Kind, Node, Object, Script};
pub(crate) use resolve::Scope;

use crate::effect::{Material, Mesh, Recolour, Texture};
use crate::formats::{report::Report, source::Word};

/// Finds what a script names. Whatever goes wrong is reported against the name.
pub(crate) trait Assets {
    /// The material, or a stand-in. `None` asks for the default one.
    fn material(&self, name: Option<&Word>, report: &Report) -> Material;

    /// The mesh, or a stand-in.
    fn mesh(&self, name: &Word, report: &Report) -> Mesh;

    /// The `system` or the `alias` with this name in any `.pu` or `.pua` file, with its bases and
    /// variables expanded.
    fn definition(&self, class: &str, name: &Word, report: &Report) -> Option<Node>;

    /// It has no image if it is built in, or none was found. `name` differs from the word's text for the frames of an
    /// animation.
    fn texture(
        &self,
        name: &str,
        recolour: Option<Recolour>,
        word: &Word,
        report: &Report,
    ) -> Texture;
}
