//! The gallery, and the examples in the manual.

use std::collections::BTreeSet;
use std::path::Path;

use motes::{Camera, Library, Reference, Transform, glam::Vec3};

use crate::support::*;

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

#[test]
fn every_file_of_the_gallery_is_built_in_and_loads_without_a_diagnostic() {
    let (on_disk, built_in) =
        (Library::open(repository().join("effects")).unwrap(), Library::builtin());
    let [mut files, mut names] = [on_disk.names(), built_in.names()];
    files.sort_unstable();
    names.sort_unstable();
    assert!(files == names && names.len() >= 12, "{names:?}");
    assert!(built_in.check().all(|file| file.diagnostics.is_empty()));
}

#[test]
fn the_galaxy_holds_a_million_stars_at_default_limits() {
    let mut particles = engine();
    let galaxy = particles.add(&Library::builtin().effect("galaxy").unwrap()).unwrap();
    particles.spawn(galaxy, Transform::IDENTITY).unwrap();
    advance(&mut particles, 1.0 / 30.0);
    assert_eq!((counts(&particles).live, counts(&particles).dropped), (1_000_000, 0));
}

#[test]
fn every_example_in_the_manual_loads_and_shows_particles() {
    let mut examples = 0;
    let others = ["README.md", "integrations/bevy/README.md", "integrations/bevy/hanabi.md"];
    let pages = repository().join("docs").read_dir().unwrap().map(|page| page.unwrap().path());
    for page in
        pages.filter(|page| page.is_file()).chain(others.map(|page| repository().join(page)))
    {
        let text = std::fs::read_to_string(&page).unwrap();
        for block in text.split("```ron\n").skip(1) {
            let example = block.split("```").next().unwrap();
            println!("{}:\n{example}", page.display());
            let mut reference = Reference::new();
            let id = reference.add(&load_clean(&[("example.ron", example.as_bytes())])).unwrap();
            reference.spawn(id, Transform::IDENTITY).unwrap();
            (0..2).for_each(|_| reference.update(0.25).unwrap());
            assert_ne!(reference.quads(&Camera::look_at(Vec3::Z, Vec3::ZERO, [1, 1])).unwrap(), []);
            examples += 1;
        }
    }
    assert!(examples >= 8);
}

#[test]
fn the_reference_names_every_field_and_choice_of_the_format() {
    let read = |path: &str| std::fs::read_to_string(repository().join(path)).unwrap();
    // The words inside the given quotes if `within`, and otherwise those outside them.
    let words = |text: String, quote: char, within: bool| -> BTreeSet<String> {
        let parts = text.split(quote).skip(within.into()).step_by(2);
        let words = parts.flat_map(|part| part.split(|c: char| !c.is_alphabetic() && c != '_'));
        words.map(str::to_owned).collect()
    };
    let documented = words(
        [
            "effects",
            "triggers",
            "renderers",
            "materials",
            "modifiers",
            "script-options",
            "expressions",
            "surfaces",
        ]
        .map(|page| read(&format!("docs/{page}.md")))
        .concat(),
        '`',
        true,
    );
    let used = |name: &str| {
        words(
            read(&format!("tests/formats/{name}.ron")).split_once('\n').unwrap().1.into(),
            '"',
            false,
        )
    };
    let used = &used("v2") | &used("v2-additions");
    assert!(used.len() > 200);
    assert_eq!(used.difference(&documented).collect::<Vec<_>>(), [""; 0]);
}
