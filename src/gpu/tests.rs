//! Checks of the shaders that need no GPU.

use std::collections::BTreeSet;

use naga::{Expression, Literal, TypeInner};

use super::{kernel::analyse, rows, source};
use crate::compile::{Billboard, Number, Order, Regime, Rule, Schedule, Tempo, compile};
use crate::cpu::{Event, Field, Notice, OwnClock, Particle, Sight, State, Tally, flags};
use crate::effect::{Address, Combine, Compare, Layer, Pass, Texture};
use crate::host::{Frame, Viewpoint};
use crate::{conform::suite, render::Shading, twin::Layout};

const TWINS: [Layout; 27] = [
    rows::Round::LAYOUT,
    rows::Pool::LAYOUT,
    rows::Owner::LAYOUT,
    rows::Source::LAYOUT,
    rows::Page::LAYOUT,
    rows::Counters::LAYOUT,
    rows::Arguments::LAYOUT,
    rows::Corners::LAYOUT,
    Frame::LAYOUT,
    Viewpoint::LAYOUT,
    Billboard::LAYOUT,
    Number::LAYOUT,
    Schedule::LAYOUT,
    Particle::LAYOUT,
    Shading::LAYOUT,
    Field::LAYOUT,
    rows::Beacon::LAYOUT,
    Sight::LAYOUT,
    State::LAYOUT,
    Regime::LAYOUT,
    Tempo::LAYOUT,
    OwnClock::LAYOUT,
    Rule::LAYOUT,
    Order::LAYOUT,
    Event::LAYOUT,
    Tally::LAYOUT,
    Notice::LAYOUT,
];

/// Every shader that the conformance suite generates, and a pass with every feature.
fn shaders() -> BTreeSet<String> {
    let layer = |combine| Layer {
        combine,
        address: [Address::Border, Address::Wrap],
        ..Layer::new(vec![Texture::named("")])
    };
    let elaborate = Pass {
        layers: [Combine::Replace, Combine::Add, Combine::AlphaBlend].map(layer).into(),
        alpha_test: (Compare::Greater, 0.5),
        ..Pass::default()
    };
    let mut shaders = BTreeSet::from([
        source::planning(),
        source::governing(),
        source::nudge(),
        source::SORT.to_owned(),
    ]);
    for case in suite().unwrap() {
        for program in compile(&case.effect).unwrap().programs {
            shaders.extend([source::emit, source::update, source::inspect].map(|f| f(&program)));
            shaders.extend(program.remembers().then(|| source::lay_trails(&program)));
            for look in &program.looks {
                shaders.insert(source::expand(&program, look));
                if look.is_lamp() {
                    continue;
                }
                shaders.insert(source::inspect_quads(look));
                let passes = look.material.passes.iter().chain([&elaborate]);
                shaders.extend(passes.map(|pass| source::draw(look, pass, None)));
                if case.name == "native/renderers" {
                    shaders.extend(
                        [1, 4].map(|samples| source::draw(look, &elaborate, Some(samples))),
                    );
                }
            }
        }
    }
    shaders
}

/// The structs that are stored in a buffer of type `ty`.
fn structs_in(module: &naga::Module, ty: naga::Handle<naga::Type>) -> Vec<&naga::Type> {
    match &module.types[ty].inner {
        TypeInner::Array { base, .. } => structs_in(module, *base),
        TypeInner::Struct { members, .. } => {
            let inner = members.iter().flat_map(|member| structs_in(module, member.ty));
            inner.chain([&module.types[ty]]).collect()
        }
        _ => Vec::new(),
    }
}

#[test]
fn every_shader_validates_and_its_structs_match_rust() {
    let mut checked = BTreeSet::new();
    for shader in shaders() {
        let (module, _) = analyse(&shader).unwrap_or_else(|error| panic!("{error}"));
        let buffers = module.global_variables.iter().filter(|(_, v)| v.binding.is_some());
        for ty in buffers.flat_map(|(_, variable)| structs_in(&module, variable.ty)) {
            let TypeInner::Struct { members, span } = &ty.inner else { unreachable!() };
            let name = ty.name.as_deref().unwrap();
            // It ends in an array of any length.
            if name == "Outbox" {
                assert_eq!(members[2].offset, 16);
                continue;
            }
            let twin = TWINS.iter().find(|twin| twin.name == name).expect(name);
            let fields: Vec<_> =
                members.iter().map(|m| (m.name.as_deref().unwrap(), m.offset as usize)).collect();
            assert_eq!((&fields[..], *span as usize), (twin.fields, twin.size), "{name}");
            checked.insert(twin.name);
        }
    }
    assert_eq!(checked.len(), TWINS.len());
    assert_eq!(size_of::<rows::Pool>() as u64, rows::UNIFORM_STRIDE);
}

#[test]
fn every_shader_file_and_stage_is_in_the_suite() {
    let (shaders, mut files) = (shaders(), 0);
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("shaders");
    for entry in walkdir::WalkDir::new(folder).into_iter().map(Result::unwrap) {
        let Ok(text) = std::fs::read_to_string(entry.path()) else { continue };
        assert!(shaders.iter().any(|shader| shader.contains(&text)), "{:?}", entry.path());
        files += 1;
        // A function that is only defined, in every shader, is one that no case runs.
        let functions = text.lines().filter_map(|line| line.strip_prefix("fn ")?.split_once('('));
        for (name, _) in functions
            .filter(|(_, parameters)| !parameters.is_empty() && !parameters.contains("@builtin"))
        {
            let called = |shader: &String| shader.matches(&format!("{name}(")).count() > 1;
            assert!(
                name.starts_with("shade") || shaders.iter().any(called),
                "`{name}` is never run"
            );
        }
    }
    assert!(files > 20);
}

#[test]
fn constants_match_rust() {
    for (shader, name, value) in [
        (source::planning(), "PAGE", rows::PAGE),
        (source::planning(), "BLOCK", rows::BLOCK),
        (source::planning(), "NONE", crate::compile::NONE),
        (source::planning(), "QUADS_PER_BLOCK", rows::QUADS_PER_BLOCK),
        (source::nudge(), "BORN", flags::BORN),
        (source::nudge(), "DIED", flags::DIED),
        (source::nudge(), "COLLIDED", flags::COLLIDED),
        (source::nudge(), "TOUCHING", flags::TOUCHING),
        (source::nudge(), "FROZEN", flags::FROZEN),
        (source::nudge(), "DOOMED", flags::DOOMED),
        (source::planning(), "RIDING", State::RIDING),
        (source::planning(), "CLEARS_ELDERS", State::CLEARS_ELDERS),
        (source::planning(), "CLEARS_ALL", State::CLEARS_ALL),
        (source::governing(), "NOTIFIES", Rule::NOTIFIES),
        (source::governing(), "STOPS", Rule::STOPS),
        (source::SORT.to_owned(), "SORT_TILE", rows::SORT_TILE),
        (source::SORT.to_owned(), "DIGITS", rows::DIGITS),
    ] {
        let (module, _) = analyse(&shader).unwrap();
        let (_, constant) =
            module.constants.iter().find(|c| c.1.name.as_deref() == Some(name)).unwrap();
        assert_eq!(
            module.global_expressions[constant.init],
            Expression::Literal(Literal::U32(value))
        );
    }
}
