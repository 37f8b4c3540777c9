//! `motes render` and `motes bake`.

use std::fs::File;
use std::io::BufReader;

use image::codecs::{gif::GifDecoder, png::PngDecoder};
use image::{AnimationDecoder, GenericImageView};

use super::*;
use crate::support::{linear_to_srgb, srgb_to_linear};

#[test]
fn the_explosion_is_a_fireball_that_cools_and_fades() {
    let (_turn, folder) = (explosion_turn(), tempfile::tempdir().unwrap());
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

fn open(folder: &Path, name: &str) -> RgbaImage {
    image::open(folder.join(name)).unwrap().into_rgba8()
}

fn names(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> = folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

/// The mean difference of a channel, as they show over black.
fn distance(a: &RgbaImage, b: &RgbaImage) -> f32 {
    let shown = |pixel: &image::Rgba<u8>| {
        [0, 1, 2].map(|c| f32::from(pixel[c]) * f32::from(pixel[3]) / 255.0)
    };
    let pairs = a.pixels().flat_map(shown).zip(b.pixels().flat_map(shown));
    pairs.map(|(a, b)| (a - b).abs()).sum::<f32>() / (a.len() / 4 * 3) as f32
}

fn cell(sheet: &RgbaImage, columns: u32, nth: u32) -> RgbaImage {
    sheet.view(nth % columns * 64, nth / columns * 64, 64, 64).to_image()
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

#[test]
fn a_baked_sheet_plays_back_as_the_effect_did() {
    let folder = with_effect(&SQUARE.replace("colour: (1, 0, 0)", "colour: (0.8, 0.4, 0.1)"));
    let at = folder.path();
    let player = succeed(at, &format!("bake a.ron {FRONT} --grid 3x2 --duration 2.4 -o sheet.png"));
    fs::write(at.join("player.ron"), player).unwrap();
    let sheet = open(at, "sheet.png");
    assert_eq!((sheet.dimensions(), sheet[(0, 0)][3]), ((192, 128), 0));
    // The fifth cell was taken at 2 s, and shows from 1.6 s until then.
    succeed(at, &format!("render a.ron {FRONT} --time 2 -o live.png"));
    succeed(at, &format!("render player.ron {FRONT} --time 1.8 -o played.png"));
    let live = open(at, "live.png");
    assert_eq!(light(&live).0, 64);
    assert!(
        distance(&live, &cell(&sheet, 3, 4)) < 0.02
            && distance(&live, &open(at, "played.png")) < 0.1
    );
}

#[test]
fn a_bake_looks_as_its_source_does_on_any_background() {
    type Formula = fn(f32, f32) -> f32;
    let colour = [1.0, 0.5, 0.2];
    let blends: [(_, Formula, _); 3] = [
        ("SourceAlpha, target: OneMinusSourceAlpha", |c, behind| 0.6 * c + 0.4 * behind, 1),
        ("SourceAlpha, target: One", |c, behind| 0.6 * c + behind, 2),
        ("TargetColour, target: Zero", |c, behind| c * behind, 3),
    ];
    for (space, (blend, formula, sheets)) in
        ["Linear", "Encoded"].into_iter().flat_map(|space| blends.map(|blend| (space, blend)))
    {
        let source = SQUARE.replace("Encoded", space).replace("speed: 2", "speed: 0, size: 40");
        let source = source.replace("colour: (1, 0, 0)", "colour: (1, 0.5, 0.2, 0.6)");
        let folder = with_effect(&source.replace("[()]", &format!("[(blend: (source: {blend}))]")));
        let at = folder.path();
        let player = succeed(at, &format!("bake a.ron {FRONT} --grid 1x1 --duration 1 -o x.png"));
        assert_eq!(names(at).len(), 1 + sheets, "{space} {blend}");
        fs::write(at.join("player.ron"), player).unwrap();
        let [decode, encode]: [fn(f32) -> f32; 2] = match space {
            "Linear" => [srgb_to_linear, linear_to_srgb],
            _ => [|value| value; 2],
        };
        for behind @ [r, g, b] in [[1.0; 3], [0.3, 0.5, 0.0]] {
            succeed(
                at,
                &format!("render player.ron {FRONT} --time 0.5 --background {r},{g},{b} -o y.png"),
            );
            let found = open(at, "y.png")[(32, 32)];
            for channel in 0..3 {
                let expected =
                    encode(formula(colour[channel], decode(behind[channel])).min(1.0)) * 255.0;
                let error = (f32::from(found[channel]) - expected).abs();
                assert!(
                    error <= 2.0,
                    "{space} {blend} over {behind:?}: {found:?}, not {expected} in {channel}"
                );
            }
        }
    }
}

#[test]
fn a_looping_sheet_has_no_seam() {
    // It fills the picture and dims evenly, so that its end is as different from its start as possible.
    let dimming = "speed: 0, size: 40, affectors: [Colour(clock: Life, linear: [(0, (1, 1, 1)), (1, (0, 0, 0))])]";
    let folder = with_effect(&SQUARE.replace("speed: 2", dimming));
    let [plain, looped] = ["", " --loop"].map(|flag| {
        succeed(
            folder.path(),
            &format!("bake a.ron {FRONT} --grid 4x4 --duration 1.6 -o x.png{flag}"),
        );
        let sheet = open(folder.path(), "x.png");
        (0..16)
            .map(|nth| distance(&cell(&sheet, 4, nth), &cell(&sheet, 4, (nth + 1) % 16)))
            .collect::<Vec<_>>()
    });
    // From cell to cell one channel of three loses 255 / 30. The 15 of those at the seam are spread over 9 cells.
    let step = 255.0 / 30.0 / 3.0;
    assert!((plain[15] - 15.0 * step).abs() < 0.5, "{plain:?}");
    assert!(looped.iter().all(|change| *change < step + 0.5), "{looped:?}");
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
