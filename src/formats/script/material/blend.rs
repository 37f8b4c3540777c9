//! `scene_blend` and its relatives.

use crate::effect::BlendFactor::{self, *};
use crate::effect::{Blend, BlendOperation};
use crate::formats::script::{block::Block, line::Line};

const SHORT_FORMS: [(&str, Blend); 5] = [
    ("add", Blend::new(One, One)),
    ("alpha_blend", Blend::ALPHA),
    ("modulate", Blend::new(TargetColour, Zero)),
    ("colour_blend", Blend::new(SourceColour, OneMinusSourceColour)),
    ("replace", Blend::REPLACE),
];

const FACTORS: [(&str, BlendFactor); 10] = [
    ("one", One),
    ("zero", Zero),
    ("src_colour", SourceColour),
    ("src_alpha", SourceAlpha),
    ("dest_colour", TargetColour),
    ("dest_alpha", TargetAlpha),
    ("one_minus_src_colour", OneMinusSourceColour),
    ("one_minus_src_alpha", OneMinusSourceAlpha),
    ("one_minus_dest_colour", OneMinusTargetColour),
    ("one_minus_dest_alpha", OneMinusTargetAlpha),
];

const OPERATIONS: [(&str, BlendOperation); 5] = [
    ("add", BlendOperation::Add),
    ("subtract", BlendOperation::Subtract),
    ("reverse_subtract", BlendOperation::ReverseSubtract),
    ("min", BlendOperation::Min),
    ("max", BlendOperation::Max),
];

/// Reads a pass's blend modes for colour and for alpha.
pub(super) fn read(pass: &Block) -> [Blend; 2] {
    let blends = pass.get(&["scene_blend", "separate_scene_blend"], |line| both(line, factors));
    let keys = ["scene_blend_op", "separate_scene_blend_op"];
    let operations = pass.get(&keys, |line| both(line, |half| half.choice(&OPERATIONS)));
    let blends = blends.unwrap_or([Blend::REPLACE; 2]);
    let operations = operations.unwrap_or([BlendOperation::Add; 2]);
    [0, 1].map(|index| Blend { operation: operations[index], ..blends[index] })
}

/// A `separate_` attribute has the colour's values and then as many for alpha.
fn both<T: Copy>(line: Line, read: impl Fn(Line) -> Option<T>) -> Option<[T; 2]> {
    let count = line.values.len();
    match count {
        _ if !line.key.starts_with("separate_") => read(line).map(|same| [same; 2]),
        2 | 4 => Some([read(line.only(0..count / 2)?)?, read(line.only(count / 2..count)?)?]),
        _ => line.reject(line.keyword, "expected as many values for alpha as for colour"),
    }
}

fn factors(line: Line) -> Option<Blend> {
    let is_short = SHORT_FORMS.iter().any(|(name, _)| *name == line.values[0].key());
    match line.only(1..usize::MAX).filter(|_| !is_short) {
        Some(target) => {
            Some(Blend::new(line.only(0..1)?.choice(&FACTORS)?, target.choice(&FACTORS)?))
        }
        None => line.choice(&SHORT_FORMS),
    }
}
