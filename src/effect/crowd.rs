//! Affectors through which particles act on their neighbours.

use serde::{Deserialize, Serialize};

use super::Value;
use super::record::one;

/// A crowd affector lets a particle react to its neighbours, which are other particles of the same
/// template and instance. It sees them as the last step left them. In the formulas, `p` is the
/// particle's position and `v` is its velocity. A random value is drawn once for each particle.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub enum Crowd {
    /// Draws the particle towards its neighbours: `v += strength · (c − p) · dt`, where `c` is
    /// their mean position.
    Gather {
        /// The greatest distance to a neighbour. With `None`, `c` is the mean position of all
        /// particles, including this one.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        radius: Option<f32>,
        /// The strength of the pull, per second squared.
        #[serde(default = "one")]
        strength: Value,
    },
    /// Pushes the particle away from its neighbours: `v += strength · Σ(p − q) · dt`, summed over
    /// their positions `q`.
    /// Example: `Avoid(radius: 0.5)`
    Avoid {
        /// The greatest distance to a neighbour.
        radius: f32,
        /// The strength of the push, per second squared.
        #[serde(default = "one")]
        strength: Value,
    },
    /// Brings the particle's velocity towards its neighbours': `v += strength · (u − v) · dt`,
    /// where `u` is their mean velocity.
    /// Example: `Match(radius: 1)`
    Match {
        /// The greatest distance to a neighbour.
        radius: f32,
        /// The rate of matching, per second.
        #[serde(default = "one")]
        strength: Value,
    },
    /// Collides the particle with the oldest particle that it overlaps. Each is a ball as wide as
    /// its largest side. Carriers pass through.
    /// Example: `Bump(range: 1)`
    Bump {
        /// Multiplies the balls' sizes.
        #[serde(default = "one")]
        scale: f32,
        /// The greatest distance between two centres at which particles can collide. It is required
        /// if sizes change.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        range: Option<f32>,
        /// What a collision does to the particle.
        #[serde(default)]
        impact: Impact,
    },
}

/// The impact is what a collision between two particles does to each. In the formulas, `n` is the
/// unit vector from the other particle to this one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Impact {
    /// Two particles that are closing part at this share of their closing speed, and their momentum
    /// is kept.
    /// Example: `Elastic(1)`
    Elastic(Value),
    /// The velocity becomes `n` times the other particle's mass and the mean of the two speeds, as
    /// in Particle Universe.
    /// Script option. Prefer [`Elastic`](Self::Elastic).
    MeanSpeed,
    /// The velocity becomes `n · |v · n|` times the other particle's mass, as in Particle Universe.
    /// Script option. Prefer [`Elastic`](Self::Elastic).
    Angled,
}

impl Default for Impact {
    fn default() -> Self {
        Self::Elastic(one())
    }
}
