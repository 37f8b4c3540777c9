//! Runs the scene with no window, and saves one frame.

use std::path::PathBuf;
use std::time::Duration;

use bevy::app::ScheduleRunnerPlugin;
use bevy::camera::RenderTarget;
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::render_resource::TextureFormat;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::time::TimeUpdateStrategy;
use bevy::window::ExitCondition;
use bevy::winit::WinitPlugin;
use bevy_motes::prelude::*;

/// The frames that are played once every effect has started.
const FRAMES: u32 = 45;

pub fn draw_to_file(app: &mut App, path: PathBuf) {
    let window =
        WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() };
    let render = RenderPlugin { synchronous_pipeline_compilation: true, ..default() };
    let plugins = DefaultPlugins.set(window).set(render).disable::<WinitPlugin>();
    app.add_plugins((plugins, ScheduleRunnerPlugin::run_loop(Duration::from_millis(20))));
    let image = app.world_mut().add_asset(Image::new_target_texture(
        1280,
        720,
        TextureFormat::Rgba8UnormSrgb,
        None,
    ));
    let target = RenderTarget::Image(image.clone().into());
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO))
        .add_observer(move |camera: On<Add<Camera>>, mut commands: Commands| {
            _ = commands.entity(camera.entity).insert(target.clone())
        })
        .add_systems(
            Update,
            count_frames.pipe(move |In(frame): In<u32>, mut commands: Commands| {
                if frame == FRAMES {
                    commands
                        .spawn(Screenshot::image(image.clone()))
                        .observe(save_and_exit(path.clone()));
                }
            }),
        );
}

/// Holds the time until every effect has started, and returns the frames since.
fn count_frames(
    effects: Query<(), With<ParticleEffect>>,
    stats: Res<bevy_motes::ParticleStats>,
    mut time: ResMut<TimeUpdateStrategy>,
    mut frames: Local<u32>,
) -> u32 {
    if stats.instances == effects.count() {
        *time = TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 30);
        *frames += 1;
    }
    *frames
}

fn save_and_exit(
    path: PathBuf,
) -> impl Fn(On<ScreenshotCaptured>, MessageWriter<AppExit>) -> Result {
    move |captured, mut exit| {
        captured.image.clone().try_into_dynamic()?.to_rgb8().save(&path)?;
        exit.write(AppExit::Success);
        Ok(())
    }
}
