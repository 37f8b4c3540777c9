//! Decodes the first surface of a DDS file, and keeps its compressed blocks for the GPU.

use std::io::Cursor;

use dds::header::{self, Dx9PixelFormat, Header, MaskPixelFormat, ParseOptions, PixelFormatFlags};
use dds::{ColorFormat, Format, ImageViewMut, Precision, Size};
use image::{DynamicImage, ImageBuffer, Rgba, RgbaImage};

use super::decode::{ImageError, check_size, unreadable};
use super::encoding::{AlphaMode, ColourEncoding, StoredImage};
use crate::effect::{BlockFormat, Blocks};

pub(super) fn decode(bytes: &[u8]) -> Result<(StoredImage, Option<Blocks>), ImageError> {
    let mut data = bytes;
    let header = Header::read(&mut data, &ParseOptions::new_permissive(Some(bytes.len() as u64)));
    let header = header.map_err(unreadable)?;
    let (size, format) = (header.size(), Format::from_header(&header));
    check_size(size.width, size.height)?;
    // Only floating point means linear light. Most programs write sRGB colours without choosing an sRGB format.
    let linear = format.as_ref().is_ok_and(|format| format.precision() == Precision::F32);
    let blocks = format.as_ref().ok().and_then(|format| blocks(*format, &header, data));
    let pixels = match header.dx9().map(|header| &header.pixel_format) {
        // The crate knows only the common masks, and reads grey with alpha as red and green.
        Some(Dx9PixelFormat::Mask(masks))
            if is_plain(masks) && (format.is_err() || is_grey(masks)) =>
        {
            unpack(masks, size, data)?.into()
        }
        _ if linear => read_deep(format.map_err(unreadable)?, size, data)?,
        _ => read_mended(format.map_err(unreadable)?, size, data)?.into(),
    };
    let stored = StoredImage {
        pixels,
        colours: if linear { ColourEncoding::Gamma(1.0) } else { ColourEncoding::Srgb },
        alpha: match header.alpha_mode() {
            header::AlphaMode::Premultiplied if linear || header.is_srgb() => {
                AlphaMode::PremultipliedLinear
            }
            header::AlphaMode::Premultiplied => AlphaMode::Premultiplied,
            header::AlphaMode::Opaque | header::AlphaMode::Custom => AlphaMode::Opaque,
            _ => AlphaMode::Straight,
        },
    };
    Ok((stored, blocks))
}

/// The blocks of the first surface and its mipmaps, if a GPU can sample their format.
fn blocks(format: Format, header: &Header, data: &[u8]) -> Option<Blocks> {
    let format = match format {
        Format::BC1_UNORM => BlockFormat::Bc1,
        Format::BC2_UNORM | Format::BC2_UNORM_PREMULTIPLIED_ALPHA => BlockFormat::Bc2,
        Format::BC3_UNORM | Format::BC3_UNORM_PREMULTIPLIED_ALPHA => BlockFormat::Bc3,
        Format::BC7_UNORM => BlockFormat::Bc7,
        _ => return None,
    };
    // A volume's other layers come before its mipmaps.
    let levels = if header.is_volume() { 1 } else { header.mipmap_count().get().min(u32::BITS) };
    let across = |side: u32, level: u32| (side >> level).max(1).div_ceil(4) as usize;
    let level_bytes = |level| {
        across(header.width(), level) * across(header.height(), level) * format.block_bytes()
    };
    let length = (0..levels).map(level_bytes).sum::<usize>().min(data.len());
    Some(Blocks { format, data: data[..length].to_vec() })
}

fn read_into(
    pixels: &mut [u8],
    layout: ColorFormat,
    format: Format,
    size: Size,
    data: &[u8],
) -> Result<(), ImageError> {
    let view = ImageViewMut::new(pixels, size, layout).ok_or(unreadable("it has no pixels"))?;
    dds::decode(&mut Cursor::new(data), view, format, &Default::default()).map_err(unreadable)
}

fn read_deep(format: Format, size: Size, data: &[u8]) -> Result<DynamicImage, ImageError> {
    let mut pixels = ImageBuffer::<Rgba<u16>, _>::new(size.width, size.height);
    read_into(bytemuck::cast_slice_mut(&mut pixels), ColorFormat::RGBA_U16, format, size, data)?;
    Ok(pixels.into())
}

/// Reads 8-bit pixels as they are stored, where the crate would give others.
fn read_mended(format: Format, size: Size, data: &[u8]) -> Result<RgbaImage, ImageError> {
    let read = |format| {
        let mut pixels = RgbaImage::new(size.width, size.height);
        read_into(&mut pixels, ColorFormat::RGBA_U8, format, size, data).map(|()| pixels)
    };
    match format {
        Format::BC2_UNORM_PREMULTIPLIED_ALPHA => read(Format::BC2_UNORM),
        // The crate gives BC3 the three-colour mode that only BC1 has. BC2 stores its colours as BC3 does.
        Format::BC3_UNORM | Format::BC3_UNORM_PREMULTIPLIED_ALPHA | Format::BC3_UNORM_RXGB => {
            let (mut pixels, alphas) = (read(Format::BC2_UNORM)?, read(Format::BC3_UNORM)?);
            let channel = if format == Format::BC3_UNORM_RXGB { 0 } else { 3 };
            for (pixel, alpha) in pixels.pixels_mut().zip(alphas.pixels()) {
                pixel[3] = u8::MAX;
                pixel[channel] = alpha[3];
            }
            Ok(pixels)
        }
        // An image of alpha alone is white, so that particles can colour it.
        Format::A8_UNORM => read(format).map(|mut pixels| {
            pixels.pixels_mut().for_each(|pixel| pixel.0[..3].fill(u8::MAX));
            pixels
        }),
        _ => read(format),
    }
}

/// Whether the masks select colour, grey or alpha, and not YUV or a bump map's slopes.
fn is_plain(masks: &MaskPixelFormat) -> bool {
    !masks.flags.intersects(
        PixelFormatFlags::YUV | PixelFormatFlags::BUMP_DUDV | PixelFormatFlags::BUMP_LUMINANCE,
    )
}

/// Some programs flag a grey image as RGB, and give it only a red mask.
fn is_grey(masks: &MaskPixelFormat) -> bool {
    masks.flags.contains(PixelFormatFlags::LUMINANCE) || masks.g_bit_mask | masks.b_bit_mask == 0
}

/// Reads uncompressed pixels whose channels lie in the bits of `masks`.
fn unpack(masks: &MaskPixelFormat, size: Size, data: &[u8]) -> Result<RgbaImage, ImageError> {
    let MaskPixelFormat { r_bit_mask: red, g_bit_mask: green, b_bit_mask: blue, .. } = *masks;
    let has_alpha = masks.flags.intersects(PixelFormatFlags::ALPHAPIXELS | PixelFormatFlags::ALPHA);
    let alpha = if has_alpha { masks.a_bit_mask } else { 0 };
    let channels = if is_grey(masks) { [red, red, red, alpha] } else { [red, green, blue, alpha] };
    // Some programs leave alpha out of the bit count.
    let bits = u32::from(masks.rgb_bit_count).max(u32::BITS - alpha.leading_zeros());
    let stored = data.chunks_exact(bits.div_ceil(8) as usize);
    if (stored.len() as u64) < size.pixels() {
        return Err(unreadable("it ends before its pixels do"));
    }
    let mut pixels = RgbaImage::new(size.width, size.height);
    for (pixel, bytes) in pixels.pixels_mut().zip(stored) {
        let word = bytes.iter().rev().fold(0, |word, byte| word << 8 | u64::from(*byte));
        let scale = |mask: u64| ((word & mask) * 255 + mask / 2).checked_div(mask);
        pixel.0 = channels.map(|mask| scale(mask.into()).map_or(u8::MAX, |value| value as u8));
    }
    Ok(pixels)
}
