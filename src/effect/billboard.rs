//! The billboard renderer, which draws a quad for each particle.

use glam::{Vec2, Vec3, Vec4};
use serde::{Deserialize, Serialize};

use super::{Material, Sorting, Vector, record};

record! {
    /// A billboard draws each particle as a quad.
    pub struct Billboard {
        /// The quads' textures, blending and depth state. The default adds a soft disc.
        material: Material = Material::default(),
        /// Within an instance, higher layers are drawn later. Within a layer, opaque materials come first.
        #[advanced]
        layer: i32 = 0,
        /// The order in which the quads are drawn.
        #[advanced]
        sorting: Sorting = Sorting::Auto,
        /// How each quad is oriented.
        facing: Facing = Facing::Camera,
        /// The space that the quad is oriented in. With `None`, it is the instance's, unless the
        /// template's [`Space`](super::Space) keeps the world's axes.
        #[advanced]
        axes: Option<Axes> = None,
        /// With [`Motion`](Facing::Motion) facing, the distance that the particle travels in this
        /// many seconds is added to the quad's height.
        #[advanced]
        stretch: f32 = 0.0,
        /// With [`Upright`](Facing::Upright) facing, whether the quad may lean along Z.
        #[advanced]
        keep_z: bool = false,
        /// Whether each quad faces the camera's position instead of its view plane. `C` in the
        /// [`Facing`] formulas then leads from the camera to the quad.
        #[advanced]
        accurate_facing: bool = false,
        /// The vector `D` in the [`Facing`] formulas. Its length scales the quad.
        #[advanced]
        direction: Vector = Vec3::Z.into(),
        /// The vector `W` in the [`Facing`] formulas. Its length scales the quad.
        #[advanced]
        up: Vector = Vec3::Y.into(),
        /// Where the particle sits in its quad, from (0, 0) at the top left to (1, 1) at the bottom
        /// right.
        #[advanced]
        origin: Vec2 = Vec2::splat(0.5),
        /// What the particle's spin turns.
        #[advanced]
        spinning: Spinning = Spinning::Quad,
        /// The columns and rows of cells in the texture sheet. Cells are counted along rows from
        /// the top left.
        sheet: [u32; 2] = [1, 1],
        /// Up to [256](crate::limits::CELLS) cells anywhere in the texture, each as
        /// `(u, v, width, height)`. They replace the `sheet`.
        #[advanced]
        cells: Vec<Vec4> = Vec::new(),
        /// Whether each cell of an animation fades into the next.
        #[advanced]
        blend_frames: bool = false,
        /// Whether a quad is hidden early if it is further outside the frustum than its longer
        /// side.
        /// Script option.
        cull_each: bool = false,
        /// Whether particles are drawn as squares of the material's [`PointSize`](super::PointSize)
        /// instead. Size, spin, facing, origin and sheet are then ignored.
        /// Script option.
        points: bool = false,
    }
}

/// The facing sets a quad's right axis `X` and up axis `Y`. In the formulas, `C` is the view
/// direction, `v` is the particle's unit velocity, and `D` and `W` are the billboard's `direction`
/// and `up`. `Camera`, `Motion`, `Upright` and `Leaf` always give a quad. With the other facings,
/// an axis of zero length hides it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Facing {
    /// The quad faces the camera, and has the camera's axes.
    #[default]
    Camera,
    /// The quad lies along the particle's motion. `Y` is its last displacement in the world,
    /// whatever moved it, and `X = unit((position − camera) × Y)`. A particle at rest keeps its
    /// last `Y`. Within 3° of the line of sight, the quad eases round to face the camera.
    Motion,
    /// The quad stands upright. `Y` is the up axis with its z set to 0, and `X = unit(Y × eye)`,
    /// where `eye = unit(camera right × Y)`. Where those vanish, the quad eases into the camera's
    /// axes.
    Upright,
    /// The quad stands upright at a yaw that is drawn once for each particle. `Y` is the world's up
    /// axis, and `X` is level.
    Leaf,
    /// The quad turns about `D` to face the camera: `Y = D` and `X = unit(C × Y)`.
    AlongDirection,
    /// The quad turns about the velocity to face the camera: `Y = v` and `X = unit(C × Y)`.
    /// Script option. Prefer [`Motion`](Self::Motion).
    AlongVelocity,
    /// `Y` is the unit vector of the x, y and z of the particle's orientation, and
    /// `X = unit(C × Y)`.
    /// Script option.
    AlongOrientation,
    /// The quad is perpendicular to `D`: `X = W × D` and `Y = D × X`.
    AcrossDirection,
    /// The quad is perpendicular to the velocity: `X = unit(W × v)` and `Y = v × X`.
    AcrossVelocity,
    /// The quad lies on the surface that the particle last struck, or else was born on. Its front takes the shortest
    /// turn from +Y onto that normal, starting with `X` along +X and `Y` along −Z.
    Normal,
}

/// `Axes` names the space of a quad's up axis, and of its `direction` and `up`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Axes {
    /// The vectors are in the world's space.
    World,
    /// The vectors are in the instance's space.
    Local,
}

/// `Spinning` says what a particle's spin turns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Spinning {
    /// The quad turns clockwise about the particle.
    #[default]
    Quad,
    /// The texture turns anticlockwise within a quad that stays still.
    Texture,
}
