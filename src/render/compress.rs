//! Keeps a DDS file's image compressed on the GPU.

use dds::{ColorFormat, CompressionQuality, EncodeOptions, ImageView, Size};
use wgpu::TextureFormat;

use super::mipmaps::MipmapRules;
use crate::effect::{BlockFormat, Image};
use crate::on_demand::{CodePart, OnDemand};

/// Texels along the side of a block.
const BLOCK: usize = 4;

type Compressor = fn(&Image, &MipmapRules, &[u8]) -> Option<(TextureFormat, Vec<u8>)>;

pub(crate) const COMPRESS_MIPMAPS: OnDemand<Compressor> =
    OnDemand::new(CodePart::Images, "compression", compressed_mipmaps);

/// Returns every level of an image in its file's own format, or `None` if it must be uploaded as `pixels`. Those are
/// the levels that `rules` give.
///
/// The file's blocks are kept wherever they are what `pixels` has. Only the rest are encoded: blocks whose clear texels
/// have taken their neighbours' colour, and mipmaps that the file lacks or that `rules` change.
fn compressed_mipmaps(
    image: &Image,
    rules: &MipmapRules,
    pixels: &[u8],
) -> Option<(TextureFormat, Vec<u8>)> {
    let blocks = image.blocks()?;
    let block_bytes = blocks.format.block_bytes();
    let (format, encoding) = match blocks.format {
        BlockFormat::Bc1 => (TextureFormat::Bc1RgbaUnorm, dds::Format::BC1_UNORM),
        BlockFormat::Bc2 => (TextureFormat::Bc2RgbaUnorm, dds::Format::BC2_UNORM),
        BlockFormat::Bc3 => (TextureFormat::Bc3RgbaUnorm, dds::Format::BC3_UNORM),
        BlockFormat::Bc7 => (TextureFormat::Bc7RgbaUnorm, dds::Format::BC7_UNORM),
    };
    let [width, height] = image.size().map(|side| side as usize);
    let (original, is_unchanged) = (image.rgba(), pixels.starts_with(image.rgba()));
    // WebGPU takes only whole blocks. BC1's clear texels are always black, and its mipmaps could have no partial alpha.
    let has_alpha = || original.iter().skip(3).step_by(4).any(|alpha| *alpha < u8::MAX);
    let needs_alpha = blocks.format == BlockFormat::Bc1 && rules.weighs_by_alpha && has_alpha();
    if width % BLOCK != 0 || height % BLOCK != 0 || needs_alpha {
        return None;
    }
    let keeps_mipmaps = rules.cells.is_empty() && rules.least_alpha.is_none();
    let mut options = EncodeOptions::default();
    options.quality = CompressionQuality::Fast;
    let (mut data, mut pixels) = (Vec::new(), pixels);
    for level in 0..=width.max(height).ilog2() {
        let [columns, rows] = [width, height].map(|side| (side >> level).max(1));
        let texels = pixels.split_off(..4 * columns * rows)?;
        let range =
            data.len()..data.len() + columns.div_ceil(BLOCK) * rows.div_ceil(BLOCK) * block_bytes;
        let stored = blocks.data.get(range);
        if let Some(stored) = stored.filter(|_| is_unchanged && (level == 0 || keeps_mipmaps)) {
            data.extend(stored);
            continue;
        }
        let view =
            ImageView::new(texels, Size::new(columns as u32, rows as u32), ColorFormat::RGBA_U8)?;
        dds::encode(&mut data, view, encoding, None, &options).ok()?;
        let Some(stored) = stored.filter(|_| level == 0) else { continue };
        for (nth, (encoded, stored)) in
            data.chunks_mut(block_bytes).zip(stored.chunks(block_bytes)).enumerate()
        {
            let [x, y] = [nth * BLOCK % width, nth * BLOCK / width * BLOCK];
            let mut spans =
                (y..y + BLOCK).map(|y| 4 * (y * width + x)..4 * (y * width + x + BLOCK));
            if spans.all(|span| texels[span.clone()] == original[span]) {
                encoded.copy_from_slice(stored);
            }
        }
    }
    Some((format, data))
}
