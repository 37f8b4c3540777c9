//! The magnitudes that set each particle's tolerances.
//!
//! A rounding error is in proportion to the operands, and not to the result. A particle that flies out to 1,000 and
//! falls back to 0 keeps the errors that it gathered at 1,000, and so does a sum whose terms cancel. A value's
//! magnitude is therefore the largest that it, or a term of it, has had in that particle's life.

use glam::{Vec3, Vec4};

use crate::abi::attribute::*;
use crate::abi::{Attributes, Particle};

/// A value of a particle that may differ by rounding.
pub(super) struct ComparedField {
    pub name: &'static str,
    pub value: fn(&Particle) -> Vec4,
    /// For each component, the largest term that it is summed from in the present step.
    magnitude: fn(&Particle) -> Vec4,
}

/// The magnitude of a sum of vectors. Rotations mix a vector's components, so all take that of the largest.
pub(super) fn of_vectors(terms: impl IntoIterator<Item = Vec3>) -> Vec4 {
    Vec4::splat(terms.into_iter().map(|term| term.abs().max_element()).fold(0.0, f32::max))
}

/// The first four are also reported by events.
pub(super) const FIELDS: [ComparedField; 9] = [
    ComparedField {
        name: "position",
        value: |p| p.position.extend(0.0),
        magnitude: |p| of_vectors([p.position, p.parent_position, p.shake, p.world_shake]),
    },
    ComparedField {
        name: "velocity",
        value: |p| p.velocity.extend(0.0),
        magnitude: |p| of_vectors([p.velocity]),
    },
    ComparedField { name: "colour", value: |p| p.colour, magnitude: |p| p.colour.abs() },
    ComparedField {
        name: "size",
        value: |p| (p.size * p.size_factor).extend(0.0),
        magnitude: |p| (p.size * p.size_factor).abs().extend(0.0),
    },
    ComparedField {
        name: "orientation",
        value: |p| p.orientation.into(),
        magnitude: |p| Vec4::splat(Vec4::from(p.orientation).abs().max_element()),
    },
    ComparedField {
        name: "spin",
        value: |p| Vec4::X * (p.spin + p.spin_offset),
        magnitude: |p| Vec4::X * p.spin.abs().max(p.spin_offset.abs()),
    },
    ComparedField {
        name: "drift",
        value: |p| (p.drift + p.world_drift).extend(0.0),
        magnitude: |p| of_vectors([p.drift, p.world_drift]),
    },
    ComparedField {
        name: "shake",
        value: |p| (p.shake + p.world_shake).extend(0.0),
        magnitude: |p| of_vectors([p.shake, p.world_shake]),
    },
    ComparedField {
        name: "velocity through the world",
        value: |p| (p.travel_direction * p.travel_speed).extend(0.0),
        magnitude: |p| {
            of_vectors([p.travel_direction * p.travel_speed, p.velocity, p.drift, p.world_drift])
        },
    },
];

/// The attributes beyond the core that [`FIELDS`] covers.
pub(super) const COMPARED_AS_FIELDS: Attributes = Attributes::union(&[
    COLOUR,
    SIZE,
    SIZE_FACTOR,
    ORIENTATION,
    SPIN,
    SPIN_OFFSET,
    DRIFT,
    SHAKE,
    TRAVEL_DIRECTION,
    TRAVEL_SPEED,
]);

/// One particle's magnitudes, in the order of [`FIELDS`].
pub(super) type Magnitudes = [Vec4; FIELDS.len()];

/// The emitter, birth number and magnitudes of each particle of one of the reference's populations, in its order.
#[derive(Clone, Default)]
pub(super) struct PopulationMagnitudes(pub Vec<((u32, u32), Magnitudes)>);

impl PopulationMagnitudes {
    /// Takes in the particles after a step. Survivors keep their order and newborns follow them, so one pass pairs
    /// each survivor with its past.
    ///
    /// Where velocities are differences of positions, `rate` is the steps per second. Otherwise it is 0.
    pub fn observe(&mut self, particles: &[Particle], rate: f32) {
        let mut earlier = std::mem::take(&mut self.0).into_iter();
        self.0.extend(particles.iter().map(|p| {
            let past = earlier.find(|(identity, _)| *identity == p.identity());
            let mut magnitudes = past.map_or([Vec4::ZERO; FIELDS.len()], |(_, past)| past);
            for (largest, field) in magnitudes.iter_mut().zip(&FIELDS) {
                let term =
                    if matches!(field.name, "velocity" | "drift" | "velocity through the world") {
                        p.position * rate
                    } else {
                        Vec3::ZERO
                    };
                *largest = largest.max((field.magnitude)(p)).max(of_vectors([term]));
            }
            (p.identity(), magnitudes)
        }));
    }
}
