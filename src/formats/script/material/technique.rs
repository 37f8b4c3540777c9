//! Chooses which of a material's techniques is drawn.

use super::PROGRAMS;
use crate::formats::script::SyntaxNode;
use crate::formats::source::Word;

/// Ogre takes the default scheme, or else the first that is named. Within the scheme it takes the first technique
/// that the hardware supports, at the nearest level of detail. Shaders and rules that ask for one make of GPU count as
/// unsupported, unless the scheme has nothing else.
pub(super) fn choose(techniques: Vec<&SyntaxNode>) -> Option<&SyntaxNode> {
    let first_scheme = scheme(techniques.first()?);
    techniques.into_iter().min_by_key(|&technique| {
        let level = values(technique, "lod_index").last().and_then(|word| word.text().parse().ok());
        let mut rules =
            values(technique, "gpu_vendor_rule").chain(values(technique, "gpu_device_rule"));
        let scheme = scheme(technique);
        (
            (scheme.is_some(), scheme != first_scheme),
            (has_program(technique), rules.any(|word| word.is("include"))),
            level.unwrap_or(0u32),
        )
    })
}

/// The technique's scheme, unless that is the default.
fn scheme(technique: &SyntaxNode) -> Option<&str> {
    values(technique, "scheme").last().filter(|word| !word.is("Default")).map(Word::text)
}

/// The first value of each attribute with this keyword.
fn values<'a>(technique: &'a SyntaxNode, keyword: &'static str) -> impl Iterator<Item = &'a Word> {
    let lines = technique.children.iter().flatten().filter(move |node| node.keyword.is(keyword));
    lines.filter_map(|node| node.values.first())
}

fn has_program(technique: &SyntaxNode) -> bool {
    let passes = technique.children.iter().flatten();
    let mut contents = passes.flat_map(|pass| pass.children.iter().flatten());
    contents.any(|node| PROGRAMS.iter().any(|key| node.keyword.is(key)))
}
