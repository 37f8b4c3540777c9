//! A 2D game's sparks: units are pixels, and the camera is orthographic. Saves `two_d.png`.

mod common;

use motes::effect::{Collider, Solid};
use motes::glam::{Mat4, Vec3, camera::rh::proj::directx, vec3, vec4};
use motes::{Burst, Camera, Gpu, Library, LoadOptions, Memory, Particles, Target, Transform};

/// The emitter has a random rotation about Z instead of a cone angle, so sparks stay in the XY plane.
const SPARKS: &str = r#"(
    version: 2,
    templates: [(
        life: (min: 0.6, max: 1.6),
        size: 5,
        affectors: [
            Accelerate(acceleration: (0, -700, 0)),
            CollideScene(radius: 2),
            Colour(clock: Life, linear: [(0.6, (1, 1, 1, 1)), (1, (1, 1, 1, 0))]),
        ],
        renderers: [Billboard(facing: Motion, stretch: 0.03)],
    )],
    emitters: [(name: "hit", emission: Rate(0), rotation: (0, 0, (min: -25, max: 25)), speed: (min: 150, max: 520))],
)"#;

fn main() -> common::Result<()> {
    let gpu = Gpu::open()?;
    // The origin is at the bottom left. Y must point up, so negate Y if your game's points down.
    let projection = directx::orthographic(0.0, 640.0, 0.0, 480.0, -100.0, 100.0);
    let camera = Camera::new(Mat4::IDENTITY, projection, [640, 480]);

    let files = Memory::default().with("sparks.ron", SPARKS.as_bytes());
    let effect = Library::from_resources(files, &LoadOptions::default()).effect("sparks")?;
    let mut particles = Particles::new(&gpu.device, &gpu.queue)?;
    let mut view = particles.view(Target::new(common::FORMAT))?;
    let sparks = particles.add(&effect)?;
    // One instance serves every hit.
    let hits = particles.spawn(sparks, Transform::IDENTITY)?;

    for (shape, position) in [
        (Solid::Plane { normal: Vec3::Y }, vec3(0.0, 20.0, 0.0)),
        (Solid::Sphere { radius: 70.0 }, vec3(320.0, 200.0, 0.0)),
    ] {
        let mut collider = Collider::default();
        (collider.shape, collider.position) = (shape, position);
        particles.add_collider(&collider)?;
    }

    for _frame in 0..90 {
        let left = Burst::new(12).at(vec3(60.0, 300.0, 0.0)).towards(vec3(2.0, 1.0, 0.0));
        let right = Burst::new(12).at(vec3(580.0, 120.0, 0.0)).towards(vec3(-1.0, 1.0, 0.0));
        particles.burst(hits, "hit", left.tinted(vec4(1.0, 0.4, 0.1, 1.0)))?;
        particles.burst(hits, "hit", right.tinted(vec4(0.1, 0.5, 1.0, 1.0)))?;
        gpu.submit(|encoder| particles.update(encoder, 1.0 / 60.0))?;
    }
    common::save(&gpu, &mut particles, &mut view, &camera, "two_d.png")
}
