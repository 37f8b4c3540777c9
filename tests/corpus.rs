//! Other people's scripts, against real Ogre and on the GPU. `scripts/corpus` runs this.
//!
//! `MOTES_CORPUS` is a folder with a subfolder for each project, and `OGRE_ORACLE` is the program
//! that plays a script in Ogre.
//!
//! Every system must load. Each check then plays a fixed sample, and has an ignored twin that plays the rest.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use motes::conform::{Case, Runner};
use motes::effect::{Spread, Stepping};
use motes::{Effect, Gpu, Library, Reference, Transform};

const FRAMES: [u32; 3] = [16, 64, 256];
const DT: f32 = 1.0 / 64.0;
const SEEDS: u32 = 24;
const COLUMNS: [&str; 9] = ["px", "py", "pz", "vx", "vy", "vz", "width", "height", "lifetime"];

/// Systems that are meant to differ from Ogre, with the reason. `docs/ogre.md` has the reasons in full.
const EXEMPT: &str = include_str!("corpus-exemptions.tsv");

type Row = [f64; COLUMNS.len()];
/// For each of `FRAMES`, the particles alive.
type Run = [Vec<Row>; FRAMES.len()];

fn from_env(name: &str) -> PathBuf {
    std::env::var_os(name).unwrap_or_else(|| panic!("set {name}, or run scripts/corpus")).into()
}

/// Every system of every file with this extension, each of which must load.
fn systems(kind: &str) -> Vec<(PathBuf, Effect)> {
    let mut systems = Vec::new();
    for file in Library::open(from_env("MOTES_CORPUS")).unwrap().check() {
        if file.path.extension().is_some_and(|extension| extension == kind) {
            for (name, effect) in file.systems {
                let effect = effect.unwrap_or_else(|| panic!("{name}: {:?}", file.diagnostics));
                systems.push((file.path.clone(), effect));
            }
        }
    }
    assert!(!systems.is_empty());
    systems
}

/// Which of the corpus's systems a test plays.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Sample,
    Rest,
}

/// The enum variants that an effect uses, such as its shapes, affectors, renderers, conditions and actions. They are
/// the capitalised words of its `.ron` text, outside quotes.
fn features(effect: &Effect) -> BTreeSet<String> {
    let text = effect.to_ron().unwrap();
    let words =
        text.split('"').step_by(2).flat_map(|part| part.split(|c: char| !c.is_alphanumeric()));
    words.filter(|word| word.starts_with(char::is_uppercase)).map(str::to_owned).collect()
}

/// One part of `systems(kind)`. The sample has every feature that any of those has: it takes the system with the most
/// features that it lacks, until it lacks none.
fn systems_in(part: Part, kind: &str) -> Vec<(PathBuf, Effect)> {
    let (mut rest, mut sample) = (systems(kind), Vec::new());
    let mut lacking: Vec<_> = rest.iter().map(|(_, effect)| features(effect)).collect();
    while let Some(best) =
        (0..rest.len()).filter(|&i| !lacking[i].is_empty()).max_by_key(|&i| lacking[i].len())
    {
        sample.push(rest.remove(best));
        let gained = lacking.remove(best);
        lacking
            .iter_mut()
            .for_each(|features| features.retain(|feature| !gained.contains(feature)));
    }
    if part == Part::Sample { sample } else { rest }
}

fn in_ogre(path: &PathBuf, name: &str, seed: u32) -> Run {
    let (at, last) = (FRAMES.map(|frame| frame.to_string()).join(","), FRAMES[2].to_string());
    let output = Command::new(from_env("OGRE_ORACLE"))
        .arg("dump")
        .arg(path)
        .args(["--system", name, "--legacy-headers", "--frames", &last, "--at", &at])
        .args(["--dt", &DT.to_string(), "--seed", &seed.to_string()])
        .output()
        .unwrap();
    assert!(output.status.success(), "{name}: {}", String::from_utf8_lossy(&output.stderr));
    let csv = String::from_utf8(output.stdout).unwrap();
    let parse = |line: &str| line.split(',').map(|number| number.parse().unwrap()).collect();
    let table: Vec<Vec<f64>> = csv.lines().skip(1).map(parse).collect();
    FRAMES.map(|frame| {
        let rows = table.iter().filter(|row| row[0] == f64::from(frame));
        rows.map(|row| [1, 2, 3, 4, 5, 6, 11, 12, 15].map(|column| row[column])).collect()
    })
}

fn in_motes(effect: &Effect, seed: u32) -> Run {
    let (mut reference, mut effect, mut played) = (Reference::new(), effect.clone(), 0);
    if effect.stepping == Stepping::Standard {
        effect.stepping = Stepping::Fixed(DT);
    }
    reference.set_interpolation(false);
    let id = reference.add(&effect).unwrap();
    let instance = reference.spawn_seeded(id, Transform::IDENTITY, seed).unwrap();
    FRAMES.map(|frame| {
        (std::mem::replace(&mut played, frame)..frame).for_each(|_| reference.update(DT).unwrap());
        let particles = reference.particles(instance).unwrap().into_iter().filter(|p| !p.carrier);
        let row = |p: motes::ParticleState| {
            let ([x, y, z], [u, v, w]) = (p.position.to_array(), p.velocity.to_array());
            [x, y, z, u, v, w, p.size.x, p.size.y, p.lifetime].map(f64::from)
        };
        particles.map(row).collect()
    })
}

fn mean_and_deviation(values: &[f64]) -> [f64; 2] {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    let squares = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>();
    [mean, (squares / (values.len().max(2) - 1) as f64).sqrt()]
}

/// Whether a statistic's means over seeds are within five standard errors, plus 0.001.
fn compare(
    what: String,
    runs: &[Vec<Run>; 2],
    statistic: impl Fn(&Run) -> Option<f64>,
) -> Option<String> {
    let samples =
        runs.each_ref().map(|runs| runs.iter().filter_map(&statistic).collect::<Vec<_>>());
    // A frame that is nearly always empty is judged by its count alone.
    if samples.iter().any(|sample| sample.len() < SEEDS as usize / 2) {
        return None;
    }
    let [(ogre, a), (motes, b)] = samples.map(|sample| {
        let [mean, deviation] = mean_and_deviation(&sample);
        (mean, deviation / (sample.len() as f64).sqrt())
    });
    let allowed = 5.0 * a.hypot(b) + 0.001;
    let agrees = (ogre - motes).abs() <= allowed;
    (!agrees).then(|| format!("{what}: {motes} against Ogre's {ogre} ± {allowed}"))
}

/// The statistics that differ. With `directions` false, those of position and velocity are left out.
fn differences(path: &PathBuf, effect: &Effect, directions: bool) -> Vec<String> {
    let seeds = || 1..=SEEDS;
    let runs = [
        seeds().map(|seed| in_ogre(path, &effect.name, seed)).collect(),
        seeds().map(|seed| in_motes(effect, seed)).collect(),
    ];
    let mut differences = Vec::new();
    for (at, frame) in FRAMES.into_iter().enumerate() {
        differences.extend(compare(format!("frame {frame} count"), &runs, |run| {
            Some(run[at].len() as f64)
        }));
        for (column, name) in COLUMNS.into_iter().enumerate().skip(if directions { 0 } else { 6 }) {
            for (moment, kind) in ["mean", "spread"].into_iter().enumerate() {
                differences.extend(compare(
                    format!("frame {frame} {kind} of {name}"),
                    &runs,
                    |run| {
                        let values: Vec<_> = run[at].iter().map(|row| row[column]).collect();
                        (!values.is_empty()).then(|| mean_and_deviation(&values)[moment])
                    },
                ));
            }
        }
    }
    differences
}

fn exemption(name: &str) -> Option<&'static str> {
    EXEMPT.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix('\t'))
}

fn agree_with_ogre(part: Part) {
    let (mut failures, mut counts) = (Vec::new(), [0; 3]);
    for (path, effect) in systems_in(part, "particle") {
        let wide = effect.emitters.iter().any(|e| e.spread == Spread::Angle);
        // A cone above 180° changes only directions, so the rest is still compared.
        let (kind, found) = match exemption(&effect.name) {
            Some("wide cone") if wide => (1, differences(&path, &effect, false)),
            Some("wide cone") | None => (0, differences(&path, &effect, true)),
            Some(_) => (2, Vec::new()),
        };
        counts[kind] += 1;
        failures.extend(
            found.first().map(|what| format!("{} in {}: {what}", effect.name, path.display())),
        );
    }
    let [whole, partly, exempt] = counts;
    println!("{whole} compared in full, {partly} without directions, {exempt} exempt");
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// Each system must dump the same bytes once it is converted. The `.ron` file is written far from its textures.
fn convert(part: Part) {
    let folder = tempfile::tempdir().unwrap();
    let (ron, mut converted) = (folder.path().join("converted.ron"), 0);
    let motes = |command: &str, file: &Path, more: &[&str]| {
        let output = Command::new(env!("CARGO_BIN_EXE_motes"))
            .arg(command)
            .arg(file)
            .args(more)
            .output()
            .unwrap();
        assert!(output.status.success(), "{more:?}: {}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    };
    for kind in ["particle", "pu"] {
        for (path, Effect { name, .. }) in &systems_in(part, kind) {
            motes("convert", path, &["--system", name, "--force", "-o", ron.to_str().unwrap()]);
            let dump = ["--system", name, "--backend", "cpu", "--frames", "128", "--at", "16,128"];
            assert!(motes("dump", path, &dump) == motes("dump", &ron, &dump), "{name}");
            let [script, native] = [path, &ron].map(|path| {
                let mut effect = Library::open(path).unwrap().effect(name).unwrap();
                let layers = effect.passes_mut().flat_map(|pass| &mut pass.layers);
                for texture in layers.flat_map(|layer| &mut layer.frames) {
                    (texture.name, texture.path) = Default::default();
                }
                effect.meshes_mut().for_each(|mesh| (mesh.name, mesh.path) = Default::default());
                effect
            });
            assert!(script == native, "{name}");
            converted += 1;
        }
    }
    println!("{converted} converted");
    assert!(converted > 0);
}

/// Plays systems on the GPU against the reference. A system fails if it has a number that is not finite, or shows no
/// particle in 640 steps. One whose diagnostics say that it shows nothing must indeed show nothing.
fn conform(part: Part, kind: &str) {
    let mut runner = Runner::new(&Gpu::open().unwrap()).unwrap();
    let (mut failures, mut counts) = (Vec::new(), [0; 2]);
    for (path, effect) in systems_in(part, kind) {
        let warnings = Library::open(&path).unwrap().load(Some(&effect.name)).unwrap().diagnostics;
        let silent = warnings
            .iter()
            .any(|d| d.message.contains("never show") || d.message.contains("shows nothing"));
        let case = Case::new(effect);
        counts[usize::from(silent)] += 1;
        let outcome = runner.run(&case);
        println!("{}: {outcome:?}", case.name);
        match outcome.failure {
            None if !silent => {}
            Some(what) if silent && what.contains("no particle") => {}
            other => failures.push(format!("{} in {}: {other:?}", case.name, path.display())),
        }
    }
    println!("{} conform, and {} say that they show nothing", counts[0], counts[1]);
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_sample_agrees_with_ogre() {
    agree_with_ogre(Part::Sample);
}

#[test]
#[ignore = "scripts/test --full runs it"]
fn the_rest_agrees_with_ogre() {
    agree_with_ogre(Part::Rest);
}

#[test]
fn a_sample_dumps_the_same_bytes_once_converted() {
    convert(Part::Sample);
}

#[test]
#[ignore = "scripts/test --full runs it"]
fn the_rest_dumps_the_same_bytes_once_converted() {
    convert(Part::Rest);
}

#[test]
fn a_sample_of_the_ogre_systems_conforms_on_the_gpu() {
    conform(Part::Sample, "particle");
}

#[test]
#[ignore = "scripts/test --full runs it"]
fn the_rest_of_the_ogre_systems_conforms_on_the_gpu() {
    conform(Part::Rest, "particle");
}

#[test]
fn a_sample_of_the_universe_systems_conforms_on_the_gpu() {
    conform(Part::Sample, "pu");
}

#[test]
#[ignore = "scripts/test --full runs it"]
fn the_rest_of_the_universe_systems_conforms_on_the_gpu() {
    conform(Part::Rest, "pu");
}
