//! The arguments of the calls that control single emitters.

use glam::{Quat, Vec3, Vec4};

use super::Instance;
use super::check::unknown_name;
use crate::abi::{GpuAction, ParticleEvent};
use crate::compile::CompiledEffect;
use crate::effect::Inherited;
use crate::error::Error;

/// An emitter of an effect. `"name"` and `0` both convert to this.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EmitterRef<'a> {
    /// Its index in [`Effect::emitters`](crate::Effect::emitters). A script's emitters are in the order written.
    Index(usize),
    /// Every emitter with this name, or for a burst the first.
    Name(&'a str),
}

impl From<usize> for EmitterRef<'_> {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

impl<'a> From<&'a str> for EmitterRef<'a> {
    fn from(name: &'a str) -> Self {
        Self::Name(name)
    }
}

impl EmitterRef<'_> {
    /// The indices of the emitters that it names. There is at least one.
    pub(super) fn indices(self, effect: &CompiledEffect) -> Result<Vec<usize>, Error> {
        let names = &effect.emitter_names;
        match self {
            Self::Index(index) if index < names.len() => Ok(vec![index]),
            Self::Index(_) => {
                Err(Error::InvalidArgument("the effect has no emitter with that index"))
            }
            Self::Name(name) => {
                Some((0..names.len()).filter(|&index| names[index] == name).collect::<Vec<_>>())
                    .filter(|found| !found.is_empty())
                    .ok_or_else(|| unknown_name("emitter", name, names.iter()))
            }
        }
    }
}

/// Particles that the host asks an emitter for. Vectors are in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Burst {
    /// At most [`BIRTHS_PER_STEP`](crate::limits::BIRTHS_PER_STEP).
    pub count: u32,
    /// The origin for the emitter's position. `None` is the instance's latest position.
    pub position: Option<Vec3>,
    /// The direction that the instance's +Y is turned to. `None` keeps its rotation.
    pub direction: Option<Vec3>,
    /// The velocity that the emitter's [`inherit_velocity`](crate::effect::Emitter::inherit_velocity) takes a share of.
    pub velocity: Vec3,
    /// Multiplies the colour that its particles and their offspring are drawn with, to 8 bits a channel.
    pub tint: Vec4,
}

impl Burst {
    /// `count` particles, at the instance's position.
    pub fn new(count: u32) -> Self {
        Self { count, position: None, direction: None, velocity: Vec3::ZERO, tint: Vec4::ONE }
    }

    /// With this [`position`](Self::position).
    #[must_use]
    pub fn at(self, position: Vec3) -> Self {
        Self { position: Some(position), ..self }
    }

    /// With this [`direction`](Self::direction).
    #[must_use]
    pub fn towards(self, direction: Vec3) -> Self {
        Self { direction: Some(direction), ..self }
    }

    /// With this [`tint`](Self::tint).
    #[must_use]
    pub fn tinted(self, tint: Vec4) -> Self {
        Self { tint, ..self }
    }
}

/// Changes to what one emitter of one instance emits from now on. The default changes nothing. Each
/// factor is from 0 to [`FACTOR`](crate::limits::FACTOR).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct EmitterSettings {
    /// Multiplies its rate or its bursts.
    pub rate: f32,
    /// Multiplies the speed at birth.
    pub speed: f32,
    /// Multiplies the life.
    pub life: f32,
    /// Multiplies the size that its particles are drawn at, to a thousandth.
    pub size: f32,
    /// As [`Burst::tint`]. A burst's own tint replaces this one.
    pub tint: Vec4,
    /// Rotates the emitter about the instance's origin.
    pub rotation: Quat,
    /// Moves the emitter after the rotation, in the instance's space.
    pub offset: Vec3,
}

impl Default for EmitterSettings {
    fn default() -> Self {
        Self {
            rate: 1.0,
            speed: 1.0,
            life: 1.0,
            size: 1.0,
            tint: Vec4::ONE,
            rotation: Quat::IDENTITY,
            offset: Vec3::ZERO,
        }
    }
}

/// A checked [`Burst`]: an event with no particle, and what to spawn for that event.
#[derive(Clone, Copy)]
pub(crate) struct BurstRequest {
    pub instance: Instance,
    pub population: usize,
    /// The emitter's index in its template.
    pub emitter: u32,
    pub count: u32,
    pub event: ParticleEvent,
}

impl BurstRequest {
    /// What a burst's particles inherit from its event: the position and the direction.
    pub const INHERITS: u32 = 1 << GpuAction::AT_EVENT | 1 << Inherited::Normal as u32;
}
