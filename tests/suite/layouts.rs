//! Finding a script's files in the folders of a game, and through its `resources.cfg`.

use std::io::{Cursor, Write};
use std::path::Path;
use std::process::Command;

use motes::{Library, LoadOptions, Loaded};
use tempfile::TempDir;

use crate::support::*;

const SYSTEM: &[u8] = b"particle_system A { material Fire\nemitter Point { } }";
const MATERIAL: &[u8] = b"material Fire { technique { pass { texture_unit { texture t.png } } } }";
const RIGHT: [u8; 4] = [255, 132, 0, 255];

/// A temporary folder with these files in `a/b/c/d`, which is deep enough that no search leaves it.
fn game(files: &[(&str, &[u8])]) -> (TempDir, std::path::PathBuf) {
    let temporary = tempfile::tempdir().unwrap();
    let root = temporary.path().join("a/b/c/d");
    for (path, bytes) in files {
        std::fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
        std::fs::write(root.join(path), bytes).unwrap();
    }
    (temporary, root)
}

fn load(script: &Path, given: Option<&Path>) -> Loaded {
    let mut options = LoadOptions::default();
    options.resources.extend(given.map(Path::to_owned));
    Library::open_with(script, &options).unwrap().load(None).unwrap()
}

#[track_caller]
fn assert_found(Loaded { mut effect, diagnostics, .. }: Loaded) {
    assert_eq!(diagnostics, []);
    let texture = &billboard(&mut effect).material.passes[0].layers[0].frames[0];
    assert_eq!(texture.image.as_ref().unwrap().rgba(), RIGHT);
}

fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = zip::write::SimpleFileOptions::default();
    for (name, bytes) in files {
        zip.start_file(*name, options.compression_method(zip::CompressionMethod::Deflated))
            .unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn the_usual_layouts_need_no_help() {
    for [script, material, texture] in [
        ["materials/particles", "materials/scripts", "materials/textures"],
        ["media/particle/v2/fire", "media/Materials/scripts", "media/textures/fx"],
        ["data/fx", "data/scripts", "data/texture"],
    ] {
        let script = format!("{script}/a.particle");
        let (_temporary, root) = game(&[
            (&script, SYSTEM),
            (&format!("{material}/a.material"), MATERIAL),
            (&format!("{texture}/t.png"), &png(1, &[RIGHT])),
        ]);
        assert_found(load(&root.join(&script), None));
        assert_found(load(root.join(&script).parent().unwrap(), None));
    }
}

#[test]
fn a_material_that_is_out_of_reach_gets_a_hint() {
    let (_temporary, root) = game(&[("fx/a.particle", SYSTEM), ("art/a.material", MATERIAL)]);
    let message = &load(&root.join("fx/a.particle"), None).diagnostics[0].message;
    assert!(message.contains("`Fire`") && message.contains("--resources"), "{message}");
}

#[test]
fn resources_cfg_is_read_wherever_a_game_keeps_it() {
    for (place, text) in [
        ("resources.cfg", "[General]|FileSystem=./art/looks # materials|FileSystem=art/pictures/"),
        (
            "bin/Release/resources_d.cfg",
            "\u{feff}FileSystem = ..\\..\\ART\\Looks\r|FileSystem=../../art/pictures",
        ),
        (
            "config/Resources.cfg",
            "#FileSystem=old|Zip=gone.zip|FileSystem=/gone|FileSystem:art/looks|FileSystem\tart/pictures",
        ),
        ("resources.cfg", "FileSystem=art"),
    ] {
        let (_temporary, root) = game(&[
            (place, &lines(text)),
            ("data/fx/a.particle", SYSTEM),
            ("art/looks/a.material", MATERIAL),
            ("art/pictures/t.png", &png(1, &[RIGHT])),
            ("old/t.png", &png(1, &[[1; 4]])),
        ]);
        assert_found(load(&root.join("data/fx/a.particle"), None));
    }
}

#[test]
fn a_listed_folder_wins_over_an_unlisted_one_but_not_over_one_that_is_given() {
    let (right, wrong) = (png(1, &[RIGHT]), png(1, &[[1; 4]]));
    let script = [("fx/a.particle", SYSTEM), ("fx/a.material", MATERIAL)];
    let listed = [
        ("resources.cfg", &b"FileSystem=textures/new"[..]),
        ("textures/backup/t.png", &wrong),
        ("textures/new/t.png", &right),
    ];
    let (_temporary, root) = game(&[&script[..], &listed].concat());
    assert_found(load(&root.join("fx/a.particle"), None));

    let given =
        [("resources.cfg", &b"FileSystem=art"[..]), ("art/t.png", &wrong), ("mod/t.png", &right)];
    let (_temporary, root) = game(&[&script[..], &given].concat());
    assert_found(load(&root.join("fx/a.particle"), Some(&root.join("mod"))));
}

#[test]
fn archives_are_read_and_a_converted_effect_still_finds_its_files_in_them() {
    let (right, wrong) = (png(1, &[RIGHT]), png(1, &[[1; 4]]));
    let pack = zip(&[("../t.png", &wrong), ("a.material", MATERIAL), ("in/side/T.png", &right)]);
    let (_temporary, root) = game(&[
        ("fx/a.particle", SYSTEM),
        ("packs/fx.zip", &pack),
        ("packs/broken.zip", &pack[..60]),
        ("packs/list.cfg", b"Zip=broken.zip\nZip=fx.zip"),
    ]);
    for given in ["packs/fx.zip", "packs/list.cfg"] {
        assert_found(load(&root.join("fx/a.particle"), Some(&root.join(given))));
    }
    let convert = "convert fx/a.particle --resources packs/list.cfg -o a.ron".split(' ');
    let done = Command::new(env!("CARGO_BIN_EXE_motes")).args(convert).current_dir(&root).output();
    assert!(done.unwrap().status.success());
    assert_found(load(&root.join("a.ron"), None));
}
