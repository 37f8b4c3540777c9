//! A custom affector in WGSL, checked against a Rust version of the same function (its twin).
//! Saves `custom_affector.png`.

mod common;

use motes::conform::{Case, Runner};
use motes::effect::{
    Affector, Code, Custom, CustomParticle, CustomStep, Effect, Emission, Emitter, Shape, Template,
    Value,
};
use motes::glam::{Vec3, Vec3Swizzles, vec3};
use motes::{Camera, Gpu, Particles, Target, Transform};

/// The Rust twin of `affect` in `lorenz.wgsl`. The CPU reference stepper runs it faster than it interprets WGSL.
fn affect(p: &mut CustomParticle, step: &CustomStep) {
    let (at, [sigma, rho, beta, ..]) = (p.position.xzy(), step.numbers);
    let flow = vec3(sigma * (at.y - at.x), at.x * (rho - at.z) - at.y, at.x * at.y - beta * at.z);
    p.velocity = flow.xzy() * 0.3;
    p.colour =
        vec3(0.1, 0.3, 1.0).lerp(vec3(1.0, 0.4, 0.1), (flow.length() / 200.0).min(1.0)).extend(0.3);
}

fn lorenz(count: f32) -> Effect {
    let code = Code::new("lorenz.wgsl", include_str!("lorenz.wgsl"));
    let numbers = vec![10.0.into(), Value::parameter("rho", 20.0, 0.0..=50.0), 2.667.into()];
    let mut template = Template::default();
    (template.life, template.size) = (60.0.into(), 0.3.into());
    template.affectors.push(Affector::Custom(Custom::new(code, numbers).with_twin(affect)));
    let mut emitter = Emitter::default();
    emitter.emission = Emission::Burst(count.into());
    emitter.shape = Shape::Sphere { radius: 20.0.into(), volume: true };
    Effect::new("lorenz", vec![template], vec![emitter])
}

fn main() -> common::Result<()> {
    let gpu = Gpu::open()?;
    let outcome = Runner::new(&gpu)?.run(&Case::new(lorenz(500.0)));
    outcome.failure.map_or(Ok(()), Err)?;
    println!(
        "the twins agree on {} particles, within {:.0e}",
        outcome.particles, outcome.max_error
    );

    let mut particles = Particles::new(&gpu.device, &gpu.queue)?;
    let mut view = particles.view(Target::new(common::FORMAT))?;
    let effect = particles.add(&lorenz(50_000.0))?;
    let instance = particles.spawn(effect, Transform::IDENTITY)?;
    particles.set_parameter(instance, "rho", 28.0)?;
    particles.seek(instance, 20.0)?;
    while particles.is_catching_up(instance)? {
        gpu.submit(|encoder| particles.update(encoder, 0.0))?;
    }
    let camera = Camera::look_at(vec3(40.0, 26.0, -70.0), Vec3::Y * 26.0, [640, 480]);
    common::save(&gpu, &mut particles, &mut view, &camera, "custom_affector.png")
}
