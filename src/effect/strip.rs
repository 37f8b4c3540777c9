//! The trail, ribbon and beam renderers, which draw strips.

use glam::{Vec3, Vec4};
use serde::{Deserialize, Serialize};

use super::{Clock, Colour, Gradient, Material, Sorting, Value, Vector, record};

record! {
    /// A trail is a strip along each particle's path, in the space that the particle moves in. In a
    /// trail's curves, the [`Life`](Clock::Life) and [`Age`](Clock::Age) clocks are those of each place
    /// on the strip. A template's trails share their nodes, at the least `spacing` that any has.
    pub struct Trail {
        /// The strip's textures, blending and depth state. `u` runs along the strip and `v` across
        /// it. The default adds `motes:ribbon`.
        material: Material = Material::sprite("motes:ribbon", super::Blending::Add),
        /// Within an instance, higher layers are drawn later. Within a layer, opaque materials come first.
        #[advanced]
        layer: i32 = 0,
        /// The order in which trails are drawn. Whole trails are sorted, by their particles'
        /// positions.
        #[advanced]
        sorting: Sorting = Sorting::Auto,
        /// The distance that the particle travels between two nodes of the strip.
        #[advanced]
        spacing: f32 = 0.25,
        /// The most nodes that a strip keeps. A strip that would be longer ages faster, so that its
        /// life still ends at its tail.
        #[advanced]
        nodes: u32 = 16,
        /// The number of quads from one node to the next. More than 1 rounds the bends.
        #[advanced]
        smoothness: u32 = 1,
        /// The seconds that each place on the strip lasts.
        life: f32 = 0.5,
        /// Whether the strip outlives its particle. Until the strip is gone, the particle counts as
        /// live and against the capacity.
        #[advanced]
        lingers: bool = true,
        /// The strip's full width.
        width: Value = 1.0.into(),
        /// Whether `width` is multiplied by the width that the particle had as it passed each
        /// place.
        #[advanced]
        inherit_width: bool = true,
        /// The strip's colour. The default is white, fading out.
        colour: Colour = Colour::Gradient(Gradient {
            clock: Clock::Life,
            keys: vec![(0.0, Vec4::ONE), (1.0, Vec4::new(1.0, 1.0, 1.0, 0.0))],
        }),
        /// Whether `colour` is multiplied by the colour that the particle had as it passed each
        /// place.
        #[advanced]
        inherit_colour: bool = true,
        /// Whether `colour` is also multiplied by a random colour, which is drawn once for each
        /// trail.
        /// Script option.
        random_colour: bool = false,
        /// The RGBA that each place on the strip then loses per second. Unless this is zero,
        /// colours are clamped from 0 to 1.
        /// Script option. Prefer `colour`.
        fade: Vec4 = Vec4::ZERO,
        /// How the texture is laid along the strip.
        #[advanced]
        mapping: Mapping = Mapping::Stretch,
        /// With `None`, the strip faces the camera. Otherwise it lies flat across this direction, as a
        /// track lies on the ground. It is in the same space as the template's other numbers.
        #[advanced]
        normal: Option<Vector> = None,
    }
}

/// The mapping lays a texture along a trail.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Mapping {
    /// The texture runs once along the strip, from `u` = 0 at the head to 1 at the tail.
    #[default]
    Stretch,
    /// The texture repeats after this distance, and is fixed to the path. It wraps along `u`.
    /// Example: `Tile(1)`
    Tile(f32),
    /// The texture does not vary along the strip: `u` runs across the strip, and `v` is 0.
    /// Script option.
    Across,
}

record! {
    /// A ribbon is a strip through an emitter's particles in the order of their births, in their widths
    /// and colours. Each copy of an emitter, and each particle that spawns others, has its own ribbon.
    /// A particle finds the others among the 1,024 before and after it in its template.
    pub struct Ribbon {
        /// The strip's textures, blending and depth state. `u` runs along the strip and `v` across
        /// it. The default adds `motes:ribbon`.
        material: Material = Material::sprite("motes:ribbon", super::Blending::Add),
        /// Within an instance, higher layers are drawn later. Within a layer, opaque materials come first.
        #[advanced]
        layer: i32 = 0,
        /// The order in which the pieces from each particle to the next are drawn.
        #[advanced]
        sorting: Sorting = Sorting::Auto,
        /// With `None`, the strip faces the camera. Otherwise its width lies along this axis of each particle's
        /// orientation, with `v` = 0 at the tip. That follows a sword's blade.
        axis: Option<Vector> = None,
        /// The number of quads from one particle to the next. More than 1 rounds the bends.
        smoothness: u32 = 2,
        /// How the texture is laid along the strip.
        mapping: RibbonMapping = RibbonMapping::Stretch,
    }
}

/// The mapping lays a texture along a ribbon.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum RibbonMapping {
    /// `u` runs by length, from 0 at the newest particle to 1 at the oldest.
    Stretch,
    /// `u` is the share of its life that each particle has used.
    Life,
    /// The texture repeats after this many particles, and is fixed to them. It wraps along `u`.
    /// Example: `Tile(8)`
    Tile(f32),
}

record! {
    /// A beam is a strip that faces the camera, from the instance to each particle or between two
    /// other points. It follows a spline through knots that stray at random from the straight line.
    /// In its curves, the [`Life`](Clock::Life) clock runs from 0 at the start to 1 at the end.
    pub struct Beam {
        /// The strip's textures, blending and depth state. `v` runs across the strip.
        /// The default adds `motes:ribbon`.
        material: Material = Material::sprite("motes:ribbon", super::Blending::Add),
        /// Within an instance, higher layers are drawn later. Within a layer, opaque materials come first.
        #[advanced]
        layer: i32 = 0,
        /// The order in which beams are drawn. Whole beams are sorted, by their particles'
        /// positions.
        #[advanced]
        sorting: Sorting = Sorting::Auto,
        /// Where the beam starts, in the instance. With `None`, that is the instance's origin.
        from: Option<Vector> = None,
        /// Where it ends. With `None`, that is the particle.
        to: Option<Vector> = None,
        /// Multiplies the particle's width.
        width: Value = 1.0.into(),
        /// Multiplies the particle's colour.
        colour: Colour = Colour::Fixed(Vec4::ONE),
        /// How the texture is laid along the strip, with `u` = 0 at the start. With `None`, `u` is always 0.
        #[advanced]
        mapping: Option<Mapping> = None,
        /// Whether the beam runs straight from knot to knot, instead of along a spline.
        sharp: bool = false,
        /// How far each quad's end strays besides, which makes lightning jagged.
        roughness: f32 = 0.0,
        /// The number of branches. Each has half as many quads as the beam, and all must be within the limit.
        branches: u32 = 0,
        /// The greatest length of a branch, as a share of the beam's. The least is half of that.
        #[advanced]
        branch_length: f32 = 0.4,
        /// The angle between a branch and the beam, in degrees.
        #[advanced]
        branch_angle: f32 = 35.0,
        /// The number of quads from end to end, which is at most [256](crate::limits::TRAIL_QUADS).
        #[advanced]
        quads: u32 = 16,
        /// The number of knots between the ends, which is at most
        /// [256](crate::limits::TRAIL_QUADS).
        knots: u32 = 4,
        /// How far a knot's target may be from the straight line, along each axis.
        deviation: Vec3 = Vec3::splat(0.25),
        /// The seconds until the knots get new targets.
        interval: f32 = 0.1,
        /// Whether knots jump to their targets, as they always do with `from` or `to`. Otherwise they start
        /// at the instance, and close in at their distance from the target per second.
        #[advanced]
        jumps: bool = true,
        /// Whether the texture varies along `u` instead of `v`.
        /// Script option.
        transposed: bool = false,
    }
}
