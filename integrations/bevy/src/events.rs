//! What instances tell the app. Each is both an event for observers and a message.

use bevy::prelude::*;

use crate::DespawnWhenFinished;

/// The entity's effect has been loaded and built, and has begun to play.
#[derive(EntityEvent, Message, Reflect, Clone, Copy, Debug, PartialEq, Eq)]
#[reflect(Clone, Debug)]
pub struct EffectStarted {
    /// The entity with the [`ParticleEffect`](crate::ParticleEffect).
    pub entity: Entity,
}

/// The entity's effect has no particles and will emit no more. The GPU reports that a few frames late. After a burst or a
/// replay, the effect finishes again.
#[derive(EntityEvent, Message, Reflect, Clone, Copy, Debug, PartialEq, Eq)]
#[reflect(Clone, Debug)]
pub struct EffectFinished {
    /// The entity with the [`ParticleEffect`](crate::ParticleEffect).
    pub entity: Entity,
}

/// A trigger with the action `Notify` or `Stop` fired a few frames ago. Vectors are in the world.
#[derive(EntityEvent, Message, Reflect, Clone, Debug, PartialEq)]
#[reflect(Clone, Debug)]
pub struct EffectTriggered {
    /// The entity with the [`ParticleEffect`](crate::ParticleEffect). It may have been despawned since.
    pub entity: Entity,
    /// The name of the trigger's template.
    pub template: String,
    /// The trigger's name, which is empty if the effect gives none.
    pub trigger: String,
    /// Where the particle is, or for a collision, where it struck.
    pub position: Vec3,
    /// The particle's velocity, after any bounce.
    pub velocity: Vec3,
    /// For a collision, the unit normal of what it struck. Otherwise zero.
    pub normal: Vec3,
    /// The particle's colour.
    pub color: Color,
    /// The particle's width, height and depth.
    pub size: Vec3,
}

/// What the engine has reported since the last frame. It is gathered during extraction, where observers would hold up
/// the renderer.
#[derive(Resource, Default)]
pub(crate) struct Reports {
    pub started: Vec<Entity>,
    pub triggered: Vec<EffectTriggered>,
    pub finished: Vec<Entity>,
    /// The entities whose effects cannot be played.
    pub failed: Vec<Entity>,
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Reports>()
        .add_message::<EffectStarted>()
        .add_message::<EffectFinished>()
        .add_message::<EffectTriggered>()
        .add_systems(PreUpdate, deliver);
}

fn deliver(world: &mut World) {
    let Reports { started, triggered, finished, failed } =
        std::mem::take(&mut *world.resource_mut());
    for event in started.into_iter().map(|entity| EffectStarted { entity }) {
        world.write_message(event);
        world.trigger(event);
    }
    for event in triggered {
        world.write_message(event.clone());
        world.trigger(event);
    }
    for event in finished.iter().map(|&entity| EffectFinished { entity }) {
        world.write_message(event);
        world.trigger(event);
    }
    world.flush();
    for entity in finished.into_iter().chain(failed) {
        if world.get::<DespawnWhenFinished>(entity).is_some() {
            world.despawn(entity);
        }
    }
}
