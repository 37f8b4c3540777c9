//! Decodes PNG, JPEG, TGA, BMP and DDS images.

use std::io::Cursor;
use std::path::Path;

use image::codecs::png::PngDecoder;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use super::encoding::{AlphaMode, ColourEncoding, Conversion, StoredImage};
use crate::effect::{Blocks, Image};
use crate::limits;
use crate::on_demand::{CodePart, OnDemand};

#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum ImageError {
    #[error("{0}")]
    TooLarge(String),
    #[error("{0}")]
    Unreadable(String),
}

pub(super) fn unreadable(error: impl ToString) -> ImageError {
    ImageError::Unreadable(error.to_string())
}

pub(super) fn check_size(width: u32, height: u32) -> Result<(), ImageError> {
    let most = limits::IMAGE_SIDE;
    if width.max(height) > most {
        let message = format!("it is {width}x{height} pixels, and the limit is {most} a side");
        return Err(ImageError::TooLarge(message));
    }
    if width.min(height) == 0 { Err(unreadable("it has no pixels")) } else { Ok(()) }
}

pub(crate) fn is_image(name: &str) -> bool {
    use ImageFormat::{Bmp, Dds, Jpeg, Png, Tga};
    matches!(ImageFormat::from_path(name), Ok(Png | Jpeg | Tga | Bmp | Dds))
}

/// The contents decide the format. Only TGA, which has no signature, is recognised by its extension.
pub(crate) fn decode(
    path: &Path,
    bytes: &[u8],
    conversion: Conversion,
) -> Result<Image, ImageError> {
    let format = image::guess_format(bytes).or(ImageFormat::from_path(path)).map_err(unreadable)?;
    let (stored, blocks) = match format {
        ImageFormat::Png => (decode_png(bytes)?, None),
        _ => DECODE_OTHER_IMAGE.get().map_err(unreadable)?(bytes, format)?,
    };
    // Blocks are of no use if the conversion changes their pixels.
    let before = blocks.as_ref().map(|_| stored.pixels.to_rgba8());
    let pixels = stored.convert(conversion);
    let blocks = blocks.filter(|_| before.as_ref() == Some(&pixels));
    Image::new(pixels.width(), pixels.height(), pixels.into_raw())
        .map(|image| image.with_blocks(blocks))
        .ok_or(unreadable("it has no pixels"))
}

fn decode_png(bytes: &[u8]) -> Result<StoredImage, ImageError> {
    let decoder = PngDecoder::with_limits(Cursor::new(bytes), Default::default());
    read_pixels(decoder.map_err(unreadable)?, png_gamma(bytes), AlphaMode::Straight)
}

type PixelsAndBlocks = Result<(StoredImage, Option<Blocks>), ImageError>;

pub(crate) const DECODE_OTHER_IMAGE: OnDemand<fn(&[u8], ImageFormat) -> PixelsAndBlocks> =
    OnDemand::new(CodePart::Images, "image", decode_other);

fn decode_other(bytes: &[u8], format: ImageFormat) -> PixelsAndBlocks {
    let (gamma, alpha) = match format {
        ImageFormat::Dds => return super::dds::decode(bytes),
        ImageFormat::Tga => tga_extension(bytes).unwrap_or_default(),
        _ => Default::default(),
    };
    let decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder();
    Ok((read_pixels(decoder.map_err(unreadable)?, gamma, alpha)?, None))
}

fn read_pixels(
    mut decoder: impl ImageDecoder,
    gamma: Option<f32>,
    alpha: AlphaMode,
) -> Result<StoredImage, ImageError> {
    let (width, height) = decoder.dimensions();
    check_size(width, height)?;
    let colours = match (decoder.icc_profile().ok().flatten(), gamma) {
        (Some(profile), _) => ColourEncoding::Icc(profile),
        // Programs write a gamma of 2.2 when they mean sRGB.
        (None, Some(gamma)) if (gamma - 2.2).abs() > 0.05 => ColourEncoding::Gamma(gamma),
        _ => ColourEncoding::Srgb,
    };
    let pixels = DynamicImage::from_decoder(decoder).map_err(unreadable)?;
    Ok(StoredImage { pixels, colours, alpha })
}

/// The `image` crate does not report a PNG's gamma.
fn png_gamma(bytes: &[u8]) -> Option<f32> {
    let reader = png::Decoder::new(Cursor::new(bytes)).read_info().ok()?;
    Some(reader.info().gamma()?.into_value().recip())
}

/// The gamma and the alpha mode in the extension area of a TGA 2.0 file.
fn tga_extension(bytes: &[u8]) -> Option<(Option<f32>, AlphaMode)> {
    const AREA_BYTES: u16 = 495;
    let footer = bytes.strip_suffix(b"TRUEVISION-XFILE.\0")?.last_chunk::<8>()?;
    let start = u32::from_le_bytes(*footer.first_chunk()?) as usize;
    let area = bytes.get(start..)?.get(..AREA_BYTES.into())?;
    let short = |at: usize| u16::from_le_bytes([area[at], area[at + 1]]);
    let gamma = Some(f32::from(short(478)) / f32::from(short(480))).filter(|g| g.is_normal());
    let alpha = match area[494] {
        1 | 2 => AlphaMode::Opaque,
        4 => AlphaMode::Premultiplied,
        _ => AlphaMode::Straight,
    };
    (start != 0 && short(0) == AREA_BYTES).then_some((gamma, alpha))
}
