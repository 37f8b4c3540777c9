//! No command replaces a file that it read.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::*;

const FIRE: &str = r#"// A comment, which converting would drop.
(
    version: 2,
    templates: [(
        affectors: [Custom(code: "swirl.wgsl")],
        renderers: [
            Billboard(material: (passes: [(layers: [(frames: ["fire.png", "frame_0002.png"])])])),
            Model(mesh: "chip.obj"),
        ],
    )],
    emitters: [(emission: Burst(1))],
)"#;

/// A folder `fx` with an effect and a script, which between them read every kind of file.
fn project() -> tempfile::TempDir {
    let (folder, png) = (tempfile::tempdir().unwrap(), crate::support::png(1, &[[255; 4]]));
    let fx = folder.path().join("fx");
    fs::create_dir(&fx).unwrap();
    for (name, text) in [
        ("fire.ron", FIRE),
        ("swirl.wgsl", "fn affect(p: ptr<function, Particle>, step: Step) {}"),
        ("chip.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3"),
        ("puff.particle", "import * from base.inc\nparticle_system Puff : Base { material Soot }"),
        ("base.inc", "particle_system Base { emitter Point { } }"),
        (
            "soot.material",
            "material Soot { technique { pass { texture_unit { texture SOOT.PNG } } } }",
        ),
    ] {
        fs::write(fx.join(name), text).unwrap();
    }
    for name in ["fire.png", "frame_0002.png", "soot.png", "unused.png"] {
        fs::write(fx.join(name), &png).unwrap();
    }
    fs::write(folder.path().join("known.txt"), "fire").unwrap();
    folder
}

fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = walkdir::WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path());
    paths.map(|path| (path.clone(), fs::read(path).unwrap_or_default())).collect()
}

/// With no adapter and no display, so that a command which gets as far as its slow work fails there instead.
fn without_gpu(folder: &Path, arguments: &str) -> Done {
    let mut command = Command::new(MOTES);
    command.env("WGPU_ADAPTER_NAME", "no such adapter");
    command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    finish(command, folder, arguments)
}

#[track_caller]
fn assert_refused(folder: &Path, arguments: &str, input: &str) {
    let before = contents(folder);
    let Done { status, stdout, stderr } = without_gpu(folder, arguments);
    let named = stderr.split_once("would replace the input").map(|(_, rest)| rest.contains(input));
    assert!(status == 2 && stdout.is_empty() && named == Some(true), "{arguments}: {stderr}");
    assert!(contents(folder) == before, "{arguments}");
}

#[test]
fn every_command_refuses_to_replace_an_input() {
    let folder = project();
    fs::hard_link(folder.path().join("fx/fire.png"), folder.path().join("fire.gif")).unwrap();
    fs::hard_link(folder.path().join("fx/fire.png"), folder.path().join("fire.apng")).unwrap();
    for (arguments, input) in [
        ("render fx/fire.ron -o fx/fire.png", "fire.png"),
        ("render fx/fire.ron -o fire.gif", "fire.png"),
        ("render fx/fire.ron -o fire.apng", "fire.png"),
        ("render fx/fire.ron -o fx/ --duration 1", "frame_0002.png"),
        ("render fx -o fx/soot.png", "soot.png"),
        ("bake fx/fire.ron --grid 2x2 -o fx/fire.png", "fire.png"),
        ("convert fx/fire.ron -o fx/fire.ron", "fire.ron"),
        ("convert fx --system fire -o fx/fire.ron", "fire.ron"),
        ("convert fx --system fire -o fx/fire.ron --force", "fire.ron"),
        ("conform fx --junit fx/fire.ron", "fire.ron"),
        ("conform fx --system fire --junit fx/fire.png", "fire.png"),
        ("conform fx --expected known.txt --junit known.txt", "known.txt"),
        ("view fx/fire.ron --frames 1 --screenshot fx/fire.png", "fire.png"),
    ] {
        assert_refused(folder.path(), arguments, input);
    }
}

#[test]
fn every_kind_of_input_is_protected() {
    let folder = project();
    for (effect, inputs) in [
        ("fire.ron", ["fire.ron", "fire.png", "swirl.wgsl", "chip.obj"]),
        ("puff.particle", ["puff.particle", "base.inc", "soot.material", "soot.png"]),
    ] {
        for input in inputs {
            assert_refused(
                folder.path(),
                &format!("conform fx/{effect} --junit fx/{input}"),
                input,
            );
        }
    }
}

#[test]
fn an_input_is_recognised_however_its_path_is_spelt() {
    let folder = project();
    let at = folder.path();
    fs::hard_link(at.join("fx/fire.png"), at.join("hard.png")).unwrap();
    let absolute = at.join("fx/fire.png").display().to_string();
    let mut spellings = vec!["./fx/fire.png", "fx/../fx//fire.png", "hard.png", &absolute];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("fx/fire.png", at.join("soft.png")).unwrap();
        std::os::unix::fs::symlink("fx", at.join("linked")).unwrap();
        spellings.extend(["soft.png", "linked/fire.png"]);
    }
    // Where the file system ignores case.
    spellings.extend(at.join("FX/FIRE.PNG").exists().then_some("FX/FIRE.PNG"));
    for output in spellings {
        assert_refused(at, &format!("render fx/fire.ron -o {output}"), "fire.png");
    }
    fs::hard_link(at.join("fx/fire.ron"), at.join("fx/twin.ron")).unwrap();
    assert_refused(at, "convert fx --system fire -o fx/twin.ron --force", "fire.ron");
}

#[test]
fn a_file_that_was_not_read_may_be_replaced() {
    let folder = project();
    // A built-in effect's file name is not that of a file here.
    fs::write(folder.path().join("explosion.ron"), "").unwrap();
    for arguments in [
        "render fx/fire.ron -o fx/unused.png",
        "render fx --system fire -o fx/soot.png",
        "render fx -o fx/unused.png",
        "render fx/fire.ron -o fx/ --duration 1 --frames 3-25",
        "bake fx/fire.ron --grid 2x2 -o fx/unused.png",
        "conform fx --junit known.txt",
    ] {
        let done = without_gpu(folder.path(), arguments);
        assert_eq!(done.status, 3, "{arguments} should get as far as the GPU: {}", done.stderr);
    }
    let done = without_gpu(folder.path(), "view --frames 1 --screenshot explosion.ron");
    assert!(done.status != 2, "{}", done.stderr);
}

#[test]
fn convert_replaces_another_file_only_with_force() {
    let folder = project();
    let (at, convert) = (folder.path(), "convert fx --system Puff -o fx/saved.ron");
    let saved = || fs::read_to_string(at.join("fx/saved.ron")).unwrap();
    succeed(at, convert);
    let first = saved();
    fs::write(at.join("fx/base.inc"), "particle_system Base { quota 77\nemitter Point { } }")
        .unwrap();

    let done = motes(at, convert);
    assert!(done.status == 2 && done.stderr.contains("--force"), "{}", done.stderr);
    assert_eq!(saved(), first);
    // The first output is now in the folder that is searched, but the system still comes from the script.
    succeed(at, &format!("{convert} --force"));
    assert!(saved().contains("77") && !first.contains("77"));
}
