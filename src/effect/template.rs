//! Templates, which define the kinds of particle.

use glam::Quat;
use serde::{Deserialize, Serialize};

use super::{
    Action, Affector, Attribute, Billboard, Colour, Renderer, Size, Trigger, Value, Vector, record,
};

record! {
    /// A template is a kind of particle: what particles start as, how they change and how they are
    /// drawn. The emitters that name one template share its capacity, and their particles are
    /// sorted and drawn together.
    pub struct Template {
        /// The name that emitters use for the template. No two templates may have the same name.
        name: String = String::new(),
        /// How long a particle lives, in seconds.
        life: Value = 1.0.into(),
        /// The speed at birth, in units per second. It may be negative.
        speed: Value = 1.0.into(),
        /// The full width, height and depth at birth.
        size: Size = 1.0.into(),
        /// The colour at birth.
        colour: Colour = Colour::default(),
        /// The spin at birth, in degrees.
        #[advanced]
        spin: Value = 0.0.into(),
        /// How a particle's mesh is turned at birth. With `None`, it is
        /// not turned.
        #[advanced]
        orientation: Option<Orientation> = None,
        /// The particle's mass, which [`Gravitate`](Affector::Gravitate),
        /// [`AttractToSurface`](Affector::AttractToSurface) and [`Bump`](super::Crowd::Bump) use.
        #[advanced]
        mass: Value = 1.0.into(),
        /// Each particle's cell of the renderer's sheet is drawn at random from this range, ends
        /// included.
        #[advanced]
        cell: [u32; 2] = [0; 2],
        /// The further numbers that each particle has.
        attributes: Vec<Attribute> = Vec::new(),
        /// The most particles at once in one instance, not counting carriers. Further births are
        /// dropped and counted. With `None`, the capacity is derived from all that the emitters can
        /// make.
        #[advanced]
        capacity: Option<u32> = None,
        /// The most carriers at once in one instance, divided evenly among the emitters that others
        /// name in [`emits`](super::Emitter::emits). With `None`, there is room for all that are born.
        #[advanced]
        carrier_capacity: Option<u32> = None,
        /// Which emitters get the last free slots.
        /// Script option.
        sharing: Sharing = Sharing::InOrder,
        /// When in a step particles are born.
        /// Script option.
        order: StepOrder = StepOrder::Timed,
        /// Whether the random axis of a [`Tumble`](Affector::Tumble) has no negative component, as in
        /// Particle Universe.
        /// Script option.
        positive_tumble_axes: bool = false,
        /// The space that particles move in.
        #[advanced]
        space: Space = Space::World,
        /// Multiplies the distance that a particle's velocity moves it.
        #[advanced]
        velocity_scale: f32 = 1.0,
        /// Whether every renderer shows carriers. Otherwise only a trail does.
        #[advanced]
        shows_carriers: bool = true,
        /// A bit mask. The host's fields act on the template if their `channels` share a bit with
        /// it.
        #[advanced]
        channels: u32 = 1,
        /// Whether the template starts switched on. While it is off, none of its particles are
        /// born.
        #[advanced]
        enabled: bool = true,
        /// A level of detail, as `(near, far)`. The template is on only while the
        /// [camera](crate::Controls::set_camera) is at least `near` and less than `far` from the
        /// instance.
        #[advanced]
        distances: Option<(f32, f32)> = None,
        /// Whether particles stand still and are hidden while the template is off. Otherwise they
        /// live on.
        #[advanced]
        freezes: bool = false,
        /// What changes the particles as they live. Affectors act in this order, after the fields.
        affectors: Vec<Affector> = Vec::new(),
        /// The conditions that are tested after each step, with their actions.
        triggers: Vec<Trigger> = Vec::new(),
        /// How the particles are shown. Each renderer shows every particle. With none, particles
        /// are only simulated.
        renderers: Vec<Renderer> = vec![Billboard::default().into()],
    }
}

impl Template {
    pub(crate) fn tumbles_about_random_axes(&self) -> bool {
        self.affectors
            .iter()
            .any(|affector| matches!(affector.plain(), Affector::Tumble { axis: None, .. }))
    }

    /// The actions of all its triggers.
    pub(crate) fn actions(&self) -> impl Iterator<Item = &Action> {
        self.triggers.iter().flat_map(|trigger| &trigger.actions)
    }
}

/// The orientation is how a particle is turned at birth. In [`World`](Space::World) space it is relative
/// to the instance's rotation at that moment.
/// Example: `Random`
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Orientation {
    /// The particle is turned about X, then Y, then Z, in degrees.
    /// Example: `Angles(0, 0, 0)`
    Angles(Vector),
    /// The orientation is drawn from the shortest arc between two quaternions, each written
    /// `(x, y, z, w)`.
    /// Example: `Between((0, 0, 0, 1), (0, 1, 0, 0))`
    Between(Quat, Quat),
    /// The orientation is a quaternion of four random numbers from −1 to 1, normalised.
    Random,
}

/// The sharing divides the free slots when a template's emitters ask for more particles than its
/// capacity leaves room for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Sharing {
    /// Earlier emitters are served first.
    #[default]
    InOrder,
    /// Every emitter's request is cut by the same factor and rounded down.
    Proportional,
}

/// The step order says when in a step particles are born. With `EmitFirst` and `EmitLast`, all of a
/// step's births have one age and one place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum StepOrder {
    /// A step emits, applies fields and then affectors, moves particles, and reads curves. Each
    /// particle is born at its own moment, where the emitter then is, and takes the rest of the
    /// step.
    #[default]
    Timed,
    /// A step emits, and then expires, affects and moves particles, as in Particle Universe. A new
    /// particle ages and is affected, but does not move. Curves read the age from before the step.
    EmitFirst,
    /// A step expires, affects and moves particles, and then emits into the slots just freed, as in
    /// Ogre. The template can have no triggers.
    EmitLast,
}

/// `Space` names the space that a template's particles move in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Space {
    /// Particles move in the world, and stay behind when the instance moves on. Everything that the effect
    /// says is in the instance's space: places, speeds, sizes, affectors and colliders. Moved, turned,
    /// scaled or mirrored, it is the same effect.
    #[default]
    World,
    /// Particles move in the world. At birth, a particle's position takes the instance's transform,
    /// and its velocity takes the instance's rotation. Sizes, affectors and colliders keep the world's axes
    /// and units, as in Ogre.
    /// Script option.
    WorldAxes,
    /// Particles move in the world as with [`WorldAxes`](Space::WorldAxes), but the instance's scale is
    /// ignored, as in Particle Universe.
    /// Script option.
    WorldUnscaled,
    /// Particles and their affectors are in the instance's own space, so particles move, turn and
    /// grow with the instance.
    Local,
}
