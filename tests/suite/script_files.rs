//! Scripts as games have them: under the other language's extension, with `$` names, lavish quotas and several schemes.

use motes::effect::Blend;
use motes::{Effect, Library};

use crate::support::*;

fn fault(name: &str) -> Effect {
    let path = format!("{}/tests/faults/scripts/{name}", env!("CARGO_MANIFEST_DIR"));
    let loaded = Library::open(path).unwrap().load(None).unwrap();
    assert_eq!(loaded.diagnostics, []);
    loaded.effect
}

#[test]
fn twenty_a_second_gives_twenty_after_a_second() {
    for name in ["universe.particle", "dollar.pu", "carriers.pu"] {
        on_both(&fault(name), 1.0 / 64.0, |run| assert_eq!(run.at(64).len(), 20, "{name}"));
    }
}

#[test]
fn a_blocks_keyword_decides_its_language() {
    let (in_ogre, in_pu) = ("quota 7|emitter Box { }", "technique { emitter Box { } }");
    let both = format!(
        "import * from none.inc|material M {{ technique {{ pass {{ }} }} }}|abstract system Base {{ {in_pu} }}
        system U :|Base {{ }}|particle_system O {{ {in_ogre} }}|SYSTEM V {{ use_alias T }}"
    );
    for name in ["a.particle", "a.pu"] {
        let alias = lines(&format!("alias T {{ {in_pu} }}"));
        let library = library(&[(name, &lines(&both)), ("b.particle", &alias), ("none.inc", b"")]);
        for (name, expected) in
            [("U", pu_system(in_pu)), ("O", ogre(in_ogre)), ("V", pu_system(in_pu))]
        {
            let loaded = library.load(Some(name)).unwrap();
            assert_eq!(loaded.diagnostics, []);
            assert_eq!(loaded.effect.templates, expected.templates);
            assert_eq!(loaded.effect.emitters, expected.emitters);
        }
    }
    let bare = lines(&format!("System Failure|{{ {in_ogre} }}"));
    assert_eq!(library(&[("a.particle", &bare)]).names(), ["System Failure"]);
}

#[test]
fn a_material_is_found_in_another_particle_script() {
    let other = lines("material M { technique { pass { scene_blend alpha_blend } } }");
    let user = lines("particle_system A { material M|emitter Point { } }");
    let mut effect = load_clean(&[("a.particle", &user), ("b.pu", &other)]);
    assert_eq!(billboard(&mut effect).material.passes[0].blend, Blend::ALPHA);
}

#[test]
fn a_name_may_start_with_a_dollar_unless_it_is_a_variable() {
    let script = "alias $inner { emitter Point $child { velocity $v|set $v 4 } }|alias Other { use_alias $inner }
        system A { set $which Other|technique { use_alias $which|emitter Point { emits emitter_particle $child } } }";
    let effect = load_clean(&[("a.pu", &lines(script))]);
    assert_eq!(effect.emitters[0].speed, Some(4.0.into()));
    assert_eq!(effect.emitters[1].emits.as_deref(), Some("$child"));

    let unset = library(&[("a.pu", &lines("system A { technique { material $m } }"))]).load(None);
    assert!(unset.unwrap_err().to_string().contains("`$m` is not set"));
}

#[test]
fn a_quota_beyond_the_limit_plays_as_an_ample_one_does() {
    let in_ogre = |quota: &str| {
        ogre(&format!(
            "quota {quota}|emit_emitter_quota {quota}|emitter Point {{ emit_emitter B }}|emitter Point {{ name B }}"
        ))
    };
    let in_pu = |quota: &str| {
        let quotas =
            ["visual_particle", "emitted_emitter", "emitted_affector", "emitted_technique"];
        let quotas = quotas.map(|kind| format!("{kind}_quota {quota}|")).concat();
        pu_system(&format!(
            "technique {{ {quotas} emitter Point {{ emits emitter_particle B }}|emitter Point B {{ }}
                emitter Point {{ emits affector_particle F }}|affector Gravity F {{ }}
                emitter Point {{ emits technique_particle T }} }}|technique T {{ emitter Point {{ }} }}"
        ))
    };
    for effect in [&in_ogre as &dyn Fn(&str) -> Effect, &in_pu] {
        // Ten carriers a second, each with ten particles a second, come nowhere near 1,000 in a second.
        let ample = Run::new(&effect("1000"), 0.125, false).at(8).len();
        assert!(ample > 10, "only carriers were born");
        for quota in ["10000", "99999999999"] {
            on_both(&effect(quota), 0.125, |run| {
                assert_eq!((run.at(8).len(), run.counts().dropped), (ample, 0));
            });
        }
    }
}

#[test]
fn a_technique_is_chosen_by_scheme_then_by_support_and_then_by_level_of_detail() {
    assert_eq!(billboard(&mut fault("scheme.particle")).material.passes[0].colour, None);

    let shader = "pass { vertex_program_ref P { } }";
    for (techniques, expected) in [
        (["scheme glow", "scheme Default", ""], 1),
        (["scheme low|lod_index 1", "scheme glow", "scheme low"], 2),
        (["lod_index 2", "lod_index 1", "lod_index 1"], 1),
        (["gpu_vendor_rule include nvidia", "gpu_device_rule exclude *X*", ""], 1),
        ([shader, "scheme glow", ""], 2),
        (["scheme glow", shader, shader], 1),
    ] {
        let technique = |nth: usize| {
            format!("technique {{ pass {{ point_size {nth} }}|{} }}|", techniques[nth])
        };
        let material = format!("material M {{ {} }}", [0, 1, 2].map(technique).concat());
        let script = lines(&format!("{material}|particle_system A {{ material M }}"));
        let mut effect = library(&[("a.particle", &script)]).effect("A").unwrap();
        let chosen = billboard(&mut effect).material.passes[0].point.size;
        assert_eq!(chosen, expected as f32, "{techniques:?}");
    }
}

#[test]
fn what_is_not_found_keeps_its_name_when_it_is_converted() {
    let script = "material Known { technique { pass { texture_unit { texture lost.png } } } }
        system A { technique { material Lost/Fire|renderer Billboard { }|emitter Vertex { mesh_name lost.mesh } }
            technique { material Known|renderer Billboard { } } }";
    let library = library(&[("a.pu", &lines(script))]);
    let text = library.effect("A").unwrap().to_ron().unwrap();
    assert!(["\"Lost/Fire\"", "\"lost.png\"", "\"lost.mesh\""].iter().all(|n| text.contains(n)));
    let mut converted = library.load_ron("a.ron", &text).unwrap().effect;
    assert_eq!(billboard(&mut converted).material.name, "Lost/Fire");
}

#[test]
fn a_flood_of_parts_is_refused_at_the_first_that_is_too_many() {
    for (open, part, most) in [
        ("", "emitter Point E { emits emitter_particle E }", 64),
        ("", "affector Gravity { }", 64),
        ("", "observer OnTime { }", 32),
        ("observer OnTime {", "handler DoPlacementParticle { force_emitter E }", 64),
    ] {
        let (parts, close) =
            (format!("{part}|").repeat(5000), if open.is_empty() { "" } else { "}" });
        let script = lines(&format!("system A {{ technique {{ {open}|{parts} {close} }} }}"));
        let message = library(&[("a.pu", &script)]).load(None).unwrap_err().to_string();
        let (place, limit) = (format!("a.pu:{}:", most + 2), format!("the limit is {most}"));
        assert!(message.contains(&place) && message.contains(&limit), "{message}");
    }
}
