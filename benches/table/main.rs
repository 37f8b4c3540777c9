//! Runs motes, the copy ceiling and the peers in turn, and prints the table of `docs/performance.md`.
//!
//! `scripts/bench` builds the peers and calls this. Each run is a process that prints one JSON object.

mod ceiling;
mod probe;
mod rows;
#[path = "../../src/bin/motes/bench/variety.rs"]
mod variety;

use std::collections::HashMap;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use serde_json::{Value, json};

use rows::{Figure, Program, Row, Run};

#[derive(Parser)]
struct Args {
    /// Only the rows whose titles contain this
    filter: Option<String>,
    /// How often each run is repeated
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// The `motes` of the first release
    #[arg(long)]
    first_release: Option<PathBuf>,
    /// The program in benches/peers/bevy
    #[arg(long)]
    bevy: Option<PathBuf>,
    /// The program in benches/peers/lampshade
    #[arg(long)]
    lampshade: Option<PathBuf>,
    /// A program whose `bench` command times a script in Ogre
    #[arg(long)]
    ogre: Option<PathBuf>,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
    #[command(subcommand)]
    probe: Option<probe::Probe>,
}

/// The most that two live counts may differ by, as a share. Ogre's fountain is one step's births ahead.
const EQUAL_COUNTS: f64 = 0.02;

/// Runs a command silently, and prints its user and system seconds as JSON.
const PRINT_CPU_SECONDS: &str =
    r#"LC_ALL=C TIMEFORMAT=[%U,%S]; { time "$0" "$@" &>/dev/null; } 2>&1"#;

fn main() -> Result<()> {
    let args = Args::parse();
    if let Some(probe) = &args.probe {
        println!("{}", probe.run()?);
        return Ok(());
    }
    let mut rows = rows::all();
    rows.retain(|row| args.filter.as_ref().is_none_or(|text| row.title.contains(text)));
    ensure!(!rows.is_empty(), "no row's title contains that");
    let (rows, absent): (Vec<_>, Vec<_>) = (rows.into_iter())
        .partition(|row| row.figures().all(|figure| args.path_of(figure.run.program).is_some()));

    let mut rounds = Vec::new();
    for round in 1..=args.rounds {
        let mut results = HashMap::new();
        for Figure { run, .. } in rows.iter().flat_map(Row::figures) {
            if !results.contains_key(run) {
                eprintln!("round {round} of {}: {:?} {}", args.rounds, run.program, run.arguments);
                results.insert(run, args.execute(run)?);
            }
        }
        rounds.push(results);
    }

    let info = motes::Gpu::open()?.adapter.get_info();
    println!("{} ({}, {} {})\n", info.name, info.backend, info.driver, info.driver_info);
    println!("| Workload | motes | Against | Its figure | Ratio | Range |");
    println!("|---|--:|---|--:|--:|--:|");
    for row in &rows {
        println!("| {} | {} |", row.title, cells(row, &rounds)?.join(" | "));
    }
    for row in &absent {
        eprintln!("left out, since its peer was not given: {}", row.title);
    }
    Ok(())
}

impl Args {
    fn path_of(&self, program: Program) -> Option<PathBuf> {
        match program {
            Program::Motes => Some(env!("CARGO_BIN_EXE_motes").into()),
            Program::Probe => std::env::current_exe().ok(),
            Program::FirstRelease => self.first_release.clone(),
            Program::Bevy => self.bevy.clone(),
            Program::Lampshade => self.lampshade.clone(),
            Program::Ogre => self.ogre.clone(),
        }
    }

    fn execute(&self, run: &Run) -> Result<Value> {
        let path = self.path_of(run.program).context("the program was not given")?;
        let script = if run.timed { PRINT_CPU_SECONDS } else { r#"exec "$0" "$@""# };
        let output = Command::new("bash")
            .args(["-c", script])
            .arg(path.canonicalize().with_context(|| format!("{path:?}"))?)
            .args(run.arguments.split(' '))
            .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/workloads"))
            .env("MESA_SHADER_CACHE_DISABLE", run.uncached.to_string())
            .stderr(Stdio::inherit())
            .output()?;
        ensure!(output.status.success(), "{path:?} {}: {}", run.arguments, output.status);
        if run.timed {
            let [user, system]: [f64; 2] = serde_json::from_slice(&output.stdout)?;
            return Ok(json!({ "cpu_ms": (user + system) * 1e3 }));
        }
        Ok(serde_json::from_slice(&output.stdout)?)
    }
}

/// A row's cells after its title. Its ratio is the median of the rounds' own ratios.
fn cells(row: &Row, rounds: &[HashMap<&Run, Value>]) -> Result<[String; 5]> {
    let read = |figure: &Figure, key: &str| {
        let number = |round: &HashMap<&Run, Value>| round[&figure.run].pointer(key)?.as_f64();
        let numbers = rounds.iter().map(number).collect::<Option<Vec<_>>>();
        numbers.with_context(|| format!("`{}` printed no {key}", figure.run.arguments))
    };
    let values = |figure: &Figure| {
        let mut sums = vec![0.0; rounds.len()];
        for key in figure.keys {
            sums.iter_mut().zip(read(figure, key)?).for_each(|(sum, value)| *sum += value);
        }
        if row.per_particle {
            sums.iter_mut().zip(read(figure, "/live")?).for_each(|(sum, live)| *sum /= live);
        }
        anyhow::Ok(sums)
    };
    let shown = |values: &[f64]| format!("{} {}", rounded(median(values) * row.unit.1), row.unit.0);

    let motes = values(&row.motes)?;
    let Some((name, other)) = &row.against else {
        return Ok([shown(&motes), "".into(), "".into(), "".into(), "".into()]);
    };
    if !row.per_particle && !row.motes.run.timed {
        let counts = [median(&read(&row.motes, "/live")?), median(&read(other, "/live")?)];
        let equal = (counts[0] / counts[1] - 1.0).abs() <= EQUAL_COUNTS;
        ensure!(equal, "{}: the live counts are {counts:?}", row.title);
    }

    let others = values(other)?;
    let faster = row.as_speed_up;
    let ratio = |(motes, other): (&f64, &f64)| if faster { other / motes } else { motes / other };
    let mut ratios: Vec<_> = motes.iter().zip(&others).map(ratio).collect();
    ratios.sort_by(f64::total_cmp);
    Ok([
        shown(&motes),
        name.to_string(),
        shown(&others),
        format!("{}× as {}", rounded(median(&ratios)), if faster { "fast" } else { "long" }),
        format!("{}–{}", rounded(ratios[0]), rounded(ratios[ratios.len() - 1])),
    ])
}

fn median(values: &[f64]) -> f64 {
    *values.to_vec().select_nth_unstable_by(values.len() / 2, f64::total_cmp).1
}

/// To about three digits.
fn rounded(value: f64) -> String {
    format!("{value:.*}", usize::from(value < 100.0) + usize::from(value < 10.0))
}
