//! The built-in cases, which between them run every stage, schedule and kind of billboard.

use glam::{Vec4, vec4};

use super::Case;
use crate::effect::{
    Action, Blend, Clock, ColourOperation, Effect, Emitter, Facing, Gradient, Renderer, Sorting,
    StepOrder, Stepping, Technique, Value,
};
use crate::{Library, LoadError, LoadOptions, Memory};

/// A case for every component, each with two instances, and the built-in effects.
///
/// # Errors
/// A built-in script does not load, which would be a fault in motes.
pub fn suite() -> Result<Vec<Case>, LoadError> {
    let scripts = Memory::default()
        .with("suite.pu", include_bytes!("suite.pu"))
        .with("suite.particle", include_bytes!("suite.particle"));
    let mut effects = Vec::new();
    for library in [Library::from_resources(scripts, &LoadOptions::default()), Library::builtin()] {
        for name in library.names() {
            effects.push(library.effect(name)?);
        }
    }
    effects.extend([several_renderers(), variable_step()]);
    let case = |effect| Case { instances: 2, steps: 120, ..Case::new(effect) };
    Ok(effects.into_iter().map(case).collect())
}

fn spray() -> Technique {
    let mut emitter = Emitter {
        angle: 1.0.into(),
        speed: Value::between(2.0, 9.0),
        life: Value::between(0.2, 1.0),
        ..Emitter::default()
    };
    emitter.schedule.rate = 300.0.into();
    Technique {
        emitters: vec![emitter],
        renderers: vec![Renderer::default()],
        ..Technique::default()
    }
}

/// Linear colours above 1, layers, and techniques of both step orders side by side.
fn several_renderers() -> Effect {
    let keys = vec![(0.0, vec4(8.0, 4.0, 1.0, 1.0)), (1.0, Vec4::ZERO)];
    let gradient = Gradient { clock: Clock::Life, keys };
    let mut first = spray();
    first.affectors.push(Action::Colour { gradient, operation: ColourOperation::Set }.into());
    let mut sorted = Renderer { layer: -1, sorting: Sorting::Depth, ..Renderer::default() };
    sorted.material.passes[0].blend = Blend::ALPHA;
    first
        .renderers
        .extend([sorted, Renderer { facing: Facing::AlongVelocity, ..Renderer::default() }]);

    let mut second = first.clone();
    second.order = StepOrder::EmitLast;
    Effect::new("model/several-renderers", vec![first, second])
}

fn variable_step() -> Effect {
    let mut technique = spray();
    technique.affectors.push(Action::force(glam::Vec3::NEG_Y).into());
    technique.affectors.push(Action::grow(2.0.into()).into());
    Effect { stepping: Stepping::Variable, ..Effect::new("model/variable-step", vec![technique]) }
}
