//! Blending and depth state.

use glam::Vec4;
use serde::{Deserialize, Serialize};

use super::{Layer, Shader, Texture, record};

/// How quads are shaded. The default adds a soft disc of the particle's colour.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// Used in GPU labels.
    pub name: String,
    /// The quads are drawn once for each.
    pub passes: Vec<Pass>,
    /// How it fades as it nears the host's [scene](crate::View::set_scene_depth), unless it writes depth.
    pub soft: Option<Soft>,
}

record! {
    /// Multiplies alpha by `g`, the gap between a fragment and the scene behind it as a share of
    /// `distance`, up to 1. A colour that is blended as it is gets multiplied too.
    #[derive(Copy)]
    pub struct Soft {
        /// Above 0.
        distance: f32 = 1.0,
        /// Whether that is a share of the camera's depth range, or with no far plane, of the
        /// scene's distance.
        relative: bool = false,
        /// With `c`, the factor is Particle Universe's `1 − 2^(−2 · (2g)^c)` instead.
        contrast: Option<f32> = None,
    }
}

impl Default for Material {
    fn default() -> Self {
        Self::sprite(Self::DISC, Blending::Add)
    }
}

impl Material {
    pub(super) const DISC: &str = "motes:disc";

    /// One pass that draws the texture called `texture`, times the particle's colour.
    pub fn sprite(texture: impl Into<String>, blending: Blending) -> Self {
        use BlendFactor::*;
        let layers = vec![Layer::new(vec![Texture::named(texture)])];
        let mut pass = Pass { layers, ..Pass::default() };
        let over = Blend::new(One, OneMinusSourceAlpha);
        match blending {
            Blending::Add => {}
            Blending::Alpha => (pass.blend, pass.alpha_blend) = (Blend::ALPHA, over),
            Blending::Premultiplied => (pass.blend, pass.alpha_blend) = (over, over),
            Blending::Cutout => {
                (pass.blend, pass.alpha_blend) = (Blend::REPLACE, Blend::REPLACE);
                (pass.depth_write, pass.alpha_test) = (true, (Compare::GreaterEqual, 0.5));
            }
        }
        Self { name: String::new(), passes: vec![pass], soft: None }
    }

    /// The arguments with which [`Material::sprite`] gives these passes, if any do, `lit` and `shader` aside.
    pub(super) fn as_sprite(&self) -> Option<(&str, Blending)> {
        let texture = self.passes.first()?.layers.first()?.frames.first()?;
        let gives_these = |blending: &Blending| {
            let mut sprite = Self::sprite("", *blending);
            sprite.passes[0].layers[0].frames[0] = Texture { recolour: None, ..texture.clone() };
            (sprite.passes[0].lit, sprite.passes[0].shader) =
                (self.passes[0].lit, self.passes[0].shader.clone());
            sprite.passes == self.passes
        };
        let all = [Blending::Add, Blending::Alpha, Blending::Premultiplied, Blending::Cutout];
        Some((&texture.name, all.into_iter().find(gives_these)?))
    }
}

/// The usual ways of drawing a [sprite](Material::sprite).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Blending {
    /// Adds its colour times its alpha, as light does. Order does not show.
    #[default]
    Add,
    /// Covers what is behind by its alpha, as smoke does.
    Alpha,
    /// Adds its colour as it is, and dims what is behind by its alpha.
    Premultiplied,
    /// Opaque where its alpha is at least a half, and absent elsewhere. It writes depth.
    Cutout,
}

record! {
    /// One drawing of the quads. The default adds the particle's colour.
    pub struct Pass {
        /// Replaces the particle's colour.
        colour: Option<Vec4> = None,
        /// Textures, each combined with the colour so far.
        layers: Vec<Layer> = Vec::new(),
        /// The user's own function, which takes the colour that those give.
        shader: Option<Shader> = None,
        /// Whether the host's [lighting](crate::View::set_lighting) falls on it, as on a ball or a
        /// tube. For meshes, see [`Model::light`](super::Model::light).
        lit: bool = false,
        /// Whether the host's [fog](crate::View::set_fog) hides it.
        fogged: bool = true,
        /// Blending of red, green and blue.
        blend: Blend = Blend::new(BlendFactor::SourceAlpha, BlendFactor::One),
        /// Blending of alpha.
        alpha_blend: Blend = Blend::new(BlendFactor::Zero, BlendFactor::One),
        /// A fragment is kept if its depth compares so with the target's. Less is nearer,
        /// whichever way the target's depth runs.
        depth_test: Compare = Compare::LessEqual,
        /// Whether fragments write their depth.
        depth_write: bool = false,
        /// A fragment is kept if its alpha compares so with the number.
        alpha_test: (Compare, f32) = (Compare::Always, 0.0),
        /// Which side of a quad is not drawn.
        cull: Cull = Cull::None,
        /// For billboards that are drawn as [points](super::Billboard::points).
        point: PointSize = PointSize::default(),
    }
}

/// `operation(source · fragment, target · what is there)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Blend {
    /// Multiplies the fragment.
    pub source: BlendFactor,
    /// Multiplies what the target holds.
    pub target: BlendFactor,
    /// Joins the two.
    #[serde(default, skip_serializing_if = "BlendOperation::adds")]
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum BlendOperation {
    /// Source plus target.
    #[default]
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

impl BlendOperation {
    fn adds(&self) -> bool {
        *self == Self::Add
    }
}

/// A test of a fragment's value against another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Cull {
    /// Both sides are drawn.
    None,
    /// The back is not drawn.
    Back,
    /// The front is not drawn.
    Front,
}

record! {
    /// The size of a particle drawn as a point.
    #[derive(Copy)]
    pub struct PointSize {
        /// Pixels; with `attenuation`, a fraction of the viewport's height.
        size: f32 = 1.0,
        /// `[a, b, c]`: at distance `d` the size is divided by `√(a + b·d + c·d²)`.
        attenuation: Option<[f32; 3]> = None,
        /// The least size, in the unit of `size`.
        min: f32 = 0.0,
        /// The greatest size, in the unit of `size`.
        max: Option<f32> = None,
        /// Whether the texture is stretched over the point. If not, its first texel is used.
        sprite: bool = false,
    }
}
