//! Irregularly typed or saved scripts give the same effect as a clean one.

use motes::Effect;

use crate::support::*;

const CLEAN: &str = "particle_system Fire
{
    quota 50
    accurate_facing true
    emitter Point
    {
        direction 0 1 0
        velocity 2.5
        colour 1 0.5 0 1
    }
    affector ColourFader
    {
        red -0.25
    }
}
";

fn standard() -> Effect {
    load_clean(&[("a.particle", CLEAN.as_bytes())])
}

fn changed(from: &str, to: &str) -> Vec<u8> {
    assert!(CLEAN.contains(from), "{from}");
    CLEAN.replace(from, to).into_bytes()
}

#[test]
fn irregular_forms_give_the_same_effect_without_a_diagnostic() {
    let utf16 = "\u{feff}".encode_utf16().chain(CLEAN.encode_utf16()).flat_map(u16::to_le_bytes);
    for script in [
        [b"\xef\xbb\xbf", CLEAN.as_bytes()].concat(),
        utf16.collect(),
        [b"// caf\xe9\n/* \xbb\xf0\xd1\xe6 \x81{ \x81\\ */", CLEAN.as_bytes(), b"\x1a"].concat(),
        changed("\n", "\r\n"),
        changed("\n", "\r"),
        changed("\n", " \t\n\n"),
        changed("    ", "\u{a0}"),
        changed("\n", "// why\n"),
        changed(" 0 1 0", " 0/* x */1 0/* a\nb */"),
        CLEAN.to_uppercase().replace("FIRE", "Fire").into_bytes(),
        changed("olour", "olor"),
        changed("0 1 0", "0 /* a\nb */ 1 0"),
        changed("}", "};"),
        changed("true", "ON"),
        changed("2.5", "+25e-001"),
        changed("2.5", "2.5f;"),
        changed("-0.25", "-.25F"),
        changed("50", "50.0"),
        changed("50", "0x32"),
        changed("0 1 0", "0,1,0"),
        changed("0 1 0", "0, 1, 0,"),
        changed("0 1 0", "0 , 1 , 0"),
        changed("0 1 0", "\"0 1 0\""),
        changed("1 0.5 0 1", "1.0f,0.5f, 0"),
        changed("\n    {\n        ", "{"),
        changed("\n    }\n", "}"),
        changed("Fire", "\"Fire\""),
        changed("particle_system Fire", "Fire"),
        changed("quota 50", "quota 7\nquota 50\nquota 0"),
        changed("accurate_facing true", "accurate_facing true\nrenderer billboard"),
    ] {
        let text = String::from_utf8_lossy(&script);
        assert_eq!(load_clean(&[("a.particle", &script)]), standard(), "{text}");
    }
}

#[test]
fn what_is_ignored_gives_the_same_effect_and_one_warning() {
    for (script, line, mention) in [
        (CLEAN.trim_end().trim_end_matches('}').into(), 1, "lacks its last `}`"),
        (format!("{CLEAN}}}").into_bytes(), 16, "closes nothing"),
        (format!("some notes\n{CLEAN}").into_bytes(), 1, "`some`"),
        (changed("    affector", "    and then\n    affector"), 11, "`and`"),
        (changed("quota 50", "quota 50\nparticle_width"), 4, "no value"),
        (changed("quota 50", "quota 50\n# quota 9"), 4, "`#`"),
        (changed("quota 50", "quota 50\n; quota 9"), 4, "`;`"),
        (changed("quota 50", "quota 50\nsound Bang { volume 3 }"), 4, "block `sound`"),
        (changed("quota 50", "quota 50\naffector Magnet { pull 3 }"), 4, "`Magnet`"),
        (changed("quota 50", "quota 50\n// emitter Box\n{ angle 3 }"), 3, "no header"),
        (changed("    affector", "// emitter Box\n{ angle 3 }\naffector"), 12, "no header"),
        (changed("quota 50", "quota 50.7"), 3, "rounded down"),
        (changed("quota 50", "quota 050"), 3, "octal"),
        (changed("2.5", "2.5 1 1"), 8, "too much"),
        (changed("2.5", "2.5mps"), 8, "read as 2.5"),
        (changed("0.5 0 1", "0.5 0 # orange"), 9, "too much"),
        (changed("direction", "up 1 0 0\ndirection"), 7, "resets"),
        (changed("Fire", "Fire and Smoke"), 1, "needs quotes"),
        (changed("Fire", "Fire : Nothing"), 1, "base `Nothing`"),
        (format!("import * from gone.particle\n{CLEAN}").into_bytes(), 1, "`gone.particle`"),
    ] {
        let loaded = library(&[("a.particle", &script)]).load(None).unwrap();
        assert_eq!(loaded.effect, standard(), "{mention}");
        let [warning] = &loaded.diagnostics[..] else {
            panic!("{mention}: {:?}", loaded.diagnostics)
        };
        assert!(warning.line == line && warning.message.contains(mention), "{warning}");
    }
}

#[test]
fn names_may_be_whole_lines_or_quoted() {
    let script = b"Old Style: Fire\n{\n}\nparticle_system \"a \\\"b\\\": c\" {}\nmaterial M {}\nparticle_system D/*\n{}\nAbstract Art\n{}";
    assert_eq!(
        library(&[("a.particle", script)]).names(),
        ["Old Style: Fire", "a \"b\": c", "D/*", "Abstract Art"]
    );
}

#[track_caller]
fn expect_flattened(files: &[(&str, &str)], flat: &str) {
    let files: Vec<_> = files.iter().map(|(path, text)| (*path, lines(text))).collect();
    let files: Vec<_> = files.iter().map(|(path, bytes)| (*path, &bytes[..])).collect();
    assert_eq!(library(&files).effect("A").unwrap(), ogre(flat));
}

#[test]
fn later_bases_win_and_bases_may_come_later() {
    let script = "particle_system A:B C { particle_height 3 }
        abstract particle_system B { quota 1|particle_width 1|particle_height 1|emitter Point { velocity 1|angle 1 } }
        abstract particle_system C { quota 2|particle_height 2|emitter Point { angle 2 } }";
    let flat = "quota 2|particle_width 1|particle_height 3|emitter Point { velocity 1|angle 2 }";
    expect_flattened(&[("a.particle", script)], flat);
}

#[test]
fn a_base_is_the_last_of_its_kind_in_the_file_that_names_it() {
    let importer = "import Middle from b.inc|particle_system Root { quota 1 }
        particle_system B { particle_width 7 }|particle_system B { particle_width 8 }|material B { }
        particle_system A :|Middle B { emitter Point { position $v, $v, 0 }|set $v 2 }";
    let imported = "particle_system Root { quota 2 }|particle_system Middle : Root { }";
    let flat = "quota 2|particle_width 8|emitter Point { position 2 2 0 }";
    expect_flattened(&[("a.particle", importer), ("b.inc", imported)], flat);
}

#[test]
fn emitters_and_affectors_pair_up_by_position() {
    let script = "particle_system B { emitter Box { width 2|velocity 4 }|affector Scaler { rate 1 }|affector LinearForce { } }
        particle_system A : B { affector Rotator { }|emitter Point { }|emitter Ring { } }";
    let flat = "emitter Point { velocity 4 }|emitter Ring { }|affector Rotator { }|affector LinearForce { }";
    expect_flattened(&[("a.particle", script)], flat);
}

#[test]
fn variables_are_looked_up_from_the_inside_out() {
    let script = "set $a 1|set $a 9|set $b 9|set $way \"0 $a 0\"
        abstract particle_system B { set $c 9|particle_width $c }
        particle_system A : B { emitter Point { velocity $a|angle $b|time_to_live $c|direction $way|set $c 4 }
                                set $b 8|set $b 2|set $c 3 }";
    let flat =
        "particle_width 3|emitter Point { velocity 1|angle 2|time_to_live 4|direction 0 1 0 }";
    expect_flattened(&[("a.particle", script)], flat);
}

#[test]
fn imports_bring_bases_and_variables_even_in_a_cycle() {
    let files = [
        (
            "a.particle",
            "import A from \"lib/BASE.inc\"|import Unused from other.inc|particle_system A : A Hidden { particle_width $w }",
        ),
        (
            "lib/base.inc",
            "import * from a.particle|set $w 7|particle_system A : Root { quota 3 }|Root|{ emitter Point { } }",
        ),
        ("other.inc", "particle_system Hidden { quota 99 }"),
    ];
    expect_flattened(&files, "quota 3|particle_width 7|emitter Point { }");
}
