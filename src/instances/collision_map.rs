//! Surfaces that are given as a grid of depths: the scene's depth texture, and a height map.

use std::sync::Arc;

use glam::{DVec3, Mat4, Vec2, Vec4};

use super::Camera;
use super::camera::origin_near;
use crate::abi::{CollisionMap, ViewUniform};
use crate::error::Error;
use crate::limits;
use crate::math::in_xz_plane;

impl CollisionMap {
    /// This map, after the world has been shifted by `offset`.
    pub fn shifted(self, offset: DVec3) -> Self {
        Self { origin: (self.origin.as_dvec3() + offset).as_vec3(), ..self }
    }

    /// Describes a depth texture of this size. Depths of 0 and 1 are taken as cleared, with no surface.
    pub fn seen_by(camera: &Camera, [width, height]: [u32; 2]) -> Result<Self, Error> {
        let ViewUniform { to_clip, eye, forward, orthographic, .. } =
            ViewUniform::new(camera, true, None)?;
        let (origin, view) = camera.about_origin();
        let from_clip = (camera.projection.as_dmat4() * view.as_dmat4()).inverse().as_mat4();
        if !from_clip.is_finite() {
            return Err(Error::InvalidArgument("the camera's projection cannot be inverted"));
        }
        let eye = if orthographic != 0 { (-forward).extend(0.0) } else { eye.extend(1.0) };
        Ok(Self {
            to_clip,
            from_clip,
            eye,
            size: Vec2::new(width as f32, height as f32),
            blank: Vec2::Y,
            origin,
            padding: 0,
        })
    }
}

/// The height of the highest surface over each cell of a rectangle of the world.
#[derive(Clone, Debug, PartialEq)]
pub struct HeightMap {
    corners: [Vec2; 2],
    pub(crate) size: [u32; 2],
    pub(crate) heights: Arc<[f32]>,
}

impl HeightMap {
    /// The rectangle runs from `min` to `max`, which are X and Z. `heights` are in rows of `columns`
    /// along X, from the least Z on.
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] if the rectangle is empty, a number is not finite, or the heights are
    /// not whole rows within [`IMAGE_SIDE`](limits::IMAGE_SIDE).
    pub fn new(
        min: Vec2,
        max: Vec2,
        columns: u32,
        heights: impl Into<Arc<[f32]>>,
    ) -> Result<Self, Error> {
        let heights = heights.into();
        let rows = heights.len() / columns.max(1) as usize;
        let usable = |number: &f32| number.abs() <= limits::MAGNITUDE;
        if !([min.x, min.y, max.x, max.y].iter().chain(&*heights).all(usable)
            && (max - min).min_element() > 1e-6)
        {
            return Err(Error::InvalidArgument(
                "the height map's rectangle is empty, or a number of it is not finite",
            ));
        } else if rows * columns as usize != heights.len()
            || [columns as usize, rows]
                .iter()
                .any(|side| !(1..=limits::IMAGE_SIDE as usize).contains(side))
        {
            return Err(Error::InvalidArgument(
                "the heights are not whole rows, with 1 to `limits::IMAGE_SIDE` along each side",
            ));
        }
        Ok(Self { corners: [min, max], size: [columns, rows as u32], heights })
    }

    pub(crate) fn collision_map(&self) -> CollisionMap {
        let [min, max] = self.corners;
        let (half, middle) = ((max - min) / 2.0, in_xz_plane((max + min) / 2.0));
        let origin = origin_near(middle);
        let from_clip = Mat4::from_cols(
            Vec4::X * half.x,
            Vec4::NEG_Z * half.y,
            Vec4::Y,
            (middle - origin).extend(1.0),
        );
        let size = Vec2::from(self.size.map(|side| side as f32));
        CollisionMap {
            to_clip: from_clip.as_dmat4().inverse().as_mat4(),
            from_clip,
            eye: Vec4::Y,
            size,
            blank: Vec2::MAX,
            origin,
            padding: 0,
        }
    }
}
