//! `motes render`.

use std::fs::File;
use std::io::BufReader;

use image::codecs::{gif::GifDecoder, png::PngDecoder};
use image::{AnimationDecoder, GenericImageView};

use super::*;

#[test]
fn the_explosion_is_a_fireball_that_cools_and_fades() {
    let (_turn, folder) = (explosion_turn(), tempfile::tempdir().unwrap());
    succeed(folder.path(), "render -o boom.gif --size 160x120 --fps 10");
    let file =
        std::io::BufReader::new(std::fs::File::open(folder.path().join("boom.gif")).unwrap());
    let frames = GifDecoder::new(file).unwrap().into_frames().collect_frames().unwrap();
    // The scorch lasts 2.9 s.
    assert!((28..=31).contains(&frames.len()) && frames[0].delay().numer_denom_ms() == (100, 1));
    let [full, cooling, late] = [3, 6, 15].map(|frame| fiery_pixels(frames[frame].buffer()));
    assert!(full > 400 && cooling < full / 2 && late == 0, "{full} {cooling} {late}");
}

#[test]
fn a_still_has_the_background_that_was_asked_for() {
    let folder = with_effect(&SQUARE.replace("Encoded", "Linear"));
    for (background, corner) in [("0,0.2,1,1", [0, 51, 255, 255]), ("0,0,0,0", [0; 4])] {
        let camera = "--eye -6,0,6 --target 0,0,0";
        succeed(
            folder.path(),
            &format!(
                "render a.ron -o x.png --time 1.5 --size 64x48 {camera} --background {background}"
            ),
        );
        let image = image::open(folder.path().join("x.png")).unwrap().into_rgba8();
        assert_eq!((image.dimensions(), image[(0, 0)].0), ((64, 48), corner));
        assert!(image[(32, 24)][0] > 150 && image[(32, 24)][3] > 245);
    }
}

pub fn open(folder: &Path, name: &str) -> RgbaImage {
    image::open(folder.join(name)).unwrap().into_rgba8()
}

pub fn names(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> = folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

/// The mean difference of a channel, as they show over black.
pub fn distance(a: &RgbaImage, b: &RgbaImage) -> f32 {
    let shown = |pixel: &image::Rgba<u8>| {
        [0, 1, 2].map(|c| f32::from(pixel[c]) * f32::from(pixel[3]) / 255.0)
    };
    let pairs = a.pixels().flat_map(shown).zip(b.pixels().flat_map(shown));
    pairs.map(|(a, b)| (a - b).abs()).sum::<f32>() / (a.len() / 4 * 3) as f32
}

#[test]
fn a_range_of_frames_and_an_apng_have_the_same_pictures_as_the_whole_animation() {
    let folder = with_effect(SQUARE);
    let (at, render) =
        (folder.path(), format!("render a.ron {FRONT} --duration 2 --fps 2 --background 0,0,0,0"));
    for output in ["whole/", "farm --frames 3-9", "all.apng"] {
        succeed(at, &format!("{render} -o {output}"));
    }
    assert_eq!(names(&at.join("farm")), ["frame_0003.png", "frame_0004.png"]);
    assert_eq!(open(at, "farm/frame_0004.png"), open(at, "whole/frame_0004.png"));

    let apng = PngDecoder::new(BufReader::new(File::open(at.join("all.apng")).unwrap())).unwrap();
    let frames = apng.apng().unwrap().into_frames().collect_frames().unwrap();
    assert_eq!((frames.len(), names(&at.join("whole")).len()), (4, 4));
    for (frame, nth) in frames.iter().zip(1..) {
        assert_eq!(std::time::Duration::from(frame.delay()).as_millis(), 500);
        assert_eq!(*frame.buffer(), open(at, &format!("whole/frame_000{nth}.png")));
        let row = [0, 8, 16].map(|x| frame.buffer()[(8 * nth + x, 32)].0);
        assert_eq!(row, [[0; 4], [255, 0, 0, 255], [0; 4]]);
    }
}

#[test]
fn a_shorter_animation_names_the_frames_that_are_not_its_own_and_keeps_them() {
    let folder = with_effect(SQUARE);
    let render = |flags: &str| {
        let done = motes(folder.path(), &format!("render a.ron {FRONT} --fps 2 -o x/ {flags}"));
        assert_eq!(done.status, 0, "{}", done.stderr);
        done.stderr
    };
    assert!(!render("--duration 3").contains("warning"));
    fs::write(folder.path().join("x/frame_notes.png"), "").unwrap();
    // The rest of a split job belongs to the same animation.
    assert!(!render("--duration 3 --frames 2-3").contains("warning"));
    assert!(render("--duration 1").contains("4 files from frame_0003.png to frame_0006.png"));
    fs::write(folder.path().join("x/frame_00001.png"), "").unwrap();
    assert!(render("--duration 3").contains("also has frame_00001.png,"));
    assert_eq!(names(&folder.path().join("x")).len(), 8);
}

#[test]
fn only_colours_beyond_one_bloom() {
    for (red, glows) in [(1, false), (8, true)] {
        let folder = with_effect(
            &SQUARE.replace("Encoded", "Linear").replace("colour: (1", &format!("colour: ({red}")),
        );
        succeed(folder.path(), &format!("render a.ron {FRONT} --time 1.5 --bloom -o x.png"));
        let picture = open(folder.path(), "x.png");
        assert_eq!(
            (picture[(32, 32)][0], picture[(38, 32)][0] > 20, picture[(2, 2)][0]),
            (255, glows, 0)
        );
    }
}

#[test]
fn a_contact_sheet_shows_every_system_and_marks_the_broken() {
    let folder = with_effect(SQUARE);
    fs::write(
        folder.path().join("b.ron"),
        SQUARE.replace("colour: (1, 0, 0)", "colour: (0, 0, 1)"),
    )
    .unwrap();
    fs::write(folder.path().join("c.ron"), "(version: 2, emiters: [])").unwrap();
    let done = motes(folder.path(), &format!("render . {FRONT} --time 1.5 -o sheet.png"));
    assert!(
        done.status == 1 && done.stderr.contains("c.ron:1:") && done.stderr.contains("1 of 3"),
        "{}",
        done.stderr
    );
    let sheet = open(folder.path(), "sheet.png");
    assert_eq!([36, 104].map(|x| sheet[(x, 36)].0), [[255, 0, 0, 255], [0, 0, 255, 255]]);
    // Each has its name beneath it, and the broken one's is red.
    let label = |top| sheet.view(4, top, 64, 20).to_image();
    assert!(label(70).pixels().any(|ink| ink[2] > 150));
    assert!(
        label(158).pixels().any(|ink| ink[0] > 180) && label(158).pixels().all(|ink| ink[2] < 110)
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_run_that_is_killed_leaves_the_old_file_and_nothing_else() {
    let folder = with_effect(SQUARE);
    fs::write(folder.path().join("x.gif"), "the good one").unwrap();
    let arguments = "render a.ron --duration 3600 --size 64x64 -o x.gif".split(' ');
    let run =
        Running(Command::new(MOTES).args(arguments).current_dir(folder.path()).spawn().unwrap());
    wait_for("the first frames to be written", || {
        let mut files =
            fs::read_dir(format!("/proc/{}/fd", run.0.id())).unwrap().flatten().map(|fd| fd.path());
        let is_output = |fd: &Path| {
            fd.read_link()
                .is_ok_and(|file| file.starts_with(folder.path()) && !file.ends_with("a.ron"))
        };
        files.find(|fd| {
            is_output(fd) && fd.metadata().is_ok_and(|file| file.is_file() && file.len() > 0)
        })
    });
    drop(run);
    assert_eq!(names(folder.path()), ["a.ron", "x.gif"]);
    assert_eq!(fs::read(folder.path().join("x.gif")).unwrap(), b"the good one");
}

#[test]
fn the_stage_lights_and_fades_what_asks_for_that() {
    // The square stands half in the floor. Seen level, the floor's gap behind it grows from nothing at its foot.
    let material = "(texture: \"motes:white\", blend: Alpha, lit: true, soft: (distance: 2))";
    let source = SQUARE
        .replace("Encoded", "Linear")
        .replace("speed: 2", "speed: 0, size: 4")
        .replace("(-3, 0, 0)", "(0, 1.5, 0)");
    let folder = with_effect(&source.replace("(passes: [()])", material));
    let [unasked, day, night, none] = ["", " --stage day", " --stage night", " --stage none"].map(|flag| {
        succeed(folder.path(), &format!("render a.ron --size 64x64 --eye 0,2,9.657 --target 0,2,0 --time 1 -o x.png{flag}"));
        open(folder.path(), "x.png")
    });
    assert_eq!(unasked, day);
    let redness =
        |picture: &RgbaImage, y| i32::from(picture[(32, y)][0]) - i32::from(picture[(32, y)][1]);
    // The floor is at row 48, and the square's lower edge at row 52.
    assert!(
        redness(&day, 30) > 100
            && redness(&day, 47) < redness(&day, 30) / 2
            && redness(&day, 50) < 10
    );
    assert!(redness(&none, 50) > 100 && none[(2, 2)].0 == [0, 0, 0, 255]);
    assert!(
        night[(32, 30)][0] + 40 < day[(32, 30)][0] && day[(2, 2)][2] > 150 && night[(2, 2)][2] < 60
    );
}

#[test]
fn a_path_moves_the_instance() {
    let folder = with_effect(
        &SQUARE.replace("speed: 2", "speed: 0, space: Local").replace("(-3, 0, 0)", "(0, 0, 0)"),
    );
    // A quarter of a lap ends at the far end of the line, and at −Z on the circle.
    for (path, expected) in [("line", [3.0, 0.0, 0.0]), ("circle", [0.0, 0.0, -3.0])] {
        let csv = succeed(
            folder.path(),
            &format!(
                "quads a.ron --backend cpu --dt 0.05 --frames 10 --at 10 --path {path} --path-size 3"
            ),
        );
        let header: Vec<_> = csv.lines().next().unwrap().split(',').collect();
        for (axis, expected) in ["x", "y", "z"].into_iter().zip(expected) {
            let column = header.iter().position(|name| *name == axis).unwrap();
            let corners = csv
                .lines()
                .skip(1)
                .map(|row| row.split(',').nth(column).unwrap().parse::<f32>().unwrap());
            let middle = corners.sum::<f32>() / 4.0;
            assert!((middle - expected).abs() < 1e-3, "{path} {axis}: {middle}");
        }
    }
}

#[test]
#[ignore = "it compiles four effects' shaders"]
fn the_automatic_camera_crops_nothing() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["heal", "fountain", "galaxy", "portal"] {
        let file = format!("{{repo}}/effects/{name}.ron");
        succeed(
            folder.path(),
            &format!("render {file} --stage none --splat off --size 96x72 -o x.png"),
        );
        let picture = open(folder.path(), "x.png");
        let shown = || {
            picture
                .enumerate_pixels()
                .filter(|(.., pixel)| pixel.0[..3].iter().any(|level| *level > 60))
        };
        let at_edge =
            shown().filter(|(x, y, _)| [0, 95].contains(x) || [0, 71].contains(y)).count();
        assert!(at_edge == 0 && shown().count() > 150, "{name}: {at_edge} of {}", shown().count());
    }
}
