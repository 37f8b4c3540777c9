//! The options of a material's `texture` that change its pixels.

use crate::effect::Image;

/// White, with the image's grey as its alpha.
pub(crate) fn grey_as_alpha(image: &Image) -> Image {
    image.map(|[grey, ..]| [255, 255, 255, grey])
}

pub(crate) fn decode_srgb(image: &Image) -> Image {
    let decoded: [u8; 256] = std::array::from_fn(|c| {
        (crate::cpu::srgb_to_linear(c as f32 / 255.0) * 255.0).round() as u8
    });
    image.map(|[r, g, b, a]| {
        let [r, g, b] = [r, g, b].map(|channel| decoded[usize::from(channel)]);
        [r, g, b, a]
    })
}
