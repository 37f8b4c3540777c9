//! The effect that plays a baked sheet.

use motes::effect::{Affector, Billboard, Emission, Emitter, Material, Playback, Size, Template};
use motes::glam::Vec3;
use motes::{Effect, limits};

use super::{cells::Cells, fit::Framing};

/// How the sheets are drawn.
pub struct Look {
    pub material: Material,
    pub colour: Vec3,
}

/// Returns an effect that plays the sheet on one quad, at the position and size of the original.
pub fn effect(look: Look, cells: Cells, looping: bool, framing: Framing) -> Effect {
    let mut quad = Billboard::default();
    (quad.material, quad.sheet) = (look.material, cells.grid);

    let (position, size) = framing.quad(cells.size);
    let (life, playback) = match looping {
        true => (*limits::TIMELINE.end(), Playback::Seconds(cells.duration)),
        false => (cells.duration, Playback::Life),
    };
    let mut template = Template::default();
    (template.life, template.speed) = (life.into(), 0.0.into());
    template.size = Size::Each(size.x.into(), size.y.into());
    template.colour = look.colour.extend(1.0).into();
    template.affectors =
        vec![Affector::Flipbook { first: 0, count: cells.count(), playback, random_start: false }];
    template.renderers = vec![quad.into()];

    let mut emitter = Emitter::default();
    (emitter.emission, emitter.position) = (Emission::Burst(1.0.into()), position.into());
    Effect::new("", vec![template], vec![emitter])
}
