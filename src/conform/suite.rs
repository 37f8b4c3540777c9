//! The built-in cases, which between them run every affector, emission mode, field and kind of quad.

use super::Case;
use crate::effect::{CustomParticle, CustomStep, Effect, Emission};
use crate::formats::assets::embedded;
use crate::{Library, LoadError, LoadOptions};

/// A burst in the gallery is cut down to this, so that the suite stays quick.
const LARGEST_BURST: f32 = 2000.0;

/// A case for every component, each with two instances; cases that load the scan, the sort, expansion and
/// indirect draws; and the built-in effects.
///
/// # Errors
/// A built-in script does not load, which would be a fault in motes.
pub fn suite() -> Result<Vec<Case>, LoadError> {
    let files = embedded!("cases/":
        "suite.pu", "suite.particle", "shapes.ron", "emission.ron", "carriers.ron",
        "fields.ron", "local-fields.ron", "world-fields.ron", "appearance.ron", "facings.ron",
        "trails.ron", "renderers.ron", "placed.pu", "colliders.ron", "variable-step.ron",
        "triggers.ron", "crowds.ron", "paced.ron", "hosted.ron", "scene.ron", "custom.ron", "custom.wgsl", "ripple.wgsl", "wired.pu",
        "scan.ron", "sort.ron", "expansion.ron", "indirect-draw.ron"
    );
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
    // These are large, and so short. A second instance joins for the last steps.
    if effect.name.starts_with("kernel/") {
        let drawn = effect.name.ends_with("draw");
        return Case { instances: 2, steps: 5, drawn, ..Case::new(effect) };
    }
    for emitter in &mut effect.emitters {
        if let Emission::Burst(count) = &mut emitter.emission {
            *count = count.clone().scaled((LARGEST_BURST / count.bounds().1).min(1.0));
        }
    }
    effect.customs_mut().for_each(|custom| *custom = custom.clone().with_twin(affect));
    // The fields that no emitter names are added as world fields.
    let named = |name: &String| effect.emitters.iter().any(|emitter| emitter.fields.contains(name));
    let fields = effect.fields.iter().filter(|field| !named(&field.name)).cloned().collect();
    let turning = if effect.name.starts_with("native/") || effect.name == "pu/emitter-types" {
        0.8
    } else {
        0.0
    };
    Case {
        instances: 2,
        steps: 120,
        fields,
        turning,
        meddles: effect.name.ends_with("/hosted"),
        ..Case::new(effect)
    }
}

/// Twin of `cases/custom.wgsl`.
fn affect(p: &mut CustomParticle, step: &CustomStep) {
    p.velocity += (step.origin - p.position + step.random.truncate())
        * (step.dt * (step.numbers[0] + step.numbers[1]));
    p.position.y += step.time * step.dt;
    p.colour = step.traits * step.life;
    p.size += glam::vec3(0.5, 0.25, 1.0) * step.dt;
    p.spin = step.age;
}
