//! The components of an entity that plays an effect.

use bevy::ecs::entity::MapEntities;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;

use crate::EffectAsset;
use crate::commands::PendingCommands;
use crate::convert::variants_from;

/// Plays one instance of an effect, which follows the entity's `GlobalTransform`, `Visibility` and `RenderLayers`.
///
/// The instance starts from its beginning once its asset has loaded and its shaders are built. A hidden instance plays on.
/// Despawning the entity, removing this component or changing its handle removes the particles at once, unless the entity has
/// [`FadeOnDespawn`]. Removing one of the components that control the instance, such as [`EffectTint`], puts its default back.
#[derive(Component, FromTemplate, Reflect, Clone, Debug, Default, Deref, DerefMut)]
#[reflect(Component, Clone, Debug, Default)]
#[require(Transform, Visibility, Playback, PendingCommands)]
#[require(EffectParameters, EffectRate, EffectSize, EffectTint)]
pub struct ParticleEffect(pub Handle<EffectAsset>);

/// The components that every entity with a [`ParticleEffect`] has, to control its instance.
type InstanceControls = (Playback, EffectParameters, EffectRate, EffectSize, EffectTint);

pub(crate) fn restore_defaults(removal: On<Remove<InstanceControls>>, mut commands: Commands) {
    commands.entity(removal.entity).queue_silenced(|mut entity: EntityWorldMut| {
        if entity.contains::<ParticleEffect>() {
            entity.insert_if_new(InstanceControls::default());
        }
    });
}

/// How an instance's own clock runs. That clock follows `Time<Virtual>`.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Clone, Debug, Default)]
pub struct Playback {
    /// Whether the instance stands still. It is still drawn.
    pub paused: bool,
    /// Multiplies the time that passes.
    pub speed: f32,
    /// Whether its emitters run. With `false`, the living particles finish. Setting it back starts the emitters anew.
    pub emitting: bool,
    /// The seed of its random numbers, which is read when it starts. With `None`, each instance has another.
    pub seed: Option<u32>,
    /// The seconds that it has already played when it starts, so that a fire is burning when it is first seen.
    pub prewarm: f32,
}

impl Default for Playback {
    fn default() -> Self {
        Self { paused: false, speed: 1.0, emitting: true, seed: None, prewarm: 0.0 }
    }
}

/// Despawns the entity once its effect has [finished](crate::EffectFinished), or if that cannot be played.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Clone, Debug, Default)]
pub struct DespawnWhenFinished;

/// Lets the living particles finish when the entity is despawned, as a rocket's smoke does.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Clone, Debug, Default)]
pub struct FadeOnDespawn;

/// Multiplies the colours of all of an instance's particles.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut)]
#[reflect(Component, Clone, Debug, Default)]
pub struct EffectTint(pub Color);

/// Multiplies the rates and bursts of an instance's emitters.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Deref, DerefMut)]
#[reflect(Component, Clone, Debug, Default)]
pub struct EffectRate(pub f32);

impl Default for EffectRate {
    fn default() -> Self {
        Self(1.0)
    }
}

/// Multiplies the sizes of an instance's particles. The entity's scale enlarges the whole effect instead.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Deref, DerefMut)]
#[reflect(Component, Clone, Debug, Default)]
pub struct EffectSize(pub f32);

impl Default for EffectSize {
    fn default() -> Self {
        Self(1.0)
    }
}

/// Values for the parameters that an effect names. A parameter that is taken out keeps its last value.
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq, Deref, DerefMut)]
#[reflect(Component, Clone, Debug, Default)]
#[component(map_entities)]
pub struct EffectParameters(pub HashMap<String, Parameter>);

impl MapEntities for EffectParameters {
    fn map_entities<E: EntityMapper>(&mut self, mapper: &mut E) {
        for value in self.values_mut() {
            if let Parameter::Entity(entity) = value {
                entity.map_entities(mapper);
            }
        }
    }
}

impl EffectParameters {
    /// Sets a parameter to an `f32`, a `Vec3`, a `Color`, a `Transform` or an `Entity`.
    pub fn set(&mut self, name: impl Into<String>, value: impl Into<Parameter>) {
        self.insert(name.into(), value.into());
    }

    /// As [`set`](Self::set), for a new component.
    #[must_use]
    pub fn with(mut self, name: impl Into<String>, value: impl Into<Parameter>) -> Self {
        self.set(name, value);
        self
    }
}

/// The value of one of an effect's parameters.
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Clone, Debug)]
pub enum Parameter {
    /// For a `Number`.
    Number(f32),
    /// For a `Point` or a `Direction`. It is in the instance's space, unless the effect declares it `in_world`.
    Vector(Vec3),
    /// For a `Colour`.
    Color(Color),
    /// For a `Transform`, in the same space as a vector.
    Transform(Transform),
    /// For a `Point` or a `Transform` that follows this entity, in whichever space the effect declares.
    Entity(Entity),
}

variants_from!(Parameter: f32 => Number, Vec3 => Vector, Color => Color, Transform => Transform, Entity => Entity);

/// Emits from the `Mesh3d` or `Mesh2d` of the given entity, which may be the instance's own. It follows that entity's
/// transform and its `SkinnedMesh`.
///
/// The mesh replaces that of every emitter whose shape is `Surface`, `Mesh` or `Vertices`. A `Surface` that is `coloured` takes
/// the vertices' colours and the `StandardMaterial`'s base colour and texture. The mesh must keep its data in the main world.
#[derive(Component, FromTemplate, Reflect, Clone, Copy, Debug, PartialEq, Eq, Deref, DerefMut)]
#[reflect(Component, Clone, Debug)]
pub struct EmitFromMesh(#[entities] pub Entity);
