//! Where a path meets a solid. Twin: `shaders/ops/colliders.wgsl`.

use glam::{EulerRot, Quat, Vec3, Vec4, vec4};

use super::arguments::Rows;
use super::volume::{self, LoadedVolume};
use super::{CompileError, Globals, ParameterKind, Values};
use crate::abi::ColliderKind;
use crate::abi::InstanceFrame;
use crate::effect::Space;
use crate::effect::{Collider, Solid};
use crate::math::{compose_exactly, dot3, magnitude, normalise, normalise_exactly, rotate};
use glam::Vec3Swizzles;

/// What the `w` of a collider's first row has beside its kind: whether its parameter is a transform, and one more than
/// the index of that parameter's first number.
const BY_TRANSFORM: u32 = 8;
const PER_PARAMETER: u32 = 16;

/// A collider as shaders get it: its centre and kind; its size, and whether it is hollow plus twice its volume's first row;
/// its rotation; and its restitution, friction, the particles' radius and whether it stands in the world.
pub(super) fn collider_rows(
    collider: &Collider,
    values: &mut Values,
    grids: &mut Vec<Vec4>,
) -> Result<[Vec4; 4], CompileError> {
    let (kind, size, first) = match collider.shape {
        Solid::Plane { normal } => (ColliderKind::Plane, values.direction(normal), 0),
        Solid::Sphere { radius } => (ColliderKind::Sphere, Vec3::splat(radius.abs()), 0),
        Solid::Box { size } => (ColliderKind::Box, size.abs() / 2.0, 0),
        Solid::Capsule { radius, length } => {
            (ColliderKind::Capsule, Vec3::new(radius, length / 2.0, radius).abs(), 0)
        }
        Solid::Volume { ref distances, scale } => {
            super::bounded("scale", scale, 1e-6..=1e6)?;
            (
                ColliderKind::Volume,
                Vec3::splat(scale),
                volume::add(distances, false, values, grids)?,
            )
        }
    };
    let (mut code, mut in_world) = (kind as u32, collider.in_world);
    if let Some(name) = &collider.parameter {
        let place =
            values.scope.parameters.borrow().declared(name).filter(|place| {
                matches!(place.kind, ParameterKind::Point | ParameterKind::Transform)
            });
        let place = place.ok_or_else(|| {
            CompileError::from(format!(
                "the effect declares no `Point` or `Transform` called `{name}`"
            ))
            .at("parameter")
        })?;
        code += BY_TRANSFORM * u32::from(place.kind == ParameterKind::Transform)
            + PER_PARAMETER * (place.first as u32 + 1);
        in_world = place.in_world;
    }
    let [x, y, z] = collider.rotation.to_array().map(f32::to_radians);
    Ok([
        collider.position.extend(code as f32),
        size.extend((u32::from(collider.hollow && kind != ColliderKind::Plane) + 2 * first) as f32),
        Quat::from_euler(EulerRot::ZYX, z, y, x).into(),
        vec4(collider.restitution, collider.friction, collider.radius, in_world.into()),
    ])
}

/// Whether the collider with these rows is placed by a parameter.
pub(crate) fn has_parameter(rows: &[Vec4; 4]) -> bool {
    rows[0].w as u32 >= PER_PARAMETER
}

pub(crate) fn kind_of(rows: &[Vec4]) -> ColliderKind {
    use ColliderKind::*;
    [Plane, Sphere, Box, Capsule, Volume][(rows[0].w as u32 % BY_TRANSFORM) as usize]
}

/// The checked rows of one of the host's colliders.
pub(crate) fn world_collider(collider: &Collider) -> Result<[Vec4; 4], CompileError> {
    let mut values = Values::default();
    let rows = collider_rows(collider, &mut values, &mut Vec::new())?;
    values.admit(&Rows(rows.into()));
    values.end_part().map(|()| rows)
}

#[derive(Clone, Copy)]
pub(super) struct PlacedCollider {
    pub centre: Vec3,
    pub kind: ColliderKind,
    pub size: Vec3,
    pub hollow: bool,
    pub rotation: Quat,
    pub bounce: f32,
    pub friction: f32,
    pub radius: f32,
    pub leeway: f32,
    /// For how many steps' time it has moved since the last step. A tick of the host can be longer than a step.
    pub swept_steps: f32,
    pub velocity: Vec3,
    /// The first row of a volume in the template's grids.
    pub volume: u32,
}

/// What is left of a particle's path in a step.
#[derive(Clone, Copy)]
pub(super) struct Leg {
    /// Where the whole path began.
    pub step_start: Vec3,
    pub start: Vec3,
    pub travel: Vec3,
    /// The bounce that it starts from.
    pub last: Option<(Hit, PlacedCollider)>,
}

#[derive(Clone, Copy)]
pub(super) struct Hit {
    pub t: f32,
    pub depth: f32,
    pub normal: Vec3,
}

/// The axis on which `v` is least. Ties go to X, and then to Y.
pub(super) fn least_axis(v: Vec3) -> Vec3 {
    Vec3::AXES[v.min_position()]
}

impl PlacedCollider {
    pub fn unpack(rows: &[Vec4]) -> Self {
        let [place, shape, rotation, surface] = [0, 1, 2, 3].map(|row| rows[row]);
        Self {
            centre: place.truncate(),
            kind: kind_of(rows),
            volume: shape.w as u32 / 2,
            size: shape.truncate(),
            hollow: shape.w as u32 % 2 == 1,
            rotation: Quat::from_vec4(rotation),
            bounce: surface.x,
            friction: surface.y,
            radius: surface.z,
            leeway: 0.0,
            swept_steps: 1.0,
            velocity: Vec3::ZERO,
        }
    }

    /// One of an effect's own colliders, which stands in the instance or in the world.
    pub fn of(rows: &[Vec4], globals: &Globals) -> Self {
        Self::unpack(rows).placed(rows, globals)
    }

    /// Takes a collider from where its `rows` say that it stands into simulation space.
    pub fn placed(self, rows: &[Vec4], globals: &Globals) -> Self {
        let mut c = self;
        let in_world = rows[3].w != 0.0;
        if let Some(first) = (rows[0].w as u32 / PER_PARAMETER).checked_sub(1) {
            let [origin, rotation, scale] =
                [0, 3, 7].map(|offset| globals.parameter_row(first as usize + offset));
            if rows[0].w as u32 & BY_TRANSFORM != 0 {
                c.centre = rotate(Quat::from_vec4(rotation), c.centre * scale.truncate());
                c.rotation = compose_exactly(Quat::from_vec4(rotation), c.rotation);
            }
            c.centre += origin.truncate();
        }
        c.centre = if in_world {
            c.centre + globals.frame.world_zero
        } else {
            globals.instance_point(c.centre)
        };
        if globals.space == Space::World && !in_world {
            let pose = InstanceFrame { rotation: globals.origin.rotation, ..*globals.frame };
            let (scale, rotation) = (pose.scale, c.rotation);
            (c.size, c.rotation) = match c.kind {
                // A normal takes the inverse of the scale.
                ColliderKind::Plane => (
                    normalise_exactly(
                        rotate(rotation, c.size)
                            * (scale.yzx() * scale.zxy()).abs()
                            * pose.mirror(),
                    ),
                    pose.rotation,
                ),
                ColliderKind::Sphere | ColliderKind::Capsule => {
                    (c.size * pose.mean_scale, pose.orientation_to_world(rotation))
                }
                ColliderKind::Box | ColliderKind::Volume => {
                    let mirror =
                        if c.kind == ColliderKind::Volume { pose.mirror() } else { Vec3::ONE };
                    let stretch = Vec3::AXES.map(|axis| magnitude(rotate(rotation, axis) * scale));
                    (c.size * Vec3::from(stretch) * mirror, pose.orientation_to_world(rotation))
                }
            };
            c.radius *= pose.mean_scale;
        }
        c
    }

    /// Gives one of an effect's colliders the motion of its instance in this step, as a particle that starts the step at
    /// `start` meets it.
    pub fn moving(self, rows: &[Vec4], globals: &Globals, start: Vec3) -> Self {
        let (mut c, frame) = (self, globals.frame);
        if globals.space == Space::World && rows[3].w == 0.0 {
            let path = (frame.end - frame.start) / (frame.path_steps * frame.length);
            // The first step must also push what the instance ran into since the last one, even if it has stopped by now.
            let skipped = frame.skipped_velocity * f32::from(globals.round == 0);
            c.velocity = if frame.end == frame.start { skipped } else { path }
                + frame.turning.cross(start - globals.origin.translation);
            // The instance may also have moved during the part of the last step that ran ahead of its frame.
            c.leeway = (c.velocity.length() + frame.velocity.length())
                * (2.0 * frame.length + frame.skipped_seconds);
            let steps = frame.skipped_seconds * frame.rate;
            if skipped != Vec3::ZERO {
                c.swept_steps = if frame.end == frame.start {
                    steps
                } else {
                    (steps + frame.path_steps.min(1.0)).max(1.0)
                };
            }
        }
        c
    }

    /// The hit of a path that takes `seconds`, at whose end the collider is where it says.
    pub fn consider(self, leg: &Leg, seconds: f32, globals: &Globals) -> Option<(Hit, Self)> {
        let surface_travel = self.velocity * (seconds * self.swept_steps);
        if self.kind == ColliderKind::Volume {
            let [q, travel] = self.in_own_axes(leg.start, leg.travel, surface_travel);
            let hit = self.hit_volume(
                &LoadedVolume::load(self.volume, globals.grids, globals),
                q,
                travel,
            )?;
            return Some((Hit { normal: rotate(self.rotation, hit.normal), ..hit }, self));
        }
        let hit = self.first_hit(leg.start, leg.travel, surface_travel)?;
        let is_other_face = |(last, left): (Hit, Self)| {
            (left.centre, left.size, left.rotation) == (self.centre, self.size, self.rotation)
                && self.kind == ColliderKind::Box
                && !self.hollow
                && last.normal.dot(hit.normal) < 0.5
        };
        (!leg.last.is_some_and(is_other_face)).then_some((hit, self))
    }

    fn hit_plane(&self, q: Vec3, travel: Vec3) -> Hit {
        let height = dot3(self.size, q) - self.radius;
        Hit {
            t: height.max(0.0) / (-self.size.dot(travel)).max(1e-30),
            depth: -height,
            normal: self.size,
        }
    }

    fn hit_sphere(&self, q: Vec3, travel: Vec3) -> Hit {
        let side = if self.hollow { -1.0 } else { 1.0 };
        let radius = self.size.x + self.radius * side;
        let height = (magnitude(q) - radius) * side;
        let excess = height.max(0.0) * side * (q.length() + radius);
        let outwards = q.dot(travel);
        let square = outwards * outwards - travel.length_squared() * excess;
        let rest = square.max(0.0).sqrt() - outwards;
        let t = if self.hollow { rest / travel.length_squared() } else { excess / rest.max(1e-30) };
        let normal = normalise(q + travel * t.min(1.0)) * side;
        Hit { t: if square < 0.0 { 2.0 } else { t }, depth: -height, normal }
    }

    fn hit_box(&self, q: Vec3, travel: Vec3) -> Hit {
        let way = Vec3::select(travel.cmplt(Vec3::ZERO), Vec3::NEG_ONE, Vec3::ONE);
        let speed = travel.abs().max(Vec3::splat(1e-20));
        let half = self.size + if self.hollow { -self.radius } else { self.radius };
        let leaves = (half - q * way) / speed;
        if self.hollow {
            let axis = least_axis(leaves);
            let depth = (q * way - half).dot(axis);
            return Hit { t: leaves.min_element().max(0.0), depth, normal: -way * axis };
        }
        let enters = (-half - q * way) / speed;
        let (axis, t) = (least_axis(-enters), enters.max_element().max(0.0));
        let t = if t < leaves.min_element() && (q * way).dot(axis) < 0.0 { t } else { 2.0 };
        Hit { t, depth: (half + q * way).dot(axis), normal: -way * axis }
    }

    fn hit_capsule(&self, q: Vec3, travel: Vec3) -> Hit {
        let (across, half) = (travel.with_y(0.0), self.size.y);
        let mut side = self.hit_sphere(q.with_y(0.0), across);
        if self.hollow && across.length_squared() < 1e-30 {
            side.t = 2.0;
        }
        let height = q.y + travel.y * side.t.min(1.0);
        if height.abs() < half {
            return side;
        }
        let end = half.copysign(height);
        let lead =
            if self.hollow && q.y * height.signum() < half { (end - q.y) / travel.y } else { 0.0 };
        let cap = self.hit_sphere(q + travel * lead - Vec3::Y * end, travel);
        Hit { t: cap.t + lead, ..cap }
    }

    /// The start and the travel of a path, relative to the collider.
    fn in_own_axes(&self, start: Vec3, travel: Vec3, surface_travel: Vec3) -> [Vec3; 2] {
        [start + surface_travel - self.centre, travel - surface_travel]
            .map(|v| rotate(self.rotation.conjugate(), v))
    }

    /// This is for all solids but volumes.
    pub fn first_hit(&self, start: Vec3, travel: Vec3, surface_travel: Vec3) -> Option<Hit> {
        let [q, travel] = self.in_own_axes(start, travel, surface_travel);
        let hit = match self.kind {
            ColliderKind::Plane => self.hit_plane(q, travel),
            ColliderKind::Sphere => self.hit_sphere(q, travel),
            ColliderKind::Capsule => self.hit_capsule(q, travel),
            _ => self.hit_box(q, travel),
        };
        let buried = !self.hollow && hit.depth > self.leeway + 1e-3 + start.length() * 1e-5;
        let approaches =
            travel.dot(hit.normal) < -1e-5 * (travel.length() + surface_travel.length());
        let counts = hit.t <= 1.0 && !buried && approaches;
        counts.then(|| Hit {
            t: hit.t,
            depth: hit.depth.max(0.0),
            normal: rotate(self.rotation, hit.normal),
        })
    }
}
