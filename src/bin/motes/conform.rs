//! `motes conform`: the GPU against the reference stepper, on this adapter.

use std::io::{Write, stdout};
use std::path::PathBuf;

use anyhow::{Result, bail};
use motes::conform::{Case, Outcome, Runner, TOLERANCE, suite};
use motes::{Effect, Gpu, Severity};
use serde_json::json;

use crate::args::{Node, Playing};
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// Scripts, or folders of them [default: a built-in suite of every component]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Name the cases, and run none
    #[arg(long)]
    list: bool,
    /// Run only the cases whose names contain this
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    playing: Playing,
}

/// A name, and its case unless its script has errors.
type Entry = (String, Option<Case>);

pub fn run(args: &Args) -> Result<()> {
    let entries = args.entries()?;
    if args.list {
        return Ok(entries.iter().try_for_each(|(name, _)| writeln!(stdout(), "{name}"))?);
    }
    let gpu = Gpu::open()?;
    let (adapter, mut runner) = (gpu.adapter.get_info(), Runner::new(&gpu)?);
    let driver = format!("{} {}", adapter.driver, adapter.driver_info).trim().to_owned();
    if !args.json {
        writeln!(
            stdout(),
            "{} ({}, {driver}), tolerance {TOLERANCE:e}",
            adapter.name,
            adapter.backend
        )?;
    }

    let (mut cases, mut failed) = (Vec::new(), 0);
    for (name, case) in &entries {
        let mut unloaded = Outcome::default();
        unloaded.failure = Some("its script has errors".into());
        let Outcome { particles, max_error, failure, .. } =
            case.as_ref().map_or(unloaded, |c| runner.run(c));
        failed += usize::from(failure.is_some());
        if !args.json {
            let verdict = if failure.is_none() { "ok" } else { "FAILED" };
            writeln!(
                stdout(),
                "{verdict:6} {name:42} {particles:>9} particles, max error {max_error:.1e}"
            )?;
            failure.iter().try_for_each(|why| writeln!(stdout(), "       {why}"))?;
        }
        cases.push(json!({
            "name": name,
            "passed": failure.is_none(),
            "particles": particles,
            "max_error": short(max_error),
            "failure": failure,
        }));
    }

    if args.json {
        output::print_json(&json!({
            "adapter": adapter.name,
            "backend": adapter.backend.to_string(),
            "driver": driver,
            "tolerance": short(TOLERANCE),
            "cases": cases,
        }))?;
    } else {
        writeln!(stdout(), "{} passed, {failed} failed", cases.len() - failed)?;
    }
    if failed > 0 {
        bail!("{failed} of {} case(s) failed", cases.len());
    }
    Ok(())
}

/// Widens an `f32` without adding digits to it.
fn short(value: f32) -> Option<f64> {
    value.to_string().parse().ok()
}

impl Args {
    fn entries(&self) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        if self.paths.is_empty() {
            entries.extend(
                suite()?.into_iter().map(|case| (case.name.clone(), Some(self.placed(case)))),
            );
        }
        let case = |effect: Effect| self.placed(Case::new(effect));
        for path in &self.paths {
            if self.playing.system.is_some() && self.paths.len() == 1 {
                let effect = self.playing.effect(Some(path))?;
                entries.push((effect.name.clone(), Some(case(effect))));
                continue;
            }
            for mut file in self.playing.loading.open(Some(path))?.check() {
                // Warnings are for `motes check` to give.
                file.diagnostics.retain(|diagnostic| diagnostic.severity == Severity::Error);
                output::diagnostics(&file.diagnostics);
                if file.systems.is_empty() && !file.diagnostics.is_empty() {
                    entries.push((file.path.display().to_string(), None));
                }
                entries.extend(
                    file.systems.into_iter().map(|(name, effect)| (name, effect.map(case))),
                );
            }
        }
        entries.retain(|(name, _)| {
            self.playing.system.as_ref().is_none_or(|system| system == name)
                && self.filter.as_ref().is_none_or(|text| name.contains(text))
        });
        if entries.is_empty() {
            bail!("there is no case to run; --list with no --filter or --system names them all");
        }
        Ok(entries)
    }

    fn placed(&self, mut case: Case) -> Case {
        let node =
            self.playing.node_or(Node { transform: case.transform, velocity: case.velocity });
        (case.transform, case.velocity, case.seed) =
            (node.transform, node.velocity, self.playing.seed);
        case
    }
}
