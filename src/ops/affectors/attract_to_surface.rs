//! Draws a particle to the surface of a distance field.
//! Twin: `shaders/ops/affectors/attract_to_surface.wgsl`.

use crate::effect::SurfaceAttraction;
use crate::ops::prelude::*;
use crate::ops::volume::{self, LoadedVolume};

pub(super) fn lower(ops: &mut Builder, settings: &SurfaceAttraction) -> Lowered {
    let SurfaceAttraction { scale, speed, attraction, stick_distance, stick_force, .. } =
        settings.clone();
    let first = Count(volume::add(&settings.distances, false, &mut ops.values, &mut ops.grids)?);
    let (centre, angles) = (
        ops.vector(&settings.position).per_particle(),
        ops.angles(&settings.rotation).per_particle(),
    );
    let (scale, speed) = (ops.scalar(&scale).per_particle(), ops.scalar(&speed).per_particle());
    let pull = ops.vector(&Vector(stick_distance, stick_force, attraction)).per_particle();
    ops.each_step(
        op!(attract_to_surface(first, centre, angles, scale, speed, pull))
            .reads(MASS)
            .writes(VELOCITY)
            .chaotic(true),
    )
}

#[expect(clippy::too_many_arguments, reason = "it mirrors its twin")]
fn attract_to_surface(
    p: &mut Particle,
    cx: &Context,
    first: u32,
    centre: Vec3,
    angles: Vec3,
    scale: f32,
    speed: f32,
    pull: Vec3,
) {
    let (globals, turn, scale) = (cx.globals, from_euler(angles), scale.abs().max(1e-9));
    let volume = LoadedVolume::load(first, globals.grids, globals);
    let point = rotate(turn.conjugate(), globals.in_effect_space(p.position) - centre) / scale;
    let (distance, normal) = (volume.distance(point) * scale, rotate(turn, volume.normal(point)));
    let t = (distance.abs() / (2.0 * pull.x).max(1e-9)).min(1.0);
    let share = t * t * (3.0 - 2.0 * t);
    let error = -sign(distance) * speed * share - globals.in_effect_axes(p.velocity).dot(normal);
    let most = (cx.dt * (pull.y + (pull.z - pull.y) * share) / p.mass.max(1e-9)).abs();
    p.velocity += globals.effect_vector(normal * error.max(-most).min(most));
}
