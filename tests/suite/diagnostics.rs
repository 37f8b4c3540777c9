//! Bad scripts get a message with a line and a cause, and the other systems in the file still load.

use motes::{LoadError, Reference, Severity, Transform};
use proptest::prelude::*;

use crate::support::*;

const GOOD: &str = "{|quota 5|emitter Point { }|}|";

#[test]
fn a_broken_system_has_one_error_and_its_neighbours_play() {
    // Each is the body of a system whose header is on line 5.
    for (body, line, cause) in [
        ("{|quota many|}", 6, "`many` is not a number"),
        ("{|particle_width 1,5|}", 6, "comma in `1,5` is ambiguous"),
        ("{|quota 1,000|}", 6, "comma in `1,000` is ambiguous"),
        ("{|common_direction 0,5 1|}", 6, "comma in `0,5` is ambiguous"),
        ("{|emitter Point { colour 0,5 0,5 1 }|}", 6, "comma in `0,5` is ambiguous"),
        ("{|common_direction 0 1|}", 6, "expected 3 number(s), but found 2"),
        ("{|particle_width 1.2.3|}", 6, "not a number"),
        ("{|particle_width nan|}", 6, "not a finite number"),
        ("{|particle_width -INF|}", 6, "not a finite number"),
        ("{|particle_width 1e39|}", 6, "too large"),
        ("{|quota -1|}", 6, "not from 0"),
        ("{|sorted maybe|}", 6, "`maybe` is not one of"),
        ("{|billboard_type orientated_self|}", 6, "did you mean `oriented_self`?"),
        ("{|set $speed 1|particle_width $sped|}", 7, "did you mean `$speed`?"),
        ("{|set $a $a|particle_width $a|}", 6, "names itself"),
        (": B { }", 5, "inherits from itself"),
        ("{|material \"Fire|}", 6, "quote is never closed"),
        ("{|emitter Point|{|angle 3", 6, "`emitter` block is never closed"),
        (
            "{|emitter Point {|angle 3|affector Scaler { }|}",
            8,
            "`affector` cannot be directly inside",
        ),
        ("{|emitter Point|angle 3|}|quota 4|}", 6, "no `{` follows"),
        ("|quota 4|emitter Point { }|}", 5, "no `{` follows"),
        ("{|emitter Point { } }|affector Scaler { }|}", 7, "outside any block"),
        ("{|emitter Point { } }|quota 4|}", 7, "outside any block"),
        ("{|quota 4 /* more|}", 6, "comment is never closed"),
    ] {
        let script =
            format!("particle_system A {GOOD}particle_system B {body}|particle_system C {GOOD}");
        let library = library(&[("a.particle", &lines(&script))]);
        let Err(LoadError::Invalid(errors)) = library.load(Some("B")) else { panic!("{body}") };
        assert_eq!(errors.len(), 1, "{body}: {errors:?}");
        assert!(
            errors[0].line == line && errors[0].message.contains(cause),
            "{body}: {}",
            errors[0]
        );
        let checked = library.check().next().unwrap();
        let playable: Vec<_> =
            checked.systems.iter().map(|(name, e)| (&name[..], e.is_some())).collect();
        assert_eq!(playable, [("A", true), ("B", false), ("C", true)], "{body}");
    }
}

#[test]
fn a_broken_header_spoils_neither_neighbour() {
    for header in ["// particle_system B|", "particle_system \"B|", "particle_system|"] {
        let script = format!("particle_system A {GOOD}{header}{GOOD}particle_system C {GOOD}");
        let library = library(&[("a.particle", &lines(&script))]);
        assert!(library.effect("A").is_ok() && library.effect("C").is_ok(), "{header}");
        assert!(
            library.check().next().unwrap().diagnostics.iter().any(|d| (5..=6).contains(&d.line))
        );
    }
}

#[test]
fn an_open_system_hides_no_old_style_neighbour() {
    let library = library(&[("a.particle", &lines(&format!("A|{{|  quota 3|B|{GOOD}C|{GOOD}")))]);
    assert_eq!(library.names(), ["A", "B", "C"]);
    assert_eq!(library.effect("A").unwrap().templates[0].capacity, Some(3));
}

#[test]
fn a_message_shows_its_place_its_line_and_a_suggestion() {
    let script = "particle_system A\r\n{\r\n  emitter Point { /* é */ velocty 3 }\r\n}";
    let loaded = library(&[("fx/a.particle", script.as_bytes())]).load(None).unwrap();
    let expected = "\
warning: unknown attribute `velocty` in `emitter Point` is ignored; did you mean `velocity`?
  --> fx/a.particle:3:27
  |
3 |   emitter Point { /* é */ velocty 3 }
  |                           ^^^^^^^";
    assert_eq!(loaded.diagnostics[0].to_string(), expected);
}

#[test]
fn a_script_cannot_write_to_the_terminal() {
    let loaded =
        library(&[("a.particle", b"A\n{\nmaterial \"\x1b[2J\" // \x07\n}")]).load(None).unwrap();
    assert!(!loaded.diagnostics.is_empty());
    assert!(loaded.diagnostics.iter().all(|d| !d.to_string().contains(['\x1b', '\x07'])));
}

#[test]
fn what_a_pu_script_gets_wrong_is_named() {
    let script =
        "system A {|technique {|extern PhysXActor { physx_shape Box { } }|emitter Slave { }|emitter Point { duration 0 }
                  affector Colur { }|renderer Billboard { billboard_type flat }|} }";
    let loaded = library(&[("a.pu", &lines(script))]).load(None).unwrap();
    let expected = [
        "PhysXActor extern needs a physics engine",
        "no `master_technique_name`",
        "duration of 0",
        "`Colour`?",
        "`flat`",
    ];
    assert_eq!(loaded.diagnostics.len(), expected.len());
    for (found, mention) in loaded.diagnostics.iter().zip(expected) {
        assert!(found.severity == Severity::Warning && found.message.contains(mention), "{found}");
    }
}

#[test]
fn an_emitter_that_emits_an_unknown_name_is_silent() {
    let script =
        "A|{ emitter Point { emit_emitter sparkz }|emitter Point { name sparks|emission_rate 0 } }";
    let loaded = library(&[("a.particle", &lines(script))]).load(None).unwrap();
    assert!(loaded.diagnostics[0].message.contains("did you mean `sparks`?"));
    assert_eq!(Run::new(&loaded.effect, 0.1, false).at(10), []);
}

const SAMPLES: [(&str, &[u8]); 4] = [
    ("a.particle", include_bytes!("../../src/conform/cases/suite.particle")),
    ("a.pu", include_bytes!("../../src/conform/cases/suite.pu")),
    ("a.particle", include_bytes!("../ogre/script-inheritance.particle")),
    ("a.material", include_bytes!("../../effects/builtin.material")),
];

const FRAGMENTS: [&[u8]; 20] = [
    b"{",
    b"}",
    b"\"",
    b":",
    b"\n",
    b"/*",
    b"//",
    b"$",
    b",",
    b"-",
    b"\xff",
    b"\xe2\x82",
    b"e9",
    b" 0 ",
    b" nan ",
    b" * ",
    b"\nset $blend $blend\n",
    b"\nimport * from a.particle\n",
    b" : Spray ",
    b"\nabstract ",
];

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn no_mutation_or_truncation_panics(
        sample in 0..SAMPLES.len(),
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..12usize, 0..=FRAGMENTS.len()), 1..12),
        kept in 0.0..2.0f64,
    ) {
        let (path, mut script) = (SAMPLES[sample].0, SAMPLES[sample].1.to_vec());
        for (place, removed, splinter) in edits {
            let at = place.index(script.len());
            let inserted = FRAGMENTS.get(splinter).copied().unwrap_or_default();
            script.splice(at..(at + removed).min(script.len()), inserted.iter().copied());
        }
        script.truncate((script.len() as f64 * kept) as usize);

        let user = b"User\n{\nmaterial PU/Nucleus\nemitter Point { }\n}";
        for checked in library(&[(path, &script), ("user.particle", user)]).check() {
            let has_error = checked.diagnostics.iter().any(|d| d.severity == Severity::Error);
            prop_assert!(checked.diagnostics.iter().all(|d| d.line > 0 && d.to_string().contains(&d.message)));
            for (_, effect) in checked.systems {
                // A system that loads must play, and one that does not must have a diagnostic.
                let Some(mut effect) = effect else { prop_assert!(has_error); continue };
                effect.templates.iter_mut().for_each(|template| template.capacity = Some(200));
                let mut reference = Reference::new();
                let id = reference.add(&effect).unwrap();
                reference.spawn(id, Transform::IDENTITY).unwrap();
                reference.update(0.05).unwrap();
            }
        }
    }
}
