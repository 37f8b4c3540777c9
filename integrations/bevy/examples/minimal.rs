//! The smallest app: a camera and a fire. Edit `assets/fire.ron` while it runs.

use bevy::prelude::*;
use bevy_motes::prelude::*;

fn main() -> AppExit {
    App::new().add_plugins((DefaultPlugins, MotesPlugin)).add_systems(Startup, set_up).run()
}

fn set_up(mut commands: Commands, asset_server: Res<AssetServer>) {
    commands.spawn((Camera3d::default(), Transform::from_xyz(0.0, 0.8, 4.0)));
    commands.spawn(ParticleEffect(asset_server.load("fire.ron")));
}
