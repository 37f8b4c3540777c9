//! How particles become quads.

use glam::{Vec2, Vec3};

use super::Material;

/// Draws each particle as a billboard.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Renderer {
    /// Textures, blending and depth state.
    pub material: Material,
    /// Higher layers are drawn later. Within a layer, opaque materials come first.
    pub layer: i32,
    /// The quad's orientation.
    pub facing: Facing,
    /// Whether each quad faces the camera's position, and not its view plane.
    pub accurate_facing: bool,
    /// `D` in [`Facing`]. Its length scales the quad.
    pub direction: Vec3,
    /// `W` in [`Facing`]. Its length scales the quad.
    pub up: Vec3,
    /// Where the particle sits in its quad, from (0, 0) at the top left to (1, 1).
    pub origin: Vec2,
    /// What the particle's spin turns.
    pub spinning: Spinning,
    /// Columns and rows of the texture sheet. Cells count along rows from the top left.
    pub sheet: [u32; 2],
    /// The order of drawing.
    pub sorting: Sorting,
    /// Whether to hide quads that are further outside the frustum than their longer side.
    pub cull_each: bool,
    /// Whether to draw squares of the material's [`PointSize`](super::PointSize) instead. Size,
    /// spin, facing, origin and sheet are then ignored.
    pub points: bool,
}

impl Default for Renderer {
    fn default() -> Self {
        Self {
            material: Material::default(),
            layer: 0,
            facing: Facing::default(),
            accurate_facing: false,
            direction: Vec3::Z,
            up: Vec3::Y,
            origin: Vec2::splat(0.5),
            spinning: Spinning::default(),
            sheet: [1, 1],
            sorting: Sorting::default(),
            cull_each: false,
            points: false,
        }
    }
}

/// A quad's right axis `X` and up axis `Y`, where `C` is the view direction and `v` the unit
/// velocity. A quad with a zero axis is not seen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Facing {
    /// Towards the camera.
    #[default]
    Camera,
    /// `Y = D`, `X = unit(C × Y)`.
    AlongDirection,
    /// `Y = v`, `X = unit(C × Y)`.
    AlongVelocity,
    /// `X = W × D`, `Y = D × X`.
    AcrossDirection,
    /// `X = unit(W × v)`, `Y = v × X`.
    AcrossVelocity,
}

/// What a particle's spin turns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Spinning {
    /// The picture turns anticlockwise within a quad that stays put.
    #[default]
    Texture,
    /// The quad turns clockwise about the particle.
    Quad,
}

/// The order in which a renderer draws its particles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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
