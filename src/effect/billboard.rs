//! A quad for each particle.

use glam::{Vec2, Vec3, Vec4};
use serde::{Deserialize, Serialize};

use super::{Material, Sorting, record};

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
        /// Cells anywhere in the texture, as `(u, v, width, height)`. They replace the `sheet`.
        cells: Vec<Vec4> = Vec::new(),
        /// Whether each cell of an animation fades into the next.
        blend_frames: bool = false,
        /// Whether to hide quads that are further outside the frustum than their longer side.
        cull_each: bool = false,
        /// Whether to draw squares of the material's [`PointSize`](super::PointSize) instead.
        /// Size, spin, facing, origin and sheet are then ignored.
        points: bool = false,
    }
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
    /// `Y` is the unit vector of the orientation's x, y and z, and `X = unit(C × Y)`.
    AlongOrientation,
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
