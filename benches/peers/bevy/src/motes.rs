//! `benches/workloads/fountain.pu` in bevy_motes.

use std::time::Duration;

use bevy::prelude::*;
use bevy_motes::motes::{Library, Memory};
use bevy_motes::{EffectAsset, ParticleEffect, ParticleStats};

/// Adds a fountain of this many particles to each entity, and waits for them to start.
pub fn play(app: &mut App, entities: &[Entity], particles: u32) {
    let files =
        Memory::default().with("fountain.pu", include_bytes!("../../../workloads/fountain.pu"));
    let name =
        if particles == 1_000_000 { "Fountain1M".into() } else { format!("Fountain{particles}") };
    let effect = Library::from_resources(files, &default())
        .effect(&name)
        .expect("the script has this system");
    let asset: Handle<EffectAsset> = app.world_mut().add_asset(effect);
    for entity in entities {
        app.world_mut().entity_mut(*entity).insert(ParticleEffect(asset.clone()));
    }
    while app.world().resource::<ParticleStats>().instances < entities.len() {
        app.update();
        std::thread::sleep(Duration::from_millis(10));
    }
}
