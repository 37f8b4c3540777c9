//! The model: plain data that says what an effect does, whichever format it came from.
//!
//! An [`Effect`] has [`Technique`]s, and each of those has [`Emitter`]s, [`Affector`]s and
//! [`Renderer`]s. Space is right-handed with +Y up. Times are seconds and angles are radians.
//! Start from `default()` and set fields:
//!
//! ```
//! use motes::effect::{Action, Effect, Emitter, Renderer, Technique, Value};
//! use motes::glam::Vec3;
//!
//! let mut emitter = Emitter::default();
//! emitter.schedule.rate = 200.0.into();
//! emitter.speed = Value::Random { min: 3.0, max: 5.0 };
//!
//! let mut drops = Technique::default();
//! drops.emitters.push(emitter);
//! drops.affectors.push(Action::force(Vec3::new(0.0, -9.81, 0.0)).into());
//! drops.renderers.push(Renderer::default());
//!
//! let fountain = Effect::new("fountain", vec![drops]);
//! assert!(motes::Reference::new().add(&fountain).is_ok());
//! ```

mod affector;
mod emitter;
mod material;
mod renderer;
mod value;

pub use affector::{Action, Affector, ColourOperation, Playback, Shrink};
pub use emitter::{Aim, Counting, Emitter, Schedule, Shape, Size, Spread};
pub use material::{
    Address, Blend, BlendFactor, BlendOperation, Combine, Compare, Cull, Filter, Image, Layer,
    Material, Pass, PointSize, Texture,
};
pub use renderer::{Facing, Renderer, Sorting, Spinning};
pub(crate) use value::in_order;
pub use value::{Clock, Curve, Gradient, Value, Wave, Waveform};

/// A particle system: everything that one instance plays.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Effect {
    /// Used in messages and GPU labels.
    pub name: String,
    /// Populations of particles that share the instance's clock and transform.
    pub techniques: Vec<Technique>,
    /// How frame time becomes steps.
    pub stepping: Stepping,
    /// What the numbers in its colours mean.
    pub colour_space: ColourSpace,
}

impl Effect {
    /// An effect with linear colours that steps 60 times a second.
    pub fn new(name: impl Into<String>, techniques: Vec<Technique>) -> Self {
        Self { name: name.into(), techniques, ..Self::default() }
    }
}

/// How frame time becomes steps. Many script formulas depend on the step's length.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ColourSpace {
    /// Linear light, which may exceed 1.
    #[default]
    Linear,
    /// sRGB-encoded and clamped to 1 when drawn, as in Ogre and Particle Universe.
    Encoded,
}

/// One population of particles, with what makes, changes and draws them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Technique {
    /// May be empty.
    pub name: String,
    /// Most particles alive at once in one instance, carriers aside. Further births are dropped.
    pub quota: u32,
    /// Most carriers alive at once, divided evenly among the emitters that are
    /// [emitted](Emitter::emits).
    pub carrier_quota: u32,
    /// Who gets the last free slots.
    pub sharing: Sharing,
    /// Whether a step begins or ends with emission.
    pub order: StepOrder,
    /// The space that particles move in.
    pub space: Space,
    /// They emit in this order.
    pub emitters: Vec<Emitter>,
    /// They act in this order.
    pub affectors: Vec<Affector>,
    /// Each draws every particle. With none, the technique is only simulated.
    pub renderers: Vec<Renderer>,
}

impl Default for Technique {
    fn default() -> Self {
        Self {
            name: String::new(),
            quota: 1000,
            carrier_quota: 50,
            sharing: Sharing::default(),
            order: StepOrder::default(),
            space: Space::default(),
            emitters: Vec::new(),
            affectors: Vec::new(),
            renderers: Vec::new(),
        }
    }
}

/// How free slots are shared when the emitters ask for more than the quota leaves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sharing {
    /// Earlier emitters are served first.
    #[default]
    InOrder,
    /// Every request is cut by the same factor and rounded down.
    Proportional,
}

/// The order of a step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum StepOrder {
    /// Emit, then expire, affect and move. A newborn ages and is affected, but does not move.
    /// Curves read the age from before the step.
    #[default]
    EmitFirst,
    /// Expire, affect and move, then emit into the slots just freed. Curves read the new age.
    EmitLast,
}

/// The space that particles move in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Space {
    /// The world. A birth's position takes the instance's transform, its velocity the rotation.
    #[default]
    World,
    /// As [`Space::World`], but the instance's scale is ignored.
    WorldUnscaled,
    /// The instance's own space, forces included. The finished quads take its transform.
    Local,
}
