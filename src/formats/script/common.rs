//! Attributes that `.particle` and `.pu` scripts share.

use glam::{Vec2, vec2};

use super::block::Block;
use crate::effect::{Billboard, Facing, Sorting, Spinning, Stepping};
use crate::limits;

const FACINGS: [(&str, Facing); 6] = [
    ("point", Facing::Camera),
    ("oriented_common", Facing::AlongDirection),
    ("oriented_self", Facing::AlongVelocity),
    ("perpendicular_common", Facing::AcrossDirection),
    ("perpendicular_self", Facing::AcrossVelocity),
    // Only Particle Universe has this one.
    ("oriented_shape", Facing::AlongOrientation),
];

const ORIGINS: [(&str, Vec2); 9] = [
    ("top_left", vec2(0.0, 0.0)),
    ("top_center", vec2(0.5, 0.0)),
    ("top_right", vec2(1.0, 0.0)),
    ("center_left", vec2(0.0, 0.5)),
    ("center", vec2(0.5, 0.5)),
    ("center_right", vec2(1.0, 0.5)),
    ("bottom_left", vec2(0.0, 1.0)),
    ("bottom_center", vec2(0.5, 1.0)),
    ("bottom_right", vec2(1.0, 1.0)),
];

const SPINNINGS: [(&str, Spinning); 2] =
    [("texcoord", Spinning::Texture), ("vertex", Spinning::Quad)];

/// With `lenient`, an unknown word leaves the default, as in Particle Universe. Ogre refuses it.
pub(super) fn billboard(block: &Block, sorted: bool, lenient: bool) -> Billboard {
    fn choice<T: Copy>(
        block: &Block,
        key: &'static str,
        of: &[(&str, T)],
        lenient: bool,
    ) -> Option<T> {
        block.get(&[key], |line| if lenient { line.lenient() } else { line }.choice(of))
    }
    let default = Billboard::default();
    let facings = &FACINGS[..FACINGS.len() - usize::from(!lenient)];
    let facing = choice(block, "billboard_type", facings, lenient).unwrap_or_default();
    let accurate_facing = block.flag("accurate_facing").unwrap_or(false);
    let across = matches!(facing, Facing::AcrossDirection | Facing::AcrossVelocity);
    Billboard {
        facing,
        accurate_facing,
        origin: choice(block, "billboard_origin", &ORIGINS, lenient).unwrap_or(default.origin),
        spinning: choice(block, "billboard_rotation_type", &SPINNINGS, lenient)
            .unwrap_or(Spinning::Texture),
        direction: block.vector("common_direction").map_or(default.direction, Into::into),
        up: block.vector("common_up_vector").map_or(default.up, Into::into),
        points: block.flag("point_rendering").unwrap_or(false),
        sorting: match sorted {
            false => Sorting::None,
            true if accurate_facing || across => Sorting::Distance,
            true => Sorting::Depth,
        },
        ..default
    }
}

pub(super) fn stepping(system: &Block) -> Stepping {
    let stepping = system.get(&["iteration_interval"], |line| match line.number()? {
        ..=0.0 => Some(Stepping::Standard),
        _ => line.number_in(limits::SHORTEST_STEP..=limits::LONGEST_STEP).map(Stepping::Fixed),
    });
    stepping.unwrap_or_default()
}

pub(super) fn sleeps_after(system: &Block) -> Option<f32> {
    system.number("nonvisible_update_timeout").filter(|seconds| *seconds > 0.0)
}
