//! Twin of `shaders/scene.wgsl`.

use std::sync::Arc;

use glam::{Quat, Vec2, Vec3, Vec4, Vec4Swizzles, vec2};

use super::Step;
use super::colliders::{Collider, Hit};
use crate::abi::{CollisionMap, Particle, flags};
use crate::compile::{Body, SceneSweep};
use crate::math::{sign, unit};

/// A grid of depths, in rows, with what it stands for.
#[derive(Clone)]
pub(crate) struct CollisionMapData(pub CollisionMap, pub Arc<[f32]>);

impl CollisionMapData {
    fn surface_of(&self, texel: Vec2) -> Option<Vec3> {
        let Self(collision_map, depths) = self;
        let within = texel.cmpge(Vec2::ZERO).all() && texel.cmplt(collision_map.size).all();
        let depth = within
            .then(|| depths[texel.y as usize * collision_map.size.x as usize + texel.x as usize])?;
        let point = collision_map.from_clip
            * (((texel + 0.5) / collision_map.size - 0.5) * vec2(2.0, -2.0))
                .extend(depth)
                .extend(1.0);
        (depth != collision_map.blank.x && depth != collision_map.blank.y)
            .then(|| point.truncate() / point.w)
    }

    fn texel_at(&self, point: Vec3) -> Vec2 {
        let clip = self.0.to_clip * point.extend(1.0);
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
            .min_by(|a, b| a.length().total_cmp(&b.length()))
            .unwrap_or_default()
    }

    /// `surface` has the restitution, the friction, the radius and the thickness.
    fn plane_at(&self, point: Vec3, surface: Vec4) -> Option<Collider> {
        let texel = self.texel_at(point);
        let centre = self.surface_of(texel)?;
        let eye = self.0.eye.truncate() - centre * self.0.eye.w;
        let across = self.slope(texel, centre, Vec2::X).cross(self.slope(texel, centre, Vec2::Y));
        let normal = unit(if across == Vec3::ZERO { eye } else { across * sign(across.dot(eye)) });
        let rows = [
            centre.extend(Body::Plane as u32 as f32),
            normal.extend(0.0),
            Quat::IDENTITY.into(),
            surface,
        ];
        Some(Collider { leeway: surface.w, ..Collider::new(rows) })
    }

    fn consider(&self, start: Vec3, travel: Vec3, surface: Vec4) -> Option<(Hit, Collider)> {
        let plane = self.plane_at(start + travel, surface)?;
        let hit = plane.first_hit(start, travel)?;
        let there = self.surface_of(self.texel_at(start + travel * hit.t))?;
        ((there - plane.centre).dot(plane.size).abs() <= plane.leeway).then_some((hit, plane))
    }
}

/// Takes the `first` thing that a travel meets on through the host's scene. The travel takes the last
/// `seconds` of a step of length `dt`.
pub(super) fn consider_scene(
    first: Option<(Hit, Collider)>,
    sweep: &SceneSweep,
    step: Step,
    [start, travel]: [Vec3; 2],
    [seconds, dt]: [f32; 2],
) -> Option<(Hit, Collider)> {
    let surface = step.constants().get(sweep.at);
    let colliders =
        step.inputs.colliders.iter().filter(|_| sweep.colliders).filter_map(|collider| {
            let mut c = Collider::new(collider.rows);
            c.velocity =
                collider.velocity.truncate() + collider.turning.truncate().cross(start - c.centre);
            (c.leeway, c.radius) = (c.velocity.length() * 2.0 * dt, c.radius + surface.z);
            Some((c.first_hit(start + c.velocity * seconds, travel - c.velocity * seconds)?, c))
        });
    let first = first.into_iter().chain(colliders).min_by(|a, b| a.0.t.total_cmp(&b.0.t));
    let collision_maps =
        step.inputs.surfaces.into_iter().zip(sweep.collision_maps).filter(|(_, met)| *met);
    let collision_maps =
        collision_maps.filter_map(|(surfaces, _)| surfaces?.consider(start, travel, surface));
    first.into_iter().chain(collision_maps).reduce(|a, b| if b.0.t <= a.0.t { b } else { a })
}

pub(super) fn shelter(p: &mut Particle, step: Step, at: u32) {
    let plane = step.inputs.surfaces[CollisionMap::HEIGHTS]
        .and_then(|heights| heights.plane_at(p.position, step.constants().get(at)));
    if plane.is_some_and(|plane| (plane.centre - p.position).dot(plane.size) > plane.leeway) {
        p.flags |= flags::BURIED;
    }
}
