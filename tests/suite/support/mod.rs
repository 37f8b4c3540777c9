//! Helpers that load effects from text, play them on either back end, and check the results.

mod device;
mod pictures;

use std::sync::MutexGuard;

pub use device::*;
use motes::effect::{Billboard, Renderer, Stepping};
use motes::glam::{Quat, Vec3, vec3};
use motes::wgpu::TextureFormat;
use motes::*;
pub use pictures::*;

pub fn library(files: &[(&str, &[u8])]) -> Library {
    let add = |memory: Memory, (path, bytes): &(&str, &[u8])| memory.with(path, bytes.to_vec());
    Library::from_resources(files.iter().fold(Memory::default(), add), &LoadOptions::default())
}

/// The only system among `files`, which must load without a warning.
pub fn load_clean(files: &[(&str, &[u8])]) -> Effect {
    let loaded = library(files).load(None).unwrap_or_else(|error| panic!("{error}"));
    let warning = loaded.diagnostics.iter().find(|d| d.severity != Severity::Note);
    assert!(warning.is_none(), "{}", warning.unwrap());
    loaded.effect
}

/// Scripts in tests use `|` for a line end.
pub fn lines(text: &str) -> Vec<u8> {
    text.replace('|', "\n").into_bytes()
}

pub fn ogre(body: &str) -> Effect {
    load_clean(&[("a.particle", &lines(&format!("particle_system A {{ {body} }}")))])
}

pub fn pu(technique: &str) -> Effect {
    pu_system(&format!("technique {{ {technique} }}"))
}

/// Loads a `.pu` system with this body.
pub fn pu_system(body: &str) -> Effect {
    load_clean(&[("a.pu", &lines(&format!("system A {{ {body} }}")))])
}

/// Loads a `.ron` effect with these fields.
pub fn ron(body: &str) -> Effect {
    load_clean(&[("a.ron", format!("(version: 2, {body})").as_bytes())])
}

pub fn billboard(effect: &mut Effect) -> &mut Billboard {
    let Renderer::Billboard(billboard) = &mut effect.templates[0].renderers[0] else { panic!() };
    billboard
}

/// A transform that moves, turns and scales unevenly.
pub fn uneven_transform() -> Transform {
    let rotation = Quat::from_axis_angle(vec3(2.0, -1.0, 2.0) / 3.0, 1.1);
    Transform { translation: vec3(5.0, -3.0, 2.0), rotation, scale: vec3(2.0, 0.5, 1.5) }
}

pub fn to_world(transform: Transform, point: Vec3) -> Vec3 {
    transform.translation + transform.rotation * (transform.scale * point)
}

#[track_caller]
pub fn assert_near(found: f32, expected: f32, tolerance: f32) {
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected} ± {tolerance}");
}

#[track_caller]
pub fn assert_near3(found: Vec3, expected: Vec3, tolerance: f32) {
    assert!(found.abs_diff_eq(expected, tolerance), "{found} is not {expected} ± {tolerance}");
}

pub enum Backend {
    Cpu(Box<Reference>),
    Gpu(MutexGuard<'static, Particles>),
}

/// One instance on either back end, with one step a frame unless its script says otherwise.
pub struct Run {
    pub backend: Backend,
    pub effect: EffectId,
    pub instance: Instance,
    fields: Vec<FieldId>,
    colliders: Vec<ColliderId>,
    dt: f32,
    frame: u32,
    /// Births that earlier tests dropped on the shared engine.
    dropped_before: u64,
    pub transform: Transform,
    pub velocity: Vec3,
}

/// Calls a method that both back ends have.
macro_rules! call {
    ($run:expr, $method:ident($($argument:expr),*)) => {
        match &mut $run.backend {
            $crate::support::Backend::Cpu(engine) => engine.$method($($argument),*),
            $crate::support::Backend::Gpu(engine) => engine.$method($($argument),*),
        }
    };
}
pub(crate) use call;

/// Runs `test` with the reference stepper, and then with the GPU.
pub fn on_both(effect: &Effect, dt: f32, test: impl Fn(&mut Run)) {
    test(&mut Run::new(effect, dt, false));
    test(&mut Run::new(effect, dt, true));
}

/// As [`on_both`], with steps of 1/60 s that run ahead of the frames, as they do by default.
pub fn interpolated(effect: &Effect, test: impl Fn(&mut Run)) {
    on_both(effect, 1.0 / 60.0, |run| {
        call!(run, set_interpolation(true));
        test(run);
    });
}

impl Run {
    /// Calls `set_transform`, and then updates by `dt`.
    pub fn move_to(&mut self, position: Vec3, dt: f32) -> &mut Self {
        self.transform.translation = position;
        call!(self, set_transform(self.instance, self.transform)).unwrap();
        self.update(dt)
    }

    /// The centre of each quad that is drawn.
    pub fn centres(&mut self) -> Vec<Vec3> {
        let target = self.transform.translation;
        let quads = self.quads(&Camera::look_at(target + Vec3::Z * 50.0, target, [64, 64]));
        quads.iter().map(|quad| quad.corners[0].midpoint(quad.corners[3])).collect()
    }

    pub fn new(effect: &Effect, dt: f32, on_gpu: bool) -> Self {
        let (mut effect, transform) = (effect.clone(), Transform::IDENTITY);
        if effect.stepping == Stepping::Standard {
            effect.stepping = Stepping::Fixed(dt);
        }
        println!("playing on the {}", if on_gpu { "GPU" } else { "CPU" });
        let (effect, instance, backend) = if on_gpu {
            let mut particles = shared_engine();
            let id = particles.add(&effect).unwrap();
            (id, particles.spawn_seeded(id, transform, 1), Backend::Gpu(particles))
        } else {
            let mut reference = Reference::new();
            reference.set_interpolation(false);
            let id = reference.add(&effect).unwrap();
            (id, reference.spawn_seeded(id, transform, 1), Backend::Cpu(reference.into()))
        };
        let mut run = Self {
            backend,
            instance: instance.unwrap(),
            effect,
            fields: Vec::new(),
            colliders: Vec::new(),
            dt,
            frame: 0,
            transform,
            velocity: Vec3::ZERO,
            dropped_before: 0,
        };
        run.dropped_before = run.counts().dropped;
        run
    }

    pub fn teleport(&mut self, transform: Transform) -> &mut Self {
        self.transform = transform;
        call!(self, teleport(self.instance, transform)).unwrap();
        self
    }

    /// Adds a world field, given as `.ron` text.
    pub fn add_field(&mut self, field: &str) -> FieldId {
        let id =
            call!(self, add_field(&ron(&format!("emitters: [()], fields: [{field}]")).fields[0]))
                .unwrap();
        self.fields.push(id);
        id
    }

    /// Adds a host collider, given as the `.ron` fields of `Collide`.
    pub fn add_collider(&mut self, fields: &str) -> ColliderId {
        let effect = ron(&format!("emitters: [()], templates: [(affectors: [Collide({fields})])]"));
        let motes::effect::Affector::Collide(collider) = &effect.templates[0].affectors[0] else {
            panic!()
        };
        let id = call!(self, add_collider(collider)).unwrap();
        self.colliders.push(id);
        id
    }

    /// Updates by `dt` seconds, without counting a frame.
    pub fn update(&mut self, dt: f32) -> &mut Self {
        match &mut self.backend {
            Backend::Cpu(reference) => reference.update(dt).unwrap(),
            Backend::Gpu(particles) => advance(particles, dt),
        }
        self
    }

    /// The particles after the last update.
    pub fn now(&mut self) -> Vec<ParticleState> {
        self.at(self.frame)
    }

    pub fn snapshot(&mut self) -> Snapshot {
        match &mut self.backend {
            Backend::Cpu(reference) => reference.snapshot(),
            Backend::Gpu(particles) => GPU.submit(|encoder| particles.snapshot(encoder)).unwrap(),
        }
    }

    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        match &mut self.backend {
            Backend::Cpu(reference) => reference.restore(snapshot),
            Backend::Gpu(particles) => GPU.submit(|encoder| particles.restore(encoder, snapshot)),
        }
    }

    pub fn play_to(&mut self, frame: u32) -> &mut Self {
        if self.frame == 0 && self.velocity != Vec3::ZERO {
            // An instance that is moved before its first update just starts there.
            self.update(0.0);
        }
        for _ in self.frame..frame {
            self.transform.translation += self.velocity * self.dt;
            if call!(self, is_playing(self.instance)) {
                call!(self, set_transform(self.instance, self.transform)).unwrap();
            }
            self.update(self.dt);
        }
        self.frame = frame;
        self
    }

    /// The particles after `frame` frames, carriers included.
    pub fn at(&mut self, frame: u32) -> Vec<ParticleState> {
        self.play_to(frame);
        match &mut self.backend {
            Backend::Cpu(reference) => reference.particles(self.instance).unwrap(),
            Backend::Gpu(particles) => read(particles, self.instance),
        }
    }

    /// The particles of one template after `frame` frames, with no carriers.
    pub fn of(&mut self, template: usize, frame: u32) -> Vec<ParticleState> {
        self.at(frame).into_iter().filter(|p| p.template == template && !p.carrier).collect()
    }

    /// Plays on to `frame`, and returns the events that were raised on the way.
    pub fn events_to(&mut self, frame: u32) -> Vec<Event> {
        call!(self, subscribe(4096)).unwrap();
        self.play_to(frame).take_events().list
    }

    pub fn take_events(&mut self) -> Events {
        if let Backend::Gpu(particles) = &self.backend {
            // Another test's wait may still be running the callbacks, which arrive in order.
            counts(particles);
        }
        call!(self, take_events())
    }

    pub fn finished(&mut self) -> Vec<Instance> {
        self.counts();
        call!(self, take_finished())
    }

    pub fn counts(&self) -> Counts {
        let mut counts = match &self.backend {
            Backend::Cpu(reference) => reference.counts(),
            Backend::Gpu(particles) => counts(particles),
        };
        counts.dropped -= self.dropped_before;
        counts
    }

    pub fn lights(&mut self) -> Vec<ParticleLight> {
        let particles = match &mut self.backend {
            Backend::Cpu(reference) => return reference.lights(),
            Backend::Gpu(particles) => particles,
        };
        let mut view = particles.view(single_target()).unwrap();
        let readback = GPU.submit(|encoder| {
            particles
                .prepare(encoder, &mut view, &Camera::look_at(Vec3::Z, Vec3::ZERO, [1, 1]))
                .unwrap();
            particles.read_lights(encoder, &view).unwrap()
        });
        readback.wait().unwrap()
    }

    pub fn quads(&mut self, camera: &Camera) -> Vec<Quad> {
        match &mut self.backend {
            Backend::Cpu(reference) => reference.quads(camera).unwrap(),
            Backend::Gpu(particles) => {
                let mut view = particles.view(single_target()).unwrap();
                quads(particles, &mut view, camera)
            }
        }
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        if let Backend::Gpu(particles) = &mut self.backend {
            // The test may have removed them already.
            let _ = particles.remove(self.effect);
            self.colliders.iter().for_each(|&collider| drop(particles.remove_collider(collider)));
            self.fields.iter().for_each(|&field| drop(particles.remove_field(field)));
        }
    }
}

/// The target for a [`Run`], which has one instance. It spares each effect the pipelines that put instances in order.
fn single_target() -> Target {
    Target::new(TextureFormat::Rgba8Unorm).with_slices(0)
}

pub fn advance(particles: &mut Particles, dt: f32) {
    GPU.submit(|encoder| particles.update(encoder, dt)).unwrap();
}

pub fn read(particles: &mut Particles, instance: Instance) -> Vec<ParticleState> {
    GPU.submit(|encoder| particles.read_particles(encoder, instance)).unwrap().wait().unwrap()
}

pub fn counts(particles: &Particles) -> Counts {
    GPU.submit(|encoder| particles.read_counts(encoder)).wait().unwrap()
}

pub fn quads(particles: &mut Particles, view: &mut View, camera: &Camera) -> Vec<Quad> {
    let readback = GPU.submit(|encoder| {
        particles.prepare(encoder, view, camera).unwrap();
        particles.read_quads(encoder, view).unwrap()
    });
    readback.wait().unwrap()
}

/// An image file with these RGBA pixels.
pub fn encode(format: image::ImageFormat, width: u32, pixels: &[[u8; 4]]) -> Vec<u8> {
    let rgba = image::RgbaImage::from_raw(width, pixels.len() as u32 / width, pixels.concat());
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::DynamicImage::from(rgba.unwrap()).write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

pub fn png(width: u32, pixels: &[[u8; 4]]) -> Vec<u8> {
    encode(image::ImageFormat::Png, width, pixels)
}

/// Asserts that `values` have this mean and variance, within five standard errors.
#[track_caller]
pub fn assert_moments(values: impl Iterator<Item = f32>, mean: f32, variance: f32) {
    let departures: Vec<f64> = values.map(|value| f64::from(value - mean)).collect();
    let n = departures.len() as f64;
    assert!(n > 1000.0);
    let moment = |power| departures.iter().map(|d| d.powi(power)).sum::<f64>() / n;
    assert_near(moment(1) as f32, 0.0, 5.0 * (moment(2) / n).sqrt() as f32 + 1e-5);
    let error = ((moment(4) - moment(2).powi(2)).max(0.0) / n).sqrt() as f32;
    assert_near(moment(2) as f32, variance, 5.0 * error + 1e-5);
}

/// A configuration with which a property test tries the same cases in every run.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
