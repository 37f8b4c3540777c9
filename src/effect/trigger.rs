//! What happens when something happens.

use serde::{Deserialize, Serialize};

use super::record::{record, yes};

record! {
    /// Tests a condition after each step, and acts where it holds. Particles are taken oldest first.
    /// What is done to a particle is done at once, and the rest in the next step.
    pub struct Trigger {
        /// What a [`Switch`] calls it. May be empty.
        name: String = String::new(),
        /// The condition.
        when: When = When::Death,
        /// The names of emitters whose particles it overlooks.
        except: Vec<String> = Vec::new(),
        /// Whether it starts switched on.
        enabled: bool = true,
        /// The chance that it fires where the condition holds.
        chance: f32 = 1.0,
        /// It looks in the first step, and then once in so many seconds. With 0, in every step.
        interval: f32 = 0.0,
        /// How often it may fire.
        repeat: Repeat = Repeat::Always,
        /// The most events that it hands to [`Action::Spawn`] and [`Action::Notify`] in one step.
        /// The rest are counted as lost. With `None`, one for each particle that there is room for,
        /// up to [`USUAL_EVENTS`](crate::limits::USUAL_EVENTS).
        capacity: Option<u32> = None,
        /// In order.
        actions: Vec<Action> = Vec::new(),
    }
}

impl Trigger {
    /// One that is always on.
    pub fn new(when: When, actions: Vec<Action>) -> Self {
        Self { when, actions, ..Self::default() }
    }
}

/// A trigger's condition. The last three hold for the template as a whole, and have no particle.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub enum When {
    /// In a particle's first step.
    Birth,
    /// In the step that removes it.
    Death,
    /// When it strikes a collider or another particle. Resting on a
    /// [`Collide`](super::Affector::Collide) is not striking it.
    Collision,
    /// At any of those three.
    Any {
        /// As [`When::Birth`].
        #[serde(default)]
        birth: bool,
        /// As [`When::Death`].
        #[serde(default)]
        death: bool,
        /// As [`When::Collision`].
        #[serde(default)]
        collision: bool,
    },
    /// At a birth, by how many the trigger has seen, with this one.
    Count(Test),
    /// In every step of a particle's life.
    Alive,
    /// By its age in seconds.
    Age(Test),
    /// By its position in the template's space, on any of the axes that are given.
    Position {
        /// Along X.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        x: Option<Test>,
        /// Along Y.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        y: Option<Test>,
        /// Along Z.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        z: Option<Test>,
    },
    /// By its speed.
    Speed(Test),
    /// For each particle, if the last step left no room for more of its kind.
    Full,
    /// For each particle, by the system's clock. With no particles, it only switches and stops.
    During(Test),
    /// By the system's clock.
    Time(Test),
    /// In every step.
    Step,
    /// In the first step that has no particle, after one that had.
    Empty,
}

impl When {
    pub(crate) fn has_particle(self) -> bool {
        !matches!(self, Self::Time(_) | Self::Step | Self::Empty)
    }
}

/// A comparison with a number.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Test {
    /// Less than it.
    Below(f32),
    /// More than it.
    Above(f32),
    /// Equal to it. For an age, a time or a speed, in the step that crosses it.
    At(f32),
}

/// How often a trigger may fire from one start of its instance, or in one lap of its timeline.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Repeat {
    /// In every step in which its condition holds.
    #[default]
    Always,
    /// Once for each particle.
    OnceEach,
    /// Once in all.
    Once,
}

/// What a trigger does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Action {
    /// Makes an emitter emit.
    Spawn(Spawn),
    /// Switches a part on or off.
    Switch(Switch),
    /// The particle dies in the next step.
    Expire,
    /// The particle never moves again. It still ages, and is still affected.
    Freeze,
    /// Multiplies the life that the particle has left.
    ScaleLife(f32),
    /// Multiplies its velocity.
    ScaleSpeed(f32),
    /// Gives it one step of the template's affector with this name, even if that is off.
    Apply(String),
    /// Removes every particle of the instance, or of the [carried](super::Cargo::System) system,
    /// and ends its emission for good. A host that has subscribed is told.
    Stop,
    /// Tells a host that has [subscribed](crate::Particles::subscribe).
    Notify,
}

impl Action {
    /// Whether it changes the particle that fired.
    pub(crate) fn needs_particle(&self) -> bool {
        !matches!(self, Self::Spawn(_) | Self::Switch(_) | Self::Stop | Self::Notify)
    }
}

record! {
    /// Births from an emitter, beside those that it makes by itself. It must be on.
    pub struct Spawn {
        /// The emitter's name.
        emitter: String = String::new(),
        /// Its template's name. If empty, the trigger's own is searched, and then all in order.
        template: String = String::new(),
        /// Births for each event.
        count: u32 = 1,
        /// Whether the emitter stands where the event is, and takes its
        /// [`inherit_velocity`](super::Emitter::inherit_velocity) from that.
        at_event: bool = true,
        /// What newborns take from the particle that fired, which is their *parent*.
        inherit: Vec<Inherited> = Vec::new(),
    }
}

impl Spawn {
    /// `count` births where the event is.
    pub fn new(emitter: impl Into<String>, count: u32) -> Self {
        Self { emitter: emitter.into(), count, ..Self::default() }
    }
}

/// What a spawned particle takes from its parent, in place of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Inherited {
    /// The event's very position, whatever the emitter's shape.
    Position,
    /// The emitter's +Y is turned onto the normal of what was struck.
    Normal,
    /// Its whole velocity.
    Velocity,
    /// Its velocity, turned with the instance and multiplied by the newborn's own speed.
    ScaledVelocity,
    /// The life that it has left, and unless steps are timed, its life in all.
    Life,
    /// Its mass.
    Mass,
    /// Its orientation.
    Orientation,
    /// Its cell of the sheet.
    Cell,
    /// Its colour, as the colour at birth.
    Colour,
    /// Its width.
    Width,
    /// Its height.
    Height,
    /// Its depth.
    Depth,
}

/// Switches a part. Switching an emitter, even to the state that it is in, starts its duration or
/// its pause again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Switch {
    /// What is switched.
    pub part: Part,
    /// The name of the template that has it. If empty, as for [`Spawn::template`].
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub template: String,
    /// Whether it is switched on, or else off.
    #[serde(default = "yes")]
    pub on: bool,
}

impl Switch {
    /// For the nearest part with that name.
    pub fn new(part: Part, on: bool) -> Self {
        Self { part, template: String::new(), on }
    }
}

/// A part of an effect, by its name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Part {
    /// An emitter.
    Emitter(String),
    /// A [named](super::Affector::Named) affector.
    Affector(String),
    /// A trigger.
    Trigger(String),
    /// A template.
    Template(String),
}
