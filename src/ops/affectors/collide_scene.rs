//! Collides with the host's colliders, depth texture and height map.
//! Twin: `shaders/ops/affectors/collide_scene.wgsl`.

use crate::math::{axis_angle, compose_exactly, dot3, reciprocal, turns};
use crate::ops::Globals;
use crate::ops::prelude::*;
use std::sync::Arc;

use glam::{Quat, Vec2, Vec4Swizzles, vec2};

use super::collide::{refuse_carrying, refuse_local_space};
use crate::abi::{ColliderKind, CollisionMap, InstanceFrame};
use crate::effect::{Numbers, SceneCollider};
use crate::ops::arguments::Read;
use crate::ops::colliders::{Hit, Leg, PlacedCollider};
use crate::ops::{CompiledNumbers, bounded};

/// A compiled [`SceneCollider`].
#[derive(Debug)]
pub(crate) struct SceneSweep {
    /// The restitution, the friction, the radius and the thickness.
    pub surface: CompiledNumbers,
    pub colliders: bool,
    /// Whether particles collide with the depth texture, and with the height map.
    pub collision_maps: [bool; 2],
}

pub(super) fn lower(ops: &mut Builder, scene: &SceneCollider) -> Lowered {
    refuse_carrying(ops)?;
    refuse_local_space(ops)?;
    if ops.lists.sweep.scene.is_some() {
        return Err("a template has at most one `CollideScene`".into());
    }
    bounded("thickness", scene.thickness, 0.0..=limits::MAGNITUDE)?;
    let SceneCollider { restitution, friction, radius, thickness, .. } = scene.clone();
    let surface = Numbers(vec![restitution, friction, radius, thickness.into()]);
    let surface = ops.numbers_aside(&surface).per_particle();
    let sweep = SceneSweep {
        surface: surface.clone(),
        colliders: scene.colliders,
        collision_maps: [scene.depth, scene.heights],
    };
    ops.lists.sweep.scene = Some((sweep, ops.predicate));
    let bury = ops.admit_op(op!(bury(surface)).writes(FLAGS));
    ops.lists.after_move.extend(scene.heights.then_some(bury));
    Ok(())
}

/// A collision map's depths, row by row, with the description that places them in the world.
#[derive(Clone)]
pub(crate) struct CollisionMapData(pub CollisionMap, pub Arc<[f32]>);

/// A collision map, and its origin in simulation space.
struct PlacedMap<'a>(&'a CollisionMap, &'a [f32], Vec3);

/// A [`SceneSweep::surface`] with the particles' radius in the world's units.
fn scaled(surface: Vec4, cx: &Context) -> Vec4 {
    surface.with_z(surface.z * cx.globals.effect_scale())
}

impl<'a> PlacedMap<'a> {
    fn new(CollisionMapData(map, depths): &'a CollisionMapData, cx: &Context) -> Self {
        Self(map, depths, map.origin - cx.globals.frame.origin)
    }

    fn surface_of(&self, texel: Vec2) -> Option<Vec3> {
        let Self(collision_map, depths, origin) = self;
        let within = texel.cmpge(Vec2::ZERO).all() && texel.cmplt(collision_map.size).all();
        let depth = within
            .then(|| depths[texel.y as usize * collision_map.size.x as usize + texel.x as usize])?;
        let clip = (texel + 0.5) * (collision_map.size.map(reciprocal) * vec2(2.0, -2.0))
            + vec2(-1.0, 1.0);
        let m = collision_map.from_clip;
        let point = m.x_axis * clip.x + (m.y_axis * clip.y + (m.z_axis * depth + m.w_axis));
        (depth != collision_map.blank.x && depth != collision_map.blank.y)
            .then(|| point.truncate() * reciprocal(point.w) + origin)
    }

    fn texel_at(&self, point: Vec3) -> Vec2 {
        let clip = self.0.to_clip * (point - self.2).extend(1.0);
        if clip.w <= 0.0 {
            Vec2::NEG_ONE
        } else {
            ((clip.xy() / clip.w * vec2(0.5, -0.5) + 0.5) * self.0.size).floor()
        }
    }

    fn slope(&self, texel: Vec2, centre: Vec3, way: Vec2) -> Vec3 {
        let next = self.surface_of(texel + way).map(|next| next - centre);
        let last = self.surface_of(texel - way).map(|last| centre - last);
        next.into_iter()
            .chain(last)
            .min_by(|a, b| dot3(*a, *a).total_cmp(&dot3(*b, *b)))
            .unwrap_or_default()
    }

    /// `surface` has the restitution, the friction, the radius and the thickness.
    fn plane_at(&self, point: Vec3, surface: Vec4) -> Option<PlacedCollider> {
        let texel = self.texel_at(point);
        let centre = self.surface_of(texel)?;
        let eye = self.0.eye.truncate() - (centre - self.2) * self.0.eye.w;
        let across = self.slope(texel, centre, Vec2::X).cross(self.slope(texel, centre, Vec2::Y));
        let normal =
            normalise(if across == Vec3::ZERO { eye } else { across * sign(across.dot(eye)) });
        let rows = [
            centre.extend(ColliderKind::Plane as u32 as f32),
            normal.extend(0.0),
            Quat::IDENTITY.into(),
            surface,
        ];
        Some(PlacedCollider { leeway: surface.w, ..PlacedCollider::unpack(&rows) })
    }

    fn consider(&self, start: Vec3, travel: Vec3, surface: Vec4) -> Option<(Hit, PlacedCollider)> {
        let plane = self.plane_at(start + travel, surface)?;
        let hit = plane.first_hit(start, travel, Vec3::ZERO)?;
        let there = self.surface_of(self.texel_at(start + travel * hit.t))?;
        ((there - plane.centre).dot(plane.size).abs() <= plane.leeway).then_some((hit, plane))
    }
}

impl SceneSweep {
    /// Returns the earlier of `first` and any hit on the host's scene. The path takes the last `seconds` of the step.
    pub(super) fn consider(
        &self,
        first: Option<(Hit, PlacedCollider)>,
        p: &Particle,
        cx: &Context,
        leg: &Leg,
        seconds: f32,
    ) -> Option<(Hit, PlacedCollider)> {
        let (&Globals { inputs, frame, round, .. }, surface) =
            (cx.globals, scaled(self.surface.read(p, cx), cx));
        let colliders = inputs.colliders.iter().filter(|_| self.colliders).filter_map(|collider| {
            let mut c = PlacedCollider::unpack(&collider.rows);
            // The collider is where the host put it as this update's last step ends, and earlier steps trace it back.
            let to_end = frame.host_step * (frame.due - 1 - round) as f32;
            let stopped = collider.stopped_for - to_end;
            let back = (-stopped).clamp(0.0, collider.moved_for);
            // The host's seconds of this step in which it moves.
            let moving =
                (frame.host_step - stopped.max(0.0)).min(collider.moved_for - back).max(0.0);
            let arm = leg.step_start + (frame.origin - c.centre);
            let velocity =
                (collider.velocity + collider.turning.cross(arm)) * f32::from(moving > 0.0);
            c.centre = (c.centre - frame.origin) - collider.velocity * back;
            let turn =
                axis_angle(normalise(collider.turning), turns(-collider.turning.length() * back));
            c.rotation = compose_exactly(turn, c.rotation);
            (c.velocity, c.radius) = (velocity * frame.pace, c.radius + surface.z);
            // Frames, ticks and steps are out of phase, so the collider may have moved further than one step's distance.
            c.leeway = velocity.length() * (2.0 * frame.host_step + collider.tick);
            // The step that first sees a slow tick sweeps all of it. So does one that stands for a long frame's lost time.
            let sees_tick = to_end == 0.0
                && collider.unchanged_for
                    < frame.host_step * (frame.due as f32 - InstanceFrame::SLACK);
            let swept = moving.max(collider.tick.min(collider.moved_for) * f32::from(sees_tick));
            c.swept_steps = swept / (frame.pace * frame.length).max(1e-20);
            c.consider(leg, seconds, cx.globals)
        });
        let first = first.into_iter().chain(colliders).min_by(|a, b| a.0.t.total_cmp(&b.0.t));
        let maps = inputs.surfaces.into_iter().zip(self.collision_maps).filter(|(_, met)| *met);
        let hits = maps.filter_map(|(map, _)| {
            PlacedMap::new(map?, cx).consider(leg.start, leg.travel, surface)
        });
        first.into_iter().chain(hits).reduce(|a, b| if b.0.t <= a.0.t { b } else { a })
    }
}

fn bury(p: &mut Particle, cx: &Context, surface: Vec4) {
    let heights = cx.globals.inputs.surfaces[CollisionMap::HEIGHTS];
    let plane = heights
        .and_then(|heights| PlacedMap::new(heights, cx).plane_at(p.position, scaled(surface, cx)));
    if plane.is_some_and(|plane| (plane.centre - p.position).dot(plane.size) > plane.leeway) {
        p.flags |= flags::BURIED;
    }
}
