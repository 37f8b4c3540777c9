//! The ring and decal renderers, which lie flat across an axis of the particle.

use glam::Vec4;
use serde::{Deserialize, Serialize};

use super::{Blending, Colour, Material, Sorting, Value, record};

/// The alignment says where the axis of a ring or a decal points. The particle's spin turns it clockwise
/// about that axis, as seen from the axis's tip.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Alignment {
    /// The axis is +Y of the particle's orientation, which is the instance's unless something turns it.
    Orientation,
    /// The axis is the normal that the particle last struck, or else the one that it was born on.
    Normal,
    /// The axis is the particle's velocity.
    Velocity,
    /// The axis points at the viewer.
    Camera,
}

record! {
    /// A ring is a band through three circles about the particle. It can be a disc, an arc, a cone or a
    /// tube. `u` runs along the arc from 0 to 1, and `v` from 0 at the outer circle to 1 at the inner.
    pub struct Ring {
        /// The ring's textures, blending and depth state. The default adds the colours with no texture.
        material: Material = Material::sprite("motes:white", Blending::Add),
        /// Within an instance, higher layers are drawn later. Within a layer, opaque materials come first.
        #[advanced]
        layer: i32 = 0,
        /// The order in which rings are drawn. Whole rings are sorted, by their particles' positions.
        #[advanced]
        sorting: Sorting = Sorting::Auto,
        /// Where the ring's axis points.
        alignment: Alignment = Alignment::Orientation,
        /// The inner circle. The default has a radius of 0.3, and is clear.
        inner: Circle = Circle::clear(0.3),
        /// The middle circle. The default has a radius of 0.45.
        middle: Circle = Circle { radius: 0.45.into(), ..Circle::default() },
        /// The outer circle. The default has a radius of 0.5, and is clear.
        outer: Circle = Circle::clear(0.5),
        /// The angle at which the arc starts, in degrees clockwise from −Z.
        start: Value = 0.0.into(),
        /// The angle at which it ends.
        end: Value = 360.0.into(),
        /// The number of straight pieces along the arc, which is at most 128.
        #[advanced]
        segments: u32 = 48,
    }
}

record! {
    /// A circle is one of the three that make a ring.
    pub struct Circle {
        /// The radius, as a share of the particle's width.
        radius: Value = 0.5.into(),
        /// The height along the ring's axis, as a share of the particle's height.
        height: Value = 0.0.into(),
        /// Multiplies the particle's colour.
        colour: Colour = Colour::Fixed(Vec4::ONE),
    }
}

impl Circle {
    fn clear(radius: f32) -> Self {
        Self {
            radius: radius.into(),
            colour: Colour::Fixed(Vec4::ONE.with_w(0.0)),
            ..Self::default()
        }
    }
}

record! {
    /// A decal is projected along its axis onto the host's [scene](crate::View::set_scene_depth), within a
    /// box of the particle's width and height. In a view that has no scene depth, it is a flat quad.
    pub struct Decal {
        /// The decal's textures and blending. It never writes depth. The default covers with a soft disc.
        material: Material = Material::sprite(Material::DISC, Blending::Alpha),
        /// Within an instance, higher layers are drawn later. Within a layer, opaque materials come first.
        #[advanced]
        layer: i32 = -1,
        /// The order in which decals are drawn.
        #[advanced]
        sorting: Sorting = Sorting::None,
        /// Where the decal's axis points.
        alignment: Alignment = Alignment::Normal,
        /// The box's extent along the axis, as a share of the particle's width. The decal fades out over the
        /// outer quarters.
        depth: f32 = 0.5,
        /// The decal is gone on a surface that is tilted from it by this many degrees, and whole up to half as
        /// many.
        #[advanced]
        steepest: f32 = 75.0,
    }
}
