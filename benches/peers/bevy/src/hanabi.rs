//! `benches/workloads/fountain.pu` in bevy_hanabi.
//!
//! Its cone is uniform over a disc, and the script's is uniform in angle. Count, speed and size are equal.

use std::f32::consts::TAU;

use bevy::prelude::*;
use bevy_hanabi::{AlphaMode, Gradient, prelude::*};

const LIFE: f32 = 2.0;

/// Adds a fountain of this many particles to each entity.
pub fn play(app: &mut App, entities: &[Entity], particles: u32) {
    let asset = app.world_mut().add_asset(fountain(particles));
    for (entity, seed) in entities.iter().zip(1..) {
        let effect = ParticleEffect { prng_seed: Some(seed), ..ParticleEffect::new(asset.clone()) };
        app.world_mut().entity_mut(*entity).insert(effect);
    }
}

fn fountain(particles: u32) -> EffectAsset {
    let writer = ExprWriter::new();
    let set = |attribute, value: WriterExpr| SetAttributeModifier::new(attribute, value.expr());
    let draw = || writer.rand(ScalarType::Float);
    // The velocity first holds an angle and a radius, since an expression used twice is drawn twice.
    let polar = (draw() * writer.lit(TAU)).vec3(draw().sqrt() * writer.lit(0.45), writer.lit(0.0));
    let (angle, radius) =
        (|| writer.attr(Attribute::VELOCITY).x(), || writer.attr(Attribute::VELOCITY).y());
    let direction = (angle().cos() * radius()).vec3(writer.lit(1.0), angle().sin() * radius());
    let births = [
        set(Attribute::POSITION, writer.lit(Vec3::ZERO)),
        set(Attribute::VELOCITY, polar),
        set(
            Attribute::VELOCITY,
            direction.normalized() * writer.lit(9.0).uniform(writer.lit(13.0)),
        ),
        set(Attribute::AGE, writer.lit(0.0)),
        set(Attribute::LIFETIME, writer.lit(LIFE)),
    ];
    let gravity = AccelModifier::new(writer.lit(Vec3::Y * -9.81).expr());
    let drag = LinearDragModifier::new(writer.lit(0.3).expr());
    let colour = Gradient::linear(vec4(1.0, 0.8, 0.3, 0.05), vec4(0.2, 0.3, 1.0, 0.025));
    let size = Gradient::linear(Vec3::splat(0.048), Vec3::splat(0.032));

    let rate = SpawnerSettings::rate((particles as f32 / LIFE).into());
    let effect = EffectAsset::new(particles + particles / 20, rate, writer.finish());
    (births.into_iter().fold(effect, EffectAsset::init))
        .with_simulation_condition(SimulationCondition::Always)
        .with_alpha_mode(AlphaMode::Add)
        .update(gravity)
        .update(drag)
        .render(ColorOverLifetimeModifier::new(colour))
        .render(SizeOverLifetimeModifier { gradient: size, screen_space_size: false })
        .render(OrientModifier::new(OrientMode::ParallelCameraDepthPlane))
}
