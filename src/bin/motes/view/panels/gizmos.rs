//! Projects 3D lines and wireframe shapes onto the picture.

use std::f32::consts::TAU;

use egui::{Color32, Painter, Pos2, Stroke};
use motes::Camera;
use motes::glam::{BVec3, Mat4, Quat, Vec3, Vec4};

/// `dots` draws about this many points at most.
const MOST_DOTS: usize = 500;

#[derive(Clone, Copy)]
pub struct Gizmos<'a> {
    painter: &'a Painter,
    to_clip: Mat4,
    colour: Color32,
}

impl<'a> Gizmos<'a> {
    /// The picture fills the painter's rectangle.
    pub fn new(painter: &'a Painter, camera: &Camera) -> Self {
        Self { painter, to_clip: camera.projection * camera.view, colour: Color32::WHITE }
    }

    pub fn with_colour(self, colour: Color32) -> Self {
        Self { colour, ..self }
    }

    pub fn within(self, space: Mat4) -> Self {
        Self { to_clip: self.to_clip * space, ..self }
    }

    pub fn moved(self, to: Vec3) -> Self {
        self.within(Mat4::from_translation(to))
    }

    /// Rotated so that +Y points along `axis`.
    pub fn towards(self, axis: Vec3) -> Self {
        self.within(Mat4::from_quat(Quat::from_rotation_arc(Vec3::Y, axis.normalize_or(Vec3::Y))))
    }

    fn on_screen(&self, clip: Vec4) -> Pos2 {
        let rect = self.painter.clip_rect();
        rect.center() + egui::vec2(clip.x, -clip.y) / clip.w * rect.size() / 2.0
    }

    /// A point's position on the screen, or `None` if it is behind the camera.
    pub fn project(&self, point: Vec3) -> Option<Pos2> {
        let clip = self.to_clip * point.extend(1.0);
        (clip.z > 0.0).then(|| self.on_screen(clip))
    }

    pub fn line(&self, from: Vec3, to: Vec3) {
        let [mut a, mut b] = [from, to].map(|point| self.to_clip * point.extend(1.0));
        for plane in
            [Vec4::Z, Vec4::W + Vec4::X, Vec4::W - Vec4::X, Vec4::W + Vec4::Y, Vec4::W - Vec4::Y]
        {
            match [a, b].map(|end| end.dot(plane)) {
                [..0.0, ..0.0] => return,
                [out @ ..0.0, inside] => a = a.lerp(b, out / (out - inside)),
                [inside, out @ ..0.0] => b = b.lerp(a, out / (out - inside)),
                _ => {}
            }
        }
        if a.is_finite() && b.is_finite() {
            self.painter
                .line_segment([a, b].map(|end| self.on_screen(end)), Stroke::new(1.0, self.colour));
        }
    }

    pub fn dot(&self, point: Vec3) {
        if let Some(centre) = self.project(point) {
            self.painter.circle_filled(centre, 2.0, self.colour);
        }
    }

    pub fn dots(&self, points: impl ExactSizeIterator<Item = Vec3>) {
        let stride = points.len() / MOST_DOTS + 1;
        points.step_by(stride).for_each(|point| self.dot(point));
    }

    pub fn arrow(&self, tip: Vec3) {
        self.line(Vec3::ZERO, tip);
        self.moved(tip).towards(-tip).cone(tip.length() * 0.04, tip.length() * 0.15);
    }

    /// An arc from `x` towards `y`, which covers the fraction `share` of a whole turn.
    fn arc(&self, x: Vec3, y: Vec3, share: f32) {
        const PIECES: u8 = 48;
        let at = |nth: u8| (f32::from(nth) / f32::from(PIECES) * share * TAU).sin_cos();
        let point = |nth| x * at(nth).1 + y * at(nth).0;
        (0..PIECES).for_each(|nth| self.line(point(nth), point(nth + 1)));
    }

    fn spokes(radius: f32) -> [Vec3; 4] {
        [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z].map(|way| way * radius)
    }

    /// A whole sphere if `share` is 1, and the half above the XZ plane if it is 0.5.
    pub fn sphere(&self, radius: f32, share: f32) {
        self.arc(Vec3::X * radius, Vec3::Z * radius, 1.0);
        self.arc(Vec3::X * radius, Vec3::Y * radius, share);
        self.arc(Vec3::Z * radius, Vec3::Y * radius, share);
    }

    /// A cylinder about Y, centred on the origin.
    pub fn cylinder(&self, radius: f32, height: f32) {
        let up = Vec3::Y * height / 2.0;
        [up, -up]
            .into_iter()
            .for_each(|end| self.moved(end).arc(Vec3::X * radius, Vec3::Z * radius, 1.0));
        Self::spokes(radius).into_iter().for_each(|spoke| self.line(spoke - up, spoke + up));
    }

    /// A cone with its tip at the origin, which opens along +Y.
    pub fn cone(&self, radius: f32, height: f32) {
        self.moved(Vec3::Y * height).arc(Vec3::X * radius, Vec3::Z * radius, 1.0);
        Self::spokes(radius)
            .into_iter()
            .for_each(|spoke| self.line(Vec3::ZERO, spoke + Vec3::Y * height));
    }

    pub fn cuboid(&self, size: Vec3) {
        let corner = |bits: u8| {
            Vec3::select(BVec3::from([1, 2, 4].map(|bit| bits & bit != 0)), size, -size) / 2.0
        };
        for (bits, axis) in (0..8).flat_map(|bits| [1, 2, 4].map(|axis| (bits, axis))) {
            if bits & axis == 0 {
                self.line(corner(bits), corner(bits | axis));
            }
        }
    }
}
