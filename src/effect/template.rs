//! A kind of particle.

use glam::Quat;
use serde::{Deserialize, Serialize};

use super::{Affector, Billboard, Colour, Renderer, Size, Trigger, Value, Vector, record};

record! {
    /// What particles start as, and how they change and are drawn. The emitters that name one
    /// template share its capacity, and their particles are sorted and drawn together.
    pub struct Template {
        /// What emitters call it. No two may be the same.
        name: String = String::new(),
        /// Seconds that a particle lives.
        life: Value = 1.0.into(),
        /// Units per second at birth. May be negative.
        speed: Value = 1.0.into(),
        /// Full width, height and depth at birth.
        size: Size = 1.0.into(),
        /// RGBA at birth.
        colour: Colour = Colour::default(),
        /// Degrees at birth.
        spin: Value = 0.0.into(),
        /// How a mesh is turned at birth. `None` is not at all.
        orientation: Option<Orientation> = None,
        /// For [`Affector::Gravitate`], and for collisions between particles.
        mass: Value = 1.0.into(),
        /// The cell of the renderer's sheet is drawn from this range, ends included.
        cell: [u32; 2] = [0; 2],
        /// Most particles at once in one instance, carriers aside. Further births are dropped.
        /// With `None`, there is room for all that its emitters can make.
        capacity: Option<u32> = None,
        /// The same for carriers, divided evenly among the emitters that are
        /// [emitted](super::Emitter::emits).
        carrier_capacity: Option<u32> = None,
        /// Who gets the last free slots.
        sharing: Sharing = Sharing::InOrder,
        /// When in a step particles are born.
        order: StepOrder = StepOrder::Timed,
        /// The space that particles move in.
        space: Space = Space::World,
        /// Multiplies how far its velocity takes a particle.
        velocity_scale: f32 = 1.0,
        /// Whether carriers are shown by every renderer, and not only by a trail.
        shows_carriers: bool = true,
        /// It feels those of the host's fields that share a bit with this.
        channels: u32 = 1,
        /// Whether it starts switched on. While it is off, nothing of it is born.
        enabled: bool = true,
        /// A level of detail: it is on only while the [camera](crate::Particles::set_camera) is at
        /// least the first distance from the instance, and nearer than the second.
        distances: Option<(f32, f32)> = None,
        /// Whether its particles stand still and are hidden while it is off, instead of living on.
        freezes: bool = false,
        /// They act in this order, after the fields.
        affectors: Vec<Affector> = Vec::new(),
        /// They are tested after each step. Not with [`StepOrder::EmitLast`].
        triggers: Vec<Trigger> = Vec::new(),
        /// Each draws every particle. With none, they are only simulated.
        renderers: Vec<Renderer> = vec![Billboard::default().into()],
    }
}

/// How a particle is turned at birth, whichever way its instance is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Orientation {
    /// About X, then Y, then Z.
    Angles(Vector),
    /// Anywhere on the shortest way between two quaternions, which are `(x, y, z, w)`.
    Between(Quat, Quat),
    /// Any way: four numbers from −1 to 1, normalised.
    Random,
}

/// How free slots are shared when the emitters ask for more than the capacity leaves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Sharing {
    /// Earlier emitters are served first.
    #[default]
    InOrder,
    /// Every request is cut by the same factor and rounded down.
    Proportional,
}

/// The order of a step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum StepOrder {
    /// Emit, apply fields and affectors, move, and then read curves. Each particle is born at its
    /// own moment, where the emitter then is, and takes what is left of the step.
    #[default]
    Timed,
    /// Particle Universe's. Emit, then expire, affect and move. A newborn ages and is affected,
    /// but does not move. Curves read the age from before the step.
    EmitFirst,
    /// Ogre's. Expire, affect and move, then emit into the slots just freed.
    EmitLast,
}

/// The space that particles move in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Space {
    /// The world. A birth's position takes the instance's transform, its velocity the rotation.
    #[default]
    World,
    /// As [`Space::World`], but the instance's scale is ignored.
    WorldUnscaled,
    /// The instance's own space, affectors included. Particles move, turn and grow with it.
    Local,
}
