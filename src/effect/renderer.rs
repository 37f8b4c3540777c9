//! How particles become quads.

use glam::{Vec2, Vec3, Vec4};
use serde::{Deserialize, Serialize};

use super::{Clock, Gradient, Material, Value, record};

/// One way of drawing every particle of a template.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Renderer {
    /// A quad where the particle is.
    Billboard(Billboard),
    /// A strip where it has been. A template has at most one.
    Trail(Trail),
}

impl Renderer {
    /// Its textures, blending and depth state.
    pub fn material(&self) -> &Material {
        let (Self::Billboard(Billboard { material, .. }) | Self::Trail(Trail { material, .. })) =
            self;
        material
    }

    /// The same, to be changed.
    pub fn material_mut(&mut self) -> &mut Material {
        let (Self::Billboard(Billboard { material, .. }) | Self::Trail(Trail { material, .. })) =
            self;
        material
    }
}

impl From<Billboard> for Renderer {
    fn from(billboard: Billboard) -> Self {
        Self::Billboard(billboard)
    }
}

impl From<Trail> for Renderer {
    fn from(trail: Trail) -> Self {
        Self::Trail(trail)
    }
}

record! {
    /// Draws each particle as a quad.
    pub struct Billboard {
        /// Textures, blending and depth state.
        material: Material = Material::default(),
        /// Higher layers are drawn later. Within a layer, opaque materials come first.
        layer: i32 = 0,
        /// The order of drawing.
        sorting: Sorting = Sorting::None,
        /// The quad's orientation.
        facing: Facing = Facing::Camera,
        /// The space that it is oriented in. `None` is the one that it moves in.
        axes: Option<Axes> = None,
        /// For [`Facing::Motion`]: seconds of travel that are added to the height.
        stretch: f32 = 0.0,
        /// For [`Facing::Upright`]: whether the quad may lean along Z.
        keep_z: bool = false,
        /// Whether each quad faces the camera's position, and not its view plane.
        accurate_facing: bool = false,
        /// `D` in [`Facing`]. Its length scales the quad.
        direction: Vec3 = Vec3::Z,
        /// `W` in [`Facing`]. Its length scales the quad.
        up: Vec3 = Vec3::Y,
        /// Where the particle sits in its quad, from (0, 0) at the top left to (1, 1).
        origin: Vec2 = Vec2::splat(0.5),
        /// What the particle's spin turns.
        spinning: Spinning = Spinning::Quad,
        /// Columns and rows of the texture sheet. Cells count along rows from the top left.
        sheet: [u32; 2] = [1, 1],
        /// Whether each cell of an animation fades into the next.
        blend_frames: bool = false,
        /// Whether to hide quads that are further outside the frustum than their longer side.
        cull_each: bool = false,
        /// Whether to draw squares of the material's [`PointSize`](super::PointSize) instead.
        /// Size, spin, facing, origin and sheet are then ignored.
        points: bool = false,
    }
}

record! {
    /// Draws a strip that faces the camera along each particle's path, in the space that it moves
    /// in. In its curves, [`Clock::Life`] and [`Clock::Age`] are those of each place on the strip.
    pub struct Trail {
        /// Textures, blending and depth state. `u` runs along the strip and `v` across it.
        material: Material = Material::sprite("motes:ribbon", super::Blending::Add),
        /// Higher layers are drawn later. Within a layer, opaque materials come first.
        layer: i32 = 0,
        /// The order of drawing, by where the particles are.
        sorting: Sorting = Sorting::None,
        /// The distance after which a node is added.
        spacing: f32 = 0.25,
        /// The most nodes that it keeps. A strip that would be longer ages faster, so that its
        /// life still ends at its tail.
        nodes: u32 = 16,
        /// Quads from one node to the next. More than 1 rounds the bends.
        smoothness: u32 = 1,
        /// Seconds that each place on the strip lasts.
        life: f32 = 0.5,
        /// Whether it outlives its particle, which meanwhile still counts against the capacity.
        lingers: bool = true,
        /// Its full width.
        width: Value = 1.0.into(),
        /// Whether that is multiplied by the particle's width as it passed.
        inherit_width: bool = true,
        /// Its colour.
        colour: Gradient = Gradient {
            clock: Clock::Life,
            keys: vec![(0.0, Vec4::ONE), (1.0, Vec4::new(1.0, 1.0, 1.0, 0.0))],
        },
        /// Whether that is multiplied by the particle's colour as it passed.
        inherit_colour: bool = true,
        /// How the texture is laid along it.
        mapping: Mapping = Mapping::Stretch,
    }
}

/// How a texture is laid along a trail.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Mapping {
    /// Once, from `u` = 0 at the head to 1 at the tail.
    #[default]
    Stretch,
    /// Once in each stretch of this length, fixed to the path. The texture wraps along `u`.
    Tile(f32),
}

/// A quad's right axis `X` and up axis `Y`, where `C` is the view direction and `v` the unit
/// velocity. The first four are never degenerate; with the rest, a zero axis hides the quad.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Facing {
    /// Towards the camera.
    #[default]
    Camera,
    /// `Y` is the way that the particle last moved through the world, and
    /// `X = unit((position − camera) × Y)`. Seen end on, it eases round to face the camera.
    Motion,
    /// `Y` is the up axis with its z set to 0, and `X` is the camera's right, made perpendicular.
    Upright,
    /// `Y` is the world's up axis, and `X` is level, at an angle drawn for each particle.
    Leaf,
    /// `Y = D`, `X = unit(C × Y)`.
    AlongDirection,
    /// `Y = v`, `X = unit(C × Y)`.
    AlongVelocity,
    /// `X = W × D`, `Y = D × X`.
    AcrossDirection,
    /// `X = unit(W × v)`, `Y = v × X`.
    AcrossVelocity,
}

/// The space of a quad's up axis, and of `D` and `W` in [`Facing`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Axes {
    /// The world's.
    World,
    /// The instance's.
    Local,
}

/// What a particle's spin turns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Spinning {
    /// The quad turns clockwise about the particle.
    #[default]
    Quad,
    /// The picture turns anticlockwise within a quad that stays put.
    Texture,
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
