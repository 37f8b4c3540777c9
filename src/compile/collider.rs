//! A collider becomes the four constants that `colliders.wgsl` reads.

use glam::{EulerRot, Quat, Vec3, Vec4, vec4};

use super::{CompileError, bounded, constants::Constants, technique::ResolvedTemplate};
use crate::effect::{Affector, Collider, Rebound, SceneCollider, Solid, Space};
use crate::limits;

/// A [`Solid`] without its numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Body {
    Plane,
    Sphere,
    Box,
}

/// A [`SceneCollider`] whose numbers have moved to the table.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SceneSweep {
    /// The constant with the restitution, the friction, the radius and the thickness.
    pub at: u32,
    pub colliders: bool,
    /// The depth texture, and the height map.
    pub collision_maps: [bool; 2],
}

impl SceneSweep {
    pub(super) fn new(
        scene: &SceneCollider,
        constants: &mut Constants,
    ) -> Result<Self, CompileError> {
        bounded("thickness", scene.thickness, 0.0..=limits::MAGNITUDE)?;
        let at = constants.vectors([vec4(
            scene.restitution,
            scene.friction,
            scene.radius,
            scene.thickness,
        )]);
        Ok(Self { at, colliders: scene.colliders, collision_maps: [scene.depth, scene.heights] })
    }
}

/// The constants of one of the host's colliders.
pub(crate) fn world_collider(collider: &Collider) -> Result<[Vec4; 4], CompileError> {
    let mut constants = Constants::new();
    let at = constants.for_part(0, |constants| Ok(lay_out(collider, constants)))? as usize;
    let table = constants.finish();
    Ok(std::array::from_fn(|row| table[at + row]))
}

/// Lays out all that a template's particles are swept against, and returns the first constant.
pub(super) fn swept(
    resolved: &ResolvedTemplate,
    constants: &mut Constants,
) -> Result<u32, CompileError> {
    let at = constants.vectors([]);
    for role in resolved.roles().filter(|role| role.runs) {
        let Affector::Collide(collider) = role.plain else { continue };
        if collider.in_world && resolved.model.space == Space::Local {
            return Err(role.blame("particles that move locally cannot collide `in_world`".into()));
        }
        let lower = |constants: &mut Constants| Ok(lay_out(collider, constants));
        constants.for_part(role.index + 1, lower).map_err(|fault| role.blame(fault))?;
    }
    Ok(at)
}

pub(super) fn rebound(rebound: &Rebound, constants: &mut Constants) -> u32 {
    let Rebound { shape, position, hollow, bounce: restitution, friction, .. } = *rebound;
    lay_out(
        &Collider { shape, position, hollow, restitution, friction, ..Collider::default() },
        constants,
    )
}

fn lay_out(collider: &Collider, constants: &mut Constants) -> u32 {
    let (body, size) = match collider.shape {
        Solid::Plane { normal } => (Body::Plane, constants.direction(normal)),
        Solid::Sphere { radius } => (Body::Sphere, Vec3::splat(radius.abs())),
        Solid::Box { size } => (Body::Box, size.abs() / 2.0),
    };
    let [x, y, z] = collider.rotation.to_array().map(f32::to_radians);
    constants.vectors([
        collider.position.extend(body as u32 as f32),
        size.extend((collider.hollow && body != Body::Plane).into()),
        Quat::from_euler(EulerRot::ZYX, z, y, x).into(),
        vec4(collider.restitution, collider.friction, collider.radius, collider.in_world.into()),
    ])
}
