//! Where particles are seen from.

use glam::camera::rh::proj::directx;
use glam::camera::rh::view;
use glam::{DMat4, Mat4, Vec2, Vec3, Vec4};

use crate::abi::{Environment, ViewUniform};
use crate::error::Error;

/// A perspective or orthographic camera, with right- or left-handed matrices.
///
/// An orthographic projection that reaches both sides of the camera does not say which way the camera looks, since a
/// left-handed one equals a reversed right-handed one. The target's depth attachment then decides. With no
/// attachment, the camera looks down its −Z axis.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// From the world to the camera's space.
    pub view: Mat4,
    /// From the camera's space to wgpu's clip space, where depth runs from 0 to 1.
    pub projection: Mat4,
    /// Width and height in pixels.
    pub viewport: [u32; 2],
    /// The viewport's top left corner in the target, in pixels. It may be `None` if the viewport fills the target.
    pub offset: Option<[u32; 2]>,
}

impl Camera {
    /// The vertical field of view of [`Camera::look_at`], in radians.
    pub const FIELD_OF_VIEW: f32 = std::f32::consts::FRAC_PI_4;

    /// A camera with the host's own matrices.
    pub fn new(view: Mat4, projection: Mat4, viewport: [u32; 2]) -> Self {
        Self { view, projection, viewport, offset: None }
    }

    /// With this [`offset`](Self::offset), which splats and distortion need in a viewport that is smaller than its target.
    #[must_use]
    pub fn with_offset(self, offset: [u32; 2]) -> Self {
        Self { offset: Some(offset), ..self }
    }

    /// Whether the viewport has a known place within a texture of this size.
    pub(crate) fn lies_within(&self, size: [u32; 2]) -> bool {
        let viewport = self.viewport.map(|side| side.max(1));
        self.offset.map_or(viewport == size, |offset| {
            (0..2).all(|axis| offset[axis].saturating_add(viewport[axis]) <= size[axis])
        })
    }

    /// The point of the world that is seen at a `pixel`, counted from the viewport's top left corner, and lies `depth` in
    /// front of the camera. Particles can [home](crate::effect::Homing) on it to reach a place on the screen.
    pub fn point_at(&self, pixel: glam::Vec2, depth: f32) -> Vec3 {
        let clip = (pixel / glam::UVec2::from(self.viewport).as_vec2() * 2.0 - 1.0)
            * glam::Vec2::new(1.0, -1.0);
        // Two points of the pixel's ray, in the camera's space. Neither is at infinity, whichever way depth runs.
        let [a, b] = [0.25, 0.75].map(|z| self.projection.inverse().project_point3(clip.extend(z)));
        let z = depth.copysign(a.z + b.z);
        self.view.inverse().transform_point3(a.lerp(b, (z - a.z) / (b.z - a.z)))
    }

    /// A perspective camera with no roll and no far plane, whose near plane is a thousandth of
    /// the way to `target`. Looking straight up or down, +X is to the right.
    pub fn look_at(eye: Vec3, target: Vec3, viewport: [u32; 2]) -> Self {
        let forward = (target - eye).normalize_or(Vec3::NEG_Z);
        let right = forward.cross(Vec3::Y).normalize_or(Vec3::X);
        let aspect = viewport[0].max(1) as f32 / viewport[1].max(1) as f32;
        let near = (eye.distance(target) * 1e-3).max(1e-6);
        Self {
            view: view::look_to_mat4(eye, forward, right.cross(forward)),
            projection: directx::perspective_infinite(Self::FIELD_OF_VIEW, aspect, near),
            viewport,
            offset: None,
        }
    }

    /// 1 if the camera looks down its +Z axis, and −1 if down −Z. `reversed_depth` is `None` if that is not known.
    fn look_sign(&self, reversed_depth: Option<bool>) -> f32 {
        let Mat4 { z_axis, w_axis, .. } = self.projection;
        if z_axis.w != 0.0 {
            return z_axis.w.signum();
        }
        // These are the camera-space z of the depths 0 and 1.
        let [first, last] = [0.0, 1.0].map(|depth| (depth - w_axis.z) / z_axis.z);
        match reversed_depth {
            Some(reversed) if (last > first) != reversed => 1.0,
            None if first.min(last) >= -1e-6 * first.max(last) => 1.0,
            _ => -1.0,
        }
    }

    /// A point near the camera, and the view matrix for positions that are measured from that point.
    pub(super) fn about_origin(&self) -> (Vec3, Mat4) {
        let view = self.view.as_dmat4();
        let eye = view.inverse().w_axis.truncate().as_vec3();
        // A perspective camera that looks at the world's origin from afar sees nothing near itself, so that origin suits it better.
        let [first, second] = [0.0, 1.0]
            .map(|depth| self.projection.inverse().project_point3(Vec3::Z * depth).z.abs());
        let is_distant =
            self.projection.w_axis.w == 0.0 && first.min(second) * 2000.0 > eye.length();
        let origin = if is_distant { Vec3::ZERO } else { origin_near(eye) };
        (origin, (view * DMat4::from_translation(origin.as_dvec3())).as_mat4())
    }
}

/// The nearest point of a coarse grid, so that an origin rarely changes and is zero near the world's.
pub(super) fn origin_near(point: Vec3) -> Vec3 {
    (point / 1024.0).round() * 1024.0
}

impl ViewUniform {
    /// `reversed_depth` is whether 1 is nearest in the depth attachment, if there is one.
    pub fn new(camera: &Camera, linear: bool, reversed_depth: Option<bool>) -> Result<Self, Error> {
        let (origin, view) = camera.about_origin();
        let (to_clip, to_world) = (camera.projection * view, view.inverse());
        if !(to_clip.is_finite() && to_world.is_finite()) {
            return Err(Error::InvalidArgument("the camera is not finite, or cannot be inverted"));
        }
        let to_view = camera.projection.inverse();
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| to_clip.row(row));
        // A plane at infinity has no normal, and becomes one that everything is inside.
        let normalised = |plane: Vec4| Some(plane / plane.truncate().length());
        let planes = [w + x, w - x, w + y, w - y, z, w - z]
            .map(|plane| normalised(plane).filter(|plane| plane.is_finite()).unwrap_or(Vec4::W));
        let look = camera.look_sign(reversed_depth);
        Ok(Self {
            to_clip,
            planes,
            depth_terms: Vec4::new(
                look * to_view.z_axis.z,
                look * to_view.w_axis.z,
                to_view.z_axis.w,
                to_view.w_axis.w,
            ),
            eye: to_world.w_axis.truncate(),
            linear: linear.into(),
            right: to_world.x_axis.truncate().normalize(),
            width: camera.viewport[0].max(1) as f32,
            up: to_world.y_axis.truncate().normalize(),
            height: camera.viewport[1].max(1) as f32,
            forward: look * to_world.z_axis.truncate().normalize(),
            orthographic: (camera.projection.row(3).truncate() == Vec3::ZERO).into(),
            origin,
            handedness: -look * to_world.determinant().signum(),
            depths: Vec2::new(f32::MIN, f32::MAX),
            projection_handedness: -look,
            reduction: 1,
            offset: camera.offset.unwrap_or_default().into(),
            mask: u32::MAX,
            padding: 0,
            environment: Environment::default(),
        })
    }

    /// Keeps what lies before an orthographic camera's near plane from being culled.
    pub fn open_near_plane(&mut self) {
        if self.orthographic != 0 {
            self.planes[if self.depth_terms.x > 0.0 { 4 } else { 5 }] = Vec4::W;
        }
    }
}
