//! `.particle` affectors.

use glam::{Vec3, Vec4, vec3, vec4};

use crate::effect::{Affector, Clock, Gradient, Image, Playback, Shrink, Size, Value};
use crate::formats::assets::generated;
use crate::formats::script::{Assets, SyntaxNode, block::Block, line::Line};

const TYPES: [&str; 10] = [
    "LinearForce",
    "ColourFader",
    "ColourFader2",
    "ColourInterpolator",
    "ColourImage",
    "Scaler",
    "Rotator",
    "DeflectorPlane",
    "DirectionRandomiser",
    "TextureAnimator",
];

/// `cells` is the number of cells in the system's texture sheet.
pub(super) fn read(
    system: &Block,
    node: &SyntaxNode,
    cells: u32,
    assets: &dyn Assets,
) -> Option<Affector> {
    // `Word::key` handles `color`. This is the only other American spelling of a type.
    let american = node.values.first().is_some_and(|word| word.is("DirectionRandomizer"));
    let kind = if american { "DirectionRandomiser" } else { system.type_of(node, &TYPES)? };
    system.inner(node, |block| affector(block, kind, cells, assets))
}

fn affector(block: &Block, kind: &str, cells: u32, assets: &dyn Assets) -> Option<Affector> {
    let number = |key, default| block.number(key).unwrap_or(default);
    let rates = |keys: [_; 4]| Vec4::from(keys.map(|key| number(key, 0.0))).into();
    let degrees = |start, end| Value::between(number(start, 0.0), number(end, 0.0));
    Some(match kind {
        "LinearForce" => linear_force(block),
        "ColourFader" => {
            Affector::Fade { rate: rates(["red", "green", "blue", "alpha"]), late: None }
        }
        "ColourFader2" => Affector::Fade {
            rate: rates(["red1", "green1", "blue1", "alpha1"]),
            late: Some((number("state_change", 1.0), rates(["red2", "green2", "blue2", "alpha2"]))),
        },
        "ColourInterpolator" => over_life(interpolator_keys(stages(block))),
        "ColourImage" => colour_image(block, assets)?,
        "Scaler" => {
            let [min, max] = block.get(&["scale_range"], Line::numbers).unwrap_or([1.0; 2]);
            Affector::Grow {
                rate: Size::Both(number("rate", 0.0).into()),
                strength: 1.0.into(),
                birth_factor: Value::between(min, max),
                shrink: Shrink::ToZero,
            }
        }
        "Rotator" => Affector::Rotate {
            angle: Some(degrees("rotation_range_start", "rotation_range_end")),
            speed: degrees("rotation_speed_range_start", "rotation_speed_range_end"),
            own_speed: true,
        },
        "DeflectorPlane" => Affector::Deflect {
            point: block.vector("plane_point").unwrap_or_default().into(),
            normal: block.vector("plane_normal").unwrap_or(Vec3::Y).into(),
            bounce: number("bounce", 1.0).into(),
        },
        "DirectionRandomiser" => Affector::Jitter {
            randomness: number("randomness", 1.0).into(),
            chance: number("scope", 1.0).into(),
            keep_speed: block.flag("keep_velocity").unwrap_or(false),
        },
        _ => texture_animator(block, cells)?,
    })
}

fn linear_force(block: &Block) -> Affector {
    let force = block.vector("force_vector").unwrap_or(vec3(0.0, -100.0, 0.0));
    let averages = |line: Line| line.lenient().choice(&[("add", false), ("average", true)]);
    match block.get(&["force_application"], averages) {
        Some(true) => Affector::Average { velocity: force.into() },
        _ => Affector::accelerate(force),
    }
}

fn over_life(keys: Vec<(f32, Vec4)>) -> Affector {
    Affector::SetColour(Gradient { clock: Clock::Life, keys })
}

/// The time and colour of all six stages. Those that the script leaves out have Ogre's defaults.
fn stages(block: &Block) -> [(f32, Vec4); 6] {
    let times = ["time0", "time1", "time2", "time3", "time4", "time5"];
    let colours = ["colour0", "colour1", "colour2", "colour3", "colour4", "colour5"];
    std::array::from_fn(|stage| {
        let colour = block.colour(colours[stage]).unwrap_or(vec4(0.5, 0.5, 0.5, 0.0));
        (block.number(times[stage]).unwrap_or(1.0), colour.saturate())
    })
}

/// Ogre does not sort its stages. It takes the first colour up to the first time, the last from
/// the last time on, and otherwise the first pair that brackets the age. These keys do the same.
fn interpolator_keys(stages: [(f32, Vec4); 6]) -> Vec<(f32, Vec4)> {
    let [(first_time, first), .., (last_time, last)] = stages;
    let mut keys = vec![(first_time, first)];
    // The first colour wins at its own time, so a jump from it comes just after.
    let just_after = |time: f32| time.next_up().max(time + 1e-7);
    let mut reached = first_time;
    for pair in stages.windows(2) {
        let ((start, from), (end, to)) = (pair[0], pair[1]);
        let until = end.min(last_time);
        if until > reached {
            let colour_at = |time: f32| from.lerp(to, (time - start) / (end - start));
            let jumps = reached == first_time && colour_at(reached) != first;
            keys.push((if jumps { just_after(reached) } else { reached }, colour_at(reached)));
            keys.push((until, colour_at(until)));
            reached = until;
        }
    }
    keys.push((if reached == first_time { just_after(reached) } else { reached }, last));
    keys.dedup();
    keys
}

fn colour_image(block: &Block, assets: &dyn Assets) -> Option<Affector> {
    let Some(name) = block.get(&["image"], Line::text) else {
        block.report.warn(&block.node.keyword, "this affector names no `image`, and is ignored");
        return None;
    };
    let texture = assets.texture(&name.name(), None, &name, block.report);
    Some(over_life(top_row(&*texture.image.or_else(|| generated(&texture.name))?)))
}

/// A gradient with a key for each pixel of the top row. Wide images are sampled, to limit the size of the
/// constants.
fn top_row(image: &Image) -> Vec<(f32, Vec4)> {
    const MOST: usize = 512;
    let last = image.size()[0] as usize - 1;
    let spans = last.clamp(1, MOST - 1);
    let key = |index: usize| {
        let pixel = &image.rgba()[(index * last + spans / 2) / spans * 4..];
        (index as f32 / spans as f32, Vec4::from([0, 1, 2, 3].map(|c| f32::from(pixel[c]) / 255.0)))
    };
    (0..=spans).map(key).collect()
}

fn texture_animator(block: &Block, cells: u32) -> Option<Affector> {
    let [first, count] =
        ["texcoord_start", "texcoord_count"].map(|key| block.count(key, 255).unwrap_or(0));
    let random_start = block.flag("random_offset").unwrap_or(false);
    let playback = match block.number("duration").unwrap_or(0.0) {
        ..0.0 => Playback::Still,
        0.0 => Playback::Life,
        seconds => Playback::Seconds(seconds),
    };
    let keyword = &block.node.keyword;
    if count == 0 {
        block.report.warn(keyword, "this affector's `texcoord_count` is 0, so it is ignored");
        return None;
    }
    if first + count > cells {
        let last = first + count - 1;
        let message =
            format!("cell {last} is beyond the sheet of {cells}, whose last is used instead");
        block.report.warn(keyword, message);
    }
    Some(Affector::Flipbook { first, count, playback, random_start })
}
