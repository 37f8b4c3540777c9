//! Decodes PNG, JPEG, TGA, BMP and DDS images.

use std::io::Cursor;
use std::path::Path;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use crate::{effect::Image, limits};

#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum ImageError {
    #[error("{0}")]
    TooLarge(String),
    #[error("{0}")]
    Unreadable(String),
}

fn unreadable(error: impl ToString) -> ImageError {
    ImageError::Unreadable(error.to_string())
}

fn check_size(width: u32, height: u32) -> Result<(), ImageError> {
    let most = limits::IMAGE_SIDE;
    if width.max(height) > most {
        let message = format!("it is {width}x{height} pixels, and the limit is {most} a side");
        return Err(ImageError::TooLarge(message));
    }
    Ok(())
}

pub(crate) fn is_image(name: &str) -> bool {
    use ImageFormat::{Bmp, Dds, Jpeg, Png, Tga};
    matches!(ImageFormat::from_path(name), Ok(Png | Jpeg | Tga | Bmp | Dds))
}

/// The contents decide the format. Only TGA, which has no signature, is recognised by its extension.
pub(crate) fn decode(path: &Path, bytes: &[u8]) -> Result<Image, ImageError> {
    let format = image::guess_format(bytes).or(ImageFormat::from_path(path)).map_err(unreadable)?;
    let (width, height, rgba) = match format {
        ImageFormat::Dds => decode_dds(bytes)?,
        _ => {
            let reader = ImageReader::with_format(Cursor::new(bytes), format);
            let decoder = reader.into_decoder().map_err(unreadable)?;
            let (width, height) = decoder.dimensions();
            check_size(width, height)?;
            let image = DynamicImage::from_decoder(decoder).map_err(unreadable)?;
            (width, height, image.into_rgba8().into_raw())
        }
    };
    Image::new(width, height, rgba).ok_or(unreadable("it has no pixels"))
}

/// Decodes the first surface. The file's mipmaps are ignored, and generated later as for any other image.
fn decode_dds(bytes: &[u8]) -> Result<(u32, u32, Vec<u8>), ImageError> {
    let options = dds::header::ParseOptions::new_permissive(Some(bytes.len() as u64));
    let mut decoder =
        dds::Decoder::new_with_options(Cursor::new(bytes), &options).map_err(unreadable)?;
    let size = decoder.main_size();
    check_size(size.width, size.height)?;
    let mut rgba = vec![0; size.pixels() as usize * 4];
    let view = dds::ImageViewMut::new(&mut rgba, size, dds::ColorFormat::RGBA_U8);
    decoder.read_surface(view.ok_or(unreadable("it has no pixels"))?).map_err(unreadable)?;
    Ok((size.width, size.height, rgba))
}
