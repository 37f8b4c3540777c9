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

/// Returns an effect that plays the sheets at the position and size of the original, on one quad for each look, in order.
pub fn effect(
    looks: impl Iterator<Item = Look>,
    cells: Cells,
    looping: bool,
    framing: Framing,
) -> Effect {
    let quads = looks.zip(0..).map(|(look, layer)| quad(look, layer, cells, looping, framing));
    let (templates, emitters) = quads.unzip();
    Effect::new("", templates, emitters)
}

fn quad(
    look: Look,
    layer: i32,
    cells: Cells,
    looping: bool,
    framing: Framing,
) -> (Template, Emitter) {
    let mut quad = Billboard::default();
    (quad.material, quad.sheet, quad.layer) = (look.material, cells.grid, layer);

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
    if layer > 0 {
        template.name = format!("layer {layer}");
        emitter.template.clone_from(&template.name);
    }
    (template, emitter)
}
