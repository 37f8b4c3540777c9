//! The model: plain data that says what an effect does, whichever format it came from. A `.ron`
//! file is this, serialised.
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

mod affector;
mod billboard;
mod cargo;
mod collider;
mod crowd;
mod custom;
mod emitter;
mod field;
mod material;
mod mesh;
mod record;
mod renderer;
mod strip;
mod template;
mod texture;
mod trigger;
mod value;
mod written;

use serde::{Deserialize, Serialize};

pub use affector::{Affector, Attachment, Cycle, Noise, Playback, Shrink};
pub use billboard::{Axes, Billboard, Facing, Spinning};
pub use cargo::{Cargo, Pace};
pub use collider::{Collider, Rebound, Response, SceneCollider, Solid};
pub use crowd::{Crowd, Impact};
pub use custom::{Code, Custom, CustomParticle, CustomStep, Shader, Twin};
pub use emitter::{Aim, Emission, Emitter, Follow, Shape, Spread};
pub use field::{Anchor, Field, Force, Grid, Influence, Region};
pub use material::{
    Blend, BlendFactor, BlendOperation, Blending, Compare, Cull, Material, Pass, PointSize, Soft,
};
pub use mesh::{Mesh, Sampling, Surface, Vertex};
pub use renderer::{Fit, Light, Model, Pointing, Renderer, Sorting};
pub use strip::{Beam, Mapping, Trail};
pub use template::{Orientation, Sharing, Space, StepOrder, Template};
pub use texture::{Address, Combine, Filter, Image, Layer, Recolour, Texture};
pub use trigger::{Action, Inherited, Part, Repeat, Spawn, Switch, Test, Trigger, When};
pub(crate) use value::in_order;
pub use value::{
    Clock, Colour, Curve, Falloff, Gradient, Parameter, Size, Value, Vector, Wave, Waveform,
};

use record::record;

record! {
    /// A particle system: everything that one instance plays.
    pub struct Effect [version: written::Version] {
        /// Used in messages and GPU labels. A file that gives none lends its own.
        name: String = String::new(),
        /// What [`Clock::System`] runs on. With `None`, it counts up for ever.
        timeline: Option<Timeline> = None,
        /// How frame time becomes steps.
        stepping: Stepping = Stepping::Standard,
        /// Multiplies the length of every step, so that it plays faster or slower.
        time_scale: f32 = 1.0,
        /// Steps that an instance takes before it is first shown.
        warm_up: Option<WarmUp> = None,
        /// Seconds after which an instance that is [out of sight](crate::Particles::set_in_sight)
        /// stands still, until it is seen again.
        sleeps_after: Option<f32> = None,
        /// What the numbers in its colours mean.
        colour_space: ColourSpace = ColourSpace::Linear,
        /// Kinds of particle. With none, emitters use the default one.
        templates: Vec<Template> = Vec::new(),
        /// Those of one template emit in this order.
        emitters: Vec<Emitter> = Vec::new(),
        /// Each acts, in this order, on the particles of the emitters that name it.
        fields: Vec<Field> = Vec::new(),
    }
}

impl Effect {
    /// The version of the `.ron` format that this release writes, and the latest that it reads.
    pub const FORMAT_VERSION: u32 = 1;

    /// An effect with linear colours that steps 60 times a second.
    pub fn new(name: impl Into<String>, templates: Vec<Template>, emitters: Vec<Emitter>) -> Self {
        Self { name: name.into(), templates, emitters, ..Self::default() }
    }

    /// Every pass of every renderer's material.
    pub fn passes_mut(&mut self) -> impl Iterator<Item = &mut Pass> {
        let renderers = self.templates.iter_mut().flat_map(|template| &mut template.renderers);
        renderers.filter_map(Renderer::material_mut).flat_map(|material| &mut material.passes)
    }

    /// Every custom affector, in the order of templates, to be given its code or its twin.
    pub fn customs_mut(&mut self) -> impl Iterator<Item = &mut Custom> {
        self.templates
            .iter_mut()
            .flat_map(|template| &mut template.affectors)
            .filter_map(Affector::custom_mut)
    }

    /// Every mesh that is drawn or emitted from.
    pub fn meshes_mut(&mut self) -> impl Iterator<Item = &mut Mesh> {
        let renderers = self.templates.iter_mut().flat_map(|template| &mut template.renderers);
        let drawn = renderers.filter_map(|renderer| match renderer {
            Renderer::Model(model) => Some(&mut model.mesh),
            _ => None,
        });
        drawn.chain(self.emitters.iter_mut().filter_map(|emitter| match &mut emitter.shape {
            Shape::Mesh { mesh, .. } | Shape::Vertices { mesh, .. } => Some(mesh),
            _ => None,
        }))
    }
}

record! {
    /// A span of time for curves to run over.
    #[derive(Copy)]
    pub struct Timeline {
        /// Seconds.
        length: f32 = 1.0,
        /// Whether it starts again at its end, and an effect's emitters with it. If not, the clock
        /// stops there, and so do the emitters.
        looping: bool = false,
        /// Whether an effect's particles vanish at the end of one that does not loop.
        clears: bool = false,
    }
}

record! {
    /// A head start. An update takes at most [`STEPS_PER_UPDATE`](crate::limits::STEPS_PER_UPDATE)
    /// of its steps, and the instance's ordinary ones follow the last.
    #[derive(Copy)]
    pub struct WarmUp {
        /// Seconds in all, rounded up to whole steps.
        seconds: f32 = 1.0,
        /// Seconds in each step.
        step: f32 = Stepping::STANDARD,
    }
}

impl WarmUp {
    pub(crate) fn steps(self) -> u32 {
        (self.seconds / self.step - 1e-3).ceil() as u32
    }
}

impl Timeline {
    /// A timeline of `length` seconds.
    pub fn new(length: f32, looping: bool) -> Self {
        Self { length, looping, clears: false }
    }
}

/// How frame time becomes steps. Many script formulas depend on the step's length.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Stepping {
    /// Steps of [`Stepping::STANDARD`] seconds.
    #[default]
    Standard,
    /// Steps of this many seconds.
    Fixed(f32),
    /// One step per update, as long as the frame. Results then depend on the frame rate.
    Variable,
}

impl Stepping {
    /// Seconds in a step of an effect that asks for no other length.
    pub const STANDARD: f32 = 1.0 / 60.0;

    /// Seconds in each step, unless that varies.
    pub fn length(self) -> Option<f32> {
        match self {
            Self::Standard => Some(Self::STANDARD),
            Self::Fixed(length) => Some(length),
            Self::Variable => None,
        }
    }
}

/// What the numbers in an effect's colours mean. They are converted to suit the target.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ColourSpace {
    /// Linear light, which may exceed 1.
    #[default]
    Linear,
    /// sRGB-encoded and clamped to 1 when drawn, as in Ogre and Particle Universe.
    Encoded,
}
