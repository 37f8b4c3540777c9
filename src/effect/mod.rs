//! The model is plain data that says what an effect does, whichever format it came from. A `.ron`
//! file is the model, serialised.
//!
//! A [`Template`] says what particles start as, and how they change and are drawn. An [`Emitter`]
//! names a template and says when and where they are born. A [`Field`] bends their paths. Space is
//! right-handed with +Y up. Times are seconds and angles are degrees. Start from `default()` and
//! set fields:
//!
//! ```
//! use motes::effect::{Effect, Emission, Emitter, Field, Force, Template, Value};
//! use motes::glam::Vec3;
//!
//! let mut drop = Template::default();
//! drop.size = 0.1.into();
//!
//! let mut jet = Emitter::default();
//! jet.emission = Emission::Rate(200.0.into());
//! jet.speed = Some(Value::between(3.0, 5.0));
//! jet.fields.push("gravity".into());
//!
//! let mut fountain = Effect::new("fountain", vec![drop], vec![jet]);
//! fountain.fields.push(Field::new("gravity", Force::gravity(Vec3::NEG_Y * 9.81)));
//! assert!(motes::Reference::new().add(&fountain).is_ok());
//! ```

// The doc comments in this module are also the inspector's tooltips and the manual's tables, and
// `build/describe.rs` reads two kinds of line from them:
//
// - "Example: `Thrust(acceleration: 1)`" gives the RON text that the inspector starts a new value
//   with. A variant or a struct needs one if it has a field without a default.
// - "Script option." lists a variant or a field apart, as something that only scripts need.
//
// After a change, `UPDATE_DOCS=1 cargo test --bin motes manual_tables` rewrites the tables.

mod affector;
mod attribute;
mod billboard;
mod blend_family;
mod cargo;
mod cloud;
mod collider;
mod colour;
mod colour_forms;
mod crowd;
mod custom;
mod emitter;
mod expression;
mod field;
mod keys;
mod material;
mod mesh;
mod migration;
mod modifier;
mod parameter;
mod record;
mod renderer;
mod ring;
mod serde_forms;
mod skeleton;
mod strip;
mod target;
mod template;
mod texture;
mod trigger;
mod value;
mod value_forms;
mod volume;

use serde::{Deserialize, Serialize};

pub use affector::{Affector, Attachment, Cycle, Noise, Playback, Shrink};
pub use attribute::{Attribute, Numbers};
pub use billboard::{Axes, Billboard, Facing, Spinning};
pub(crate) use blend_family::BlendFamily;
pub use cargo::{Cargo, Pace};
pub use cloud::{CloudPoint, PointCloud};
pub use collider::{Collider, ColliderVariation, Rebound, Response, SceneCollider, Solid};
pub use colour::{Colour, Gradient, Ramp, SplitGradient};
pub use crowd::{Crowd, Impact};
pub use custom::{Code, Custom, CustomParticle, CustomStep, Shader, Twin};
pub use emitter::{Aim, Emission, Emitter, Follow, Shape, Spread};
pub use expression::Expression;
pub use field::{Anchor, Field, Force, Grid, Influence, Region};
pub use keys::{Ease, Easing, Key, Keyframes};
pub use material::{
    Blend, BlendFactor, BlendOperation, Blending, Compare, Cull, Material, Pass, PointSize, Soft,
};
pub use mesh::{Mesh, MeshSurface, Posing, Sampling, Surface, Vertex};
pub(crate) use migration::FROM_FORMAT_1;
pub use modifier::{
    CameraFade, Displacement, Distortion, Erosion, Fresnel, Glow, GradientMap, Mask, Modifier,
    MotionVectors, NormalMap, Overlay, OverlayMode, SixWay, TextureChannel, UvMapping, Warp,
};
pub use parameter::{ParameterDeclaration, ParameterValue};
pub use renderer::{Fit, Light, Model, Pointing, Renderer, Sorting};
pub use ring::{Alignment, Circle, Decal, Ring};
pub(crate) use skeleton::{Channel, Clip, Interpolation, Skeleton, SkeletonNode};
pub use strip::{Beam, Mapping, Ribbon, RibbonMapping, Trail};
pub use target::{Homing, SurfaceAttraction};
pub use template::{Orientation, Sharing, Space, StepOrder, Template};
pub use texture::{Address, Combine, Filter, Image, Layer, Recolour, Texture};
pub(crate) use texture::{BlockFormat, Blocks};
pub use trigger::{Action, Inherited, Part, Repeat, Spawn, Switch, Test, Trigger, When};
pub(crate) use value::in_order;
pub use value::{Clock, Curve, Falloff, Parameter, Size, Value, Vector, Wave, Waveform};
pub use volume::{Volume, VolumeGrid};

use record::record;

record! {
    /// An effect is a whole particle system: everything that one instance plays.
    #[serde(remote = "Self")]
    pub struct Effect [version: serde_forms::Version] {
        /// The name that `--system` and [`Library::effect`](crate::Library::effect) find the effect
        /// by. Messages and GPU labels use it too. If a file gives no name, the file's own name is
        /// used.
        name: String = String::new(),
        /// The span of time that the [`System`](Clock::System) clock runs over. With `None`, that
        /// clock counts up for ever.
        timeline: Option<Timeline> = None,
        /// How frame time is divided into simulation steps.
        #[advanced]
        stepping: Stepping = Stepping::Standard,
        /// Multiplies the length of every step, so that the effect plays faster or slower.
        #[advanced]
        time_scale: f32 = 1.0,
        /// The steps that an instance takes before it is first shown.
        #[advanced]
        warm_up: Option<WarmUp> = None,
        /// An instance pauses after this many seconds out of sight, until it is seen again. The
        /// host says what is in sight with
        /// [`Controls::set_in_sight`](crate::Controls::set_in_sight).
        #[advanced]
        sleeps_after: Option<f32> = None,
        /// What the numbers in the effect's colours mean.
        #[advanced]
        colour_space: ColourSpace = ColourSpace::Linear,
        /// What the host can set for each instance. Together with the numbers that values name, they
        /// have up to [64](crate::limits::PARAMETERS) numbers, of which a transform takes 10.
        parameters: Vec<ParameterDeclaration> = Vec::new(),
        /// The kinds of particle. With none, emitters use one default template.
        templates: Vec<Template> = Vec::new(),
        /// The sources of particles. The emitters of one template emit in this order.
        emitters: Vec<Emitter> = Vec::new(),
        /// The force fields. They act in this order, each on the particles of the emitters that
        /// name it.
        fields: Vec<Field> = Vec::new(),
    }
}

impl Effect {
    /// The version of the `.ron` format that this release writes, and the latest that it reads.
    pub const FORMAT_VERSION: u32 = 2;

    /// Makes an effect with linear colours that steps 60 times a second.
    pub fn new(name: impl Into<String>, templates: Vec<Template>, emitters: Vec<Emitter>) -> Self {
        Self { name: name.into(), templates, emitters, ..Self::default() }
    }

    /// Returns every renderer's material.
    pub fn materials_mut(&mut self) -> impl Iterator<Item = &mut Material> {
        let renderers = self.templates.iter_mut().flat_map(|template| &mut template.renderers);
        renderers.filter_map(Renderer::material_mut)
    }

    /// Returns every pass of every renderer's material.
    pub fn passes_mut(&mut self) -> impl Iterator<Item = &mut Pass> {
        self.materials_mut().flat_map(|material| &mut material.passes)
    }

    /// Returns every custom affector, in the order of templates, so that the host can give each its
    /// code or its twin.
    pub fn customs_mut(&mut self) -> impl Iterator<Item = &mut Custom> {
        let affectors = self.templates.iter_mut().flat_map(|template| &mut template.affectors);
        affectors.filter_map(|affector| match affector.plain_mut() {
            Affector::Custom(custom) => Some(custom),
            _ => None,
        })
    }

    /// Returns every distance field and vector field, so that the host can give each its samples.
    pub fn volumes_mut(&mut self) -> impl Iterator<Item = &mut Volume> {
        let affectors = self.templates.iter_mut().flat_map(|template| &mut template.affectors);
        let of_affectors = affectors.filter_map(|affector| match affector.plain_mut() {
            Affector::Collide(Collider { shape: Solid::Volume { distances, .. }, .. })
            | Affector::AttractToSurface(SurfaceAttraction { distances, .. }) => Some(distances),
            _ => None,
        });
        let of_shapes = self.emitters.iter_mut().filter_map(|emitter| match &mut emitter.shape {
            Shape::Volume { distances, .. } => Some(distances),
            _ => None,
        });
        let of_fields = self.fields.iter_mut().filter_map(|field| match &mut field.force {
            Force::VectorField { vectors, .. } => Some(vectors),
            _ => None,
        });
        of_affectors.chain(of_shapes).chain(of_fields)
    }

    /// Returns every mesh that is drawn or emitted from.
    pub fn meshes_mut(&mut self) -> impl Iterator<Item = &mut Mesh> {
        let renderers = self.templates.iter_mut().flat_map(|template| &mut template.renderers);
        let drawn = renderers.filter_map(|renderer| match renderer {
            Renderer::Model(model) => Some(&mut model.mesh),
            _ => None,
        });
        drawn.chain(self.emitters.iter_mut().filter_map(|emitter| match &mut emitter.shape {
            Shape::Mesh { mesh, .. }
            | Shape::Vertices { mesh, .. }
            | Shape::Surface(MeshSurface { mesh, .. }) => Some(mesh),
            _ => None,
        }))
    }
}

record! {
    /// A timeline is a span of time for curves on the `System` clock to run over.
    #[derive(Copy)]
    pub struct Timeline {
        /// The timeline's length, in seconds.
        length: f32 = 1.0,
        /// Whether the clock starts again at the end, and the effect's emitters with it from the
        /// next step. Otherwise the clock and the emitters stop, and living particles carry on.
        looping: bool = false,
        /// Whether the effect's particles are removed at the end of a timeline that does not loop.
        clears: bool = false,
    }
}

record! {
    /// A warm-up gives an instance a head start. One update takes at most
    /// [256](crate::limits::STEPS_PER_UPDATE) warm-up steps, and the instance's ordinary steps
    /// follow the last of them.
    #[derive(Copy)]
    pub struct WarmUp {
        /// The warm-up's length in seconds, which is rounded up to whole steps.
        seconds: f32 = 1.0,
        /// The length of each warm-up step, in seconds. The default is a standard step.
        step: f32 = Stepping::STANDARD,
    }
}

impl WarmUp {
    pub(crate) fn steps(self) -> u32 {
        (self.seconds / self.step - 1e-3).ceil() as u32
    }
}

impl Timeline {
    /// Makes a timeline of `length` seconds.
    pub fn new(length: f32, looping: bool) -> Self {
        Self { length, looping, clears: false }
    }
}

/// Stepping divides frame time into simulation steps. Many of the scripts' formulas depend on the
/// step's length.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Stepping {
    /// Each step lasts [1/60](Stepping::STANDARD) of a second.
    #[default]
    Standard,
    /// Each step lasts this many seconds.
    /// Example: `Fixed(0.02)`
    Fixed(f32),
    /// Each update takes one step as long as the frame, so results depend on the frame rate.
    Variable,
}

impl Stepping {
    /// The length of a standard step, in seconds.
    pub const STANDARD: f32 = 1.0 / 60.0;

    /// Returns the length of each step in seconds, or `None` if it varies.
    pub fn length(self) -> Option<f32> {
        match self {
            Self::Standard => Some(Self::STANDARD),
            Self::Fixed(length) => Some(length),
            Self::Variable => None,
        }
    }
}

/// The colour space says what the numbers in an effect's colours mean. Colours are converted to
/// suit the render target.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ColourSpace {
    /// Colours are linear light, and may exceed 1.
    #[default]
    Linear,
    /// Colours are sRGB-encoded, and are clamped to 1 when drawn, as in Ogre and Particle Universe.
    Encoded,
}
