//! Textures, and how they are sampled.

use std::path::PathBuf;
use std::{fmt, sync::Arc};

use glam::Vec4;
use serde::{Deserialize, Serialize};

use super::record;

record! {
    /// A texture, and how it is sampled and applied.
    pub struct Layer {
        /// One texture, or the frames of an animation that all particles play together.
        frames: Vec<Texture> = Vec::new(),
        /// Seconds in one cycle of the frames. With 0 the first one stays.
        period: f32 = 0.0,
        /// What lies outside the texture, along u and along v.
        address: [Address; 2] = [Address::Clamp; 2],
        /// The colour for [`Address::Border`].
        border: Vec4 = Vec4::W,
        /// Filtering when the texture is shrunk.
        minify: Filter = Filter::Linear,
        /// Filtering when the texture is enlarged.
        magnify: Filter = Filter::Linear,
        /// Filtering between mipmaps. `None` uses none.
        mipmaps: Option<Filter> = Some(Filter::Linear),
        /// How the texel meets the colour so far. Alphas are always multiplied.
        combine: Combine = Combine::Modulate,
    }
}

impl Layer {
    /// A clamped and smoothly filtered layer that multiplies the colour.
    pub fn new(frames: Vec<Texture>) -> Self {
        Self { frames, ..Self::default() }
    }
}

/// What lies outside a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Address {
    /// The texture again.
    Wrap,
    /// Its edge.
    Clamp,
    /// Its mirror image.
    Mirror,
    /// The layer's border colour.
    Border,
}

/// How texels are read between their centres.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Filter {
    /// The nearest one.
    Nearest,
    /// A blend of the nearest ones.
    Linear,
}

/// How a texel meets the colour so far.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Combine {
    /// The product.
    Modulate,
    /// The texel.
    Replace,
    /// The sum.
    Add,
    /// A mix, by the texel's alpha.
    AlphaBlend,
}

/// An image, and the name that it is asked for by. A file holds only the name and `recolour`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Texture {
    /// A file such as `smoke.png`, or a built-in texture such as `motes:smoke`.
    pub name: String,
    /// What a [`Library`](crate::Library) does to the file's pixels as it loads them.
    pub recolour: Option<Recolour>,
    /// Where a library found the file.
    pub path: Option<PathBuf>,
    /// A library fills this in, and a built-in texture needs none. Textures that share an image
    /// share its memory on the GPU too.
    pub image: Option<Arc<Image>>,
}

impl Texture {
    /// A built-in texture, or one for a library to find.
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), recolour: None, path: None, image: None }
    }

    /// The host's own image.
    pub fn new(name: impl Into<String>, image: Arc<Image>) -> Self {
        Self { image: Some(image), ..Self::named(name) }
    }
}

/// A change to an image's pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Recolour {
    /// White, with the image's grey as its alpha.
    GreyAsAlpha,
    /// Decoded from sRGB.
    Gamma,
}

/// sRGB-encoded pixels with straight alpha.
#[derive(Clone, PartialEq, Eq)]
pub struct Image {
    size: [u32; 2],
    rgba: Vec<u8>,
}

impl Image {
    /// Takes four bytes a pixel, in rows from the top. `None` if there are no pixels, or not as
    /// many as the size says.
    pub fn new(width: u32, height: u32, rgba: Vec<u8>) -> Option<Self> {
        let bytes = u128::from(width) * u128::from(height) * 4;
        (bytes > 0 && bytes == rgba.len() as u128).then_some(Self { size: [width, height], rgba })
    }

    /// `pixel` is given x and y. Neither side may be 0.
    pub(crate) fn from_fn(width: u32, height: u32, pixel: impl Fn(u32, u32) -> [u8; 4]) -> Self {
        let places = (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
        Self { size: [width, height], rgba: places.flat_map(|(x, y)| pixel(x, y)).collect() }
    }

    /// The image with each pixel changed.
    pub(crate) fn map(&self, change: impl Fn([u8; 4]) -> [u8; 4]) -> Self {
        let pixels = self.rgba.as_chunks().0.iter();
        Self { size: self.size, rgba: pixels.flat_map(|pixel| change(*pixel)).collect() }
    }

    /// Width and height in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Four bytes a pixel, in rows from the top.
    pub fn rgba(&self) -> &[u8] {
        &self.rgba
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image({}x{})", self.size[0], self.size[1])
    }
}
