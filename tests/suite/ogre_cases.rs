//! Plays the cases in `tests/ogre`, and compares them with what real Ogre printed.

use std::collections::HashMap;
use std::path::Path;

use motes::glam::{Quat, Vec3, Vec4};
use motes::{Camera, Library, ParticleState, Quad, Transform};

use crate::support::*;

/// A particle's columns, or those of a quad's four corners.
type Row = Vec<f32>;

fn numbers(text: &str) -> Vec<f32> {
    text.split(',').map(|number| number.parse().unwrap()).collect()
}

fn particle_row(p: &ParticleState) -> Row {
    let rest = [p.size.x, p.size.y, p.spin, p.age, p.lifetime];
    [&p.position.to_array()[..], &p.velocity.to_array(), &p.colour.to_array(), &rest].concat()
}

fn quad_row(quad: &Quad) -> Row {
    let corner = |i: usize| {
        [&quad.corners[i].to_array()[..], &quad.uvs[i].to_array(), &quad.colours[i].to_array()]
            .concat()
    };
    (0..4).flat_map(corner).collect()
}

/// The `ColourFader` of `Quantised` in `colour-fader.particle`: its particle's first colour, and the change per second.
const QUANTISED_FADE: [[f32; 4]; 2] = [[0.2, 1.0, 1.0, 1.0], [0.2, -0.025, -0.3, 0.0]];

/// Ogre's fader computes `clamp(colour + rate · dt, 0, 1)` in each step, and truncates that to a byte. motes keeps the
/// float. This checks that the formula with truncation gives what Ogre printed, and then replaces the printed colours
/// with what the formula gives without it.
fn fade_in_floats(table: &mut [Row], dt: f32) {
    let [first, rates] = QUANTISED_FADE.map(Vec4::from);
    for row in table {
        let (colour, age) = (Vec4::from_slice(&row[7..]), row[14]);
        let truncated = first + (255.0 * rates * dt).floor() / 255.0 * (age / dt);
        assert!(
            colour.abs_diff_eq(truncated.saturate(), 1e-5),
            "Ogre printed {colour}, not {truncated}"
        );
        (first + rates * age).saturate().write_to_slice(&mut row[7..]);
    }
}

fn play_case(folder: &Path, kind: &str, expected: &str, command: &str) {
    let words: Vec<_> = command.split(' ').collect();
    let flags: HashMap<_, _> = words[3..].chunks(2).map(|pair| (pair[0], pair[1])).collect();
    let vector =
        |flag, default| flags.get(flag).map_or(default, |text| Vec3::from_slice(&numbers(text)));
    let turn = numbers(flags.get("--node-rotation").unwrap_or(&"0,0,1,0"));
    let camera = Camera::look_at(vector("--eye", Vec3::Z), vector("--target", Vec3::ZERO), [4, 3]);
    let frames: Vec<u32> = match flags.get("--at") {
        Some(at) => numbers(at).iter().map(|frame| *frame as u32).collect(),
        None => (1..=flags["--frames"].parse().unwrap()).collect(),
    };
    let (is_quads, dt) = (words[1] == "quads", flags["--dt"].parse().unwrap());
    let table = std::fs::read_to_string(folder.join(expected)).unwrap();
    let mut table: Vec<_> = table.lines().skip(1).map(numbers).collect();
    assert!(!table.is_empty());
    if kind == "quirk" {
        fade_in_floats(&mut table, dt);
    }

    let is_colour =
        |column: usize| if is_quads { column % 9 >= 5 } else { (6..10).contains(&column) };
    let tolerance = |column| match (is_colour(column), kind) {
        // The formula is exact, up to a rounding error of 2⁻²⁴ in each of 64 steps.
        (true, "quirk") => 1e-5,
        (true, _) => 2.0 / 255.0,
        _ => 0.001,
    };
    let same = |a: &Row, b: &Row| (0..a.len()).all(|c| (a[c] - b[c]).abs() <= tolerance(c));

    let effect = Library::open(folder.join(words[2])).unwrap().effect(flags["--system"]).unwrap();
    on_both(&effect, dt, |run| {
        run.velocity = vector("--node-velocity", Vec3::ZERO);
        run.transform = Transform {
            translation: vector("--node-position", Vec3::ZERO),
            rotation: Quat::from_axis_angle(Vec3::from_slice(&turn[1..]), turn[0].to_radians()),
            scale: vector("--node-scale", Vec3::ONE),
        };
        for &frame in &frames {
            let rows: Vec<_> = table.iter().filter(|row| row[0] == frame as f32).collect();
            let (mut found, wanted): (Vec<Row>, Vec<Row>) = if is_quads {
                let wanted = rows
                    .chunks(4)
                    .map(|quad| quad.iter().flat_map(|row| row[3..].to_vec()).collect());
                (run.play_to(frame).quads(&camera).iter().map(quad_row).collect(), wanted.collect())
            } else {
                let found = run.at(frame).iter().filter(|p| !p.carrier).map(particle_row).collect();
                (found, rows.iter().map(|row| row[1..].to_vec()).collect())
            };
            assert_eq!(found.len(), wanted.len(), "{expected}, frame {frame}");
            for row in wanted {
                let candidates = if kind == "ordered" { &found[..1] } else { &found[..] };
                let index = candidates.iter().position(|candidate| same(candidate, &row));
                found.remove(index.unwrap_or_else(|| {
                    panic!("{expected}, frame {frame}: {row:?} is not in {found:?}")
                }));
            }
        }
    });
}

#[test]
fn every_case_gives_what_ogre_printed() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/ogre");
    let index = std::fs::read_to_string(folder.join("cases.tsv")).unwrap();
    let cases: Vec<Vec<_>> = index.lines().skip(1).map(|line| line.split('\t').collect()).collect();
    assert_eq!(cases.len(), 49);
    cases.iter().for_each(|case| play_case(&folder, case[1], case[2], case[3]));
}
