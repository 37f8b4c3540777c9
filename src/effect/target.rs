//! Affectors that take particles to a point or to a surface.

use super::{Value, Vector, Volume, record};

record! {
    /// Homing steers a particle so that it reaches a target at a given age, and then holds it there.
    /// The target may move. A random value is drawn once for each particle.
    pub struct Homing {
        /// Where the particle goes.
        target: Vector = Vector::default(),
        /// The age at which steering starts, in seconds.
        start: Value = 0.0.into(),
        /// The age at which the particle arrives. With `None`, or with an age that it does not
        /// reach, that is in its last step. With 0, it is bound to the target from its birth.
        arrival: Option<Value> = None,
        /// The age at which the particle is let go, with the target's velocity. With `None`, it
        /// never is.
        #[advanced]
        until: Option<Value> = None,
        /// Whether the particle slows to rest as it arrives. Otherwise its acceleration is steady.
        settles: bool = false,
    }
}

record! {
    /// A surface attraction draws particles to the surface of a signed distance field, and lets them
    /// slide along it. At the distance `d`, a particle's speed towards the surface approaches
    /// `speed · k`, where `k = smoothstep(0, 2 · stick_distance, d)`.
    pub struct SurfaceAttraction {
        /// The distance field.
        distances: Volume = Volume::named("motes:rock"),
        /// Multiplies the field's size.
        scale: Value = 1.0.into(),
        /// The field's origin.
        position: Vector = Vector::default(),
        /// Turns the field about X, then Y, then Z, in degrees.
        #[advanced]
        rotation: Vector = Vector::default(),
        /// The speed towards the surface from afar, in units per second.
        speed: Value = 5.0.into(),
        /// The greatest acceleration far from the surface, for a mass of 1.
        attraction: Value = 20.0.into(),
        /// The distance within which a particle sticks to the surface.
        #[advanced]
        stick_distance: Value = 0.1.into(),
        /// The greatest acceleration on the surface, for a mass of 1.
        #[advanced]
        stick_force: Value = 50.0.into(),
    }
}
