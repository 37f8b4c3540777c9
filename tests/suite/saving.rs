//! Saving an edited effect into its author's text.

use motes::effect::{Affector, Emitter, Sorting, Space};
use motes::glam::vec4;
use motes::{Effect, Library};

use crate::support::*;

const TEXT: &str = r#"// Sparks.
#![enable(implicit_some)]
(
    version: 2,
    emitters: [(angle:20 /* half /* of */ it */, template: "a")],
    templates: [
        // The first, with a ) and a ".
        (
            size: 0.50, // Metres.
            name: "a",
            speed: 1,
            colour: (1, 0.5, 0),
            affectors: [Size(2), Spin(expr: r"age // not a comment"),],
        ),

        /* The second. */
        (name: "b", life: 3),
    ],
)
// The end.
"#;

fn read(text: &str) -> Effect {
    motes::ron_options().from_str(text).unwrap()
}

fn edited(text: &str, edit: impl Fn(&mut Effect)) -> String {
    let mut effect = read(text);
    edit(&mut effect);
    let saved = effect.update_ron(text).unwrap();
    assert_eq!(read(&saved), effect, "{saved}");
    saved
}

#[test]
fn an_edit_changes_only_its_own_words() {
    let check = |edit: fn(&mut Effect), from: &str, to: &str| {
        assert_eq!(edited(TEXT, edit), TEXT.replace(from, to))
    };
    check(|_| {}, "", "");
    check(|effect| effect.templates[0].size = 0.25.into(), "0.50", "0.25");
    check(|effect| effect.templates[0].speed = 4.0.into(), "speed: 1", "speed: 4");
    check(|effect| effect.emitters[0].angle = 30.0.into(), "angle:20", "angle:30");
    check(
        |effect| effect.templates[0].colour = vec4(1.0, 1.0, 0.0, 1.0).into(),
        "0.5, 0)",
        "1, 0)",
    );
    check(
        |effect| effect.templates[0].colour = vec4(1.0, 0.5, 0.0, 0.5).into(),
        "0.5, 0)",
        "0.5, 0, 0.5)",
    );
    check(|effect| effect.templates[1].life = 1.0.into(), ", life: 3", "");
    check(|effect| effect.templates[1].size = 2.0.into(), "life: 3", "life: 3, size: 2");
    check(|effect| effect.templates[1].name = "c".into(), r#""b""#, r#""c""#);
    check(
        |effect| effect.templates[0].life = 2.0.into(),
        "\"a\",\n",
        "\"a\",\n            life: 2,\n",
    );
    check(
        |effect| effect.templates[0].affectors.insert(0, Affector::LimitSpeed(3.0.into())),
        "[Size",
        "[LimitSpeed(3), Size",
    );
    check(|effect| effect.emitters.push(Emitter::default()), r#""a")]"#, r#""a"), ()]"#);
}

#[test]
fn a_comment_goes_where_its_part_goes() {
    let swapped = edited(TEXT, |effect| {
        effect.templates.swap(0, 1);
        effect.templates[0].life = 5.0.into();
    });
    let places = ["The second", "life: 5", "The first", "Metres", "The end"]
        .map(|words| swapped.find(words).unwrap());
    assert!(places.is_sorted(), "{swapped}");
    let removed = edited(TEXT, |effect| drop(effect.templates.remove(0)));
    assert!(
        !removed.contains("The first")
            && removed.contains("/* The second. */\n        (name: \"b\""),
        "{removed}"
    );

    let inline = "(version: 2, templates: [(life: 2), (life: 3) // Last.\n])";
    assert_eq!(
        edited(inline, |effect| effect.templates.swap(0, 1)),
        "(version: 2, templates: [(life: 3), // Last.\n(life: 2)\n])"
    );
}

#[test]
fn an_old_file_keeps_its_format_until_an_edit_needs_the_new_one() {
    let text =
        "// Old.\n(version: 1, templates: [(life: 2, renderers: [Billboard()])], emitters: [()])";
    assert_eq!(
        edited(text, |effect| effect.templates[0].life = 3.0.into()),
        text.replace("life: 2", "life: 3")
    );
    let upgraded = edited(text, |effect| {
        effect.templates[0].space = Space::World;
        billboard(effect).sorting = Sorting::Auto;
    });
    assert_eq!(upgraded, text.replace("version: 1", "version: 2"));
}

#[test]
fn every_gallery_effect_and_fixture_takes_a_one_number_edit_in_one_line() {
    let gallery = Library::builtin();
    let texts = gallery.names().into_iter().map(|name| gallery.text_of(name).unwrap());
    for text in texts.chain([include_str!("../formats/v1.ron"), include_str!("../formats/v2.ron")])
    {
        assert_eq!(edited(text, |_| {}), text);
        let saved = edited(text, |effect| *effect.emitters[0].emission.amount_mut() = 123.0.into());
        let changed = saved.lines().filter(|line| text.lines().all(|old| old != *line));
        assert_eq!(changed.count(), 1, "{saved}");
    }
}
