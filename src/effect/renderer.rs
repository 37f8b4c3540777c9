//! How particles are shown.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{Axes, Beam, Billboard, Blend, Cull, Material, Mesh, Pass, Trail, record};

/// One way of showing every particle of a template.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Renderer {
    /// A quad where the particle is.
    Billboard(Billboard),
    /// A strip where it has been. A template has at most one trail or beam.
    Trail(Trail),
    /// A strip from the instance to it.
    Beam(Beam),
    /// A mesh where it is.
    Model(Model),
    /// A light where it is, for the host to shine.
    Light(Light),
}

impl Renderer {
    /// Its textures, blending and depth state. A light has none.
    pub fn material(&self) -> Option<&Material> {
        match self {
            Self::Billboard(Billboard { material, .. })
            | Self::Trail(Trail { material, .. })
            | Self::Beam(Beam { material, .. })
            | Self::Model(Model { material, .. }) => Some(material),
            Self::Light(_) => None,
        }
    }

    /// The same, to be changed.
    pub fn material_mut(&mut self) -> Option<&mut Material> {
        match self {
            Self::Billboard(Billboard { material, .. })
            | Self::Trail(Trail { material, .. })
            | Self::Beam(Beam { material, .. })
            | Self::Model(Model { material, .. }) => Some(material),
            Self::Light(_) => None,
        }
    }
}

macro_rules! into_renderer {
    ($($kind:ident),*) => {$(
        impl From<$kind> for Renderer {
            fn from(renderer: $kind) -> Self {
                Self::$kind(renderer)
            }
        }
    )*};
}

into_renderer!(Billboard, Trail, Beam, Model, Light);

record! {
    /// Draws each particle as a mesh. Its spin turns the texture.
    pub struct Model {
        /// The triangles.
        mesh: Mesh = Mesh::named("motes:box"),
        /// Textures, blending and depth state. The default is opaque, with no texture.
        material: Material = opaque(),
        /// Higher layers are drawn later. Within a layer, opaque materials come first.
        layer: i32 = 0,
        /// The order of drawing.
        sorting: Sorting = Sorting::None,
        /// What the particle's size does to the mesh.
        fit: Fit = Fit::Scale,
        /// What turns it.
        pointing: Pointing = Pointing::Orientation,
        /// With [`Axes::Local`] it turns with the instance besides, as it does in local space.
        axes: Axes = Axes::World,
        /// Whether it takes the particle's colour.
        coloured: bool = true,
        /// Points to a distant light, in the world. Its length is its share, and the rest is ambient.
        /// Unless it is zero, the host's [lighting](crate::View::set_lighting) takes its place.
        light: Vec3 = Vec3::new(0.3, 0.7, 0.4),
    }
}

fn opaque() -> Material {
    let (blend, alpha_blend) = (Blend::REPLACE, Blend::REPLACE);
    let pass = Pass { blend, alpha_blend, depth_write: true, cull: Cull::Back, ..Pass::default() };
    Material { name: String::new(), passes: vec![pass], soft: None }
}

/// What a particle's width, height and depth do to its mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Fit {
    /// They multiply it along X, Y and Z.
    Scale,
    /// It is stretched until its bounding box has that size.
    Bounds,
    /// The width multiplies it along all three.
    Width,
}

/// What turns a particle's mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Pointing {
    /// The particle's orientation.
    Orientation,
    /// The shortest turn of +X onto its velocity.
    Forwards,
    /// The same, onto the opposite.
    Backwards,
}

record! {
    /// Hands each particle to the host as a [`ParticleLight`](crate::ParticleLight), in its colour
    /// and pointing along its velocity. Nothing is drawn.
    #[derive(Copy)]
    pub struct Light {
        /// Multiplies the colour.
        power: f32 = 1.0,
        /// The colour of highlights.
        specular: Vec3 = Vec3::ZERO,
        /// How far it reaches.
        range: f32 = 10.0,
        /// It is divided by `x + y · d + z · d²` at a distance `d`.
        attenuation: Vec3 = Vec3::X,
        /// A spot light's inner and outer full angles, and the exponent of its fall between them.
        spot: Option<(f32, f32, f32)> = None,
        /// Seconds from one flash to the next. With 0 it is steady.
        flash_period: f32 = 0.0,
        /// Seconds that each lasts. With `None`, each whole period is lit or dark at random.
        flash_length: Option<f32> = None,
    }
}

/// The order in which a renderer draws its particles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Sorting {
    /// Instance by instance, and oldest first wherever the material lets order show.
    #[default]
    None,
    /// Far to near along the view direction, across instances. Ties go oldest first.
    Depth,
    /// Far to near by distance from the camera, across instances. Ties go oldest first.
    Distance,
}
