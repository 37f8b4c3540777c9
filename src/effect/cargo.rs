//! What particles carry about.

use serde::{Deserialize, Serialize};

use super::{WarmUp, record};

/// What each particle of an emitter carries a copy of. The original no longer acts by itself.
/// Emitters of one template that carry the same share the first one's `capacity`, which is the most
/// carriers at once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub enum Cargo {
    /// An affector of the same template, which acts on its other particles from where the carrier is.
    Affector {
        /// Its name.
        name: String,
        /// Most carriers at once.
        #[serde(default = "ten")]
        capacity: u32,
    },
    /// Another template with its emitters, to which the carrier is what an instance is to the rest.
    /// Each copy has its own capacity, and its particles vanish when the carrier dies.
    Template {
        /// Its name.
        name: String,
        /// Most carriers at once.
        #[serde(default = "ten")]
        capacity: u32,
    },
    /// Several such templates, with a system clock of their own that starts with the carrier.
    System {
        /// Their names.
        templates: Vec<String>,
        /// Most carriers at once.
        #[serde(default = "ten")]
        capacity: u32,
        /// How that clock runs.
        #[serde(default, skip_serializing_if = "Pace::is_plain")]
        pace: Pace,
    },
}

record! {
    /// The timing of a carried system. With a `step` or a `warm_up`, its triggers can reach only its
    /// own parts.
    #[derive(Copy)]
    pub struct Pace {
        /// Multiplies the length of each of its steps.
        time_scale: f32 = 1.0,
        /// Its carrier's seconds in each. With `None`, it steps when its carrier does.
        step: Option<f32> = None,
        /// Steps that a copy takes before it is shown, about
        /// [`CARRIED_WARM_UP`](crate::limits::CARRIED_WARM_UP) in each of its instance's.
        warm_up: Option<WarmUp> = None,
    }
}

impl Pace {
    pub(crate) fn is_plain(&self) -> bool {
        *self == Self::default()
    }
}

fn ten() -> u32 {
    10
}

impl Cargo {
    /// The names of the templates in it.
    pub(crate) fn templates(&self) -> &[String] {
        match self {
            Self::Affector { .. } => &[],
            Self::Template { name, .. } => std::slice::from_ref(name),
            Self::System { templates, .. } => templates,
        }
    }

    /// The name of the affector that it is.
    pub(crate) fn affector(&self) -> Option<&str> {
        if let Self::Affector { name, .. } = self { Some(name) } else { None }
    }

    pub(crate) fn capacity(&self) -> u32 {
        let (Self::Affector { capacity, .. }
        | Self::Template { capacity, .. }
        | Self::System { capacity, .. }) = self;
        *capacity
    }
}
