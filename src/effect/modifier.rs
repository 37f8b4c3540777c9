//! Modifiers, which add to a material without shader code.

use serde::{Deserialize, Serialize};

use super::{Address, Colour, Ramp, Texture, Value, record};

/// A modifier changes how all of a material's passes are shaded. Its values are read for each
/// particle as it is drawn, and a random one is drawn once for each particle.
///
/// Modifiers act in stages, and within a stage in the order of the list. `Displace` moves vertices.
/// `Uv`, `Warp` and `MotionVectors` then choose where textures are read. Most others change the
/// texel, which is then multiplied by the particle's colour and lit. `Fresnel`, `Intensity` and
/// `CameraFade` come last.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub enum Modifier {
    /// Tiles, turns or scrolls the material's own textures. On a sheet, it acts within the cell.
    Uv(UvMapping),
    /// Pushes the texture coordinates about by a second texture.
    Warp(Warp),
    /// Slides each cell of a flipbook towards the next, so that few cells give smooth motion.
    MotionVectors(MotionVectors),
    /// Multiplies alpha by a second texture.
    Mask(Mask),
    /// Combines a second texture's colours with the texel.
    Overlay(Overlay),
    /// Colours a grey texture by a gradient.
    GradientMap(GradientMap),
    /// Eats the particle away along a noise texture.
    Erode(Erosion),
    /// Adds light that does not depend on the lighting, such as fire within smoke.
    Glow(Glow),
    /// Lights the particle by a texture of normals.
    NormalMap(NormalMap),
    /// Lights smoke by six pictures of it, each lit from one side.
    SixWay(SixWay),
    /// Lets the particles of one billboard renderer and instance shade each other from the sun. The
    /// value is the optical depth through the middle of a particle whose alpha is 1. It makes the
    /// material `lit`.
    /// Example: `SelfShadow(1)`
    SelfShadow(Value),
    /// Has the particles drawn into the host's shadow map, with their alpha times this value.
    /// A material that writes depth is drawn there anyway.
    /// Example: `CastShadow(1)`
    CastShadow(Value),
    /// Multiplies the colour by one that depends on the angle at which the surface is seen.
    Fresnel(Fresnel),
    /// Multiplies red, green and blue, so that they can exceed 1.
    /// Example: `Intensity(2)`
    Intensity(Value),
    /// Fades the particle out as it nears the camera.
    CameraFade(CameraFade),
    /// Moves each vertex along its normal.
    Displace(Displacement),
    /// Bends the picture behind the particle. The material then draws no colour of its own.
    Distort(Distortion),
}

fn pair(both: f32) -> [Value; 2] {
    [both.into(), both.into()]
}

record! {
    /// A mapping turns a place on a particle into texture coordinates:
    /// `place · tiling + offset + scroll · time`. The place runs from (0, 0) at a quad's top left to
    /// (1, 1), and is a mesh's or a strip's own `uv`. The time is the instance's, in seconds.
    pub struct UvMapping {
        /// How often the texture repeats along `u` and `v`.
        tiling: [Value; 2] = pair(1.0),
        /// Is added to the coordinates. A random offset makes each particle different.
        offset: [Value; 2] = pair(0.0),
        /// Is added to the coordinates in each second, so the picture moves the opposite way.
        scroll: [Value; 2] = pair(0.0),
        /// Turns the picture clockwise about the middle of the particle, in degrees.
        #[advanced]
        rotation: Value = 0.0.into(),
        /// Whether the place is first made polar. `u` then runs clockwise from the top, and `v` from 0
        /// in the middle to 1 at the middle of an edge.
        #[advanced]
        polar: bool = false,
        /// What lies outside the texture, along `u` and along `v`. `Border` counts as `Clamp`.
        #[advanced]
        address: [Address; 2] = [Address::Wrap; 2],
    }
}

/// The channel is the one number that a modifier takes from a texel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum TextureChannel {
    /// Red times alpha, which suits both a grey picture and a white one with alpha.
    #[default]
    RedTimesAlpha,
    /// Red alone.
    Red,
    /// Green alone.
    Green,
    /// Blue alone.
    Blue,
    /// Alpha alone.
    Alpha,
}

record! {
    /// A warp adds `strength · (2 · rg − 1)` to the coordinates of the material's own textures, and
    /// to the places of later modifiers.
    pub struct Warp {
        /// The texture whose red and green are `rg`.
        texture: Texture = Texture::named("motes:noise"),
        /// Where the texture is read. With `None`, that is where the material's own are.
        uv: Option<UvMapping> = Some(UvMapping::default()),
        /// The greatest push, as a share of the particle.
        strength: Value = 0.1.into(),
    }
}

record! {
    /// Motion vectors say how far each texel of a sheet moves by the next cell:
    /// `strength · (2 · rg − 1)`, to the right and upwards, as in Unity. They turn on the billboard's
    /// `blend_frames`.
    pub struct MotionVectors {
        /// The vectors, on a sheet like the material's own.
        texture: Texture = Texture::named("motes:billow-motion"),
        /// The longest vector that the texture can hold, as a share of a cell.
        strength: Value = 0.1.into(),
    }
}

record! {
    /// A mask multiplies alpha by `mix(1, channel, strength)`.
    pub struct Mask {
        /// The mask's texture.
        texture: Texture = Texture::named("motes:disc"),
        /// Where the texture is read. With `None`, that is where the material's own are.
        uv: Option<UvMapping> = Some(UvMapping::default()),
        /// The number that is taken from it.
        #[advanced]
        channel: TextureChannel = TextureChannel::RedTimesAlpha,
        /// How fully the mask applies.
        strength: Value = 1.0.into(),
    }
}

record! {
    /// An overlay is a second layer of colour. Its texel times its `colour` is `o` in the formulas.
    pub struct Overlay {
        /// The layer's texture. Of all modifiers' textures, only this one is decoded from sRGB.
        texture: Texture = Texture::named("motes:clouds"),
        /// Where the texture is read. With `None`, that is where the material's own are.
        uv: Option<UvMapping> = Some(UvMapping::default()),
        /// How the layer is combined with the texel.
        mode: OverlayMode = OverlayMode::Multiply,
        /// Multiplies the layer.
        colour: Colour = Colour::Fixed(glam::Vec4::ONE),
    }
}

/// The mode combines an [`Overlay`] with the texel so far. None changes the texel's alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum OverlayMode {
    /// The result is `mix(rgb, o.rgb, o.a)`.
    Mix,
    /// The result is `rgb + o.rgb · o.a`.
    Add,
    /// The result is `max(rgb − o.rgb · o.a, 0)`.
    Subtract,
    /// The result is `rgb · mix(1, o.rgb, o.a)`.
    Multiply,
}

record! {
    /// A gradient map replaces the texel's colour by `gradient(channel · scale)`, and multiplies its
    /// alpha by the gradient's, which may exceed 1 to sharpen an outline.
    /// The material's own textures are then not decoded from sRGB.
    pub struct GradientMap {
        /// The colours. The default runs from black to white.
        gradient: Ramp = Ramp::default(),
        /// The number that is taken from the texel.
        #[advanced]
        channel: TextureChannel = TextureChannel::RedTimesAlpha,
        /// Multiplies that number. A falling curve lets a fire cool.
        scale: Value = 1.0.into(),
    }
}

record! {
    /// Erosion multiplies alpha by `smoothstep(t, t + softness, n)`, where `n` is the noise. With `w` for
    /// `softness + edge_width`, `t` is `threshold · (1 + w) − w`.
    pub struct Erosion {
        /// The noise, whose darkest parts go first.
        texture: Texture = Texture::named("motes:noise"),
        /// Where the texture is read. With `None`, that is where the material's own are.
        uv: Option<UvMapping> = Some(UvMapping::default()),
        /// The number that is taken from it.
        #[advanced]
        channel: TextureChannel = TextureChannel::RedTimesAlpha,
        /// With 0 the particle is whole, and with 1 it is gone.
        threshold: Value = 0.5.into(),
        /// The range of the noise over which alpha rises.
        softness: Value = 0.1.into(),
        /// How far the noise is multiplied by the texel's own alpha, so that thin parts go first.
        from_outline: Value = 0.0.into(),
        /// The range of the noise, after `softness`, over which the edge's colour fades.
        edge_width: Value = 0.0.into(),
        /// The edge's colour, which is not lit. It covers the particle's by its alpha, which is 0 by default.
        edge_colour: Colour = Colour::Fixed(glam::Vec4::ZERO),
    }
}

record! {
    /// A glow adds `colour · channel · scale` after the lighting, or `colour · gradient(channel · scale)`.
    /// The colours count by their alphas.
    pub struct Glow {
        /// Where the particle glows.
        texture: Texture = Texture::named("motes:white"),
        /// Where the texture is read. With `None`, that is where the material's own are.
        #[advanced]
        uv: Option<UvMapping> = None,
        /// The number that is taken from it.
        #[advanced]
        channel: TextureChannel = TextureChannel::RedTimesAlpha,
        /// Multiplies that number.
        scale: Value = 1.0.into(),
        /// The colours, if the number stands for a temperature.
        gradient: Option<Ramp> = None,
        /// Multiplies the glow.
        colour: Colour = Colour::Fixed(glam::Vec4::ONE),
    }
}

record! {
    /// A normal map holds `2 · rgb − 1` to the texture's right, towards its top and out of the surface,
    /// as in OpenGL, Unity and Blender. It makes the material `lit`.
    pub struct NormalMap {
        /// The normals.
        texture: Texture = Texture::named("motes:ripples"),
        /// Where the texture is read. With `None`, that is where the material's own are.
        uv: Option<UvMapping> = None,
        /// Multiplies the slopes.
        strength: Value = 1.0.into(),
    }
}

record! {
    /// Six-way maps, as Unity and EmberGen write them, take the place of the material's own textures and
    /// make it `lit`. Light from the unit direction `l` is weighed by `Σ lᵢ² · mapᵢ` over the three
    /// maps that face it, and ambient light by the mean of all six.
    pub struct SixWay {
        /// The smoke lit from the right, the top and the back, with its opacity as alpha.
        positive: Texture = Texture::named("motes:billow-positive"),
        /// The smoke lit from the left, the bottom and the front. A [`Glow`] can read its alpha.
        negative: Texture = Texture::named("motes:billow-negative"),
    }
}

record! {
    /// Fresnel multiplies the colour by `mix(edge, centre, |n · v|^power)`, where `n` is the normal and
    /// `v` points to the camera. A billboard counts as a ball, and a strip as a tube.
    pub struct Fresnel {
        /// The colour where the surface is seen edge on.
        edge: Colour = Colour::Fixed(glam::Vec4::ONE),
        /// The colour where it faces the camera.
        centre: Colour = Colour::Fixed(glam::Vec4::ONE.with_w(0.0)),
        /// A smaller power makes the rim thinner.
        power: Value = 1.0.into(),
    }
}

record! {
    /// A camera fade multiplies alpha by a factor that rises evenly between two depths from the camera.
    pub struct CameraFade {
        /// The depth at which nothing shows.
        near: Value = 0.5.into(),
        /// The depth from which all shows.
        far: Value = 2.0.into(),
    }
}

record! {
    /// A displacement moves each vertex by `distance · (channel − middle)`. It suits meshes and rings.
    /// Normals stay as they were, and the renderer is never culled.
    pub struct Displacement {
        /// The heights.
        texture: Texture = Texture::named("motes:noise"),
        /// Where the texture is read.
        uv: UvMapping = UvMapping::default(),
        /// The number that is taken from it.
        #[advanced]
        channel: TextureChannel = TextureChannel::RedTimesAlpha,
        /// The distance between the lowest and the highest.
        distance: Value = 0.1.into(),
        /// The height that stays in place.
        #[advanced]
        middle: Value = 0.5.into(),
    }
}

record! {
    /// A distortion makes each pixel show what is behind a nearby point of the particle. That point is
    /// `distance · (2 · rg − 1)` to the texture's right and towards its top, times the fragment's alpha.
    pub struct Distortion {
        /// The texture whose red and green are `rg`. A normal map suits.
        texture: Texture = Texture::named("motes:noise"),
        /// Where the texture is read. With `None`, that is where the material's own are.
        uv: Option<UvMapping> = Some(UvMapping::default()),
        /// The greatest shift.
        distance: Value = 0.1.into(),
        /// A further shift against the surface's normal, as through a lens.
        refraction: Value = 0.0.into(),
    }
}

impl Modifier {
    pub(crate) fn needs_light(&self) -> bool {
        matches!(self, Self::NormalMap(_) | Self::SixWay(_) | Self::SelfShadow(_))
    }

    /// Returns the modifier's textures.
    pub fn textures_mut(&mut self) -> Vec<&mut Texture> {
        match self {
            Self::Warp(Warp { texture, .. })
            | Self::MotionVectors(MotionVectors { texture, .. })
            | Self::Mask(Mask { texture, .. })
            | Self::Overlay(Overlay { texture, .. })
            | Self::Erode(Erosion { texture, .. })
            | Self::Glow(Glow { texture, .. })
            | Self::NormalMap(NormalMap { texture, .. })
            | Self::Displace(Displacement { texture, .. })
            | Self::Distort(Distortion { texture, .. }) => vec![texture],
            Self::SixWay(SixWay { positive, negative }) => vec![positive, negative],
            Self::Uv(_)
            | Self::GradientMap(_)
            | Self::SelfShadow(_)
            | Self::CastShadow(_)
            | Self::Fresnel(_)
            | Self::Intensity(_)
            | Self::CameraFade(_) => Vec::new(),
        }
    }
}
