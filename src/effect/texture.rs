//! Textures, and how they are sampled.

use std::path::PathBuf;
use std::{fmt, sync::Arc};

use glam::Vec4;
use serde::{Deserialize, Serialize};

use super::record;

record! {
    /// A layer is a texture, with the way that it is sampled and applied.
    /// Example: `(frames: ["motes:disc"])`
    pub struct Layer {
        /// One texture, or the frames of an animation that all particles play together. There must
        /// be at least one.
        frames: Vec<Texture> = Vec::new(),
        /// The seconds in one cycle of the frames. With 0, the first frame stays.
        #[advanced]
        period: f32 = 0.0,
        /// What lies outside the texture, along u and along v.
        #[advanced]
        address: [Address; 2] = [Address::Clamp; 2],
        /// The RGBA colour outside the texture when the address is [`Border`](Address::Border).
        #[advanced]
        border: Vec4 = Vec4::W,
        /// The filter that is used when the texture is shrunk.
        #[advanced]
        minify: Filter = Filter::Linear,
        /// The filter that is used when the texture is enlarged.
        #[advanced]
        magnify: Filter = Filter::Linear,
        /// The filter between mipmaps. With `None`, mipmaps are not used.
        #[advanced]
        mipmaps: Option<Filter> = Some(Filter::Linear),
        /// How the texel is combined with the colour so far. Alphas are always multiplied.
        #[advanced]
        combine: Combine = Combine::Modulate,
        /// Whether the texture is read as in Ogre. Its file's colour space and alpha mode are then
        /// ignored, and filtering mixes in the colour under clear texels and a sheet's other cells.
        /// Script option.
        raw: bool = false,
    }
}

impl Layer {
    /// Makes a clamped and smoothly filtered layer that multiplies the colour.
    pub fn new(frames: Vec<Texture>) -> Self {
        Self { frames, ..Self::default() }
    }
}

/// The address mode says what lies outside a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Address {
    /// The texture repeats.
    Wrap,
    /// The texture's edge extends outwards.
    Clamp,
    /// The texture repeats, and every other copy is mirrored.
    Mirror,
    /// The layer's `border` colour lies outside.
    Border,
}

/// The filter says how a texture is read between the centres of its texels.
/// Example: `Linear`
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Filter {
    /// The nearest texel is used.
    Nearest,
    /// The nearest texels are blended.
    Linear,
}

/// `Combine` says how a layer's texel changes the colour so far.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Combine {
    /// The colour is multiplied by the texel.
    Modulate,
    /// The texel replaces the colour.
    Replace,
    /// The texel is added to the colour.
    Add,
    /// The texel is mixed into the colour by the texel's alpha.
    AlphaBlend,
}

/// A texture is an image with a name. A `.ron` file has only the name, or
/// `(name: "x.png", recolour: GreyAsAlpha)`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Texture {
    /// The name of a file such as `smoke.png`, or of a built-in texture such as `motes:smoke`.
    /// A name such as `host:video` is white until the host [gives it a texture](crate::Particles::set_texture).
    pub name: String,
    /// What a [`Library`](crate::Library) does to the file's pixels as it loads them. By default it
    /// does nothing.
    pub recolour: Option<Recolour>,
    /// Where a library found the file. Only Rust has this field.
    pub path: Option<PathBuf>,
    /// The pixels, which a library or the host fills in. A built-in texture needs none. Textures
    /// that share an image and draw it alike share its memory on the GPU too. Only Rust has this
    /// field.
    pub image: Option<Arc<Image>>,
}

impl Texture {
    /// Refers to a built-in texture, or to a file for a library to find.
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), recolour: None, path: None, image: None }
    }

    /// Makes a texture from the host's own image.
    pub fn new(name: impl Into<String>, image: Arc<Image>) -> Self {
        Self { image: Some(image), ..Self::named(name) }
    }
}

/// `Recolour` changes an image's pixels as they are loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Recolour {
    /// The image becomes white, and its grey level becomes its alpha.
    GreyAsAlpha,
    /// The image is decoded from sRGB.
    Gamma,
}

/// An image has sRGB-encoded pixels. Its alpha is straight, unless its material's blend expects
/// premultiplied colours.
#[derive(Clone, PartialEq, Eq)]
pub struct Image {
    size: [u32; 2],
    rgba: Vec<u8>,
    blocks: Option<Blocks>,
}

/// An image as its DDS file compressed it: the full size, and then as many mipmaps as the file has.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Blocks {
    pub format: BlockFormat,

    pub data: Vec<u8>,
}

/// The compressed formats that hold colour and that GPUs sample.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum BlockFormat {
    Bc1,
    Bc2,
    Bc3,
    Bc7,
}

impl BlockFormat {
    /// The bytes in a block of 4×4 texels.
    pub fn block_bytes(self) -> usize {
        if self == Self::Bc1 { 8 } else { 16 }
    }
}

impl Image {
    /// Makes an image from four bytes per pixel, in rows from the top. Returns `None` if there are
    /// no pixels, or if the bytes do not match the size.
    pub fn new(width: u32, height: u32, rgba: Vec<u8>) -> Option<Self> {
        let bytes = u128::from(width) * u128::from(height) * 4;
        (bytes > 0 && bytes == rgba.len() as u128).then_some(Self {
            size: [width, height],
            rgba,
            blocks: None,
        })
    }

    /// Makes an image by calling `pixel` with each x and y. Neither side may be 0.
    pub(crate) fn from_fn(width: u32, height: u32, pixel: impl Fn(u32, u32) -> [u8; 4]) -> Self {
        let places = (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
        Self {
            size: [width, height],
            rgba: places.flat_map(|(x, y)| pixel(x, y)).collect(),
            blocks: None,
        }
    }

    /// Returns a copy with `change` applied to each pixel.
    pub(crate) fn map(&self, change: impl Fn([u8; 4]) -> [u8; 4]) -> Self {
        let pixels = self.rgba.as_chunks().0.iter();
        Self {
            size: self.size,
            rgba: pixels.flat_map(|pixel| change(*pixel)).collect(),
            blocks: None,
        }
    }

    /// The image with at most `side` pixels each way. Picking pixels never mixes in the colour of clear ones, as averaging would.
    pub(crate) fn shrunk(&self, side: u32) -> Self {
        let ([width, height], pixels) = (self.size, self.rgba.as_chunks().0);
        let step = width.max(height).div_ceil(side);
        let middle = |nth: u32, side: u32| (nth * step + step / 2).min(side - 1) as usize;
        Self::from_fn(width.div_ceil(step), height.div_ceil(step), |x, y| {
            pixels[middle(y, height) * width as usize + middle(x, width)]
        })
    }

    /// Adds the blocks that decode to the image's pixels.
    pub(crate) fn with_blocks(self, blocks: Option<Blocks>) -> Self {
        Self { blocks, ..self }
    }

    pub(crate) fn blocks(&self) -> Option<&Blocks> {
        self.blocks.as_ref()
    }

    /// Returns the width and the height, in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Returns four bytes per pixel, in rows from the top.
    pub fn rgba(&self) -> &[u8] {
        &self.rgba
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image({}x{})", self.size[0], self.size[1])
    }
}
