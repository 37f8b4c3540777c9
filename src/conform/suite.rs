//! The built-in cases, which between them run every affector, emission mode, field and kind of quad.

use super::{Case, PixelCheck};
use crate::effect::{CustomParticle, CustomStep, Effect, Emission};
use crate::formats::assets::embedded;
use crate::{Library, LoadError, LoadOptions};

/// Larger bursts, such as the gallery's, are cut down to this many particles so that the suite stays quick.
const LARGEST_BURST: f32 = 2000.0;

/// The built-in cases. There is one for every component, each with two instances. Others put a heavy load on the scan,
/// the sort, expansion, indirect draws and the order of a view. The rest play the built-in effects.
///
/// # Errors
/// A built-in script does not load, which would be a bug in motes.
pub fn suite() -> Result<Vec<Case>, LoadError> {
    let files = embedded!("cases/":
        "suite.pu", "suite.particle", "shapes.ron", "emission.ron", "carriers.ron",
        "fields.ron", "local-fields.ron", "world-fields.ron", "appearance.ron", "facings.ron",
        "trails.ron", "renderers.ron", "placed.pu", "colliders.ron", "varying-colliders.ron", "variable-step.ron",
        "triggers.ron", "crowds.ron", "paced.ron", "moving.ron", "resting.ron", "merged.ron", "fused.ron", "hosted.ron", "scene.ron", "custom.ron", "custom.wgsl", "interpreted.ron", "interpreted.wgsl", "ripple.wgsl", "wired.pu",
        "attributes.ron", "born.wgsl", "charged.wgsl", "surfaces.ron", "points.ply", "volumes.ron", "swirl.fga", "geometry.ron", "vectors.ron", "varying-affectors.ron",
        "scan.ron", "sort.ron", "expansion.ron", "indirect-draw.ron", "order.ron"
    )
    .with("figure.gltf", include_bytes!("../../effects/figure.gltf"));
    let mut cases = Vec::new();
    let components = Library::from_resources(files, &LoadOptions::default());
    for (library, prefix) in [(components, ""), (Library::builtin(), "gallery/")] {
        for name in library.names() {
            cases.push(Case { name: format!("{prefix}{name}"), ..case(library.effect(name)?) });
        }
    }
    Ok(cases)
}

fn case(mut effect: Effect) -> Case {
    // The kernel cases have many particles, so they run for few steps. A second instance joins for the last steps.
    if effect.name.starts_with("kernel/") {
        let pixels = match &*effect.name {
            "kernel/indirect-draw" => Some(PixelCheck::Coverage),
            "kernel/order" => Some(PixelCheck::Order),
            _ => None,
        };
        let steps = if effect.name == "kernel/order" { 80 } else { 5 };
        return Case { instances: 2, steps, pixels, ..Case::new(effect) };
    }
    for emitter in &mut effect.emitters {
        if let Emission::Burst(count) = &mut emitter.emission {
            *count = count.clone().scaled((LARGEST_BURST / count.bounds().1).min(1.0));
        }
    }
    effect
        .customs_mut()
        .filter(|custom| custom.code.name == "custom.wgsl")
        .for_each(|custom| *custom = custom.clone().with_twin(affect));
    if effect.name.ends_with("/moving") {
        // The instances go far enough for the origin of simulation space to follow them.
        let velocity = glam::vec3(70.0, 5.0, -20.0);
        return Case {
            instances: 2,
            steps: 120,
            velocity,
            turning: 2.0,
            has_slow_tick: true,
            ..Case::new(effect)
        };
    }
    if effect.name.ends_with("/resting") {
        return Case { instances: 2, steps: 120, velocity: glam::Vec3::ZERO, ..Case::new(effect) };
    }
    // The fields that no emitter names are added as world fields.
    let named = |name: &String| effect.emitters.iter().any(|emitter| emitter.fields.contains(name));
    let fields = effect.fields.iter().filter(|field| !named(&field.name)).cloned().collect();
    let turns = effect.name.starts_with("native/") || effect.name == "pu/emitter-types";
    Case {
        instances: 2,
        steps: 120,
        fields,
        turning: if turns { 0.8 } else { 0.0 },
        meddles: effect.name.ends_with("/hosted"),
        fuses: effect.name.ends_with("/fused"),
        ..Case::new(effect)
    }
}

/// The Rust twin of `cases/custom.wgsl`.
fn affect(particle: &mut CustomParticle, step: &CustomStep) {
    particle.velocity += (step.origin - particle.position + step.random.truncate())
        * (step.dt * (step.numbers[0] + step.numbers[1]));
    particle.position.y += step.time * step.dt;
    particle.colour = step.traits * step.life;
    particle.size += glam::vec3(0.5, 0.25, 1.0) * step.dt;
    particle.spin = step.age;
}
