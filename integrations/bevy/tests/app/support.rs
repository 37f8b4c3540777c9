//! A headless app with a folder of assets and a small picture.

use std::path::Path;
use std::sync::{Mutex, Once};
use std::time::{Duration, Instant};

use bevy::camera::{RenderTarget, ScalingMode};
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::log::tracing_subscriber::{self, filter::LevelFilter};
pub use bevy::prelude::*;
use bevy::render::error_handler::RenderErrorHandler;
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::render_resource::{PollType, TextureFormat};
use bevy::render::renderer::RenderDevice;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::time::TimeUpdateStrategy;
pub use bevy_motes::prelude::*;
pub use bevy_motes::*;

/// The picture's side, in pixels. One unit is one pixel, and the origin is in the middle.
pub const SIDE: u32 = 32;
pub const BLACK: [f32; 3] = [0.0; 3];
pub const WHITE: [f32; 3] = [1.0; 3];
pub const RED: [f32; 3] = [1.0, 0.0, 0.0];
pub const GREEN: [f32; 3] = [0.0, 1.0, 0.0];
pub const BLUE: [f32; 3] = [0.0, 0.0, 1.0];
pub const PLAIN: &str = r#"Billboard(material: (texture: "motes:white", blend: Alpha))"#;

/// The text of an effect with one still particle that lives for ever. `template` has further fields.
pub fn square(size: f32, template: &str, renderer: &str) -> String {
    format!(
        "(version: 2, templates: [(life: 9999, speed: 0, size: {size}, renderers: [{renderer}], {template})], emitters: [(emission: Burst(1))])"
    )
}

/// All that any test's app has logged as a warning or an error.
static LOG: Mutex<String> = Mutex::new(String::new());

struct LogWriter;

impl std::io::Write for LogWriter {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        let text = String::from_utf8_lossy(bytes);
        eprint!("{text}");
        LOG.lock().unwrap().push_str(&text);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

pub fn times_logged(text: &str) -> usize {
    LOG.lock().unwrap().matches(text).count()
}

/// The events of one type so far, as an observer got them.
#[derive(Resource, Deref)]
pub struct Seen<T>(pub Vec<T>);

#[derive(Deref, DerefMut)]
pub struct Game {
    #[deref]
    pub app: App,
    pub target: Handle<Image>,
    folder: tempfile::TempDir,
}

impl Game {
    pub fn new() -> Self {
        Self::with_threads(false)
    }

    /// With `pipelined`, the renderer has its own thread, as it does by default.
    pub fn with_threads(pipelined: bool) -> Self {
        static LOGGING: Once = Once::new();
        LOGGING.call_once(|| {
            tracing_subscriber::fmt()
                .with_max_level(LevelFilter::WARN)
                .with_ansi(false)
                .with_writer(|| LogWriter)
                .init()
        });
        let folder = tempfile::tempdir().unwrap();
        let plugins = DefaultPlugins
            .set(AssetPlugin { file_path: folder.path().display().to_string(), ..default() })
            .set(WindowPlugin {
                primary_window: None,
                exit_condition: bevy::window::ExitCondition::DontExit,
                ..default()
            })
            .set(bevy::render::RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
            .disable::<bevy::winit::WinitPlugin>()
            .disable::<bevy::log::LogPlugin>()
            .disable::<bevy::app::TerminalCtrlCHandlerPlugin>();
        let mut app = App::new();
        app.add_plugins((
            if pipelined { plugins } else { plugins.disable::<PipelinedRenderingPlugin>() },
            MotesPlugin,
        ))
        .insert_resource(ClearColor(Color::BLACK))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 60))
        .insert_resource(RenderErrorHandler(|error, _, _| panic!("{error:?}")));
        record::<EffectStarted>(&mut app);
        record::<EffectFinished>(&mut app);
        record::<EffectTriggered>(&mut app);
        app.finish();
        app.cleanup();
        let target = app.world_mut().add_asset(Image::new_target_texture(
            SIDE,
            SIDE,
            TextureFormat::Rgba8UnormSrgb,
            None,
        ));
        Self { app, target, folder }
    }

    /// Saves a file among the assets.
    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        let path = self.folder.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap_or(Path::new(""))).unwrap();
        std::fs::write(path, contents).unwrap();
    }

    pub fn load(&self, path: &str) -> ParticleEffect {
        ParticleEffect(self.world().load_asset(path.to_owned()))
    }

    /// Makes an effect of this text, with no file.
    pub fn effect(&mut self, text: &str) -> ParticleEffect {
        let files = motes::Memory::default().with("effect.ron", text.as_bytes().to_vec());
        let effect = motes::Library::from_resources(files, &default()).load(None).unwrap().effect;
        ParticleEffect(self.world_mut().add_asset(effect))
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.world_mut().spawn(bundle).id()
    }

    pub fn insert(&mut self, entity: Entity, bundle: impl Bundle) {
        self.world_mut().entity_mut(entity).insert(bundle);
    }

    pub fn command(&mut self, entity: Entity, command: impl FnOnce(&mut EntityCommands)) {
        command(&mut self.world_mut().commands().entity(entity));
        self.world_mut().flush();
    }

    /// Spawns an effect of this text, and waits for it to start.
    pub fn play(&mut self, text: &str, bundle: impl Bundle) -> Entity {
        let effect = self.effect(text);
        let entity = self.spawn((effect, bundle));
        self.wait_for_start(entity);
        entity
    }

    pub fn wait_for_start(&mut self, entity: Entity) {
        self.until("the effect starts", |game| {
            game.seen::<EffectStarted>().iter().any(|event| event.entity == entity)
        });
    }

    /// What every camera needs to draw exact colours into the picture.
    pub fn exact(&self) -> impl Bundle + use<> {
        (
            RenderTarget::Image(self.target.clone().into()),
            Tonemapping::None,
            DebandDither::Disabled,
            Msaa::Off,
        )
    }

    /// An orthographic camera at a Z of 50, which looks down that axis.
    pub fn camera_3d(&mut self) -> Entity {
        let projection = OrthographicProjection {
            scaling_mode: ScalingMode::WindowSize,
            far: 100.0,
            ..OrthographicProjection::default_3d()
        };
        self.spawn((
            Camera3d::default(),
            self.exact(),
            Projection::from(projection),
            Transform::from_xyz(0.0, 0.0, 50.0),
        ))
    }

    /// A rectangle that faces the camera, and is transparent if its colour is.
    pub fn unlit(&mut self, size: Vec2, color: Color, position: Vec3) -> Entity {
        let material = self.world_mut().add_asset(StandardMaterial {
            unlit: true,
            fog_enabled: false,
            ..color.into()
        });
        let mesh = self.world_mut().add_asset(Rectangle::from_size(size));
        self.spawn((
            Mesh3d(mesh),
            MeshMaterial3d::<StandardMaterial>(material),
            Transform::from_translation(position),
        ))
    }

    pub fn run(&mut self, frames: u32) {
        for _ in 0..frames {
            self.update();
            self.world().resource::<RenderDevice>().poll(PollType::wait_indefinitely()).unwrap();
        }
    }

    pub fn until(&mut self, what: &str, mut is_done: impl FnMut(&mut Self) -> bool) {
        let start = Instant::now();
        while !is_done(self) {
            assert!(start.elapsed() < Duration::from_secs(300), "it never came about that {what}");
            self.run(1);
            std::thread::sleep(Duration::from_millis(if self.stats().building > 0 {
                100
            } else {
                1
            }));
        }
    }

    pub fn stats(&self) -> ParticleStats {
        *self.world().resource()
    }

    pub fn seen<T: Send + Sync + 'static>(&self) -> &[T] {
        self.world().resource::<Seen<T>>()
    }

    pub fn set_paused(&mut self, paused: bool) {
        let mut time = self.world_mut().resource_mut::<Time<Virtual>>();
        if paused { time.pause() } else { time.unpause() }
    }

    /// The next frame's picture. Time stands still while it is fetched.
    pub fn next_picture(&mut self) -> Picture {
        let (sender, receiver) = std::sync::mpsc::channel();
        let screenshot = Screenshot::image(self.target.clone());
        self.world_mut().spawn(screenshot).observe(move |captured: On<ScreenshotCaptured>| {
            sender.send(captured.image.clone()).unwrap()
        });
        self.run(1);
        let was_paused = self.world().resource::<Time<Virtual>>().is_paused();
        self.set_paused(true);
        let mut image = None;
        self.until("the picture arrives", |_| {
            image = receiver.try_recv().ok();
            image.is_some()
        });
        self.set_paused(was_paused);
        Picture(image.unwrap())
    }

    /// The picture once all shaders are built, and the particles' bounds are known.
    pub fn picture(&mut self) -> Picture {
        self.run(3);
        self.until("all is built", |game| game.stats().building == 0);
        self.run(6);
        self.next_picture()
    }
}

fn record<T: Event + Clone>(app: &mut App) {
    app.insert_resource(Seen::<T>(Vec::new()))
        .add_observer(|event: On<T>, mut seen: ResMut<Seen<T>>| seen.0.push(event.event().clone()));
}

pub struct Picture(Image);

impl Picture {
    /// The linear colour of the pixel whose bottom left corner is at this point of the world.
    pub fn at(&self, x: i32, y: i32) -> Vec3 {
        let middle = SIDE as i32 / 2;
        self.0
            .get_color_at((middle + x) as u32, (middle - 1 - y) as u32)
            .unwrap()
            .to_linear()
            .to_vec3()
    }

    /// The tolerance is two steps of 8-bit sRGB near white.
    #[track_caller]
    pub fn expect(&self, x: i32, y: i32, rgb: impl Into<Vec3>) {
        let (found, rgb) = (self.at(x, y), rgb.into());
        assert!(found.abs_diff_eq(rgb, 0.018), "({x}, {y}) is {found}, not {rgb}");
    }

    /// The centres of the pixels that are not black.
    pub fn lit(&self) -> Vec<Vec2> {
        let side = || -(SIDE as i32) / 2..SIDE as i32 / 2;
        let all = side().flat_map(|y| side().map(move |x| ivec2(x, y)));
        all.filter(|pixel| self.at(pixel.x, pixel.y) != Vec3::ZERO)
            .map(|pixel| pixel.as_vec2() + 0.5)
            .collect()
    }

    /// The middle of the pixels that are not black.
    pub fn centre(&self) -> Vec2 {
        let lit = self.lit();
        lit.iter().sum::<Vec2>() / lit.len() as f32
    }
}

/// A PNG file of one pixel.
pub fn png(color: Color) -> Vec<u8> {
    let file = tempfile::Builder::new().suffix(".png").tempfile().unwrap();
    pixel(color).try_into_dynamic().unwrap().save(file.path()).unwrap();
    std::fs::read(file.path()).unwrap()
}

pub fn pixel(color: Color) -> Image {
    let mut image = Image::default();
    image.set_color_at(0, 0, color).unwrap();
    image
}
