//! The `motes` command. Results go to stdout, and diagnostics and progress to stderr.

mod args;
mod bench;
mod canvas;
mod check;
mod conform;
mod convert;
mod dump;
mod output;
mod player;
mod render;
mod survey;
#[cfg(feature = "viewer")]
mod view;

use std::io::ErrorKind;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Plays, renders, checks and measures particle effects on the GPU.
#[derive(Parser)]
#[command(version, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

const AFTER_HELP: &str = "\
With no command, the window opens on the built-in effects.
WGPU_BACKEND and WGPU_ADAPTER_NAME choose the adapter.
Exit status: 0 done, 1 bad input or a failed check, 2 bad command line, 3 no usable adapter.";

#[derive(Subcommand)]
enum Command {
    /// Play effects in a window
    #[cfg(feature = "viewer")]
    View(view::Args),
    /// Render an effect to a PNG or a GIF
    Render(render::Args),
    /// Load scripts and report what is wrong with them; needs no GPU
    Check(check::Args),
    /// Write a script as a .ron effect, losing nothing
    Convert(convert::Args),
    /// Print every particle's state as CSV
    Dump(dump::Args),
    /// Print every billboard's corners as CSV, in draw order
    Quads(dump::QuadsArgs),
    /// Compare the GPU with the reference stepper, particle by particle
    Conform(conform::Args),
    /// Time an effect's steps and frames
    Bench(bench::Args),
}

fn main() -> ExitCode {
    env_logger::Builder::from_env(env_logger::Env::default().default_filter_or("off")).init();
    let result = match Cli::parse().command {
        #[cfg(feature = "viewer")]
        Some(Command::View(args)) => view::run(&args),
        #[cfg(feature = "viewer")]
        None => view::run(&view::Args::parse_from(["view"])),
        #[cfg(not(feature = "viewer"))]
        None => Err(args::Usage("give a command; `motes --help` lists them".into()).into()),
        Some(Command::Render(args)) => render::run(&args),
        Some(Command::Check(args)) => check::run(&args),
        Some(Command::Convert(args)) => convert::run(&args),
        Some(Command::Dump(args)) => dump::particles(&args),
        Some(Command::Quads(args)) => dump::quads(&args),
        Some(Command::Conform(args)) => conform::run(&args),
        Some(Command::Bench(args)) => bench::run(&args),
    };
    result.map_or_else(|error| report(&error), |()| ExitCode::SUCCESS)
}

fn report(error: &anyhow::Error) -> ExitCode {
    // A reader such as `head` has seen enough.
    if error.downcast_ref::<std::io::Error>().is_some_and(|e| e.kind() == ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    output::complain(error);
    match error.downcast_ref() {
        Some(motes::Error::NoAdapter(_)) => ExitCode::from(3),
        _ if error.is::<args::Usage>() => ExitCode::from(2),
        _ => ExitCode::FAILURE,
    }
}
