//! Strips that face the camera.

use glam::{Vec3, Vec4};
use serde::{Deserialize, Serialize};

use super::{Clock, Gradient, Material, Sorting, Value, record};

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
        /// Whether it is multiplied by a random colour too, drawn once for each trail.
        random_colour: bool = false,
        /// What each place then loses per second. With any, colours are clamped from 0 to 1.
        fade: Vec4 = Vec4::ZERO,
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
    /// Not at all: `u` runs across the strip, and `v` is 0.
    Across,
}

record! {
    /// Draws a strip from the instance to each particle, in the particle's width and colour. It
    /// winds through knots that stray at random from the straight line.
    pub struct Beam {
        /// Textures, blending and depth state. The texture varies only across the strip, along `v`.
        material: Material = Material::sprite("motes:ribbon", super::Blending::Add),
        /// Higher layers are drawn later. Within a layer, opaque materials come first.
        layer: i32 = 0,
        /// The order of drawing, by where the particles are.
        sorting: Sorting = Sorting::None,
        /// Quads from end to end.
        quads: u32 = 16,
        /// Knots between the ends.
        knots: u32 = 4,
        /// How far a knot's target is from the line, along each axis.
        deviation: Vec3 = Vec3::splat(0.25),
        /// Seconds between new targets.
        interval: f32 = 0.1,
        /// Whether knots jump to their targets. If not, they start at the instance and close in at
        /// their distance from the target per second.
        jumps: bool = true,
        /// Whether the texture varies along `u` instead.
        transposed: bool = false,
    }
}
