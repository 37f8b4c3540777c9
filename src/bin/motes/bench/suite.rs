//! `motes bench --suite`: the built-in workloads with each tuning, as a Markdown table.

use anyhow::Result;
use clap::Parser;
use motes::{Gpu, Library, LoadOptions, Memory, Pipelines, Tuning};

use super::{BenchArgs, on_gpu, variety};
use crate::args::UsageError;
use crate::device::AdapterDescription;

/// Lists files of `benches/workloads` with their texts.
macro_rules! files {
    ($($name:literal),*) => {
        &[$(($name, include_str!(concat!("../../../../benches/workloads/", $name)))),*]
    };
}

const FILES: &[(&str, &str)] =
    files!["fountain.pu", "ogre.particle", "ogre.material", "smoke.ron", "crowd.ron", "trails.ron"];

const FOUNTAIN_CAMERA: &str = "--eye 0,3,14 --target 0,3,0";
const SMOKE_CAMERA: &str = "--eye 0,0,20 --target 0,0,0";

/// A workload's title, system, camera and other flags. A number in place of a system is that many of [`variety::effects`].
type Workload = [&'static str; 4];

const WORKLOADS: [Workload; 15] = [
    ["A million, quads", "Fountain1M", FOUNTAIN_CAMERA, "--splat off"],
    ["A million, splats", "Fountain1M", FOUNTAIN_CAMERA, ""],
    ["A million, sorted", "Fountain1MSorted", FOUNTAIN_CAMERA, ""],
    ["16 million at 1080p", "Fountain16M", FOUNTAIN_CAMERA, "--size 1920x1080"],
    ["1,000 instances of 100", "Fountain100", FOUNTAIN_CAMERA, "--instances 1000"],
    ["10,000 instances of 100", "Fountain100", FOUNTAIN_CAMERA, "--instances 10000"],
    ["Ogre's fountain", "OgreFountain", FOUNTAIN_CAMERA, ""],
    ["Smoke", "smoke", SMOKE_CAMERA, "--warmup 2"],
    ["Smoke at half resolution", "smoke", SMOKE_CAMERA, "--warmup 2 --resolution half"],
    ["Smoke at quarter resolution", "smoke", SMOKE_CAMERA, "--warmup 2 --resolution quarter"],
    ["A crowd of 100,000", "crowd", FOUNTAIN_CAMERA, "--warmup 2"],
    ["100,000 trails", "trails", FOUNTAIN_CAMERA, ""],
    ["50 copies of an effect of 2,000", "1", FOUNTAIN_CAMERA, "--splat off --instances 50"],
    ["50 different effects of 2,000", "50", FOUNTAIN_CAMERA, "--splat off --instances 50"],
    [
        "50 different effects with fused kernels",
        "50",
        FOUNTAIN_CAMERA,
        "--splat off --instances 50 --fuse",
    ],
];

/// The workloads whose titles contain `filter`.
pub fn workloads(filter: &str) -> Result<Vec<Workload>> {
    let workloads: Vec<_> =
        WORKLOADS.into_iter().filter(|[title, ..]| title.contains(filter)).collect();
    if workloads.is_empty() {
        let titles = WORKLOADS.map(|[title, ..]| title).join("; ");
        return Err(UsageError(format!(
            "no workload's title contains `{filter}`. They are: {titles}"
        ))
        .into());
    }
    Ok(workloads)
}

/// Measures this many frames of each workload, and gives each line of the report to `print`.
pub async fn run(
    workloads: &[Workload],
    frames: u32,
    gpu: &Gpu,
    AdapterDescription { adapter, backend, driver }: &AdapterDescription,
    mut print: impl FnMut(String) -> Result<()>,
) -> Result<()> {
    let files = FILES
        .iter()
        .fold(Memory::default(), |files, (name, text)| files.with(name, text.as_bytes().to_vec()));
    let library = Library::from_resources(files, &LoadOptions::default());
    let tunings = [Tuning::Software, Tuning::Hardware]
        .map(|tuning| (tuning, Pipelines::with_tuning(&gpu.device, &gpu.queue, tuning)));

    print(format!("motes {} on {adapter} ({backend}, {driver})\n", env!("CARGO_PKG_VERSION")))?;
    print(
        "| Workload | Tuning | Particles | Step, ms | Expansion, ms | Frame, ms | Host, ms |"
            .into(),
    )?;
    print("|---|---|--:|--:|--:|--:|--:|".into())?;
    for [title, system, camera, flags] in workloads {
        let args = BenchArgs::try_parse_from(
            format!("bench --suite --frames {frames} {camera} {flags}").split_whitespace(),
        )?;
        let effects = match system.parse() {
            Ok(count) => variety::effects(count)?,
            Err(_) => vec![library.effect(system)?],
        };
        for (tuning, pipelines) in &tunings {
            // One workload that is too large for the device must not cost the user the others.
            let cells = match on_gpu(&args, &effects, gpu, pipelines).await {
                Ok(results) => {
                    let time =
                        |key: &str| format!("{:.2}", results[key].as_f64().unwrap_or(f64::NAN));
                    let times = ["simulate_ms", "expand_ms", "frame_ms", "host_ms"].map(time);
                    format!("{} | {}", results["live"], times.join(" | "))
                }
                Err(error) => format!("{} | | | |", error.to_string().replace(['|', '\n'], " ")),
            };
            print(format!("| {title} | {tuning:?} | {cells} |"))?;
        }
    }
    Ok(())
}
