//! `motes conform`: the GPU against the reference stepper, on this adapter.

mod junit;
mod report;
mod worker;

use std::collections::HashSet;
use std::io::{Write, stdout};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use motes::Effect;
use motes::conform::{Case, suite};

use crate::args::{PlaybackArgs, UsageError, number_in};
use crate::device::AdapterDescription;
use crate::files::{self, InputFiles};
use crate::output;
use crate::placement::Placement;
use report::{CaseResult, ReportRow, Verdict};
use worker::Worker;

const EXAMPLES: &str = "\
Examples:
  motes conform
  WGPU_BACKEND=gl motes conform --filter kernel/
  motes conform --junit results.xml --expected known-failures.txt
  motes conform my-effects/ --json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct ConformArgs {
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
    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Cases that are known to fail, one name on a line. If one passes, the run fails
    #[arg(long, value_name = "FILE")]
    expected: Option<PathBuf>,
    /// A case that takes longer than this has hung, and fails
    #[arg(long, value_name = "SECONDS", default_value = "300", value_parser = number_in(0.001, 1e6))]
    timeout: f32,
    #[arg(long, hide = true)]
    worker: bool,
    #[command(flatten)]
    playback: PlaybackArgs,
}

/// A case's name, and the case unless its script has errors.
type NamedCase = (String, Option<Case>);

pub fn run(args: &ConformArgs) -> Result<()> {
    if args.playback.placement().path.is_some() {
        bail!(UsageError(
            "a case moves in a straight line, so give --node-velocity in place of --path".into()
        ));
    }
    let (mut entries, mut inputs) = args.entries()?;
    inputs.0.extend(args.expected.clone());
    let expected =
        args.expected.as_deref().filter(|_| !args.worker).map(|path| read_expected(path, &entries));
    let expected = expected.transpose()?.unwrap_or_default();
    entries.retain(|(name, _)| args.filter.as_ref().is_none_or(|text| name.contains(text)));
    if entries.is_empty() {
        bail!("there is no case to run; --list with no --filter or --system names them all");
    } else if args.list {
        return Ok(entries.iter().try_for_each(|(name, _)| writeln!(stdout(), "{name}"))?);
    } else if args.worker {
        return worker::serve(&entries.iter().map(|(_, case)| case.as_ref()).collect::<Vec<_>>());
    }

    args.junit.iter().try_for_each(|path| files::check_output(path, &inputs))?;
    let (worker, adapter) = Worker::start(args.timeout())?;
    let mut rows = Vec::new();
    let play = || args.play(worker, &adapter, &entries, &expected);
    match &args.junit {
        // The file is opened first, so that a path that cannot be written does not waste the run.
        Some(path) => files::write(path, &inputs, |file| {
            rows = play()?;
            Ok(junit::report(&adapter, &rows).serialize(file)?)
        })?,
        None => rows = play()?,
    }
    match args.json {
        true => output::print_json(&report::json(&adapter, &rows))?,
        false => writeln!(stdout(), "\n{}", report::summary(&rows))?,
    }
    match rows
        .iter()
        .filter(|row| matches!(row.verdict(), Verdict::Failed | Verdict::PassedUnexpectedly))
        .count()
    {
        0 => Ok(()),
        wrong => bail!("{wrong} of {} case(s) did not go as expected", rows.len()),
    }
}

/// Reads the list of expected failures. A `#` at the start of a line or after a space begins a comment.
fn read_expected(path: &Path, entries: &[NamedCase]) -> Result<HashSet<String>> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let mut names = HashSet::new();
    for (line, number) in encoding_rs::UTF_8.decode(&bytes).0.lines().zip(1..) {
        let comment = line
            .match_indices('#')
            .find(|(at, _)| !line[..*at].ends_with(|c: char| !c.is_whitespace()));
        let known = |name: &str| entries.iter().any(|entry| entry.0 == name);
        let name = if known(line.trim()) {
            line
        } else {
            &line[..comment.map_or(line.len(), |(at, _)| at)]
        }
        .trim();
        if known(name) {
            names.insert(name.to_owned());
        } else if !name.is_empty() {
            output::print_message(format!(
                "warning: {}:{number}: no case is named `{name}`",
                path.display()
            ));
        }
    }
    Ok(names)
}

impl ConformArgs {
    fn timeout(&self) -> Duration {
        Duration::from_millis((self.timeout * 1e3).round() as u64)
    }

    fn play(
        &self,
        first: Worker,
        adapter: &AdapterDescription,
        entries: &[NamedCase],
        expected: &HashSet<String>,
    ) -> Result<Vec<ReportRow>> {
        let width =
            entries.iter().map(|(name, _)| name.chars().count()).fold(4, usize::max).min(60);
        if !self.json {
            report::print_heading(adapter, width)?;
        }
        let (mut worker, mut rows) = (Some(first), Vec::new());
        for (index, (name, case)) in entries.iter().enumerate() {
            let start = Instant::now();
            let result = match case {
                Some(_) => self.run_case(&mut worker, index),
                None => Ok(CaseResult::failed("its script has errors".into())),
            };
            let result = result.unwrap_or_else(|error| CaseResult::failed(format!("{error:#}")));
            let row = ReportRow {
                name: name.clone(),
                result,
                expected_to_fail: expected.contains(name),
                time: start.elapsed(),
            };
            if !self.json {
                row.print(width)?;
            }
            rows.push(row);
        }
        Ok(rows)
    }

    /// Runs one case in the worker. After any failure but a numerical difference, the next case gets a new process
    /// and a new device.
    fn run_case(&self, idle: &mut Option<Worker>, index: usize) -> Result<CaseResult> {
        let mut worker =
            idle.take().map_or_else(|| Worker::start(self.timeout()).map(|new| new.0), Ok)?;
        let result = worker.run(index)?;
        *idle = (result.failure.is_none() || result.difference.is_some()).then_some(worker);
        Ok(result)
    }

    fn entries(&self) -> Result<(Vec<NamedCase>, InputFiles)> {
        let (mut entries, mut inputs) = (Vec::new(), InputFiles::default());
        if self.paths.is_empty() {
            entries.extend(
                suite()?
                    .into_iter()
                    .map(|case| (case.name.clone(), Some(self.with_placement(case)))),
            );
        }
        let case = |effect: Effect| self.with_placement(Case::new(effect));
        for path in &self.paths {
            let loading = &self.playback.loading;
            if let (Some(name), 1) = (&self.playback.system, self.paths.len()) {
                let library = loading.open(Some(path))?;
                entries.push((name.clone(), Some(case(library.load(Some(name))?.effect))));
                inputs = InputFiles::of(&library, Some(path));
            } else {
                let (all, read) = loading.all(Some(path), !self.worker)?;
                inputs.0.extend(read.0);
                entries.extend(all.into_iter().map(|(name, effect)| (name, effect.map(case))));
            }
        }
        entries
            .retain(|(name, _)| self.playback.system.as_ref().is_none_or(|system| system == name));
        let cases = entries.iter_mut().flat_map(|(_, case)| case);
        self.playback.set_parameters(&mut Vec::from_iter(cases.map(|case| &mut case.effect)))?;
        Ok((entries, inputs))
    }

    fn with_placement(&self, mut case: Case) -> Case {
        let placement = self.playback.placement_or(Placement {
            transform: case.transform,
            velocity: case.velocity,
            ..Placement::default()
        });
        (case.transform, case.velocity, case.seed) =
            (placement.transform, placement.velocity, self.playback.seed);
        case
    }
}
