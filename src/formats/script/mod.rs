//! Reads `.particle`, `.pu` and `.material` scripts, which share one grammar of braces.
//!
//! `lexer` cuts the text into tokens, `parser` builds a tree, and `resolve` expands inheritance and variables.
//! `particle`, `universe` and `material` then read their keywords from the result through a `Block`.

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

pub(crate) use parser::{Format, Object, ObjectKind, Script, SyntaxNode};
pub(crate) use resolve::ImportScope;

use crate::effect::{Material, Mesh, Recolour, Texture};
use crate::formats::{report::Report, source::Word};

/// Loads what a script refers to. Problems are reported at the word that names it.
pub(crate) trait Assets {
    /// The material, or a placeholder if it is missing. `None` asks for the default material.
    fn material(&self, name: Option<&Word>, report: &Report) -> Material;

    /// The mesh, or a placeholder if it is missing.
    fn mesh(&self, name: &Word, report: &Report) -> Mesh;

    /// The `system` or the `alias` with this name in any particle script, with its bases and variables
    /// expanded.
    fn definition(&self, class: &str, name: &Word, report: &Report) -> Option<SyntaxNode>;

    /// The texture, which has no image if it is built in or missing. `name` differs from `word`'s text for the
    /// numbered frames of an animation.
    fn texture(
        &self,
        name: &str,
        recolour: Option<Recolour>,
        word: &Word,
        report: &Report,
    ) -> Texture;
}
