//! Renderers, which show particles.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{
    Alignment, Axes, Beam, Billboard, Blend, Cull, Decal, Material, Mesh, Pass, Ribbon, Ring,
    Trail, Value, Vector, record,
};

/// A renderer shows every particle of its template. A template may have several renderers, but
/// one with a beam can have no other beam and no trail.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Renderer {
    /// Draws a quad at each particle.
    Billboard(Billboard),
    /// Draws a strip along each particle's path.
    Trail(Trail),
    /// Draws a strip from the instance to each particle, or between two points.
    Beam(Beam),
    /// Draws a mesh at each particle.
    Model(Model),
    /// Gives the host a light at each particle.
    Light(Light),
    /// Draws a strip through an emitter's particles.
    Ribbon(Ribbon),
    /// Draws a ring or an arc about each particle.
    Ring(Ring),
    /// Projects a texture from each particle onto the scene.
    Decal(Decal),
}

impl Renderer {
    /// Whether it shows a particle's orientation.
    pub(crate) fn shows_orientation(&self) -> bool {
        match self {
            Self::Ring(Ring { alignment, .. }) | Self::Decal(Decal { alignment, .. }) => {
                *alignment == Alignment::Orientation
            }
            Self::Ribbon(ribbon) => ribbon.axis.is_some(),
            other => matches!(other, Self::Model(_)),
        }
    }

    /// Returns the renderer's material. A light has none.
    pub fn material(&self) -> Option<&Material> {
        match self {
            Self::Billboard(Billboard { material, .. })
            | Self::Trail(Trail { material, .. })
            | Self::Beam(Beam { material, .. })
            | Self::Ribbon(Ribbon { material, .. })
            | Self::Ring(Ring { material, .. })
            | Self::Decal(Decal { material, .. })
            | Self::Model(Model { material, .. }) => Some(material),
            Self::Light(_) => None,
        }
    }

    /// Returns the renderer's material, so that it can be changed.
    pub fn material_mut(&mut self) -> Option<&mut Material> {
        match self {
            Self::Billboard(Billboard { material, .. })
            | Self::Trail(Trail { material, .. })
            | Self::Beam(Beam { material, .. })
            | Self::Ribbon(Ribbon { material, .. })
            | Self::Ring(Ring { material, .. })
            | Self::Decal(Decal { material, .. })
            | Self::Model(Model { material, .. }) => Some(material),
            Self::Light(_) => None,
        }
    }

    /// Returns the renderer's layer and its sorting. A light has neither.
    pub fn order(&self) -> Option<(i32, Sorting)> {
        match self {
            Self::Billboard(Billboard { layer, sorting, .. })
            | Self::Trail(Trail { layer, sorting, .. })
            | Self::Beam(Beam { layer, sorting, .. })
            | Self::Ribbon(Ribbon { layer, sorting, .. })
            | Self::Ring(Ring { layer, sorting, .. })
            | Self::Decal(Decal { layer, sorting, .. })
            | Self::Model(Model { layer, sorting, .. }) => Some((*layer, *sorting)),
            Self::Light(_) => None,
        }
    }

    /// Returns the renderer's sorting, so that it can be changed. A light has none.
    pub(crate) fn sorting_mut(&mut self) -> Option<&mut Sorting> {
        match self {
            Self::Billboard(Billboard { sorting, .. })
            | Self::Trail(Trail { sorting, .. })
            | Self::Beam(Beam { sorting, .. })
            | Self::Ribbon(Ribbon { sorting, .. })
            | Self::Ring(Ring { sorting, .. })
            | Self::Decal(Decal { sorting, .. })
            | Self::Model(Model { sorting, .. }) => Some(sorting),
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

into_renderer!(Billboard, Trail, Beam, Model, Light, Ribbon, Ring, Decal);

record! {
    /// A model draws each particle as a mesh. The particle's spin turns the texture.
    pub struct Model {
        /// The mesh that is drawn.
        mesh: Mesh = Mesh::named("motes:box"),
        /// The mesh's textures, blending and depth state. The default is opaque, with no texture.
        /// If a pass has no `cull`, the backs of triangles are drawn too.
        material: Material = opaque(),
        /// Within an instance, higher layers are drawn later. Within a layer, opaque materials come first.
        #[advanced]
        layer: i32 = 0,
        /// The order in which the meshes are drawn.
        #[advanced]
        sorting: Sorting = Sorting::Auto,
        /// How the particle's size scales the mesh.
        #[advanced]
        fit: Fit = Fit::Scale,
        /// What turns the mesh.
        #[advanced]
        pointing: Pointing = Pointing::Orientation,
        /// With [`Local`](Axes::Local), the mesh also turns with the instance, as it does when the
        /// template is in `Local` space.
        #[advanced]
        axes: Axes = Axes::World,
        /// Whether the mesh takes the particle's colour.
        #[advanced]
        coloured: bool = true,
        /// The direction towards a distant light, in the world. The vector's length is that light's
        /// share, and the rest is ambient. The host's [lighting](crate::View::set_lighting), if
        /// any, replaces this light unless the vector is zero.
        #[advanced]
        light: Vector = Vec3::new(0.3, 0.7, 0.4).into(),
    }
}

fn opaque() -> Material {
    let (blend, alpha_blend) = (Blend::REPLACE, Blend::REPLACE);
    let pass = Pass { blend, alpha_blend, depth_write: true, cull: Cull::Back, ..Pass::default() };
    Material { passes: vec![pass], ..Material::default() }
}

/// The fit is how a particle's width, height and depth scale its mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Fit {
    /// The three sizes multiply the mesh along X, Y and Z.
    Scale,
    /// The mesh is stretched until its bounding box has the particle's size.
    Bounds,
    /// The width multiplies the mesh along all three axes.
    Width,
}

/// `Pointing` says what turns a particle's mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Pointing {
    /// The mesh takes the particle's orientation.
    Orientation,
    /// The mesh's +X takes the shortest turn onto the particle's velocity.
    Forwards,
    /// The mesh's +X takes the shortest turn onto the opposite of the particle's velocity.
    Backwards,
    /// The mesh's +Y takes the shortest turn onto the normal that the particle last struck, or else was born on.
    Normal,
}

record! {
    /// A light renderer draws nothing. It gives the host a [`ParticleLight`](crate::ParticleLight)
    /// for each particle, which has the particle's colour and points along its velocity.
    pub struct Light {
        /// Multiplies the light's colour.
        power: f32 = 1.0,
        /// The colour of highlights.
        #[advanced]
        specular: Vector = Vector::default(),
        /// The distance that the light reaches.
        range: Value = 10.0.into(),
        /// With `(x, y, z)`, the light at a distance `d` is divided by `x + y · d + z · d²`.
        #[advanced]
        attenuation: Vec3 = Vec3::X,
        /// Makes a spot light from `(inner, outer, exponent)`: two full angles in degrees, and the
        /// exponent of the light's fall between them.
        #[advanced]
        spot: Option<(f32, f32, f32)> = None,
        /// The seconds from one flash to the next. With 0, the light is steady.
        #[advanced]
        flash_period: f32 = 0.0,
        /// The seconds that each flash lasts. With `None`, each whole period is lit or dark at
        /// random.
        #[advanced]
        flash_length: Option<f32> = None,
    }
}

/// The sorting is the order in which a renderer draws its particles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Sorting {
    /// `Depth` if the material lets the order show, as alpha blending does. It is `None` for added light, and for
    /// opaque surfaces, which a depth attachment puts in order.
    /// Renderers that this sorts, and that follow each other in one layer, are sorted together.
    #[default]
    Auto,
    /// An instance's particles are drawn together, and oldest first if the material lets the order
    /// show.
    None,
    /// Particles are drawn from far to near along the view direction, among those of other
    /// instances and effects. Ties are drawn oldest first.
    Depth,
    /// Particles are drawn from far to near by distance from the camera, among those of other
    /// instances and effects. Ties are drawn oldest first.
    Distance,
}
