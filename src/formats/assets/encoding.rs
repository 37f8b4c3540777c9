//! Converts an image from the colour space and the alpha mode that its file declares.

use image::{DynamicImage, ImageBuffer, Rgba, RgbaImage};
use moxcms::{ColorProfile, DataColorSpace, Layout};

use crate::math::{linear_to_srgb, srgb_to_linear};
use crate::on_demand::{CodePart, OnDemand};

/// An image's pixels as its file has them, and what the file says that they mean.
pub(crate) struct StoredImage {
    pub pixels: DynamicImage,
    pub colours: ColourEncoding,
    pub alpha: AlphaMode,
}

pub(crate) enum ColourEncoding {
    /// Also what a file means if it does not say.
    Srgb,
    /// Light is a value raised to this power.
    Gamma(f32),
    Icc(Vec<u8>),
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum AlphaMode {
    #[default]
    Straight,
    /// The encoded colours have been multiplied by alpha.
    Premultiplied,
    /// The colours were multiplied by alpha in linear light, before they were encoded.
    PremultipliedLinear,
    /// The fourth channel is not transparency.
    Opaque,
}

/// How much of what a file declares is acted on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Conversion {
    /// The values stay as they are stored.
    Raw,
    /// Colours become sRGB, and premultiplied colours stay premultiplied.
    Srgb,
    /// Colours become sRGB with straight alpha.
    StraightSrgb,
}

impl StoredImage {
    pub fn convert(self, conversion: Conversion) -> RgbaImage {
        let Self { pixels, colours, alpha } = self;
        let converted = match colours {
            _ if conversion == Conversion::Raw => return pixels.into_rgba8(),
            ColourEncoding::Srgb => None,
            ColourEncoding::Gamma(gamma) => Some(from_gamma(&pixels, gamma)),
            ColourEncoding::Icc(profile) => {
                FROM_PROFILE.get().ok().and_then(|convert| convert(&pixels, &profile))
            }
        };
        let mut pixels = converted.map_or(pixels, DynamicImage::from).into_rgba8();
        match alpha {
            AlphaMode::Opaque => pixels.pixels_mut().for_each(|pixel| pixel[3] = u8::MAX),
            AlphaMode::Premultiplied if conversion == Conversion::StraightSrgb => {
                divide_by_alpha(&mut pixels, |colour, alpha| colour / alpha);
            }
            AlphaMode::PremultipliedLinear if conversion == Conversion::StraightSrgb => {
                divide_by_alpha(&mut pixels, |colour, alpha| {
                    linear_to_srgb(srgb_to_linear(colour) / alpha)
                });
            }
            _ => {}
        }
        pixels
    }
}

/// Colours are converted in 16 bits, because 8 bits of linear light are too few for dark colours.
type DeepImage = ImageBuffer<Rgba<u16>, Vec<u16>>;

fn from_gamma(pixels: &DynamicImage, gamma: f32) -> DeepImage {
    let most = f32::from(u16::MAX);
    let convert =
        |value| (linear_to_srgb((f32::from(value) / most).powf(gamma)) * most).round() as u16;
    let (table, mut pixels) = (Vec::from_iter((0..=u16::MAX).map(convert)), pixels.to_rgba16());
    let channels = pixels.pixels_mut().flat_map(|pixel| &mut pixel.0[..3]);
    channels.for_each(|channel| *channel = table[usize::from(*channel)]);
    pixels
}

type ProfileConversion = fn(&DynamicImage, &[u8]) -> Option<DeepImage>;

pub(crate) const FROM_PROFILE: OnDemand<ProfileConversion> =
    OnDemand::new(CodePart::Images, "profile", from_profile);

/// Returns `None` for a profile that is broken, or is not for RGB or grey. Image viewers ignore those too.
fn from_profile(pixels: &DynamicImage, profile: &[u8]) -> Option<DeepImage> {
    let profile = ColorProfile::new_from_slice(profile).ok()?;
    let (layout, values) = match profile.color_space {
        DataColorSpace::Rgb => (Layout::Rgba, pixels.to_rgba16().into_raw()),
        DataColorSpace::Gray if !pixels.color().has_color() => {
            (Layout::GrayAlpha, pixels.to_luma_alpha16().into_raw())
        }
        _ => return None,
    };
    let srgb = ColorProfile::new_srgb();
    let transform = profile.create_transform_16bit(layout, &srgb, Layout::Rgba, Default::default());
    let mut converted = DeepImage::new(pixels.width(), pixels.height());
    transform.ok()?.transform(&values, &mut converted).ok().map(|()| converted)
}

fn divide_by_alpha(pixels: &mut RgbaImage, divide: fn(f32, f32) -> f32) {
    for Rgba([colour @ .., alpha]) in pixels.pixels_mut().filter(|pixel| pixel[3] != 0) {
        let straight = |value| divide(f32::from(value) / 255.0, f32::from(*alpha) / 255.0);
        *colour = colour.map(|value| (straight(value) * 255.0).round() as u8);
    }
}
