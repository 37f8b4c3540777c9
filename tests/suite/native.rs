//! The `.ron` format.

use motes::effect::{Stepping, Timeline, Value};
use motes::glam::{Vec2, Vec3, Vec4};
use motes::{Diagnostic, Effect, Library, LoadError, Severity};
use proptest::prelude::*;

use crate::support::*;

const V1: &str = include_str!("../formats/v1.ron");
/// The same effect, with the choices that version 1 implied written out.
const V2: &str = include_str!("../formats/v2.ron");

const V2_ADDITIONS: &str = include_str!("../formats/v2-additions.ron");

/// A library of one file, with the files that the fixtures and the built-in effects name.
fn with_assets<'a>(name: &'a str, bytes: &'a [u8]) -> [(&'a str, &'a [u8]); 6] {
    [
        (name, bytes),
        ("affector.wgsl", include_bytes!("../formats/affector.wgsl")),
        ("fragment.wgsl", include_bytes!("../formats/fragment.wgsl")),
        ("figure.gltf", include_bytes!("../../effects/figure.gltf")),
        ("points.ply", include_bytes!("../../src/conform/cases/points.ply")),
        ("swirl.fga", include_bytes!("../../src/conform/cases/swirl.fga")),
    ]
}

fn load(text: &str) -> Effect {
    load_clean(&with_assets("a.ron", text.as_bytes()))
}

fn error(text: &str) -> Diagnostic {
    match library(&[("a.ron", &lines(text))]).load(None) {
        Err(LoadError::Invalid(mut errors)) if errors.len() == 1 => errors.remove(0),
        other => panic!("{text}: {other:?}"),
    }
}

/// The text without its comments, spaces and trailing commas.
fn bare(text: &str) -> String {
    let code = text.lines().filter(|line| !line.starts_with("//"));
    code.flat_map(str::split_whitespace).collect::<String>().replace(",)", ")").replace(",]", "]")
}

#[test]
fn format_version_1_opens_whole() {
    let effect = load(V1);
    assert_eq!((&effect.name[..], effect.stepping), ("everything", Stepping::Fixed(0.02)));
    assert_eq!(effect.timeline, Some(Timeline::new(2.5, true)));
    assert_eq!(effect.templates[0].life, Value::between(1.0, 2.0));
    // No field of the fixture has its default, so writing it again must give every one back.
    assert_eq!(bare(&effect.to_ron().unwrap()), bare(V2));
}

#[test]
fn what_format_version_2_adds_opens_whole() {
    assert_eq!(bare(&load(V2_ADDITIONS).to_ron().unwrap()), bare(V2_ADDITIONS));
}

#[test]
fn a_version_1_file_gets_the_choices_that_it_implied() {
    let effect = |version, space, keys, capacity, anchor| {
        load(&format!(
            r#"(templates: [({space} name: "a", affectors: [Size(clock: Life, spline: {keys})]), ({space} name: "b")],
            emitters: [(template: "a", carries: Template(name: "b", {capacity}), fields: ["f"]), (template: "b")],
            fields: [(name: "f", force: Drag(rate: 1), {anchor})], version: {version})"#
        ))
    };
    let written_out =
        effect(2, "space: WorldAxes,", "[(0, 0), (1, 1), (2, 0)]", "capacity: 10", "anchor: World");
    assert_eq!(effect(1, "", "[(1, 0), (3, 0), (1.1, 1)]", "", ""), written_out);
    assert_eq!(load(V2), load(V1));
}

#[test]
fn the_defaults_of_format_version_1_hold() {
    on_both(&load("(version: 1, emitters: [()])"), 0.125, |run| {
        let p = run.at(4)[0];
        assert_eq!(run.at(4).len(), 5);
        assert_eq!(
            (p.velocity, p.size, p.colour, p.lifetime),
            (Vec3::Y, Vec2::ONE, Vec4::ONE, 1.0)
        );
    });
}

#[test]
fn every_built_in_effect_and_case_survives_being_written() {
    // Custom code is in separate files, which `custom.rs` tests.
    for case in motes::conform::suite().unwrap().into_iter().filter(|case| {
        !["native/custom", "native/interpreted", "native/attributes"].contains(&&*case.name)
    }) {
        let text = case.effect.to_ron().unwrap();
        assert!(load(&text) == case.effect, "{text}");
    }
}

#[test]
fn a_file_as_editors_save_it_gives_the_same_effect() {
    let expected = load(V1);
    let utf16: Vec<u8> =
        format!("\u{feff}{V1}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let spelt_out = V1
        .replace("capacity: 500", "capacity: Some(500)")
        .replace(".0,", ",")
        .replace("\n(\n", "\nEffect(\n");
    for bytes in [
        format!("\u{feff}{}", V1.replace('\n', "\r\n")).into_bytes(),
        utf16,
        spelt_out.into_bytes(),
    ] {
        assert!(load_clean(&with_assets("A.RON", &bytes)) == expected);
    }
    assert_eq!(
        load_clean(&[("fx/puff.ron", b"(version: 1, emitters: [()]) // the end")]).name,
        "puff"
    );
}

#[test]
fn a_mistake_is_one_error_with_its_line() {
    for (body, line, message) in [
        ("emitters: [(|  sped: 3)]", 3, "`sped` is not a field here; did you mean `speed`?"),
        ("templates: [(|color: (1, 1, 1))]", 3, "did you mean `colour`?"),
        ("emitters: [(|shape: Sphere(|radios: 1))]", 4, "did you mean `radius`?"),
        ("emitters: [(|shape: Spere())]", 3, "did you mean `Sphere`?"),
        ("emitters: [(|shape: Sphere,|angle: 3)]", 3, "expected `(`"),
        ("emitters: [(|life: (min: 1,|mix: 2))]", 4, "`mix` is not a field"),
        ("emitters: [(|life: (min: 1))]", 3, "do not make one value"),
        ("emitters: [(|life: (min: 1, max: 2, base: 3))]", 3, "do not make one value"),
        ("emitters: [(|life: (1, 2))]", 3, "(min: 1, max: 2)"),
        ("emitters: [(|life: (linear: [(0, 1)]))]", 3, "must name its `clock`"),
        ("emitters: [(|size: (width: 1))]", 3, "both `width` and `height`"),
        ("emitters: [(|colour: (1, 1))]", 3, "three or four"),
        ("emitters: [(|life: 1,|life: 2)]", 4, "given twice"),
        ("emitters: [(life: 1|speed: 2)]", 3, "expected a comma"),
        ("emitters: [(|colour: Hsv(0.5, 1, 1))]", 3, "`Hsv` means nothing here"),
        (
            r#"templates: [(triggers: [(when: Alive, actions: [|Apply("a")])]), (name: "b", affectors: [Named(name: "a", affector: Spin(1))])], emitters: [()]"#,
            3,
            "no affector of this template is named `a`",
        ),
        ("emitters: [(emission: Rate(|Gauss(min: 1, max: 2)))]", 3, "`Gauss` means nothing here"),
        ("emitters: [(|emission: 60)]", 3, "`Rate(60)`"),
        ("emitters: [(|shape: Point())]", 3, "takes no brackets"),
        ("emitters: [(|cell: (1.5, 2))]", 3, "whole number"),
        ("emitters: [(|position: (0, 1))]", 3, "three"),
        ("|emitters: [(emission: Burst(1e9))]", 3, "the default template"),
        ("fields: [(|force: Drag())]", 3, "`rate` is missing"),
        (
            "templates: [(name: \"spark\")], emitters: [(|template: \"sparc\")]",
            3,
            "did you mean `spark`?",
        ),
        (
            "templates: [(name: \"a\"), (name: \"b\")], emitters: [|()]",
            3,
            "must name its `template`",
        ),
        ("templates: [(name: \"a\"),|(name: \"a\")]", 3, "the same name"),
        ("templates: [(affectors: [|Drag(rate: 1)])]", 3, "`Drag` is a field, not an affector"),
        (
            "fields: [(name: \"wind\")], emitters: [(fields: [\"wind\",|\"rain\"])]",
            3,
            "no field is named `rain`",
        ),
        ("emitters: [(),|(emits: \"x\")]", 3, "is named `x`"),
        ("emitters: [(),|(speed: NaN)]", 3, "emitter 2: NaN"),
        ("templates: [|(speed: 1e30)], emitters: [|()]", 3, "template 1: 1e30"),
        (
            "emitters: [()], templates: [(renderers: [Billboard(), Trail(|nodes: 1)])]",
            3,
            "from 2 to 256",
        ),
        ("emitters: [()],|timeline: (length: 0)", 3, "from 0.01"),
        ("templates: [|()], emitters: [(emission: Rate(1e8))]", 3, "give a `capacity`"),
        (
            "templates: [|()], emitters: [(name: \"a\", emits: \"a\"), (emits: \"a\")]",
            3,
            "no bound",
        ),
        (
            "fields: [(force: Vectors(size: (1, 1, 1),|grid: (points: (2, 2, 2), vectors: [])))]",
            3,
            "8 points and 0",
        ),
    ] {
        let found = error(&format!("(version: 1,|{body},|)"));
        assert!(found.line == line && found.message.contains(message), "{body}\n{found}");
    }
}

#[test]
fn the_version_is_needed_and_a_later_one_is_refused_as_such() {
    assert!(error("(emitters: [()])").message.contains("(version: 2,"));
    let later = error("(|novelty: Of(2),|version: 3)");
    assert!(later.line == 3 && later.message.contains("needs a later motes"), "{later}");
    assert!(error("").message.contains("empty"));
}

#[test]
fn deep_nesting_is_refused() {
    let named = "Named(affector: ".repeat(50_000);
    for body in [
        format!("templates: [(affectors: [{named}"),
        format!("emitters: [(life: {}", "(width: ".repeat(50_000)),
    ] {
        assert!(error(&format!("(version: 1, {body}")).message.contains("too deeply"));
    }
}

#[test]
fn a_missing_texture_is_a_warning_with_its_line() {
    let text = "(version: 1, emitters: [()], templates: [(renderers: [|Billboard(material: (texture: \"motes:smoek\"))])])";
    let loaded = library(&[("a.ron", &lines(text))]).load(None).unwrap();
    let [warning] = &loaded.diagnostics[..] else { panic!() };
    assert_eq!((warning.severity, warning.line), (Severity::Warning, 2));
    assert!(warning.message.contains("did you mean `motes:smoke`?"));
}

#[test]
fn a_likely_mistake_gets_a_diagnostic() {
    use Severity::{Note, Warning};
    for (body, severity, message) in [
        (
            "emitters: [(|size: (clock: Life, linear: [(0, 0), (1, 1)]))]",
            Warning,
            "the affector `Size`",
        ),
        (
            "emitters: [()], templates: [(|colour: (clock: Age, linear: []))]",
            Warning,
            "the affector `Colour`",
        ),
        (
            "emitters: [(|emission: Rate(clock: Life, linear: [(0, 0), (1, 9)]))]",
            Warning,
            "System clock",
        ),
        (
            "emitters: [()], templates: [(|renderers: [Billboard(stretch: 1)])]",
            Warning,
            "facing: Motion",
        ),
        ("emitters: [()], templates: [|(affectors: [Flipbook(count: 4)])]", Note, "`sheet` of 1"),
        ("emitters: [(|emission: Burst(0.9))]", Note, "no whole particle"),
        ("emitters: [(|pause: 1)]", Note, "never pauses"),
        ("timeline: (), emitters: [(|start: 1)]", Note, "timeline's end"),
        ("emitters: [()], fields: [|()]", Note, "no emitter lists"),
    ] {
        let loaded =
            library(&[("a.ron", &lines(&format!("(version: 1, {body})")))]).load(None).unwrap();
        let [remark] = &loaded.diagnostics[..] else { panic!("{body}") };
        assert!(
            (remark.severity, remark.line) == (severity, 2) && remark.message.contains(message),
            "{remark}"
        );
    }
}

#[test]
fn a_broken_file_spoils_only_itself() {
    let files: [(&str, &[u8]); 2] =
        [("good.ron", b"(version: 1, emitters: [()])"), ("scene.ron", b"{1: 2}")];
    let library: Library = library(&files);
    assert!(
        library.effect("good").is_ok()
            && matches!(library.effect("scene"), Err(LoadError::Invalid(_)))
    );
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn damage_gives_a_message_or_an_effect_that_plays(
        at in 0..V1.len(),
        length in 0..12usize,
        patch in prop::sample::select(&["", "(", ")", "]", ",", "-", "0", "1e38", "4294967295", "é", "\"", "/*"][..]),
    ) {
        let damaged = format!("{}{patch}{}", &V1[..at], &V1[(at + length).min(V1.len())..]);
        match library(&with_assets("a.ron", damaged.as_bytes())).load(None) {
            Err(error) => prop_assert!(error.to_string().contains("a.ron:")),
            Ok(loaded) => {
                let mut reference = motes::Reference::new();
                let id = reference.add(&loaded.effect).unwrap();
                reference.spawn(id, motes::Transform::IDENTITY).unwrap();
                reference.update(0.05).unwrap();
            }
        }
    }
}

#[test]
fn a_colour_that_runs_to_255_gets_a_note() {
    for (fields, noted) in [
        ("templates: [(colour: (255, 128, 0))], emitters: [()]", true),
        ("emitters: [(colour: (min: (1, 1, 1), max: (200, 40, 40, 255)))]", true),
        (
            "templates: [(affectors: [Colour(clock: Life, linear: [(0, (255, 255, 255))])])], emitters: [()]",
            true,
        ),
        ("templates: [(colour: (40, 12, 2))], emitters: [(colour: (120.5, 30, 4))]", false),
    ] {
        let loaded =
            library(&[("a.ron", format!("(version: 2, {fields})").as_bytes())]).load(None).unwrap();
        assert_eq!(
            loaded.diagnostics.iter().any(|note| note.message.contains("divide by 255")),
            noted,
            "{fields}"
        );
    }
}

#[test]
fn only_format_1_may_name_a_colour_rgb() {
    let with = |name: &str| load(&format!("(version: 1, emitters: [(colour: {name}(1, 0.5, 0))])"));
    assert_eq!(with("rgb"), with(""));
    let refusal = error("(version: 2, emitters: [(colour: rgb(1, 0.5, 0))])");
    assert!(refusal.message.contains("`rgb` means nothing here"), "{refusal}");
}
