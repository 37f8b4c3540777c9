//! Commands for an entity that plays an effect.

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;

use crate::{FadeOnDespawn, ParticleEffect};

/// Particles that are asked of an emitter, whatever its own rate. Vectors are in the world.
#[derive(Reflect, Clone, Debug, PartialEq)]
#[reflect(Clone, Debug)]
pub struct Burst {
    /// How many particles there are.
    pub count: u32,
    /// The emitter's name. With `None`, it is the effect's first.
    pub emitter: Option<String>,
    /// Where the particles start from. With `None`, that is the entity's position.
    pub position: Option<Vec3>,
    /// The direction that the effect's +Y is turned to. With `None`, it keeps the entity's rotation.
    pub direction: Option<Vec3>,
    /// The velocity that the emitter's `inherit_velocity` takes a share of.
    pub velocity: Vec3,
    /// Multiplies the colours of the particles, and of all that they spawn.
    pub tint: Color,
}

impl Burst {
    /// Asks the first emitter for `count` particles, at the entity's position.
    pub fn new(count: u32) -> Self {
        Self {
            count,
            emitter: None,
            position: None,
            direction: None,
            velocity: Vec3::ZERO,
            tint: Color::WHITE,
        }
    }

    /// With this [`emitter`](Self::emitter).
    #[must_use]
    pub fn from_emitter(self, name: impl Into<String>) -> Self {
        Self { emitter: Some(name.into()), ..self }
    }

    /// With this [`position`](Self::position).
    #[must_use]
    pub fn at(self, position: Vec3) -> Self {
        Self { position: Some(position), ..self }
    }

    /// With this [`direction`](Self::direction).
    #[must_use]
    pub fn towards(self, direction: impl Into<Vec3>) -> Self {
        Self { direction: Some(direction.into()), ..self }
    }

    /// With this [`tint`](Self::tint).
    #[must_use]
    pub fn tinted(self, tint: impl Into<Color>) -> Self {
        Self { tint: tint.into(), ..self }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum EffectCommand {
    Burst(Burst),
    Restart,
    Replay,
    Seek(f32),
    Teleport,
    SwitchEmitter(String, bool),
}

/// The commands that an entity's instance has yet to get.
#[derive(Component, Default)]
pub(crate) struct PendingCommands(pub Vec<EffectCommand>);

/// What an entity had when it lost its effect. A rocket can ask for a burst in the frame that despawns it.
pub(crate) struct Removal {
    pub commands: Vec<EffectCommand>,
    pub transform: GlobalTransform,
    pub fades: bool,
}

/// The entities that have lost their effects since the engine last looked.
#[derive(Resource, Default, Deref, DerefMut)]
pub(crate) struct Removals(EntityHashMap<Removal>);

pub(crate) fn note_removal(
    removal: On<Remove<ParticleEffect>>,
    mut entities: Query<(&mut PendingCommands, &GlobalTransform, Has<FadeOnDespawn>)>,
    mut removals: ResMut<Removals>,
) {
    if let Ok((mut pending, &transform, fades)) = entities.get_mut(removal.entity) {
        let commands = std::mem::take(&mut pending.0);
        removals.entry(removal.entity).or_insert(Removal { commands, transform, fades });
    }
}

/// Commands for an entity with a [`ParticleEffect`]. They show in the same frame, or wait for the
/// instance to start. One that fails logs its error.
pub trait EffectCommands {
    /// Emits particles, even while the instance is paused or not emitting.
    fn burst(&mut self, burst: Burst) -> &mut Self;

    /// Removes the particles, and starts from the beginning.
    fn restart(&mut self) -> &mut Self;

    /// Starts from the beginning, and keeps the living particles.
    fn replay(&mut self) -> &mut Self;

    /// Plays to this many seconds after the beginning.
    fn seek(&mut self, seconds: f32) -> &mut Self;

    /// Makes this frame's move a jump, which leaves no particles along the way.
    fn teleport(&mut self) -> &mut Self;

    /// Switches the emitter with this name off, or on and to its beginning.
    fn switch_emitter(&mut self, name: impl Into<String>, on: bool) -> &mut Self;
}

impl EffectCommands for EntityCommands<'_> {
    fn burst(&mut self, burst: Burst) -> &mut Self {
        self.queue(push(EffectCommand::Burst(burst)))
    }

    fn restart(&mut self) -> &mut Self {
        self.queue(push(EffectCommand::Restart))
    }

    fn replay(&mut self) -> &mut Self {
        self.queue(push(EffectCommand::Replay))
    }

    fn seek(&mut self, seconds: f32) -> &mut Self {
        self.queue(push(EffectCommand::Seek(seconds)))
    }

    fn teleport(&mut self) -> &mut Self {
        self.queue(push(EffectCommand::Teleport))
    }

    fn switch_emitter(&mut self, name: impl Into<String>, on: bool) -> &mut Self {
        self.queue(push(EffectCommand::SwitchEmitter(name.into(), on)))
    }
}

fn push(command: EffectCommand) -> impl FnOnce(EntityWorldMut) + Send {
    move |mut entity| match entity.get_mut::<PendingCommands>() {
        Some(mut pending) => pending.0.push(command),
        None => warn!("{} has no `ParticleEffect`, so it ignores {command:?}", entity.id()),
    }
}

/// For an app in which no instance ever starts, where commands would pile up.
pub(crate) fn discard_in_each_frame(app: &mut App) {
    app.add_systems(Last, discard);
}

pub(crate) fn discard(mut entities: Query<&mut PendingCommands>, mut removals: ResMut<Removals>) {
    removals.clear();
    entities.iter_mut().for_each(|mut pending| pending.0.clear());
}
