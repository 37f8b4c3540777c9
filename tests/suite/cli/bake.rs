//! `motes bake`.

use image::GenericImageView;
use motes::effect::{Modifier, Value};
use motes::glam::{Vec3, vec3};

use super::pictures::{distance, names, open};
use super::*;
use crate::support::{linear_to_srgb, srgb_to_linear};

fn cell(sheet: &RgbaImage, columns: u32, nth: u32) -> RgbaImage {
    sheet.view(nth % columns * 64, nth / columns * 64, 64, 64).to_image()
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

#[test]
fn with_no_eye_the_effect_is_fitted_to_its_cells_and_plays_back_in_place() {
    let folder = with_effect(SQUARE);
    let at = folder.path();
    fs::write(
        at.join("player.ron"),
        succeed(at, "bake a.ron --size 64x64 --grid 2x2 --duration 2 -o x.png"),
    )
    .unwrap();
    let sheet = open(at, "x.png");
    let columns = sheet.enumerate_pixels().filter(|(.., pixel)| pixel[3] > 0).map(|(x, ..)| x % 64);
    let (left, right) = (columns.clone().min().unwrap(), columns.max().unwrap());
    assert!((2..=4).contains(&left) && (59..=61).contains(&right), "{left} to {right}");

    // This camera is on the automatic one's line of sight, and the third cell was taken at 1.5 s.
    let camera = "--size 64x64 --eye 3,3.5,10 --target 0,0,0";
    succeed(at, &format!("render a.ron {camera} --time 1.5 -o live.png"));
    succeed(at, &format!("render player.ron {camera} --time 1.2 -o played.png"));
    let [live, played] = ["live.png", "played.png"].map(|name| open(at, name));
    assert!(distance(&live, &played) < distance(&live, &RgbaImage::new(64, 64)) / 2.0);
}

#[test]
fn floating_point_keeps_light_beyond_one() {
    let source = SQUARE.replace("Encoded", "Linear").replace("speed: 2", "speed: 0, size: 40");
    let source = source.replace("colour: (1, 0, 0)", "colour: (8, 4, 6, 0.5)");
    let folder = with_effect(
        &source.replace("[()]", "[(blend: (source: SourceAlpha, target: OneMinusSourceAlpha))]"),
    );
    succeed(folder.path(), &format!("bake a.ron {FRONT} --grid 2x1 --duration 1 --float -o x.png"));
    let file = fs::read(folder.path().join("x.dds")).unwrap();
    // The headers take 148 bytes. Format 10 is R16G16B16A16_FLOAT, and alpha mode 2 is premultiplied.
    assert_eq!((file.len(), file[128], file[144]), (148 + 128 * 64 * 8, 10, 2));
    let texel =
        file[148..156].chunks(2).map(|pair| half::f16::from_le_bytes([pair[0], pair[1]]).to_f32());
    assert_eq!(texel.collect::<Vec<_>>(), [4.0, 2.0, 3.0, 0.5]);
}

fn signed(pixel: image::Rgba<u8>) -> Vec3 {
    Vec3::from([0, 1, 2].map(|channel| (f32::from(pixel[channel]) - 128.0) / 127.0))
}

#[test]
fn maps_hold_the_motion_and_the_shading_of_a_ball() {
    // A ball 32 pixels wide moves 4 pixels to the right and 2 upwards from cell to cell. It is in the middle of the second.
    let folder = with_effect(
        r#"(
        version: 2,
        templates: [(life: 9, size: 4, colour: (0.5, 0.25, 0.5), speed: 0.559017, renderers: [Billboard(material: (blend: Alpha))])],
        emitters: [(emission: Burst(1), position: (-1, -0.5, 0), aim: Along(direction: (2, 1, 0)))],
    )"#,
    );
    let at = folder.path();
    let player = succeed(
        at,
        &format!(
            "bake a.ron {FRONT} --grid 3x1 --duration 3 --maps motion,normals,six-way -o x.png"
        ),
    );
    fs::write(at.join("player.ron"), player).unwrap();
    let mut player =
        motes::Library::open(at.join("player.ron")).unwrap().load(None).unwrap().effect;
    let modifiers = &player.materials_mut().next().unwrap().modifiers;
    let [Modifier::MotionVectors(vectors), Modifier::SixWay(_)] = &modifiers[..] else {
        panic!("{modifiers:?}")
    };
    let Value::Fixed(strength) = vectors.strength else { panic!("{vectors:?}") };
    for (nth, place) in [(0, (28, 34)), (1, (36, 28)), (2, (36, 30))] {
        let moved = signed(cell(&open(at, "x-motion.png"), 3, nth)[place]) * strength * 64.0;
        assert!(moved.distance(vec3(4.0, 2.0, 0.0)) < 0.3, "{nth}: {moved}");
    }

    let [normals, positive, negative] = ["normals", "positive", "negative"]
        .map(|map| cell(&open(at, &format!("x-{map}.png")), 3, 1));
    for place @ (x, y) in [(32, 32), (38, 32), (28, 26)] {
        let across = vec3(x as f32 - 31.5, 31.5 - y as f32, 0.0) / 16.0;
        let normal = across.with_z((1.0 - across.length_squared()).sqrt());
        assert!(signed(normals[place]).distance(normal) < 0.1, "{place:?}: {:?}", normals[place]);
        // The light wraps round the ball.
        for (axis, along) in (normal * vec3(1.0, 1.0, -1.0)).to_array().into_iter().enumerate() {
            let found = [&positive, &negative].map(|map| f32::from(map[place][axis]) / 255.0);
            let expected = [1.0 + along, 1.0 - along].map(|share| share / 2.0);
            assert!(
                (0..2).all(|map| (found[map] - expected[map]).abs() < 0.05),
                "{place:?} {axis}: {found:?}"
            );
        }
    }
    let motes::effect::Colour::Fixed(albedo) = player.templates[0].colour else {
        panic!("the colour varies")
    };
    assert!(albedo.truncate().distance(vec3(0.5, 0.25, 0.5)) < 0.02, "{albedo}");
}

#[test]
fn fading_is_not_taken_for_motion_and_the_last_cell_is_not_empty() {
    let folder = with_effect(
        r#"(
        version: 2,
        templates: [(life: 2, size: 4, speed: 0, affectors: [Colour(clock: Life, linear: [(0, (1, 1, 1, 1)), (1, (1, 1, 1, 0))])],
            renderers: [Billboard(material: (blend: Alpha))])],
        emitters: [(emission: Burst(1))],
    )"#,
    );
    let at = folder.path();
    let player = succeed(at, &format!("bake a.ron {FRONT} --grid 4x1 --maps motion -o x.png"));
    let strength = player.split("strength: ").nth(1).unwrap().split([',', ')']).next().unwrap();
    assert!(strength.parse::<f32>().unwrap() * 64.0 < 1.0, "{strength}");
    assert!(cell(&open(at, "x.png"), 4, 3)[(32, 32)][3] > 15);
}

#[test]
fn six_way_maps_keep_the_light_that_an_effect_adds() {
    let folder = with_effect(
        r#"(version: 2, emitters: [(emission: Burst(1))], templates: [(life: 9, speed: 0, size: 40, colour: (0.8, 0.4, 0.1),
            renderers: [Billboard(material: (texture: "motes:white", blend: Add))])])"#,
    );
    let at = folder.path();
    let player =
        succeed(at, &format!("bake a.ron {FRONT} --grid 1x1 --duration 1 --maps six-way -o x.png"));
    fs::write(at.join("player.ron"), player).unwrap();
    succeed(at, &format!("render player.ron {FRONT} --time 0.5 --background 0,0,0 -o y.png"));
    let found = open(at, "y.png")[(32, 32)];
    for (found, light) in found.0.into_iter().zip([0.8, 0.4, 0.1]) {
        assert!(
            (f32::from(found) - linear_to_srgb(light) * 255.0).abs() <= 2.0,
            "{found} for {light}"
        );
    }
}
