//! `motes bench --suite`: the built-in workloads with each tuning, as a Markdown table.

use std::io::{Write, stdout};

use anyhow::Result;
use clap::Parser;
use motes::{Gpu, Library, LoadOptions, Memory, Pipelines, Tuning};

use super::{BenchArgs, on_gpu};
use crate::args::UsageError;
use crate::player::open_gpu;

/// Lists files of `benches/workloads` with their texts.
macro_rules! files {
    ($($name:literal),*) => {
        &[$(($name, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/workloads/", $name)))),*]
    };
}

const FILES: &[(&str, &str)] =
    files!["fountain.pu", "ogre.particle", "ogre.material", "smoke.ron", "crowd.ron", "trails.ron"];

const FOUNTAIN_CAMERA: &str = "--eye 0,3,14 --target 0,3,0";
const SMOKE_CAMERA: &str = "--eye 0,0,20 --target 0,0,0";

/// Each workload's title, system, camera and other flags.
const WORKLOADS: [[&str; 4]; 12] = [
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
];

/// Runs the workloads whose titles contain `filter`, and measures this many frames of each.
pub fn run(filter: &str, frames: u32) -> Result<()> {
    let workloads: Vec<_> = WORKLOADS.iter().filter(|[title, ..]| title.contains(filter)).collect();
    if workloads.is_empty() {
        let titles = WORKLOADS.map(|[title, ..]| title).join("; ");
        return Err(UsageError(format!(
            "no workload's title contains `{filter}`. They are: {titles}"
        ))
        .into());
    }
    let files = FILES
        .iter()
        .fold(Memory::default(), |files, (name, text)| files.with(name, text.as_bytes().to_vec()));
    let (library, gpu) = (
        Library::from_resources(files, &LoadOptions::default()),
        open_gpu(&Gpu::instance(), None)?,
    );
    let tunings = [Tuning::Software, Tuning::Hardware]
        .map(|tuning| (tuning, Pipelines::with_tuning(&gpu.device, &gpu.queue, tuning)));

    let (info, out) = (gpu.adapter.get_info(), &mut stdout());
    let version = env!("CARGO_PKG_VERSION");
    writeln!(
        out,
        "motes {version} on {} ({}, {} {})\n",
        info.name, info.backend, info.driver, info.driver_info
    )?;
    writeln!(
        out,
        "| Workload | Tuning | Particles | Step, ms | Expansion, ms | Frame, ms | Host, ms |"
    )?;
    writeln!(out, "|---|---|--:|--:|--:|--:|--:|")?;
    for [title, system, camera, flags] in workloads {
        let args = BenchArgs::try_parse_from(
            format!("bench --suite --frames {frames} {camera} {flags}").split_whitespace(),
        )?;
        let effect = library.effect(system)?;
        for (tuning, pipelines) in &tunings {
            // One workload that is too large for the device must not cost the user the others.
            let cells = match on_gpu(&args, &effect, &gpu, pipelines) {
                Ok(results) => {
                    let time =
                        |key: &str| format!("{:.2}", results[key].as_f64().unwrap_or(f64::NAN));
                    let times = ["simulate_ms", "expand_ms", "frame_ms", "host_ms"].map(time);
                    format!("{} | {}", results["live"], times.join(" | "))
                }
                Err(error) => format!("{} | | | |", error.to_string().replace(['|', '\n'], " ")),
            };
            writeln!(out, "| {title} | {tuning:?} | {cells} |")?;
        }
    }
    Ok(())
}
