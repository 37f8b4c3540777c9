//! The `motes` command. Results go to stdout, and diagnostics and progress to stderr.

mod args;
mod bake;
mod bench;
mod canvas;
mod check;
mod conform;
mod convert;
mod dump;
mod files;
mod output;
mod player;
mod render;
mod studio;
mod survey;
#[cfg(feature = "viewer")]
mod view;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

/// Plays, renders, checks and measures particle effects on the GPU.
#[derive(Parser)]
#[command(version, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

const AFTER_HELP: &str = "\
Examples:
  motes view fire.ron              edit an effect as it plays
  motes render -o explosion.gif    needs no window
  motes check scripts/             needs no GPU
  motes conform                    tests this GPU and its driver

With no command, the window opens on the built-in effects.
WGPU_BACKEND and WGPU_ADAPTER_NAME choose the adapter.
Exit status: 0 done, 1 bad input or a failed check, 2 bad command line, 3 no usable adapter.";

const COMPLETIONS: &str = "\
Examples:
  motes completions bash > ~/.local/share/bash-completion/completions/motes
  motes completions zsh > ~/.zfunc/_motes
  motes completions fish > ~/.config/fish/completions/motes.fish";

#[derive(Subcommand)]
enum Command {
    /// Play and edit effects in a window
    #[cfg(feature = "viewer")]
    View(view::Args),
    /// Render a still, an animation or a contact sheet
    Render(render::Args),
    /// Render an effect as a flipbook
    Bake(bake::Args),
    /// Load scripts and report what is wrong with them; needs no GPU
    Check(check::Args),
    /// Write a script as a .ron effect, losing nothing
    Convert(convert::Args),
    /// Print every particle's state as CSV
    #[command(after_help = "Example:\n  motes dump fire.ron --frames 64 --at 32,64 --backend cpu")]
    Dump(dump::Args),
    /// Print every billboard's corners as CSV, in draw order
    #[command(
        after_help = "Example:\n  motes quads fire.ron --frames 8 --eye 0,1,5 --target 0,1,0"
    )]
    Quads(dump::QuadsArgs),
    /// Compare the GPU with the reference stepper, particle by particle
    Conform(conform::Args),
    /// Time an effect's steps and frames
    Bench(bench::Args),
    /// Print a script that completes these commands in a shell
    #[command(after_help = COMPLETIONS)]
    Completions { shell: clap_complete::Shell },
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
        Some(Command::Bake(args)) => bake::run(&args),
        Some(Command::Check(args)) => check::run(&args),
        Some(Command::Convert(args)) => convert::run(&args),
        Some(Command::Dump(args)) => dump::particles(&args),
        Some(Command::Quads(args)) => dump::quads(&args),
        Some(Command::Conform(args)) => conform::run(&args),
        Some(Command::Bench(args)) => bench::run(&args),
        Some(Command::Completions { shell }) => completions(shell),
    };
    result.map_or_else(|error| report(&error), |()| ExitCode::SUCCESS)
}

fn completions(shell: clap_complete::Shell) -> anyhow::Result<()> {
    // Through a buffer, because the generator panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "motes", &mut script);
    Ok(std::io::stdout().write_all(&script)?)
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
