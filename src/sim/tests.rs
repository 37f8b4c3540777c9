//! Checks of the shaders that need no GPU.

use std::collections::BTreeSet;

use naga::{Expression, Literal, TypeInner};

use super::source;
use crate::abi;
use crate::abi::{
    ChildClock, ChildTiming, CollisionMap, EmitterDesc, EmitterOverrides, Environment, FieldState,
    GpuAction, GpuCollider, HostEvent, InstanceData, InstanceFrame, NeighbourEntry, Particle,
    ParticleEvent, PassUniform, PopulationState, RendererUniform, ScalarDesc, StructLayout,
    TemplateConfig, TriggerCounters, TriggerDesc, ViewUniform, flags,
};
use crate::compile::compile;
use crate::conform::suite;
use crate::effect::{Address, Combine, Compare, Layer, Pass, Texture};
use crate::gpu::analyse;

const TWINS: [StructLayout; 33] = [
    abi::Round::LAYOUT,
    abi::PoolRow::LAYOUT,
    abi::PopulationRow::LAYOUT,
    abi::SpawnerRow::LAYOUT,
    abi::Page::LAYOUT,
    abi::Counters::LAYOUT,
    abi::DispatchArguments::LAYOUT,
    abi::InspectedQuad::LAYOUT,
    InstanceFrame::LAYOUT,
    InstanceData::LAYOUT,
    EmitterOverrides::LAYOUT,
    GpuCollider::LAYOUT,
    CollisionMap::LAYOUT,
    Environment::LAYOUT,
    abi::DrawRow::LAYOUT,
    ViewUniform::LAYOUT,
    RendererUniform::LAYOUT,
    ScalarDesc::LAYOUT,
    EmitterDesc::LAYOUT,
    Particle::LAYOUT,
    PassUniform::LAYOUT,
    FieldState::LAYOUT,
    abi::NeighbourSlot::LAYOUT,
    NeighbourEntry::LAYOUT,
    PopulationState::LAYOUT,
    TemplateConfig::LAYOUT,
    ChildTiming::LAYOUT,
    ChildClock::LAYOUT,
    TriggerDesc::LAYOUT,
    GpuAction::LAYOUT,
    ParticleEvent::LAYOUT,
    TriggerCounters::LAYOUT,
    HostEvent::LAYOUT,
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
        source::cull(),
        source::composite(255),
        source::copy_collision_map(false),
        source::copy_collision_map(true),
    ]);
    for case in suite().unwrap() {
        for template in compile(&case.effect).unwrap().templates {
            shaders.extend([source::emit, source::update, source::inspect].map(|f| f(&template)));
            shaders.extend(template.remembers().then(|| source::update_trails(&template)));
            for renderer in &template.renderers {
                shaders.insert(source::expand(&template, renderer));
                if renderer.is_light() {
                    continue;
                }
                shaders.extend([
                    source::inspect_quads(renderer),
                    source::measure(&template, renderer),
                ]);
                let passes = renderer
                    .material
                    .passes
                    .iter()
                    .zip(renderer.shaders.iter().map(Option::as_deref));
                shaders.extend(
                    passes
                        .chain([(&elaborate, None)])
                        .map(|pass| source::draw(renderer, pass, None, false)),
                );
                if renderer.sprite().is_some() {
                    let plain = source::Canvas {
                        samples: 1,
                        scene_samples: None,
                        depth: None,
                        fog: false,
                        units: 255,
                        rounds: true,
                        clamps: true,
                        widest: 6,
                    };
                    let full = source::Canvas {
                        samples: 4,
                        scene_samples: Some(4),
                        depth: Some(true),
                        fog: true,
                        ..plain
                    };
                    let canvas = if case.name == "native/renderers" { full } else { plain };
                    shaders.insert(source::splat(&template, renderer, &elaborate, canvas));
                }
                if case.name == "native/renderers" {
                    shaders.extend([1, 4].map(|samples| {
                        source::draw(renderer, (&elaborate, None), Some(samples), true)
                    }));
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
    assert_eq!(size_of::<abi::PoolRow>() as u64, abi::UNIFORM_STRIDE);
    assert_eq!(size_of::<abi::DrawRow>() as u64, abi::UNIFORM_STRIDE);
}

#[test]
fn every_shader_file_and_stage_is_in_the_suite() {
    let (shaders, mut files) = (shaders(), 0);
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("shaders");
    for entry in walkdir::WalkDir::new(folder).into_iter().map(Result::unwrap) {
        let Ok(text) = std::fs::read_to_string(entry.path()) else { continue };
        // These are renamed on their way into a shader, and have tests of their own.
        if entry.path().ends_with("draw/host.wgsl")
            || entry.path().parent().unwrap().ends_with("contracts")
        {
            continue;
        }
        assert!(shaders.iter().any(|shader| shader.contains(&text)), "{:?}", entry.path());
        files += 1;
        // A function that is only defined, in every shader, is one that no case runs.
        let functions = text.lines().filter_map(|line| line.strip_prefix("fn ")?.split_once('('));
        for (name, _) in functions
            .filter(|(_, parameters)| !parameters.is_empty() && !parameters.contains("@builtin"))
        {
            let called = |shader: &String| shader.matches(&format!("{name}(")).count() > 1;
            assert!(
                ["shade", "shade_tested", "composite"].contains(&name)
                    || shaders.iter().any(called),
                "`{name}` is never run"
            );
        }
    }
    assert!(files > 20);
}

#[test]
fn every_shader_translates_to_msl_hlsl_and_spirv() {
    use naga::back::{hlsl, msl, spv};
    let mut entry_points = 0;
    for shader in shaders() {
        let (mut module, _) = analyse(&shader).unwrap();
        naga::compact::compact(&mut module, naga::compact::KeepUnused::No);
        let info = crate::compile::validator().validate(&module).unwrap();
        let options = msl::Options {
            lang_version: (2, 4),
            fake_missing_bindings: true,
            ..Default::default()
        };
        let (_, metal) = msl::write_string(&module, &info, &options, &Default::default()).unwrap();
        let (options, pipeline, mut text) =
            (hlsl::Options::default(), Default::default(), String::new());
        let direct =
            hlsl::Writer::new(&mut text, &options, &pipeline).write(&module, &info, None).unwrap();
        assert!(
            metal.entry_point_names.iter().all(Result::is_ok)
                && direct.entry_point_names.iter().all(Result::is_ok)
        );
        assert_eq!(
            spv::write_vec(&module, &info, &Default::default(), None).unwrap()[0],
            0x0723_0203
        );
        entry_points += metal.entry_point_names.len();
    }
    assert!(entry_points > 500);
}

#[test]
fn no_entry_point_binds_more_than_webgpu_guarantees() {
    let most = wgpu::Limits::default().max_storage_buffers_per_shader_stage as usize;
    for (module, info) in shaders().iter().map(|shader| analyse(shader).unwrap()) {
        for (index, entry) in module.entry_points.iter().enumerate() {
            let used = module
                .global_variables
                .iter()
                .filter(|(own, _)| !info.get_entry_point(index)[*own].is_empty());
            let storage: Vec<_> = used
                .filter(|(_, own)| matches!(own.space, naga::AddressSpace::Storage { .. }))
                .map(|(_, own)| &own.name)
                .collect();
            assert!(storage.len() <= most, "{}: {storage:?}", entry.name);
        }
    }
}

#[test]
fn constants_match_rust() {
    for (shader, name, value) in [
        (source::planning(), "PAGE", abi::PAGE),
        (source::planning(), "BLOCK", abi::BLOCK),
        (source::planning(), "NONE", crate::abi::NONE),
        (source::planning(), "QUADS_PER_BLOCK", abi::QUADS_PER_BLOCK),
        (source::nudge(), "BORN", flags::BORN),
        (source::nudge(), "DIED", flags::DIED),
        (source::nudge(), "COLLIDED", flags::COLLIDED),
        (source::nudge(), "TOUCHING", flags::TOUCHING),
        (source::nudge(), "FROZEN", flags::FROZEN),
        (source::nudge(), "DOOMED", flags::DOOMED),
        (source::nudge(), "BURIED", flags::BURIED),
        (source::nudge(), "REPLAY", InstanceFrame::REPLAY),
        (source::nudge(), "EMITTERS", crate::limits::PARTS as u32),
        (source::planning(), "RIDING", PopulationState::RIDING),
        (source::planning(), "CLEARS_ELDERS", PopulationState::CLEARS_ELDERS),
        (source::planning(), "CLEARS_ALL", PopulationState::CLEARS_ALL),
        (source::governing(), "NOTIFIES", TriggerDesc::NOTIFIES),
        (source::governing(), "STOPS", TriggerDesc::STOPS),
        (source::SORT.to_owned(), "SORT_TILE", abi::SORT_TILE),
        (source::composite(255), "SQUARE", abi::SUMS_SQUARE),
        (source::cull(), "SIEVE_BLOCK", abi::SIEVE_BLOCK),
        (source::SORT.to_owned(), "DIGITS", abi::DIGITS),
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
