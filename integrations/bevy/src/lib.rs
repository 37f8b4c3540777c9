#![doc = include_str!("../README.md")]

mod asset;
mod commands;
mod components;
mod convert;
mod engine;
mod events;
mod render;
mod scene;
mod settings;

use bevy::prelude::*;
use bevy::render::RenderApp;

pub use asset::{EffectAsset, EffectLoader};
pub use commands::{Burst, EffectCommands};
pub use components::{
    DespawnWhenFinished, EffectParameters, EffectRate, EffectSize, EffectTint, EmitFromMesh,
    EmitFromMeshTemplate, FadeOnDespawn, Parameter, ParticleEffect, ParticleEffectTemplate,
    Playback,
};
pub use events::{EffectFinished, EffectStarted, EffectTriggered};
/// The engine, whose [`effect`](motes::effect) module builds effects in Rust.
pub use motes;
pub use scene::{ColliderShape, CustomForce, FieldRegion, Force, ForceField, ParticleCollider};
pub use settings::{
    FuseParticleKernels, ParticleCamera, ParticleDetail, ParticleResolution, ParticleStats,
    ParticleTextures,
};

/// What most programs need.
pub mod prelude {
    pub use crate::{
        Burst, ColliderShape, DespawnWhenFinished, EffectAsset, EffectCommands, EffectFinished,
        EffectParameters, EffectRate, EffectSize, EffectStarted, EffectTint, EffectTriggered,
        EmitFromMesh, FadeOnDespawn, FieldRegion, Force, ForceField, MotesPlugin, Parameter,
        ParticleCamera, ParticleCollider, ParticleEffect, Playback,
    };
}

/// Loads, plays and draws [`ParticleEffect`]s. Add it after `DefaultPlugins`.
///
/// In an app with no renderer, such as a server, effects load but never start.
#[derive(Default)]
pub struct MotesPlugin;

impl Plugin for MotesPlugin {
    fn build(&self, app: &mut App) {
        app.init_asset::<EffectAsset>()
            .register_asset_reflect::<EffectAsset>()
            .init_asset_loader::<EffectLoader>()
            .init_resource::<ParticleDetail>()
            .init_resource::<ParticleStats>()
            .init_resource::<ParticleTextures>()
            .init_resource::<commands::Removals>()
            .add_observer(commands::note_removal)
            .add_observer(components::restore_defaults)
            .add_plugins(events::plugin)
            .register_type::<(ParticleEffect, Playback, EmitFromMesh)>()
            .register_type::<(EffectParameters, EffectRate, EffectSize, EffectTint)>()
            .register_type::<(DespawnWhenFinished, FadeOnDespawn)>()
            .register_type::<(ForceField, ParticleCollider, ParticleCamera)>()
            .register_type::<(FuseParticleKernels, ParticleDetail, ParticleStats, ParticleTextures)>();
    }

    fn finish(&self, app: &mut App) {
        match app.get_sub_app_mut(RenderApp) {
            Some(render_app) => {
                engine::add_systems(render_app);
                render::add_systems(render_app);
                engine::add_main_systems(app);
            }
            None => commands::discard_in_each_frame(app),
        }
    }
}
