//! The `motes` binary.

mod bake;
mod conform;
mod inputs;
mod pictures;
#[cfg(target_os = "linux")]
mod window;

use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::{Mutex, MutexGuard, PoisonError};

use image::RgbaImage;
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

/// A red square that lives 3 s. Seen from `FRONT`, it is 8 pixels wide, moves right by 16 pixels a second, and is
/// in the middle at 1.5 s. Tests use it wherever the effect is not the point, so that they share compiled shaders.
const SQUARE: &str = r#"(
    version: 2,
    colour_space: Encoded,
    templates: [(life: 3, speed: 2, colour: (1, 0, 0), renderers: [Billboard(material: (passes: [()]))])],
    emitters: [(emission: Burst(1), position: (-3, 0, 0), aim: Along(direction: (1, 0, 0)))],
)"#;
/// At this distance a picture is 8 units high: 4 / tan 22.5°.
const FRONT: &str = "--size 64x64 --eye 0,0,9.657 --target 0,0,0";

fn with_effect(text: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.ron"), text).unwrap();
    folder
}

/// Makes the tests that play the explosion take turns, so that the second finds its shaders in the driver's cache.
fn explosion_turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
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
        fs::write(folder.path().join(name), text).unwrap();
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
        ("conform --path circle", 2, "--node-velocity"),
        ("render -o x.bmp", 2, "a .png, a .gif, an .apng or a folder"),
        ("render -o x.png --frames 1-2", 2, "a .png is a still"),
        ("render -o x --frames 9-3", 2, "--frames"),
        (
            "render two.particle --system Fire -o x --duration 1 --frames 26-30",
            2,
            "the last frame, which is 25",
        ),
        ("render -o gone/x.png", 1, "cannot write gone/x.png"),
        ("bake two.particle -o x.png --grid 64x1", 2, "16384x256 pixels"),
        ("bake two.particle -o x.gif --grid 2x2", 2, "must be a .png"),
        ("conform --expected gone.txt", 1, "cannot read gone.txt"),
        ("render -o x.png --size 0x4", 2, "--size"),
        ("render two.particle --system Fire -o x.png --eye 1,1,1 --target 1,1,1", 2, "same point"),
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
    let index = fs::read_to_string(folder.join("cases.tsv")).unwrap();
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
        let expected = columns(&fs::read_to_string(folder.join(case[2])).unwrap());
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

/// Counts the bright pixels that are orange or yellow.
fn fiery_pixels(image: &RgbaImage) -> usize {
    image.pixels().filter(|pixel| pixel[0] > 220 && pixel[1] > 100 && pixel[2] < 160).count()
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
    fs::write(folder.path().join("square.ron"), SQUARE).unwrap();
    let report = json("conform . --filter squ --json");
    let case = &report["cases"][0];
    assert!(
        case["name"] == "square" && case["passed"] == true && case["particles"].as_u64() > Some(0)
    );
    assert!(case["max_error"].as_f64().unwrap() <= report["tolerance"].as_f64().unwrap());
    assert_eq!(motes(folder.path(), "conform bad.pu").status, 1);

    // Only additive particles can be splatted.
    let additive = SQUARE.replace("(passes: [()])", "(blend: Add)");
    fs::write(folder.path().join("many.ron"), additive.replace("Burst(1)", "Burst(100)")).unwrap();
    let bench = "bench many.ron --instances 3 --frames 6 --size 64x64 --json";
    let (gpu, cpu) = (json(bench), json(&format!("{bench} --backend cpu")));
    assert!(
        gpu["live"] == 300 && cpu["live"] == 300 && gpu["dropped"] == 0 && gpu["draws"] == 1,
        "{gpu}"
    );
    for key in ["dispatches", "gpu_bytes", "host_ms", "simulate_ms", "expand_ms", "frame_ms"] {
        assert!(gpu[key].as_f64() > Some(0.0), "{key}");
    }
    // Splats are one draw more, and four sums for each pixel.
    let splatted = json(&format!("{bench} --splat on"));
    assert!(splatted["draws"] == 2 && splatted["passes_ms"].is_object(), "{splatted}");
    assert!(splatted["screen_bytes"].as_u64() >= Some(64 * 64 * 16), "{splatted}");
}

#[test]
fn the_bench_suite_prints_a_row_for_each_tuning() {
    let folder = tempfile::tempdir().unwrap();
    let table = motes(folder.path(), "bench --suite quarter --frames 1").stdout;
    for tuning in ["Software", "Hardware"] {
        assert!(
            table.contains(&format!("\n| Smoke at quarter resolution | {tuning} | 10000 | ")),
            "{table}"
        );
    }
    let table = motes(folder.path(), "bench --suite copies --frames 1").stdout;
    assert!(
        table.contains("\n| 50 copies of an effect of 2,000 | Hardware | 100000 | "),
        "{table}"
    );
    assert_eq!(motes(folder.path(), "bench --suite steam").status, 2);
}

#[test]
fn bench_counts_fewer_dispatches_with_fused_kernels() {
    let folder = tempfile::tempdir().unwrap();
    let effect = r#"(version: 2, templates: [(name: "a"), (name: "b", affectors: [LimitSpeed(3)])],
        emitters: [(template: "a", emission: Rate(60)), (template: "b", emission: Rate(60))])"#;
    fs::write(folder.path().join("two.ron"), effect).unwrap();
    let [apart, fused] = ["", " --fuse"].map(|flag| {
        let arguments =
            format!("bench two.ron --warmup 5 --frames 1 --size 64x64 --splat off --json{flag}");
        let results: serde_json::Value =
            serde_json::from_str(&motes(folder.path(), &arguments).stdout).unwrap();
        results["dispatches"].as_u64().unwrap()
    });
    // The two templates share their `emit`, `update` and `expand`.
    assert_eq!(fused, apart - 3);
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
        fs::create_dir_all(folder.path().join(path).parent().unwrap()).unwrap();
        fs::write(folder.path().join(path), bytes).unwrap();
    }
    let (at, script) = (folder.path(), "a/b/in.particle --resources c");
    succeed(at, &format!("convert {script} -o d/e/out.ron"));
    succeed(at, "check --strict d/e/out.ron");
    let [before, after] = [script, "d/e/out.ron"].map(|file| {
        succeed(at, &format!("render {file} --time 1 --size 32x32 -o x.png"));
        (succeed(at, &format!("dump {file} --frames 40")), fs::read(at.join("x.png")).unwrap())
    });
    assert!(before == after && before.0.lines().count() > 10);
    assert_eq!(motes(at, "convert d/e/out.ron -o d/e/out.ron").status, 2);
    assert_eq!(motes(at, &format!("convert {script} -o a/b/in.particle")).status, 2);
}

#[test]
fn every_command_has_an_example_and_is_completed() {
    let here = Path::new(".");
    let script = succeed(here, "completions bash");
    for command in [
        "view",
        "render",
        "bake",
        "check",
        "convert",
        "dump",
        "quads",
        "conform",
        "bench",
        "completions",
    ] {
        assert!(
            succeed(here, &format!("{command} --help")).contains(&format!("\n  motes {command}")),
            "{command}"
        );
        assert!(script.contains(&format!("motes,{command})")), "{command}");
    }
}

/// Polls `look` until it returns something. The time limit is there only to end a test that has failed.
#[track_caller]
fn wait_for<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    for _ in 0..3000 {
        match look() {
            Some(found) => return found,
            None => std::thread::sleep(std::time::Duration::from_millis(50)),
        }
    }
    panic!("waited in vain for {what}");
}

/// A process that ends with the test.
struct Running(std::process::Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn set_gives_parameters_and_dump_prints_attributes() {
    let folder = with_effect(
        r#"(version: 2, parameters: [(name: "goal", default: Point(0, 0, 0))],
        templates: [(name: "a", attributes: [(name: "aim", start: (expr: "goal.xz")), (name: "heat", start: (parameter: "fuel", default: 1, max: 9))]),
                    (name: "b", attributes: [(name: "heat", start: 7)])],
        emitters: [(template: "a", emission: Burst(1)), (template: "b", emission: Burst(1))])"#,
    );
    let dump = "dump a.ron --frames 1 --backend cpu";
    let table = succeed(folder.path(), &format!("{dump} --set goal=-1,2,3 --set fuel=4"));
    let ends: Vec<_> = table.lines().map(|row| row.splitn(17, ',').last().unwrap()).collect();
    assert_eq!(ends, ["aim.x,aim.y,heat", "-1,3,4", ",,7"]);
    for (setting, words) in
        [("gaol=1,2,3", "`goal`"), ("goal=1", "three numbers"), ("fuel", "a value")]
    {
        let done = motes(folder.path(), &format!("{dump} --set {setting}"));
        assert!(done.status == 2 && done.stderr.contains(words), "{}", done.stderr);
    }
}

#[test]
fn a_baked_distance_field_plays_and_survives_conversion() {
    let folder = with_effect(
        r#"(version: 2, templates: [(speed: 0)], emitters: [(emission: Burst(9), shape: Volume(distances: "a.sdf"))])"#,
    );
    let octahedron = "v 1 0 0\nv -1 0 0\nv 0 1 0\nv 0 -1 0\nv 0 0 1\nv 0 0 -1\nf 1 3 5\nf 3 2 5\nf 2 4 5\nf 4 1 5\nf 3 1 6\nf 2 3 6\nf 4 2 6\nf 1 4 6\n";
    fs::write(folder.path().join("a.obj"), octahedron).unwrap();
    fs::create_dir(folder.path().join("out")).unwrap();
    assert_eq!(motes(folder.path(), "bake-sdf a.obj -o a.obj").status, 2);
    succeed(folder.path(), "bake-sdf a.obj -o a.sdf --resolution 32");
    succeed(folder.path(), "convert a.ron -o out/b.ron");
    let table = succeed(folder.path(), "dump out/b.ron --frames 1 --backend cpu");
    assert_eq!(table.lines().count(), 10);
    for row in table.lines().skip(1) {
        let sum: f32 =
            row.split(',').skip(1).take(3).map(|cell| cell.parse::<f32>().unwrap().abs()).sum();
        assert!((sum - 1.0).abs() < 0.1, "{row}");
    }
}

#[test]
fn an_effect_whose_triggers_spawn_a_great_many_is_framed() {
    let folder = with_effect(
        r#"(version: 2, templates: [(name: "a", life: 9, triggers: [(when: Time(At(0.1)), actions: [Spawn(emitter: "b", count: 30000)])]),
            (name: "b", life: 0.05)], emitters: [(template: "a", emission: Burst(1)), (name: "b", template: "b", emission: Rate(0))])"#,
    );
    assert!(!succeed(folder.path(), "quads a.ron --frames 1 --backend cpu").is_empty());
}

#[test]
fn an_animation_lasts_until_a_long_effect_ends() {
    let folder =
        with_effect("(version: 2, templates: [(life: 8.95)], emitters: [(emission: Burst(1))])");
    succeed(folder.path(), "render a.ron --size 16x16 --fps 2 -o frames/");
    assert_eq!(std::fs::read_dir(folder.path().join("frames")).unwrap().count(), 18);
}
