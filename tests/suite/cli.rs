//! The `motes` binary.

use std::path::Path;
use std::process::Command;

use image::{AnimationDecoder, RgbaImage, codecs::gif::GifDecoder};
use serde_json::Value;

const MOTES: &str = env!("CARGO_BIN_EXE_motes");

struct Done {
    status: i32,
    stdout: String,
    stderr: String,
}

/// Runs in `folder`. `{repo}` in an argument stands for the repository.
fn finish(mut command: Command, folder: &Path, arguments: &str) -> Done {
    let arguments =
        arguments.split(' ').map(|word| word.replace("{repo}", env!("CARGO_MANIFEST_DIR")));
    let output = command.args(arguments).current_dir(folder).output().unwrap_or_else(|error| {
        panic!("cannot run {command:?}: {error}; `scripts/test` installs what the tests need")
    });
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Done { status: output.status.code().unwrap(), stdout, stderr }
}

fn motes(folder: &Path, arguments: &str) -> Done {
    finish(Command::new(MOTES), folder, arguments)
}

#[track_caller]
fn succeed(folder: &Path, arguments: &str) -> String {
    let done = motes(folder, arguments);
    assert_eq!(done.status, 0, "{}", done.stderr);
    done.stdout
}

fn scripts() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [
        (
            "two.particle",
            "particle_system Fire { emitter Point { } }\nparticle_system Ice { emitter Box { colr 1 } }",
        ),
        ("bad.pu", "system A\n{\n  technique\n  {\n    emitter Point { velocity fast }\n  }\n}"),
        ("notes.txt", ""),
    ] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

#[test]
fn bad_input_gives_one_message_and_its_status() {
    let folder = scripts();
    for (arguments, status, mention) in [
        ("dump gone.pu --frames 1", 1, "cannot read gone.pu"),
        ("dump bad.pu --frames 1", 1, "bad.pu:5:30"),
        ("render bad.pu -o x.png", 1, "`fast` is not a number"),
        ("view bad.pu", 1, "bad.pu:5:30"),
        ("bench two.particle --system Fyre", 1, "did you mean `Fire`? It has:\n    Fire\n    Ice"),
        ("conform two.particle --system Water", 1, "no system named `Water`"),
        ("quads two.particle --frames 1", 1, "--system"),
        ("dump notes.txt --frames 1", 1, "not a script"),
        ("dump two.particle --frames 1 --resources gone", 1, "cannot read gone"),
        ("dump two.particle --frames 1 --at 2", 2, "--at 2"),
        ("dump two.particle --frames 1 --dt 0,5", 2, "--dt"),
        ("dump two.particle --system Fire --frames 1 --dt 100 --step 0.001", 2, "10000 steps"),
        ("render -o x.bmp", 2, ".png or a .gif"),
        ("render -o x.png --size 0x4", 2, "--size"),
        ("render -o x.png --eye 1,1,1 --target 1,1,1", 2, "same point"),
    ] {
        let done = motes(folder.path(), arguments);
        assert_eq!((done.status, done.stdout.as_str()), (status, ""), "{arguments}");
        assert!(
            done.stderr.contains(mention) && done.stderr.matches("error:").count() == 1,
            "{}",
            done.stderr
        );
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 3);
}

#[test]
fn with_no_adapter_it_says_what_to_install() {
    let mut command = Command::new(MOTES);
    command.env("WGPU_ADAPTER_NAME", "no such adapter");
    let done = finish(command, Path::new("."), "conform");
    assert!(done.status == 3 && done.stderr.contains("mesa-vulkan-drivers"), "{}", done.stderr);
}

#[test]
fn dump_and_quads_print_what_ogre_does() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/ogre");
    let index = std::fs::read_to_string(folder.join("cases.tsv")).unwrap();
    let chosen = |line: &&str| line.starts_with("node-") || line.starts_with("iteration-");
    let cases: Vec<Vec<_>> =
        index.lines().filter(chosen).map(|line| line.split('\t').collect()).collect();
    assert_eq!(cases.len(), 4);
    // Rows come in any order, so each column is compared as a sorted list.
    let columns = |csv: &str| {
        let rows: Vec<Vec<f32>> = csv
            .lines()
            .skip(1)
            .map(|row| row.split(',').map(|n| n.parse().unwrap()).collect())
            .collect();
        let mut columns: Vec<Vec<_>> =
            (0..rows[0].len()).map(|c| rows.iter().map(|row| row[c]).collect()).collect();
        columns.iter_mut().for_each(|column| column.sort_by(f32::total_cmp));
        (csv.lines().next().map(str::to_owned), columns.concat())
    };
    for (case, backend) in cases.iter().flat_map(|case| [(case, "cpu"), (case, "gpu")]) {
        let arguments =
            format!("{} --backend {backend}", case[3].trim_start_matches("ogre_oracle "));
        let found = columns(&succeed(&folder, &arguments));
        let expected = columns(&std::fs::read_to_string(folder.join(case[2])).unwrap());
        assert_eq!((&found.0, found.1.len()), (&expected.0, expected.1.len()), "{arguments}");
        assert!(found.1.iter().zip(expected.1).all(|(a, b)| (a - b).abs() < 0.001), "{arguments}");
    }
}

#[test]
fn a_fixed_step_makes_the_frame_time_irrelevant() {
    let state = |timing: &str| {
        let csv = succeed(
            Path::new("."),
            &format!("dump {{repo}}/effects/explosion.ron --backend cpu {timing}"),
        );
        csv.lines().skip(1).map(|row| row.split_once(',').unwrap().1.to_owned()).collect::<Vec<_>>()
    };
    let expected = state("--dt 0.01 --frames 100 --at 100");
    assert!(expected.len() >= 12);
    assert_eq!(state("--step 0.01 --dt 1 --frames 1"), expected);
    assert_eq!(state("--step 0.01 --dt 0.004 --frames 250 --at 250"), expected);
}

/// How many pixels are clearly lit, and the sum of each channel.
fn light(image: &RgbaImage) -> (usize, [u64; 3]) {
    let sums = [0, 1, 2].map(|channel| image.pixels().map(|pixel| u64::from(pixel[channel])).sum());
    (image.pixels().filter(|pixel| pixel[0] > 40).count(), sums)
}

#[test]
fn the_explosion_is_a_fireball_that_cools_and_fades() {
    let folder = tempfile::tempdir().unwrap();
    succeed(folder.path(), "render -o boom.gif --size 160x120 --fps 10");
    let file =
        std::io::BufReader::new(std::fs::File::open(folder.path().join("boom.gif")).unwrap());
    let frames = GifDecoder::new(file).unwrap().into_frames().collect_frames().unwrap();
    // The last smoke is born at 0.12 s and lives up to 2.4 s.
    assert!((22..=26).contains(&frames.len()) && frames[0].delay().numer_denom_ms() == (100, 1));
    let [full, late, last] = [3, 12, frames.len() - 1].map(|frame| light(frames[frame].buffer()));
    assert!(full.0 > 1000, "{full:?}");
    assert!(full.1[0] > full.1[1] && full.1[1] > 2 * full.1[2], "{full:?}");
    assert!(late.1[0] < full.1[0] / 2 && last.0 == 0, "{late:?} {last:?}");
}

#[test]
fn a_still_has_the_background_that_was_asked_for() {
    let folder = tempfile::tempdir().unwrap();
    for (background, corner) in [("0,0.2,1,1", [0, 51, 255, 255]), ("0,0,0,0", [0; 4])] {
        let camera = "--eye -30,0,10 --target 0,0,0";
        succeed(
            folder.path(),
            &format!("render -o x.png --time 0.3 --size 64x48 {camera} --background {background}"),
        );
        let image = image::open(folder.path().join("x.png")).unwrap().into_rgba8();
        assert_eq!((image.dimensions(), image[(0, 0)].0), ((64, 48), corner));
        assert!(image[(32, 24)][0] > 150 && image[(32, 24)][3] > 245);
    }
}

#[test]
fn check_lists_systems_and_fails_on_errors_or_strictly_on_warnings() {
    let folder = scripts();
    let status = |arguments| motes(folder.path(), arguments).status;
    assert_eq!(
        [status("check two.particle"), status("check two.particle --strict"), status("check gone")],
        [0, 1, 1]
    );
    assert_eq!(
        status("check --strict {repo}/effects {repo}/effects/builtin.material {repo}/src/conform"),
        0
    );

    let done = motes(folder.path(), "check . --json");
    let files = &serde_json::from_str::<Value>(&done.stdout).unwrap()["files"];
    assert_eq!((done.status, files.as_array().unwrap().len()), (1, 2));
    assert_eq!(files[0]["systems"], serde_json::json!([{ "name": "A", "playable": false }]));
    assert_eq!(files[1]["systems"][1], serde_json::json!({ "name": "Ice", "playable": true }));
    let error = &files[0]["diagnostics"][0];
    assert!(error["severity"] == "error" && error["line"] == 5 && error["column"] == 30, "{error}");
}

#[test]
fn conform_and_bench_report_as_json() {
    let folder = scripts();
    let json = |arguments: &str| {
        serde_json::from_str::<Value>(&succeed(folder.path(), arguments)).unwrap()
    };
    assert_eq!(succeed(folder.path(), "conform two.particle --list"), "Fire\nIce\n");
    let report = json("conform two.particle --filter Ic --json");
    let case = &report["cases"][0];
    assert!(
        case["name"] == "Ice" && case["passed"] == true && case["particles"].as_u64() > Some(0)
    );
    assert!(case["max_error"].as_f64().unwrap() <= report["tolerance"].as_f64().unwrap());
    assert_eq!(motes(folder.path(), "conform bad.pu").status, 1);

    let bench = "bench {repo}/benches/workloads/fountain.pu --system Fountain100 --instances 3 --frames 6 --size 64x64 --json";
    let (gpu, cpu) = (json(bench), json(&format!("{bench} --backend cpu")));
    assert!(
        gpu["live"] == 300 && cpu["live"] == 300 && gpu["dropped"] == 0 && gpu["draws"] == 1,
        "{gpu}"
    );
    for key in ["dispatches", "gpu_bytes", "host_ms", "simulate_ms", "expand_ms", "frame_ms"] {
        assert!(gpu[key].as_f64() > Some(0.0), "{key}");
    }
    // Splats are one draw more.
    let splatted = json(&format!("{bench} --splat on"));
    assert!(splatted["draws"] == 2 && splatted["passes_ms"].is_object(), "{splatted}");
}

#[test]
fn the_window_opens_shows_the_explosion_and_quits() {
    let folder = tempfile::tempdir().unwrap();
    let has_display =
        ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|name| std::env::var_os(name).is_some());
    let mut command = Command::new(MOTES);
    if cfg!(target_os = "linux") && !has_display {
        command = Command::new("xvfb-run");
        command.args(["--auto-servernum", MOTES]);
    }
    let done =
        finish(command, folder.path(), "view --size 320x240 --frames 20 --screenshot shot.png");
    assert_eq!(done.status, 0, "{}{}", done.stdout, done.stderr);
    let shot = image::open(folder.path().join("shot.png")).unwrap().into_rgba8();
    assert!(light(&shot).0 > shot.len() / 4 / 50);
}

#[test]
fn a_converted_script_finds_its_textures_and_plays_the_same() {
    let folder = tempfile::tempdir().unwrap();
    let script = "material M { technique { pass { lighting off\nscene_blend alpha_blend
                      texture_unit { texture dot.png alpha } } } }
                  particle_system \"A (\\\"b\\\")\" { material M\nemitter Ring { angle 30\nvelocity 50 }
                      affector Rotator { rotation_speed_range_end 90 } }";
    let dot = crate::support::png(2, &[[200, 0, 0, 255], [90, 0, 0, 255]]);
    for (path, bytes) in
        [("a/b/in.particle", script.as_bytes()), ("c/dot.png", &dot), ("d/e/x", b"")]
    {
        std::fs::create_dir_all(folder.path().join(path).parent().unwrap()).unwrap();
        std::fs::write(folder.path().join(path), bytes).unwrap();
    }
    let (at, script) = (folder.path(), "a/b/in.particle --resources c");
    succeed(at, &format!("convert {script} -o d/e/out.ron"));
    succeed(at, "check --strict d/e/out.ron");
    let [before, after] = [script, "d/e/out.ron"].map(|file| {
        succeed(at, &format!("render {file} --time 1 --size 32x32 -o x.png"));
        (succeed(at, &format!("dump {file} --frames 40")), std::fs::read(at.join("x.png")).unwrap())
    });
    assert!(before == after && before.0.lines().count() > 10);
    assert_eq!(motes(at, "convert d/e/out.ron -o d/e/out.ron").status, 2);
    assert_eq!(motes(at, &format!("convert {script} -o a/b/in.particle")).status, 2);
}
