//! Changes to a texture's pixels as it is loaded.

use crate::effect::{Image, Recolour};

pub(crate) fn recolour(image: &Image, recolour: Recolour) -> Image {
    match recolour {
        Recolour::GreyAsAlpha => image.map(|[grey, ..]| [255, 255, 255, grey]),
        Recolour::Gamma => decode_srgb(image),
    }
}

fn decode_srgb(image: &Image) -> Image {
    let decoded: [u8; 256] = std::array::from_fn(|c| {
        (crate::math::srgb_to_linear(c as f32 / 255.0) * 255.0).round() as u8
    });
    image.map(|[r, g, b, a]| {
        let [r, g, b] = [r, g, b].map(|channel| decoded[usize::from(channel)]);
        [r, g, b, a]
    })
}
