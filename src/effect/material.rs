//! Textures, blending and depth state.

use std::{fmt, sync::Arc};

use glam::Vec4;

/// How quads are shaded. The default is one pass that adds the particle's colour.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// Used in GPU labels.
    pub name: String,
    /// The quads are drawn once for each.
    pub passes: Vec<Pass>,
}

impl Default for Material {
    fn default() -> Self {
        Self { name: String::new(), passes: vec![Pass::default()] }
    }
}

/// One drawing of the quads.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pass {
    /// Replaces the particle's colour.
    pub colour: Option<Vec4>,
    /// Textures, each combined with the colour so far.
    pub layers: Vec<Layer>,
    /// Blending of red, green and blue.
    pub blend: Blend,
    /// Blending of alpha.
    pub alpha_blend: Blend,
    /// A fragment is kept if its depth compares so with the target's. Less is nearer, whichever
    /// way the target's depth runs.
    pub depth_test: Compare,
    /// Whether fragments write their depth.
    pub depth_write: bool,
    /// A fragment is kept if its alpha compares so with the number.
    pub alpha_test: (Compare, f32),
    /// Which side of a quad is not drawn.
    pub cull: Cull,
    /// For renderers that draw [points](super::Renderer::points).
    pub point: PointSize,
}

impl Default for Pass {
    fn default() -> Self {
        Self {
            colour: None,
            layers: Vec::new(),
            blend: Blend::new(BlendFactor::SourceAlpha, BlendFactor::One),
            alpha_blend: Blend::new(BlendFactor::Zero, BlendFactor::One),
            depth_test: Compare::LessEqual,
            depth_write: false,
            alpha_test: (Compare::Always, 0.0),
            cull: Cull::None,
            point: PointSize::default(),
        }
    }
}

/// `operation(source · fragment, target · what is there)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Blend {
    /// Multiplies the fragment.
    pub source: BlendFactor,
    /// Multiplies what the target holds.
    pub target: BlendFactor,
    /// Joins the two.
    pub operation: BlendOperation,
}

impl Blend {
    /// No blending.
    pub const REPLACE: Self = Self::new(BlendFactor::One, BlendFactor::Zero);
    /// Ordinary transparency.
    pub const ALPHA: Self = Self::new(BlendFactor::SourceAlpha, BlendFactor::OneMinusSourceAlpha);

    /// The sum of the two products.
    pub const fn new(source: BlendFactor, target: BlendFactor) -> Self {
        Self { source, target, operation: BlendOperation::Add }
    }
}

/// A factor of a [`Blend`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the usual blend factors")]
pub enum BlendFactor {
    Zero,
    One,
    SourceColour,
    OneMinusSourceColour,
    SourceAlpha,
    OneMinusSourceAlpha,
    TargetColour,
    OneMinusTargetColour,
    TargetAlpha,
    OneMinusTargetAlpha,
}

/// How a [`Blend`] joins its two products.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BlendOperation {
    /// Source plus target.
    Add,
    /// Source minus target.
    Subtract,
    /// Target minus source.
    ReverseSubtract,
    /// The lesser. Factors are ignored.
    Min,
    /// The greater. Factors are ignored.
    Max,
}

/// A test of a fragment's value against another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the usual comparisons")]
pub enum Compare {
    Never,
    Less,
    Equal,
    LessEqual,
    Greater,
    NotEqual,
    GreaterEqual,
    Always,
}

/// Which side of a quad is not drawn. The front is the side that `X × Y` points to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cull {
    /// Both sides are drawn.
    None,
    /// The back is not drawn.
    Back,
    /// The front is not drawn.
    Front,
}

/// The size of a particle drawn as a point.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PointSize {
    /// Pixels; with `attenuation`, a fraction of the viewport's height.
    pub size: f32,
    /// `[a, b, c]`: at distance `d` the size is divided by `√(a + b·d + c·d²)`.
    pub attenuation: Option<[f32; 3]>,
    /// The least size, in the unit of `size`.
    pub min: f32,
    /// The greatest size, in the unit of `size`.
    pub max: Option<f32>,
    /// Whether the texture is stretched over the point. If not, its first texel is used.
    pub sprite: bool,
}

impl Default for PointSize {
    fn default() -> Self {
        Self { size: 1.0, attenuation: None, min: 0.0, max: None, sprite: false }
    }
}

/// A texture, and how it is sampled and applied.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Layer {
    /// One texture, or the frames of an animation that all particles play together.
    pub frames: Vec<Texture>,
    /// Seconds in one cycle of the frames. With 0 the first one stays.
    pub period: f32,
    /// What lies outside the texture, along u and along v.
    pub address: [Address; 2],
    /// The colour for [`Address::Border`].
    pub border: Vec4,
    /// Filtering when the texture is shrunk.
    pub minify: Filter,
    /// Filtering when the texture is enlarged.
    pub magnify: Filter,
    /// Filtering between mipmaps. `None` uses none.
    pub mipmaps: Option<Filter>,
    /// How the texel meets the colour so far. Alphas are always multiplied.
    pub combine: Combine,
}

impl Layer {
    /// A clamped and smoothly filtered layer that multiplies the colour.
    pub fn new(frames: Vec<Texture>) -> Self {
        Self {
            frames,
            period: 0.0,
            address: [Address::Clamp; 2],
            border: Vec4::W,
            minify: Filter::Linear,
            magnify: Filter::Linear,
            mipmaps: Some(Filter::Linear),
            combine: Combine::Modulate,
        }
    }
}

/// What lies outside a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Filter {
    /// The nearest one.
    Nearest,
    /// A blend of the nearest ones.
    Linear,
}

/// How a texel meets the colour so far.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

/// An image with the name that it was asked for by.
#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    /// A resource name, such as `smoke.png`.
    pub name: String,
    /// Textures that share an image share its memory on the GPU too.
    pub image: Arc<Image>,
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
