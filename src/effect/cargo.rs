//! The parts of an effect that particles can carry.

use serde::{Deserialize, Serialize};

use super::{WarmUp, record};

/// Cargo is a part of the effect that each particle of an emitter carries a copy of. Such a
/// particle is a *carrier*. Its copy starts in the next step, and the original no longer acts by
/// itself. Emitters of one template that carry the same cargo share the first one's `capacity`.
/// Example: `Template(name: "")`
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub enum Cargo {
    /// Each carrier has a copy of a `Named` affector of the same template, which acts on the other
    /// particles from the carrier's position. `Gravitate` is multiplied by the carrier's mass. A
    /// `Chain` or an `Align` acts once while any carrier lives. `Collide`, `CollideScene` and
    /// `Wrap` cannot be carried.
    /// Example: `Affector(name: "")`
    Affector {
        /// The affector's name.
        name: String,
        /// The most carriers at once. Further births are dropped and counted. With `None`, there is room
        /// for all that are born.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        capacity: Option<u32>,
    },
    /// Each carrier runs its own copy of another template and that template's emitters, as if the
    /// carrier were their instance. Each copy has its own capacity, and its particles vanish one
    /// step after the carrier dies.
    /// Example: `Template(name: "")`
    Template {
        /// The template's name.
        name: String,
        /// The most carriers at once. Further births are dropped and counted. With `None`, there is room
        /// for all that are born.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        capacity: Option<u32>,
    },
    /// Each carrier runs its own copy of several templates, with a `System` clock that starts with
    /// the carrier. A `Stop` action in a copy stops only that copy.
    /// Example: `System(templates: [])`
    System {
        /// The templates' names.
        templates: Vec<String>,
        /// The most carriers at once. Further births are dropped and counted. With `None`, there is room
        /// for all that are born.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        capacity: Option<u32>,
        /// How each copy's clock runs.
        #[serde(default, skip_serializing_if = "Pace::is_plain")]
        pace: Pace,
    },
}

record! {
    /// The pace is the timing of a carried system. If it has a `step` or a `warm_up`, the system's
    /// triggers can reach only the system's own parts.
    #[derive(Copy)]
    pub struct Pace {
        /// Multiplies the length of each of the system's steps.
        time_scale: f32 = 1.0,
        /// The length of each step, in the carrier's seconds. With `None`, the system steps when
        /// its carrier does. It takes at most [64](crate::limits::CARRIED_STEPS) steps in one of
        /// the instance's.
        step: Option<f32> = None,
        /// The steps that a copy takes while it is still hidden. It takes about
        /// [16](crate::limits::CARRIED_WARM_UP) of them in each of the instance's steps.
        warm_up: Option<WarmUp> = None,
    }
}

impl Pace {
    pub(crate) fn is_plain(&self) -> bool {
        *self == Self::default()
    }
}

impl Cargo {
    /// Returns the names of the carried templates.
    pub(crate) fn templates(&self) -> &[String] {
        match self {
            Self::Affector { .. } => &[],
            Self::Template { name, .. } => std::slice::from_ref(name),
            Self::System { templates, .. } => templates,
        }
    }

    /// Returns the name of the carried affector.
    pub(crate) fn affector(&self) -> Option<&str> {
        if let Self::Affector { name, .. } = self { Some(name) } else { None }
    }

    pub(crate) fn capacity(&self) -> Option<u32> {
        let (Self::Affector { capacity, .. }
        | Self::Template { capacity, .. }
        | Self::System { capacity, .. }) = self;
        *capacity
    }

    pub(super) fn capacity_mut(&mut self) -> &mut Option<u32> {
        let (Self::Affector { capacity, .. }
        | Self::Template { capacity, .. }
        | Self::System { capacity, .. }) = self;
        capacity
    }
}
