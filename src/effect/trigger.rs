//! Triggers, with their conditions and actions.

use serde::{Deserialize, Serialize};

use super::record::{record, yes};
use super::{Region, Value, Vector};

record! {
    /// A trigger tests a condition after each step, and acts where the condition holds. It takes
    /// particles oldest first.
    pub struct Trigger {
        /// The name that a [`Switch`] uses for the trigger. It may be empty.
        #[advanced]
        name: String = String::new(),
        /// The condition that fires the trigger.
        when: When = When::Death,
        /// The names of emitters whose particles the trigger ignores.
        #[advanced]
        except: Vec<String> = Vec::new(),
        /// Whether the trigger starts switched on.
        #[advanced]
        enabled: bool = true,
        /// The chance, from 0 to 1, that the trigger fires where its condition holds.
        #[advanced]
        chance: f32 = 1.0,
        /// The trigger tests its condition in the first step, and then once in this many seconds,
        /// so it misses a condition that holds only in between. With 0, it tests in every step.
        #[advanced]
        interval: f32 = 0.0,
        /// How often the trigger may fire.
        #[advanced]
        repeat: Repeat = Repeat::Always,
        /// The most events that the trigger hands to [`Spawn`](Action::Spawn) and
        /// [`Notify`](Action::Notify) in one step. The rest are counted in
        /// [`Counts::lost_events`](crate::Counts::lost_events). With `None`, there is room for all, up
        /// to [524,288](crate::limits::EVENTS) in a template. Room for an event takes 176 bytes.
        #[advanced]
        capacity: Option<u32> = None,
        /// What the trigger does when it fires, in order.
        actions: Vec<Action> = Vec::new(),
    }
}

impl Trigger {
    /// Makes a trigger that starts switched on and fires whenever `when` holds.
    pub fn new(when: When, actions: Vec<Action>) -> Self {
        Self { when, actions, ..Self::default() }
    }
}

/// `When` is a trigger's condition. `Time`, `Step` and `Empty` hold for the template as a whole and
/// have no particle. The other conditions hold for each particle by itself.
/// Example: `Death`
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
#[allow(
    clippy::large_enum_variant,
    reason = "a template has few, and boxes would hinder writing them"
)]
pub enum When {
    /// Holds in the particle's first step.
    Birth,
    /// Holds in the step that removes the particle.
    Death,
    /// Holds when the particle strikes a collider or another particle. Resting on a
    /// [`Collide`](super::Affector::Collide) does not count as striking it.
    Collision,
    /// Holds at any of the chosen events.
    /// Example: `Any(death: true)`
    Any {
        /// Whether the condition holds at a [`Birth`](When::Birth).
        #[serde(default)]
        birth: bool,
        /// Whether the condition holds at a [`Death`](When::Death).
        #[serde(default)]
        death: bool,
        /// Whether the condition holds at a [`Collision`](When::Collision).
        #[serde(default)]
        collision: bool,
    },
    /// At a particle's birth, tests how many births the trigger has seen, including this one.
    /// Example: `Count(Above(10))`
    Count(Test),
    /// Holds in every step of the particle's life.
    Alive,
    /// Tests the particle's age, in seconds.
    /// Example: `Age(Above(1))`
    Age(Test),
    /// Tests the particle's position, and holds if any of the given tests passes. The position is in the
    /// instance's space, unless the template's [`Space`](super::Space) keeps the world's axes.
    /// Example: `Position(y: Below(0))`
    Position {
        /// The test along X.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        x: Option<Test>,
        /// The test along Y.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        y: Option<Test>,
        /// The test along Z.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        z: Option<Test>,
    },
    /// Tests the particle's speed, in units per second.
    /// Example: `Speed(Above(1))`
    Speed(Test),
    /// Holds while a value, which is usually an expression, is true or is not 0.
    /// Example: `Holds(expr: "speed > 2 && age > 1")`
    Holds(Value),
    /// Holds in the step in which a [`Home`](super::Affector::Home) brings the particle to its
    /// target.
    Arrival,
    /// Holds while the particle ends a step inside a region.
    /// Example: `Inside(region: Sphere(radius: 1))`
    Inside {
        /// The region.
        region: Region,
        /// The region's centre.
        #[serde(default)]
        position: Vector,
        /// Turns the region about X, then Y, then Z, in degrees.
        #[serde(default)]
        rotation: Vector,
    },
    /// Holds for every particle if the last step left no room for more particles of its kind.
    Full,
    /// Tests the `System` clock for every particle. While there are no particles, only `Switch` and
    /// `Stop` actions run.
    /// Example: `During(Above(1))`
    During(Test),
    /// Tests the `System` clock, once for the template.
    /// Example: `Time(Above(1))`
    Time(Test),
    /// Holds once in every step.
    Step,
    /// Holds in the first step that has no particles, after a step that had some.
    Empty,
}

impl When {
    pub(crate) fn has_particle(&self) -> bool {
        !matches!(self, Self::Time(_) | Self::Step | Self::Empty)
    }
}

/// A test compares a quantity with a number.
/// Example: `Above(1)`
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Test {
    /// The quantity is less than the number.
    /// Example: `Below(1)`
    Below(f32),
    /// The quantity is more than the number.
    /// Example: `Above(1)`
    Above(f32),
    /// A position or a count equals the number. An age, a time or a speed crosses the number in
    /// this step.
    /// Example: `At(1)`
    At(f32),
}

/// `Repeat` says how often a trigger may fire from one start of its instance, or in one lap of the
/// timeline.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Repeat {
    /// The trigger fires in every step in which its condition holds.
    #[default]
    Always,
    /// The trigger fires once for each particle.
    OnceEach,
    /// The trigger fires once in all.
    Once,
}

/// An action is what a trigger does. An action on the particle that fired takes effect at once, and
/// the other actions take effect in the next step.
/// Example: `Notify`
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Action {
    /// Makes an emitter emit.
    Spawn(Spawn),
    /// Switches a part of the effect on or off.
    /// Example: `Switch(part: Emitter(""))`
    Switch(Switch),
    /// Makes the particle die in the next step.
    Expire,
    /// Stops the particle from ever moving again. It still ages, and affectors still change it.
    Freeze,
    /// Multiplies the life that the particle has left.
    /// Example: `ScaleLife(0.5)`
    ScaleLife(Value),
    /// Multiplies the particle's velocity.
    /// Example: `ScaleSpeed(0.5)`
    ScaleSpeed(Value),
    /// Gives the particle one step of the template's `Named` affector with this name, even if that
    /// affector is off. A `Chain` or an `Align` links only the particles that it is applied to in
    /// that step. `Collide`, `CollideScene`, `Wrap` and `AttractToSurface` cannot be applied.
    /// Example: `Apply("")`
    Apply(String),
    /// Removes every particle of the instance, or of the [carried](super::Cargo::System) system,
    /// and ends its emission until the host plays it again. The host gets an event.
    Stop,
    /// Sends an event to the host, which reads it with
    /// [`Particles::take_events`](crate::Particles::take_events).
    Notify,
}

impl Action {
    /// Returns whether the action changes the particle that fired.
    pub(crate) fn needs_particle(&self) -> bool {
        !matches!(self, Self::Spawn(_) | Self::Switch(_) | Self::Stop | Self::Notify)
    }
}

record! {
    /// A spawn makes an emitter emit, on top of the particles that it emits by itself. The emitter
    /// must be on.
    pub struct Spawn {
        /// The emitter's name, which must be given.
        emitter: String = String::new(),
        /// The name of the emitter's template. If it is empty, the trigger's own template is
        /// searched first, and then all templates in order.
        #[advanced]
        template: String = String::new(),
        /// The number of births for each event.
        count: u32 = 1,
        /// Whether the emitter's `position` is measured from the event, and its
        /// [`inherit_velocity`](super::Emitter::inherit_velocity) is a share of the event's
        /// velocity. A collision's event is on the surface that was struck.
        #[advanced]
        at_event: bool = true,
        /// What new particles take from their *parent*, which is the particle that fired.
        #[advanced]
        inherit: Vec<Inherited> = Vec::new(),
    }
}

impl Spawn {
    /// Makes a spawn of `count` births at each event.
    pub fn new(emitter: impl Into<String>, count: u32) -> Self {
        Self { emitter: emitter.into(), count, ..Self::default() }
    }
}

/// `Inherited` names something that a spawned particle takes from its parent instead of from its
/// emitter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Inherited {
    /// The particle is born exactly at the event, whatever the emitter's shape.
    Position,
    /// The emitter's +Y is turned onto the normal of the surface that was struck.
    Normal,
    /// The particle takes the parent's whole velocity.
    Velocity,
    /// The particle takes the parent's velocity, turned with the instance and multiplied by the
    /// particle's own speed.
    /// Script option.
    ScaledVelocity,
    /// The particle takes the life that the parent has left. Unless the step order is `Timed`, it
    /// also takes the parent's total life.
    Life,
    /// The particle takes the parent's mass.
    Mass,
    /// The particle takes the parent's orientation.
    Orientation,
    /// The particle takes the parent's cell of the sheet.
    Cell,
    /// The particle takes the parent's colour as its birth colour.
    Colour,
    /// The particle takes the parent's width.
    Width,
    /// The particle takes the parent's height.
    Height,
    /// The particle takes the parent's depth.
    Depth,
}

/// A switch turns a part of the effect on or off. Switching an emitter starts its duration or its
/// pause again, even if it was already in that state, and a `Burst` goes off again.
/// Example: `(part: Emitter(""))`
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Switch {
    /// The part that is switched.
    pub part: Part,
    /// The name of the template that has the part. If it is empty, the trigger's own template is
    /// searched first, and then all templates in order.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub template: String,
    /// Whether the part is switched on. Otherwise it is switched off.
    #[serde(default = "yes")]
    pub on: bool,
}

impl Switch {
    /// Makes a switch that looks for the part in the trigger's own template first.
    pub fn new(part: Part, on: bool) -> Self {
        Self { part, template: String::new(), on }
    }
}

/// A part is something that a switch can turn on or off.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Part {
    /// The part is the emitter with this name.
    /// Example: `Emitter("")`
    Emitter(String),
    /// The part is the [`Named`](super::Affector::Named) affector with this name.
    /// Example: `Affector("")`
    Affector(String),
    /// The part is the trigger with this name.
    /// Example: `Trigger("")`
    Trigger(String),
    /// The part is the template with this name.
    /// Example: `Template("")`
    Template(String),
}
