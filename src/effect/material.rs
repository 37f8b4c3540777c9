//! Materials, with their blending and depth state.

use glam::Vec4;
use serde::{Deserialize, Serialize};

use super::{Combine, Layer, Modifier, Shader, Texture, record};

/// A material says how a renderer's particles are shaded. The default adds a soft disc of the
/// particle's colour.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// The material's name, for GPU labels. It is empty by default.
    pub name: String,
    /// The passes. The particles are drawn once for each.
    pub passes: Vec<Pass>,
    /// How the material fades as it nears the host's [scene](crate::View::set_scene_depth). By
    /// default it does not fade, and a material that writes depth never does.
    pub soft: Option<Soft>,
    /// What changes the shading of every pass. There are none by default.
    pub modifiers: Vec<Modifier>,
}

record! {
    /// A soft material multiplies alpha by `g`. That is the gap between a fragment and the scene
    /// behind it, as a share of `distance`, up to 1. A colour whose blend factor is `One` is
    /// multiplied too.
    #[derive(Copy)]
    pub struct Soft {
        /// The gap at which the fade begins. It must be above 0.
        distance: f32 = 1.0,
        /// Whether `distance` is a share of the camera's depth range. If the camera has no far
        /// plane, it is then a share of the distance to the scene.
        #[advanced]
        relative: bool = false,
        /// With a contrast `c`, the factor is Particle Universe's `1 − 2^(−2 · (2g)^c)` instead of
        /// `g`.
        /// Script option.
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

    /// Makes a material with one pass, which draws the texture named `texture` times the particle's
    /// colour.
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
        Self { name: String::new(), passes: vec![pass], soft: None, modifiers: Vec::new() }
    }

    /// Returns the textures of its passes and of its modifiers.
    pub fn textures_mut(&mut self) -> impl Iterator<Item = &mut Texture> {
        let layers = self.passes.iter_mut().flat_map(|pass| &mut pass.layers);
        layers
            .flat_map(|layer| &mut layer.frames)
            .chain(self.modifiers.iter_mut().flat_map(Modifier::textures_mut))
    }

    /// Whether the material only bends the picture behind it.
    pub fn distorts(&self) -> bool {
        self.modifiers.iter().any(|modifier| matches!(modifier, Modifier::Distort(_)))
    }

    /// Whether the host's lighting falls on any of its passes. A model's `light` is not counted.
    pub fn is_lit(&self) -> bool {
        self.passes.iter().any(|pass| pass.lit) || self.modifiers.iter().any(Modifier::needs_light)
    }

    /// Whether the passes' textures hold numbers, and not colours.
    pub(crate) fn has_data_layers(&self) -> bool {
        self.modifiers.iter().any(|modifier| matches!(modifier, Modifier::GradientMap(_)))
    }

    /// Returns the arguments for which [`Material::sprite`] gives this material's passes, if there
    /// are any. `lit` and `shader` are not compared.
    pub(super) fn as_sprite(&self) -> Option<(&Texture, Blending)> {
        let texture = self.passes.first()?.layers.first()?.frames.first()?;
        let gives_these = |blending: &Blending| {
            let mut sprite = Self::sprite("", *blending);
            sprite.passes[0].layers[0].frames[0] = texture.clone();
            (sprite.passes[0].lit, sprite.passes[0].shader) =
                (self.passes[0].lit, self.passes[0].shader.clone());
            sprite.passes == self.passes
        };
        let all = [Blending::Add, Blending::Alpha, Blending::Premultiplied, Blending::Cutout];
        Some((texture, all.into_iter().find(gives_these)?))
    }
}

/// `Blending` lists the usual ways to blend a [sprite](Material::sprite) with what is behind it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Blending {
    /// The sprite adds its colour times its alpha, as light does. The order of drawing does not
    /// show.
    #[default]
    Add,
    /// The sprite covers what is behind it by its alpha, as smoke does.
    Alpha,
    /// The sprite adds its colour unchanged, and dims what is behind it by its alpha.
    Premultiplied,
    /// The sprite is opaque where its alpha is at least a half, and absent elsewhere. It writes
    /// depth.
    Cutout,
}

record! {
    /// A pass draws the particles once. The default pass adds the particle's colour.
    pub struct Pass {
        /// An RGBA colour to use instead of the particle's. No tint changes it.
        #[advanced]
        colour: Option<Vec4> = None,
        /// Up to [3](crate::limits::TEXTURE_LAYERS) textures, each of which is combined with the
        /// colour so far.
        layers: Vec<Layer> = Vec::new(),
        /// The user's own fragment function, which is given the colour from the layers.
        #[advanced]
        shader: Option<Shader> = None,
        /// Whether the host's [lighting](crate::View::set_lighting), its lights and those of particles fall on
        /// the particles, as on balls or tubes. A mesh is also lit if its model has a [`light`](super::Model::light).
        #[advanced]
        lit: bool = false,
        /// Whether the host's [fog](crate::View::set_fog) hides the particles.
        #[advanced]
        fogged: bool = true,
        /// How red, green and blue are blended.
        blend: Blend = Blend::new(BlendFactor::SourceAlpha, BlendFactor::One),
        /// How alpha is blended.
        #[advanced]
        alpha_blend: Blend = Blend::new(BlendFactor::Zero, BlendFactor::One),
        /// A fragment is kept if this comparison of its depth with the target's holds. Less is
        /// nearer, whichever way the target's depth runs.
        #[advanced]
        depth_test: Compare = Compare::LessEqual,
        /// Whether fragments write their depth.
        #[advanced]
        depth_write: bool = false,
        /// A fragment is kept if this comparison of its alpha with the number holds.
        #[advanced]
        alpha_test: (Compare, f32) = (Compare::Always, 0.0),
        /// Which side of a quad or a triangle is not drawn.
        #[advanced]
        cull: Cull = Cull::None,
        /// The size of particles whose billboard draws [`points`](super::Billboard::points).
        /// Script option.
        point: PointSize = PointSize::default(),
    }
}

impl Pass {
    /// Whether the colour of one of the pass's layers shows only as much as its alpha lets it.
    pub(crate) fn weighs_by_alpha(&self, layer: &Layer) -> bool {
        let Blend { source, target, operation } = self.blend;
        let blends = source == BlendFactor::SourceAlpha
            && !matches!(target, BlendFactor::SourceColour | BlendFactor::OneMinusSourceColour)
            && !matches!(operation, BlendOperation::Min | BlendOperation::Max);
        let cuts_out = target == BlendFactor::Zero
            && matches!(
                self.alpha_test,
                (Compare::Greater, 0.0..) | (Compare::GreaterEqual, 0.002..)
            );
        blends || cuts_out || layer.combine == Combine::AlphaBlend
    }
}

/// A blend writes `operation(source · fragment, target · colour in the target)`.
/// Example: `(source: One, target: One)`
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Blend {
    /// The factor that multiplies the fragment.
    pub source: BlendFactor,
    /// The factor that multiplies the colour in the target.
    pub target: BlendFactor,
    /// How the two products are combined.
    #[serde(default, skip_serializing_if = "BlendOperation::adds")]
    pub operation: BlendOperation,
}

impl Blend {
    /// Replaces the colour in the target.
    pub const REPLACE: Self = Self::new(BlendFactor::One, BlendFactor::Zero);
    /// Blends by the fragment's alpha, for ordinary transparency.
    pub const ALPHA: Self = Self::new(BlendFactor::SourceAlpha, BlendFactor::OneMinusSourceAlpha);

    /// Makes a blend that adds the two products.
    pub const fn new(source: BlendFactor, target: BlendFactor) -> Self {
        Self { source, target, operation: BlendOperation::Add }
    }
}

/// A blend factor multiplies one side of a [`Blend`].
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

/// The operation combines the two products of a [`Blend`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum BlendOperation {
    /// The result is source plus target.
    #[default]
    Add,
    /// The result is source minus target.
    Subtract,
    /// The result is target minus source.
    ReverseSubtract,
    /// The result is the lesser colour. The factors are ignored.
    Min,
    /// The result is the greater colour. The factors are ignored.
    Max,
}

impl BlendOperation {
    fn adds(&self) -> bool {
        *self == Self::Add
    }
}

/// A comparison tests a fragment's depth or alpha against another number.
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

/// `Cull` names the side of a quad that is not drawn. The front is the side that `X × Y` points to.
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
    /// The point size applies to particles that are drawn as points.
    #[derive(Copy)]
    pub struct PointSize {
        /// The size in pixels. With `attenuation`, it is a fraction of the viewport's height
        /// instead.
        size: f32 = 1.0,
        /// With `(a, b, c)`, the size at a distance `d` is divided by `√(a + b·d + c·d²)`.
        #[advanced]
        attenuation: Option<[f32; 3]> = None,
        /// The least size, in the unit of `size`.
        #[advanced]
        min: f32 = 0.0,
        /// The greatest size, in the unit of `size`.
        #[advanced]
        max: Option<f32> = None,
        /// Whether the texture is stretched over the point. Otherwise the texture's first texel is
        /// used.
        #[advanced]
        sprite: bool = false,
    }
}
