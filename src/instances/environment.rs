//! The host's lighting and fog.

use std::f32::consts::TAU;

use glam::{Vec3, Vec4, vec4};

use crate::abi::{Environment, SceneLight};
use crate::error::Error;
use crate::{limits, math};

/// Light for meshes, and for [`lit`](crate::effect::Pass::lit) materials. Colours are linear.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Lighting {
    /// The light that falls on every side.
    pub ambient: Vec3,
    /// Points to a distant light. Normalised before use.
    pub direction: Vec3,
    /// The distant light's colour.
    pub colour: Vec3,
}

impl Lighting {
    /// Lighting with these fields.
    pub fn new(ambient: Vec3, direction: Vec3, colour: Vec3) -> Self {
        Self { ambient, direction, colour }
    }
}

/// A point light or a spot light of the host's. At a distance `d`, its light is
/// `colour · (1 − (d / range)⁴)² / (d² + 0.01)`, up to its range.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PointLight {
    /// Where it is in the world.
    pub position: Vec3,
    /// Its linear colour at a distance of 1.
    pub colour: Vec3,
    /// How far it reaches.
    pub range: f32,
    /// For a spot light: its direction, and the full angles in radians within which it is whole and beyond which it is gone.
    pub spot: Option<(Vec3, f32, f32)>,
}

impl PointLight {
    /// A light that shines in all directions.
    pub fn new(position: Vec3, colour: Vec3, range: f32) -> Self {
        Self { position, colour, range, spot: None }
    }

    /// Makes it a spot light. The angles are those of [`PointLight::spot`].
    #[must_use]
    pub fn with_spot(self, direction: Vec3, inner_angle: f32, outer_angle: f32) -> Self {
        Self { spot: Some((direction, inner_angle, outer_angle)), ..self }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let (direction, inner, outer) = self.spot.unwrap_or((Vec3::Y, 0.0, 0.0));
        let is_placed = self.position.is_finite()
            && direction.is_finite()
            && (0.0..=outer).contains(&inner)
            && outer.is_finite();
        if is_placed && is_light(self.colour) && (1e-9..=limits::MAGNITUDE).contains(&self.range) {
            return Ok(());
        }
        Err(Error::InvalidArgument(
            "a light is negative or not finite, has no range, or has its angles the wrong way round",
        ))
    }

    pub(crate) fn row(&self) -> SceneLight {
        let (direction, inner, outer) = self.spot.unwrap_or((Vec3::ZERO, TAU, TAU));
        let [inner_cosine, outer_cosine] = [inner, outer].map(|angle| (angle.min(TAU) / 2.0).cos());
        SceneLight {
            position: self.position,
            range: self.range,
            direction: math::normalise(direction),
            inner_cosine,
            colour: self.colour,
            outer_cosine,
            attenuation: Vec3::new(0.01, 0.0, 1.0),
            spot_exponent: 2.0,
        }
    }
}

/// Fog by the distance from the camera, or for an orthographic one, by depth.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fog {
    /// In linear light. Particles that cover the scene take this colour. Those that add or multiply fade out.
    pub colour: Vec3,
    /// How much of a particle is left at each distance.
    pub falloff: FogFalloff,
}

impl Fog {
    /// Fog with these fields.
    pub fn new(colour: Vec3, falloff: FogFalloff) -> Self {
        Self { colour, falloff }
    }
}

/// How much of a particle is left at a distance `d`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum FogFalloff {
    /// All of it at the first distance, falling evenly to nothing at the second, which is greater.
    Linear(f32, f32),
    /// `exp(−density · d)`.
    Exponential(f32),
    /// `exp(−(density · d)²)`.
    ExponentialSquared(f32),
}

fn is_light(colour: Vec3) -> bool {
    colour.to_array().iter().all(|channel| (0.0..=limits::MAGNITUDE).contains(channel))
}

impl Environment {
    pub fn set_lighting(&mut self, lighting: Option<Lighting>) -> Result<(), Error> {
        if let Some(Lighting { ambient, direction, colour }) = lighting {
            if !(is_light(ambient) && is_light(colour) && direction.is_finite()) {
                return Err(Error::InvalidArgument("the lighting is negative or not finite"));
            }
            (self.ambient, self.sun, self.sunlight) = (ambient, math::normalise(direction), colour);
        }
        self.lit = lighting.is_some().into();
        Ok(())
    }

    /// `linear` is whether the target blends in linear light.
    pub fn set_fog(&mut self, fog: Option<Fog>, linear: bool) -> Result<(), Error> {
        let Fog { colour, falloff } =
            fog.unwrap_or(Fog::new(Vec3::ZERO, FogFalloff::Exponential(0.0)));
        let terms = match falloff {
            FogFalloff::Linear(start, end) if start < end => {
                vec4(end, -1.0, 0.0, 0.0) / (end - start)
            }
            FogFalloff::Exponential(density @ 0.0..) => vec4(1.0, 0.0, density, 0.0),
            FogFalloff::ExponentialSquared(density @ 0.0..) => vec4(1.0, 0.0, 0.0, density),
            _ => Vec4::NAN,
        };
        if !(terms.is_finite() && is_light(colour)) {
            return Err(Error::InvalidArgument(
                "the fog is negative or not finite, or ends before it starts",
            ));
        }
        (self.fog, self.fog_colour) =
            (terms, if linear { colour } else { colour.map(math::linear_to_srgb) }.extend(1.0));
        Ok(())
    }
}
