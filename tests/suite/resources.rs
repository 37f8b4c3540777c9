//! Finding scripts, materials and textures, and decoding images.

use std::path::Path;

use image::ImageFormat;
use motes::{Effect, Library, LoadOptions, effect::Image};

use crate::support::*;

const SYSTEM: &[u8] = b"particle_system A { material Fire\nemitter Point { } }";
const ORANGE: [u8; 4] = [255, 132, 0, 255];

fn material(texture: &str) -> Vec<u8> {
    format!("material Fire {{ technique {{ pass {{ texture_unit {{ texture {texture} }} }} }} }}")
        .into_bytes()
}

fn texture(effect: &Effect) -> &Image {
    let texture =
        &effect.templates[0].renderers[0].material().unwrap().passes[0].layers[0].frames[0];
    texture.image.as_ref().unwrap()
}

fn write(root: &Path, files: &[(&str, &[u8])]) {
    for (path, bytes) in files {
        std::fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
        std::fs::write(root.join(path), bytes).unwrap();
    }
}

/// A DDS file of 4 by 4 pixels. `format` is the pixel format's flags, code, bits and four masks.
fn dds(format: [u32; 7], data: &[u8]) -> Vec<u8> {
    let header =
        [&[124, 0x1007, 4, 4][..], &[0; 14], &[32], &format, &[0x1000, 0, 0, 0, 0]].concat();
    [&b"DDS "[..], &header.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>(), data]
        .concat()
}

#[test]
fn every_image_format_decodes() {
    let code = |code: &[u8; 4]| [4, u32::from_le_bytes(*code), 0, 0, 0, 0, 0];
    // In 5:6:5, with every pixel taking the first of its two colours.
    let block = [0x20, 0xfc, 0, 0, 0, 0, 0, 0];
    let encoded = |format| encode(format, 4, &[ORANGE; 16]);
    for (name, bytes, alpha) in [
        ("t.png", encoded(ImageFormat::Png), 255),
        ("t.tga", encoded(ImageFormat::Tga), 255),
        ("t.bmp", encoded(ImageFormat::Bmp), 255),
        ("t.jpeg", encoded(ImageFormat::Jpeg), 255),
        ("png-inside.jpg", encoded(ImageFormat::Png), 255),
        ("dxt1.dds", dds(code(b"DXT1"), &block), 255),
        ("dxt3.dds", dds(code(b"DXT3"), &[[0x88; 8], block].concat()), 0x88),
        ("dxt5.dds", dds(code(b"DXT5"), &[[77, 0, 0, 0, 0, 0, 0, 0], block].concat()), 77),
        (
            "bgra.dds",
            dds([0x41, 0, 32, 0xff_0000, 0xff00, 0xff, 0xff00_0000], &[0, 132, 255, 9].repeat(16)),
            9,
        ),
        ("bgr.dds", dds([0x40, 0, 24, 0xff_0000, 0xff00, 0xff, 0], &[0, 132, 255].repeat(16)), 255),
    ] {
        let effect =
            load_clean(&[("a.particle", SYSTEM), ("a.material", &material(name)), (name, &bytes)]);
        let image = texture(&effect);
        assert_eq!(image.size(), [4, 4], "{name}");
        let near =
            |pixel: &[u8]| pixel.iter().zip([255, 132, 0, alpha]).all(|(a, b)| a.abs_diff(b) <= 2);
        assert!(image.rgba().chunks(4).all(near), "{name}: {:?}", image.rgba());
    }
}

#[test]
fn names_are_found_whatever_their_case_folders_and_spaces() {
    let (right, wrong) = (png(1, &[ORANGE]), png(1, &[[0; 4]]));
    let files = [("x/flare.png", &wrong), ("Art/FX/Flare.PNG", &right), ("my flare.png", &right)];
    for name in ["fx\\flare.png", "Flare.PNG", "my flare.png 2d", "\"MY FLARE.png\""] {
        let material = String::from_utf8(material(name)).unwrap().replace("Fire", "FIRE");
        let mut all = vec![("a.particle", SYSTEM), ("A.MATERIAL", material.as_bytes())];
        all.extend(files.map(|(path, bytes)| (path, &bytes[..])));
        assert_eq!(texture(&load_clean(&all)).rgba(), ORANGE, "{name}");
    }
}

#[test]
fn what_is_missing_or_unreadable_becomes_a_soft_disc_with_a_warning() {
    let (flare, broken) = (png(1, &[ORANGE]), &png(1, &[ORANGE])[..40]);
    for (materials, mention) in [
        (
            b"material Fires { }".to_vec(),
            "cannot find the material `Fire`, so a soft disc is drawn; did you mean `Fires`?",
        ),
        (material("flair.png"), "cannot find the image `flair.png`; did you mean `flare.png`?"),
        (material("broken.png"), "cannot use the image broken.png"),
    ] {
        let files = [
            ("a.particle", SYSTEM),
            ("a.material", &materials),
            ("flare.png", &flare),
            ("broken.png", broken),
        ];
        let loaded = library(&files).load(None).unwrap();
        assert!(loaded.diagnostics[0].message.contains(mention), "{}", loaded.diagnostics[0]);
        let stand_in = &loaded.effect.templates[0].renderers[0].material().unwrap().passes[0]
            .layers[0]
            .frames[0];
        match stand_in.image.as_deref().map(Image::rgba) {
            Some(disc) => assert!(disc[3] == 0 && disc[(32 * 64 + 32) * 4 + 3] > 250),
            None => assert_eq!(stand_in.name, "motes:disc"),
        }
    }
}

#[test]
fn a_broken_material_spoils_only_the_systems_that_use_it() {
    let materials = b"material Fire { technique { pass {\nmaterial Ice { technique { pass { } } }";
    let library = library(&[
        ("a.particle", SYSTEM),
        ("b.particle", b"B\n{ material Ice }"),
        ("a.material", materials),
    ]);
    assert!(library.effect("A").unwrap_err().to_string().contains("a.material:1:"));
    assert!(library.effect("B").is_ok());
}

#[test]
fn checking_a_folder_finds_syntax_errors_in_materials_that_nothing_uses() {
    let root = tempfile::tempdir().unwrap();
    write(
        root.path(),
        &[("a.particle", b"A\n{ emitter Point { } }"), ("m.material", b"\n/* open")],
    );
    let checked: Vec<_> = Library::open(root.path()).unwrap().check().collect();
    assert!(checked[0].diagnostics.is_empty() && checked[1].diagnostics[0].line == 2);
}

#[test]
fn a_script_finds_the_usual_folders_before_those_that_are_given() {
    let root = tempfile::tempdir().unwrap();
    let (usual, given) = (png(1, &[ORANGE]), png(1, &[[1; 4]]));
    write(root.path(), &[("game/particle/a.particle", SYSTEM), ("far/deep/t.png", &given)]);
    write(root.path(), &[("game/Materials/scripts/a.material", &material("t.png"))]);
    let mut options = LoadOptions::default();
    options.resources.push(root.path().join("far"));
    let pixel = || {
        let library =
            Library::open_with(root.path().join("game/particle/a.particle"), &options).unwrap();
        texture(&library.effect("A").unwrap()).rgba().to_vec()
    };
    assert_eq!(pixel(), [1; 4]);
    write(root.path(), &[("game/textures/t.png", &usual)]);
    assert_eq!(pixel(), ORANGE);
}

#[test]
fn in_a_folder_the_shallowest_namesake_wins_and_each_script_has_its_own_assets() {
    let root = tempfile::tempdir().unwrap();
    write(root.path(), &[("a/old/fx.particle", b"A\n{ quota 1 }"), ("z/fx.particle", SYSTEM)]);
    write(
        root.path(),
        &[("a/m.material", &material("a.png")), ("z/art/m.material", &material("t.png"))],
    );
    write(
        root.path(),
        &[("a/t.png", &png(1, &[[0; 4]])), ("z/art/more/t.png", &png(1, &[ORANGE]))],
    );
    let loaded = Library::open(root.path()).unwrap().load(Some("A")).unwrap();
    assert_eq!(texture(&loaded.effect).rgba(), ORANGE);
    let message = loaded.diagnostics[0].message.replace('\\', "/");
    assert!(
        message.contains("z/fx.particle:1 is used") && message.contains("old/fx.particle:1 is not"),
        "{message}"
    );
}

#[test]
fn an_editor_learns_which_files_matter_and_loads_text_that_is_not_saved() {
    let root = tempfile::tempdir().unwrap();
    let (used, spare) = (png(1, &[ORANGE]), png(1, &[[1; 4]]));
    write(root.path(), &[("a.particle", SYSTEM), ("m.material", &material("t.png"))]);
    write(root.path(), &[("t.png", &used), ("spare.png", &spare)]);
    let library = Library::open(root.path()).unwrap();
    let effect = library.effect("A").unwrap();

    let name = |path: &Path| path.file_name().unwrap().to_str().unwrap().to_owned();
    let mut read: Vec<_> = library.files_read().iter().map(|path| name(path)).collect();
    read.sort();
    assert_eq!(read, ["a.particle", "m.material", "t.png"]);
    assert_eq!(library.path_of("A").map(name).as_deref(), Some("a.particle"));
    assert_eq!(library.path_of("B"), None);
    assert!(library.textures().ends_with(&["spare.png", "t.png"]));

    let unsaved = root.path().join("new.ron");
    let text = effect.to_ron().unwrap().replace("t.png", "spare.png");
    assert_eq!(texture(&library.load_ron(&unsaved, &text).unwrap().effect).rgba(), [1; 4]);
    let error = library.load_ron(&unsaved, "(version: 2,\n  emitters: 3)").unwrap_err();
    assert!(error.to_string().contains("new.ron:2:"), "{error}");
    assert!(!unsaved.exists());
}

/// Loads `script` from files that arrive on demand. Returns the result, the paths that were asked for, and whether a listing was.
fn load_on_demand(
    script: &str,
    source: &[(&str, &[u8])],
    can_list: bool,
) -> (Result<motes::Loaded, motes::LoadError>, Vec<String>, bool) {
    use motes::{AsyncFiles, Attempt};
    let (mut files, mut asked, mut listed) = (AsyncFiles::new(script), Vec::new(), false);
    loop {
        match files.attempt(&Default::default(), |library| library.load(None)).unwrap() {
            Attempt::Done(loaded) => return (loaded, asked, listed),
            Attempt::NeedsListing => {
                files.supply_listing(
                    source.iter().filter(|_| can_list).map(|file| file.0.into()).collect(),
                );
                listed = true;
            }
            Attempt::NeedsFiles(paths) => {
                for path in paths {
                    let found = source.iter().find(|file| path == std::path::Path::new(file.0));
                    asked.push(path.display().to_string());
                    files.supply(
                        path,
                        found
                            .map(|file| file.1.to_vec())
                            .ok_or(std::io::ErrorKind::NotFound.into()),
                    );
                }
            }
        }
    }
}

#[test]
fn files_that_arrive_later_are_asked_for_by_path_and_then_by_name() {
    let [red, blue] = [[255, 0, 0, 255], [0, 0, 255, 255]].map(|pixel| png(1, &[pixel]));
    let naming = |texture: &str| {
        format!(
            r#"(version: 2, templates: [(renderers: [Billboard(material: (texture: "{texture}"))])], emitters: [()])"#
        )
    };
    let texel = |mut loaded: motes::Loaded| {
        assert_eq!(loaded.diagnostics, []);
        loaded.effect.passes_mut().next().unwrap().layers[0].frames[0]
            .image
            .clone()
            .unwrap()
            .rgba()
            .to_vec()
    };
    let (by_path, by_name, outside) =
        (naming("../art/./a.png"), naming("A.png"), naming("../../a.png"));
    let source: &[(&str, &[u8])] = &[
        ("fx/path.ron", by_path.as_bytes()),
        ("fx/name.ron", by_name.as_bytes()),
        ("fx/outside.ron", outside.as_bytes()),
        ("fx/save.ron", b"not an effect"),
        ("fx/other.pu", b"system Other {}"),
        ("fx/old.particle", b"particle_system Old\n{\nmaterial Old\nemitter Point\n{\n}\n}"),
        (
            "art/old.material",
            b"material Old\n{\ntechnique\n{\npass\n{\ntexture_unit\n{\ntexture a.png\n}\n}\n}\n}",
        ),
        ("art/a.png", &red),
        ("fx/textures/a.png", &blue),
    ];
    let (loaded, asked, listed) = load_on_demand("fx/path.ron", source, false);
    assert_eq!(
        (texel(loaded.unwrap()), asked, listed),
        (vec![255, 0, 0, 255], ["fx/path.ron", "art/a.png"].map(String::from).into(), false)
    );
    assert_eq!(texel(load_on_demand("fx/name.ron", source, true).0.unwrap()), [0, 0, 255, 255]);
    let (loaded, asked, _) = load_on_demand("fx/old.particle", source, true);
    assert_eq!(texel(loaded.unwrap()), [255, 0, 0, 255]);
    assert_eq!(asked, ["fx/old.particle", "art/old.material", "art/a.png"]);

    let (loaded, asked, _) = load_on_demand("fx/outside.ron", source, false);
    assert!(loaded.unwrap().diagnostics[0].message.contains("cannot find the image"));
    assert_eq!(asked, ["fx/outside.ron"]);
    assert!(
        load_on_demand("fx/absent.ron", source, true)
            .0
            .unwrap_err()
            .to_string()
            .contains("fx/absent.ron")
    );
}
