//! The `.pu` affectors that read other particles.

use super::technique::TechniqueDefaults;
use crate::effect::{Affector, Crowd, Impact};
use crate::formats::script::{block::Block, line::Line};

pub(super) const TYPES: [&str; 6] = [
    "Align",
    "ParticleFollower",
    "FlockCentering",
    "CollisionAvoidance",
    "VelocityMatching",
    "InterParticleCollider",
];

/// The effect of a technique's spatial hash settings.
pub(super) struct SpatialHashing {
    /// The distance within which neighbours are found.
    range: f32,
    /// The fraction of steps in which Particle Universe fills the hash.
    duty: f32,
}

impl SpatialHashing {
    pub fn read(technique: &Block) -> Self {
        technique.ignore(&["spatial_hashtable_size"]);
        let number = |key, default| technique.number(key).unwrap_or(default);
        Self {
            range: number("spatial_hashing_cell_dimension", 15.0)
                + number("spatial_hashing_cell_overlap", 0.0),
            duty: (60.0 * number("spatial_hashing_update_interval", 0.0)).max(1.0).recip(),
        }
    }
}

pub(super) fn read(block: &Block, kind: &str, defaults: &TechniqueDefaults) -> Affector {
    let number = |keys: &[&'static str]| block.get(keys, Line::number);
    let SpatialHashing { range, duty: strength } = defaults.hash;
    let radius = |keys: &[&'static str]| number(keys).unwrap_or(100.0).min(range);
    Affector::Crowd(match kind {
        "Align" => {
            return Affector::Align {
                resize: block.get(&["resize", "align_aff_resize"], Line::flag).unwrap_or(false),
            };
        }
        "ParticleFollower" => {
            let scale = defaults.system.scale.element_sum() / 3.0;
            return Affector::Chain {
                length: (number(&["min_distance", "follower_min_distance"]).unwrap_or(10.0)
                    * scale)
                    .into(),
                breaks_at: number(&["max_distance", "follower_max_distance"])
                    .map(|most| (most * scale).into()),
            };
        }
        "FlockCentering" => Crowd::Gather { radius: None, strength: 1.0.into() },
        "CollisionAvoidance" => {
            Crowd::Avoid { radius: radius(&["avoidance_radius"]), strength: strength.into() }
        }
        "VelocityMatching" => Crowd::Match {
            radius: radius(&["radius", "velocity_matching_radius"]),
            strength: strength.into(),
        },
        _ => {
            let is_angled = block.get(&["collision_response", "ip_collision_response"], |line| {
                line.lenient()
                    .choice(&[("average_velocity", false), ("angle_based_velocity", true)])
            });
            let impact = if is_angled == Some(true) { Impact::Angled } else { Impact::MeanSpeed };
            let scale = number(&["adjustment", "ip_adjustment"]).unwrap_or(1.0);
            Crowd::Bump { scale, range: Some(range), impact }
        }
    })
}
