//! What particles do to each other.

use serde::{Deserialize, Serialize};

use super::record::one;

/// What the other particles of its template and instance do to a particle at `p` with velocity `v`.
/// They are seen as the last step left them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub enum Crowd {
    /// `v += strength · (c − p) · dt`, where `c` is the mean position of its neighbours.
    Gather {
        /// How far off they may be. With `None`, `c` is the mean of all, itself included.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        radius: Option<f32>,
        /// Per second squared.
        #[serde(default = "one")]
        strength: f32,
    },
    /// `v += strength · Σ(p − q) · dt`, over its neighbours' positions `q`.
    Avoid {
        /// How far off they may be.
        radius: f32,
        /// Per second squared.
        #[serde(default = "one")]
        strength: f32,
    },
    /// `v += strength · (u − v) · dt`, where `u` is their mean velocity.
    Match {
        /// How far off they may be.
        radius: f32,
        /// Per second.
        #[serde(default = "one")]
        strength: f32,
    },
    /// It collides with the oldest that it overlaps. A particle is a ball as wide as its largest
    /// side, and carriers pass.
    Bump {
        /// Multiplies the balls' sizes.
        #[serde(default = "one")]
        scale: f32,
        /// The furthest that two centres can be and still collide. It must be given if sizes change.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        range: Option<f32>,
        /// What a collision does.
        #[serde(default)]
        impact: Impact,
    },
}

/// What a collision does to a particle, where `n` is the unit vector from the other to it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Impact {
    /// Those that are closing part at this share of that speed, and momentum is kept.
    Elastic(f32),
    /// Particle Universe's: `v = n` times the other's mass and the mean of their speeds.
    MeanSpeed,
    /// Particle Universe's: `v = n · |v · n|` times the other's mass.
    Angled,
}

impl Default for Impact {
    fn default() -> Self {
        Self::Elastic(1.0)
    }
}
