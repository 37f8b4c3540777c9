//! Starts, moves and ends an instance for each entity with a `ParticleEffect`.

use std::sync::Arc;

use bevy::camera::visibility::RenderLayers;
use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use motes::{Error, Instance, Particles};

use super::Engine;
use super::effects::{EffectKey, InstalledEffect, Readiness};
use super::meshes::Meshes;
use crate::commands::PendingCommands;
use crate::components::*;
use crate::convert::{from_colour, from_vec3, to_transform};
use crate::events::Reports;
use crate::{EffectAsset, EffectTriggered};

/// An entity that plays an effect.
#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Player {
    pub entity: Entity,
    pub effect: &'static ParticleEffect,
    pub transform: Ref<'static, GlobalTransform>,
    pub playback: Ref<'static, Playback>,
    pub tint: Ref<'static, EffectTint>,
    pub rate: Ref<'static, EffectRate>,
    pub size: Ref<'static, EffectSize>,
    pub parameters: Ref<'static, EffectParameters>,
    pub commands: &'static mut PendingCommands,
    pub mesh: Option<&'static EmitFromMesh>,
    visibility: &'static InheritedVisibility,
    layers: Option<&'static RenderLayers>,
    fades: Has<FadeOnDespawn>,
}

#[derive(SystemParam)]
pub(super) struct Players<'w, 's> {
    players: Query<'w, 's, Player>,
    assets: Res<'w, Assets<EffectAsset>>,
    server: Res<'w, AssetServer>,
    meshes: Meshes<'w, 's>,
    reports: ResMut<'w, Reports>,
}

/// One of the engine's instances, with what it was last given.
pub(crate) struct PlayingInstance {
    pub instance: Instance,
    pub installed: InstalledEffect,
    pub position: Vec3,
    /// The cameras that show it. See [`Cameras::mask_of`](super::cameras::Cameras::mask_of).
    pub mask: u32,
    pub(super) entity: Entity,
    pub(super) is_emitting: bool,
    key: EffectKey,
    /// This keeps the effect loaded while the instance fades.
    _asset: Handle<EffectAsset>,
    /// It has none while it is hidden.
    layers: RenderLayers,
    fades: bool,
}

#[derive(Default)]
pub(crate) struct Instances {
    playing: EntityHashMap<PlayingInstance>,
    /// The instances whose entities have gone.
    fading: Vec<PlayingInstance>,
}

impl Instances {
    pub fn iter(&self) -> impl Iterator<Item = &PlayingInstance> {
        self.playing.values().chain(&self.fading)
    }

    /// Removes an instance whose entity no longer plays it, or lets it fade.
    fn end(&mut self, particles: &mut Particles, playing: PlayingInstance) -> Result<(), Error> {
        let instance = playing.instance;
        if !particles.is_playing(instance) {
            return Ok(());
        } else if !playing.fades || playing.layers == NO_LAYERS {
            return particles.kill(instance);
        }
        self.fading.push(playing);
        // Nothing could resume the instance later, so it must not stand still.
        particles.set_paused(instance, false)?;
        particles.set_in_sight(instance, true)?;
        particles.set_time_scale(instance, 1.0)?;
        particles.retire(instance)
    }
}

/// Brings the engine's instances in step with the entities, and gathers what they have to report.
pub(super) fn follow(engine: &mut Engine, world: &mut Players) {
    let has_changed = world.meshes.take_changes();
    let Players { players, assets, meshes, .. } = world;
    engine.effects.follow_assets(&mut engine.particles, assets, |key| meshes.contains(key));
    engine.effects.follow_meshes(|key| has_changed(key).then(|| meshes.read(key)).flatten());

    let gone: Vec<_> =
        engine.instances.playing.extract_if(|entity, _| !players.contains(*entity)).collect();
    for (entity, playing) in gone {
        engine.log.check(entity, engine.instances.end(&mut engine.particles, playing));
    }
    for mut player in players.iter_mut() {
        let asset = player.effect.id();
        let is_unusable = || {
            assets.get(asset).map_or(world.server.load_state(asset).is_failed(), |asset| {
                asset.playable().is_none()
            })
        };
        match follow_player(engine, &mut player, meshes) {
            Progress::Started => world.reports.started.push(player.entity),
            Progress::Playing => {}
            Progress::Waiting if !is_unusable() => {}
            Progress::Waiting | Progress::Failed => {
                player.commands.0.clear();
                world.reports.failed.push(player.entity);
            }
        }
    }
    gather_reports(engine, &mut world.reports);

    let Engine { particles, instances, cameras, log, .. } = engine;
    instances.fading.retain(|fading| particles.is_playing(fading.instance));
    for playing in instances.playing.values_mut().chain(&mut instances.fading) {
        let mask = cameras.mask_of(&playing.layers);
        if std::mem::replace(&mut playing.mask, mask) != mask {
            log.check(playing.entity, particles.set_view_mask(playing.instance, mask));
        }
    }
    for playing in instances.playing.values() {
        log.check(playing.entity, particles.set_in_sight(playing.instance, playing.mask != 0));
    }
}

enum Progress {
    Waiting,
    Started,
    Playing,
    Failed,
}

fn follow_player(engine: &mut Engine, player: &mut PlayerItem, meshes: &Meshes) -> Progress {
    let Engine { particles, effects, instances, log, .. } = engine;
    let (entity, known) = (player.entity, instances.playing.get(&player.entity));
    // An instance outlives the entity that it emits from, and keeps its last pose.
    let mesh = player
        .mesh
        .map(|source| meshes.key_of(source.0).or(known.and_then(|known| known.key.mesh)));
    let key = EffectKey { asset: player.effect.id(), mesh: mesh.flatten() };
    if known.is_some_and(|known| known.key != key || !particles.is_playing(known.instance)) {
        let old = instances.playing.remove(&entity).expect("it was just found");
        log.check(entity, instances.end(particles, old));
    }
    let installed = match effects.request(key, |key| meshes.read(key)) {
        _ if mesh == Some(None) => return Progress::Waiting,
        Readiness::Waiting => return Progress::Waiting,
        Readiness::Failed => return Progress::Failed,
        Readiness::Ready(installed) => installed,
    };

    let is_new = !instances.playing.contains_key(&entity);
    if is_new {
        let Some(playing) = log.check(entity, start(particles, player, key, installed)) else {
            return Progress::Failed;
        };
        instances.playing.insert(entity, playing);
    }
    let playing = instances.playing.get_mut(&entity).expect("it was just found or started");
    let is_reloaded = !Arc::ptr_eq(&playing.installed.effect, &installed.effect);
    if is_reloaded {
        playing.installed = installed.clone();
    }
    (playing.position, playing.fades) = (player.transform.translation(), player.fades);
    playing.layers.clone_from(if player.visibility.get() {
        player.layers.unwrap_or_default()
    } else {
        &NO_LAYERS
    });
    playing.apply(particles, log, player, meshes, is_new || is_reloaded);
    if is_new { Progress::Started } else { Progress::Playing }
}

static NO_LAYERS: RenderLayers = RenderLayers::none();

fn start(
    particles: &mut Particles,
    player: &PlayerItem,
    key: EffectKey,
    installed: &InstalledEffect,
) -> Result<PlayingInstance, Error> {
    let transform = to_transform(*player.transform);
    let instance = match player.playback.seed {
        Some(seed) => particles.spawn_seeded(installed.id, transform, seed),
        None => particles.spawn(installed.id, transform),
    }?;
    if player.playback.prewarm != 0.0 {
        particles
            .seek(instance, player.playback.prewarm)
            .inspect_err(|_| _ = particles.kill(instance))?;
    }
    Ok(PlayingInstance {
        instance,
        installed: installed.clone(),
        position: Vec3::ZERO,
        mask: u32::MAX,
        entity: player.entity,
        is_emitting: true,
        key,
        _asset: player.effect.0.clone(),
        layers: RenderLayers::none(),
        fades: false,
    })
}

fn gather_reports(engine: &mut Engine, reports: &mut Reports) {
    let (finished, events) = (engine.particles.take_finished(), engine.particles.take_events());
    if events.lost > 0 {
        engine.log.report(
            "`EffectTriggered`",
            "some events were lost, because a frame had more than `motes::limits::NOTICES`",
        );
    }
    if finished.is_empty() && events.list.is_empty() {
        return;
    }
    let by_handle: HashMap<_, _> =
        engine.instances.iter().map(|playing| (playing.instance, playing)).collect();
    reports
        .finished
        .extend(finished.iter().filter_map(|instance| Some(by_handle.get(instance)?.entity)));
    reports.triggered.extend(events.list.iter().filter_map(|event| {
        let playing = by_handle.get(&event.instance)?;
        let effect = &playing.installed.effect;
        let template = effect.templates.get(event.template)?;
        Some(EffectTriggered {
            entity: playing.entity,
            template: template.name.clone(),
            trigger: template.triggers.get(event.trigger)?.name.clone(),
            position: from_vec3(event.position),
            velocity: from_vec3(event.velocity),
            normal: from_vec3(event.normal),
            color: from_colour(event.colour, effect.colour_space),
            size: from_vec3(event.size),
        })
    }));
}
