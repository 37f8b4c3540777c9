//! The motes engine, which lives in the render world and follows the main world's entities.

mod bounds;
mod cameras;
mod controls;
mod effects;
mod instances;
mod log;
mod meshes;
mod scene;

use bevy::asset::AssetTrackingSystems;
use bevy::core_pipeline::schedule::camera_driver;
use bevy::ecs::system::{InMut, SystemParam};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::render_asset::RenderAssets;
use bevy::render::renderer::{
    RenderContext, RenderDevice, RenderGraph, RenderGraphSystems, RenderQueue,
};
use bevy::render::texture::GpuImage;
use bevy::render::{MainWorld, Render, RenderStartup, RenderSystems};
use motes::Particles;

use crate::{
    EffectAsset, ForceField, FuseParticleKernels, ParticleCollider, ParticleDetail, ParticleStats,
    ParticleTextures, commands,
};
pub(crate) use instances::PlayingInstance;

/// The engine, with what each of its handles stands for. It is absent if the device cannot run motes.
#[derive(Resource)]
pub(crate) struct Engine {
    pub particles: Particles,
    pub bounds: bounds::InstanceBounds,
    pub cameras: cameras::Cameras,
    pub effects: effects::Effects,
    pub instances: instances::Instances,
    pub log: log::ErrorLog,
    pub detail: f32,
    /// Bytes in the cameras' views.
    pub view_bytes: u64,
    /// Whether the main camera has given its depth since the last update.
    pub has_scene_depth: bool,
    fields: scene::SceneParts<ForceField>,
    colliders: scene::SceneParts<ParticleCollider>,
    /// The images that the app gives to materials, by name.
    textures: HashMap<String, AssetId<Image>>,
    /// The virtual seconds that the next update advances by.
    dt: f32,
}

pub(crate) fn add_systems(render_app: &mut SubApp) {
    render_app
        .add_systems(RenderStartup, start)
        .add_systems(ExtractSchedule, follow_main_world)
        .add_systems(Render, bind_textures.in_set(RenderSystems::PrepareResources))
        .add_systems(
            RenderGraph,
            simulate.in_set(RenderGraphSystems::Render).before(camera_driver),
        );
}

pub(crate) fn add_main_systems(app: &mut App) {
    app.add_systems(PreUpdate, count_new_assets.after(AssetTrackingSystems));
}

/// The engine sees a loaded asset only at the end of the frame, and a loading screen must not end before that.
fn count_new_assets(
    assets: Res<Assets<EffectAsset>>,
    mut stats: ResMut<ParticleStats>,
    mut known: Local<usize>,
) {
    let new = assets.len().saturating_sub(std::mem::replace(&mut *known, assets.len()));
    if new > 0 {
        stats.building += new;
    }
}

/// This runs again if Bevy replaces a lost device. Every instance then starts anew.
fn start(mut commands: Commands, device: Res<RenderDevice>, queue: Res<RenderQueue>) {
    match Particles::new(device.wgpu_device(), &queue) {
        Ok(particles) => commands.insert_resource(Engine {
            particles,
            bounds: default(),
            cameras: default(),
            effects: default(),
            instances: default(),
            log: default(),
            detail: 1.0,
            view_bytes: 0,
            has_scene_depth: false,
            fields: default(),
            colliders: default(),
            textures: default(),
            dt: 0.0,
        }),
        Err(error) => {
            error!("no particles can be played: {error}");
            commands.remove_resource::<Engine>();
        }
    }
}

/// Runs systems in the main world with the engine as their input, since they both read and write that world.
fn follow_main_world(mut world: ResMut<MainWorld>, engine: Option<ResMut<Engine>>) -> Result {
    let Some(engine) = engine.map(ResMut::into_inner) else {
        world.resource_mut::<ParticleStats>().set_if_neq(default());
        return Ok(world.run_system_cached(commands::discard)?);
    };
    world.run_system_cached_with(follow_world, engine)?;
    Ok(())
}

#[derive(SystemParam)]
struct Globals<'w> {
    time: Res<'w, Time<Virtual>>,
    detail: Res<'w, ParticleDetail>,
    textures: Res<'w, ParticleTextures>,
    fuse: Option<Res<'w, FuseParticleKernels>>,
    stats: ResMut<'w, ParticleStats>,
}

fn follow_world(
    InMut(engine): InMut<Engine>,
    mut globals: Globals,
    cameras: Query<cameras::CameraEntity>,
    mut entities: instances::EffectEntities,
    fields: scene::PartQuery<ForceField>,
    colliders: scene::PartQuery<ParticleCollider>,
) {
    let Engine { particles, log, .. } = engine;
    (engine.dt, engine.detail) = (globals.time.delta_secs(), globals.detail.0);
    log.check("ParticleDetail", particles.set_detail(engine.detail));
    for name in engine.textures.keys().filter(|name| !globals.textures.contains_key(*name)) {
        log.check(name, particles.set_texture(name, None));
    }
    engine.textures =
        globals.textures.iter().map(|(name, image)| (name.clone(), image.id())).collect();
    engine.cameras.follow(particles, log, &cameras);
    engine.fields.follow(particles, log, &fields);
    engine.colliders.follow(particles, log, &colliders);
    instances::follow(engine, &mut entities);
    if globals.fuse.is_some() {
        engine.effects.fuse_kernels(&engine.particles);
    }

    let usage = engine.particles.usage();
    globals.stats.set_if_neq(ParticleStats {
        instances: engine.instances.iter().count(),
        effects: engine.effects.installed(),
        building: engine.effects.building() + usize::from(engine.cameras.has_new),
        gpu_bytes: usage.gpu_bytes + usage.texture_bytes + engine.view_bytes,
    });
}

fn bind_textures(engine: If<ResMut<Engine>>, images: Res<RenderAssets<GpuImage>>) {
    let Engine { particles, textures, log, .. } = engine.0.into_inner();
    for (name, image) in textures.iter() {
        log.check(
            name,
            particles.set_texture(name, images.get(*image).map(|image| &*image.texture_view)),
        );
    }
}

fn simulate(engine: If<ResMut<Engine>>, mut context: RenderContext) {
    let Engine { particles, bounds, log, dt, has_scene_depth, .. } = engine.0.into_inner();
    if !std::mem::take(has_scene_depth) {
        log.check("the scene's depth", particles.set_scene_depth(None));
    }
    let encoder = context.command_encoder();
    log.check("updating particles", particles.update(encoder, std::mem::take(dt)));
    log.check("measuring particles", bounds.measure(particles, encoder));
}
