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
use crate::commands::{PendingCommands, Removal, Removals};
use crate::components::*;
use crate::convert::{from_colour, from_vec3, to_transform};
use crate::events::Reports;
use crate::{EffectAsset, EffectTriggered};

/// An entity that plays an effect.
#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct EffectEntity {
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
pub(super) struct EffectEntities<'w, 's> {
    entities: Query<'w, 's, EffectEntity>,
    assets: Res<'w, Assets<EffectAsset>>,
    server: Res<'w, AssetServer>,
    meshes: Meshes<'w, 's>,
    reports: ResMut<'w, Reports>,
    removals: ResMut<'w, Removals>,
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
    pub(super) key: EffectKey,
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
pub(super) fn follow(engine: &mut Engine, world: &mut EffectEntities) {
    let has_changed = world.meshes.take_changes();
    let EffectEntities { entities, assets, meshes, .. } = world;
    let is_played = |key| engine.instances.iter().any(|playing| playing.key == key);
    engine.effects.follow_assets(&mut engine.particles, assets, |key, mesh| {
        meshes.contains(mesh) || is_played(key)
    });
    engine.effects.follow_meshes(has_changed, |key| meshes.read(key));

    for (entity, removal) in world.removals.drain() {
        follow_removal(engine, entity, removal);
    }
    let disabled: Vec<_> =
        engine.instances.playing.extract_if(|entity, _| !entities.contains(*entity)).collect();
    for (entity, playing) in disabled {
        engine.log.check(entity, engine.instances.end(&mut engine.particles, playing));
    }
    for mut effect_entity in entities.iter_mut() {
        let asset = effect_entity.effect.id();
        let is_unusable = || {
            assets.get(asset).map_or(world.server.load_state(asset).is_failed(), |asset| {
                asset.playable().is_none()
            })
        };
        match follow_entity(engine, &mut effect_entity, assets, meshes) {
            Progress::Started => world.reports.started.push(effect_entity.entity),
            Progress::Playing => {}
            Progress::Waiting if !is_unusable() => {}
            Progress::Waiting | Progress::Failed => {
                effect_entity.commands.0.clear();
                world.reports.failed.push(effect_entity.entity);
            }
        }
    }
    gather_reports(engine, &mut world.reports);

    let Engine { particles, instances, cameras, bounds, log, .. } = engine;
    instances.fading.retain(|fading| particles.is_playing(fading.instance));
    for playing in instances.playing.values_mut().chain(&mut instances.fading) {
        let mask = cameras.mask_of(&playing.layers);
        if std::mem::replace(&mut playing.mask, mask) != mask {
            log.check(playing.entity, particles.set_view_mask(playing.instance, mask));
        }
    }
    for playing in
        instances.playing.values().filter(|playing| playing.installed.effect.sleeps_after.is_some())
    {
        bounds.are_wanted = true;
        let in_sight = cameras.can_see(playing.mask, bounds.around(playing));
        log.check(playing.entity, particles.set_in_sight(playing.instance, in_sight));
    }
}

fn follow_removal(engine: &mut Engine, entity: Entity, removal: Removal) {
    let Engine { particles, instances, log, .. } = engine;
    let Some(mut playing) = instances.playing.remove(&entity) else { return };
    playing.fades = removal.fades;
    for command in removal.commands {
        log.check(entity, playing.run(particles, command, &removal.transform));
    }
    log.check(entity, instances.end(particles, playing));
}

enum Progress {
    Waiting,
    Started,
    Playing,
    Failed,
}

/// Returns the effect that an entity asks for. `known` is the one that it is playing.
fn wanted_key(
    effect_entity: &EffectEntityItem,
    known: Option<EffectKey>,
    assets: &Assets<EffectAsset>,
    meshes: &Meshes,
) -> EffectKey {
    let asset = effect_entity.effect.id();
    let mesh = effect_entity.mesh.and_then(|source| {
        let wanted = meshes.key_of(source.0, assets.get(asset).map(EffectAsset::effect));
        // An instance outlives the entity that it emits from, and keeps its last pose.
        let known = known.filter(|known| known.asset == asset).and_then(|known| known.mesh);
        known.filter(|known| wanted.is_none_or(|wanted| known.serves_for(wanted))).or(wanted)
    });
    EffectKey { asset, mesh }
}

fn follow_entity(
    engine: &mut Engine,
    effect_entity: &mut EffectEntityItem,
    assets: &Assets<EffectAsset>,
    meshes: &Meshes,
) -> Progress {
    let Engine { particles, effects, instances, cameras, log, .. } = engine;
    let (entity, known) = (effect_entity.entity, instances.playing.get(&effect_entity.entity));
    let key = wanted_key(effect_entity, known.map(|known| known.key), assets, meshes);
    if known.is_some_and(|known| known.key != key || !particles.is_playing(known.instance)) {
        let old = instances.playing.remove(&entity).expect("it was just found");
        log.check(entity, instances.end(particles, old));
    }
    let is_new = !instances.playing.contains_key(&entity);
    if let (Some(source), None) = (effect_entity.mesh, key.mesh) {
        if meshes.has_entity(source.0) {
            log.report(entity, "the entity in `EmitFromMesh` has no `Mesh3d` or `Mesh2d`");
        }
        if is_new {
            return if meshes.has_entity(source.0) { Progress::Waiting } else { Progress::Failed };
        }
    }
    // A one-shot must not play unseen, while a camera's shaders are being built.
    let is_held_back = is_new && (cameras.has_new || effects.building_targets() > 0);
    let installed = match effects.request(key, |key| meshes.read(key)) {
        Readiness::Failed => return Progress::Failed,
        Readiness::Ready(installed) if !is_held_back => installed,
        _ => return Progress::Waiting,
    };

    if is_new {
        let Some(playing) = log.check(entity, start(particles, effect_entity, key, installed))
        else {
            return Progress::Failed;
        };
        instances.playing.insert(entity, playing);
    }
    let playing = instances.playing.get_mut(&entity).expect("it was just found or started");
    let is_reloaded = !Arc::ptr_eq(&playing.installed.effect, &installed.effect);
    if is_reloaded {
        playing.installed = installed.clone();
    }
    (playing.position, playing.fades) =
        (effect_entity.transform.translation(), effect_entity.fades);
    playing.layers.clone_from(if effect_entity.visibility.get() {
        effect_entity.layers.unwrap_or_default()
    } else {
        &NO_LAYERS
    });
    playing.apply(particles, log, effect_entity, meshes, is_new || is_reloaded);
    if is_new { Progress::Started } else { Progress::Playing }
}

static NO_LAYERS: RenderLayers = RenderLayers::none();

fn start(
    particles: &mut Particles,
    effect_entity: &EffectEntityItem,
    key: EffectKey,
    installed: &InstalledEffect,
) -> Result<PlayingInstance, Error> {
    let transform = to_transform(*effect_entity.transform);
    let instance = match effect_entity.playback.seed {
        Some(seed) => particles.spawn_seeded(installed.id, transform, seed),
        None => particles.spawn(installed.id, transform),
    }?;
    if effect_entity.playback.prewarm != 0.0 {
        particles
            .seek(instance, effect_entity.playback.prewarm)
            .inspect_err(|_| _ = particles.kill(instance))?;
    }
    Ok(PlayingInstance {
        instance,
        installed: installed.clone(),
        position: Vec3::ZERO,
        mask: u32::MAX,
        entity: effect_entity.entity,
        is_emitting: true,
        key,
        _asset: effect_entity.effect.0.clone(),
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
