//! The `motes` command. Results go to stdout, and diagnostics and progress to stderr.

mod args;
mod auto_frame;
mod bake;
mod bake_sdf;
mod bench;
mod check;
mod conform;
mod convert;
mod device;
mod dump;
mod files;
mod framebuffer;
mod offscreen;
mod output;
mod placement;
mod platform;
mod player;
mod progress;
mod relocate;
mod render;
mod stage;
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
    command: Option<CliCommand>,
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
enum CliCommand {
    /// Play and edit effects in a window
    #[cfg(feature = "viewer")]
    View(view::ViewArgs),
    /// Render a still, an animation or a contact sheet
    Render(render::RenderArgs),
    /// Render an effect as a flipbook
    Bake(bake::BakeArgs),
    /// Bake a mesh's signed distance field, for particles to collide with; needs no GPU
    BakeSdf(bake_sdf::BakeSdfArgs),
    /// Load scripts and report what is wrong with them; needs no GPU
    Check(check::CheckArgs),
    /// Write a script as a .ron effect that plays the same
    Convert(convert::ConvertArgs),
    /// Print every particle's state as CSV
    #[command(after_help = "Example:\n  motes dump fire.ron --frames 64 --at 32,64 --backend cpu")]
    Dump(dump::DumpArgs),
    /// Print every billboard's corners as CSV, in draw order
    #[command(
        after_help = "Example:\n  motes quads fire.ron --frames 8 --eye 0,1,5 --target 0,1,0"
    )]
    Quads(dump::QuadsArgs),
    /// Compare the GPU with the reference stepper, particle by particle
    Conform(conform::ConformArgs),
    /// Time an effect's steps and frames
    Bench(bench::BenchArgs),
    /// Print a script that completes these commands in a shell
    #[command(after_help = COMPLETIONS)]
    Completions { shell: clap_complete::Shell },
}

fn main() -> ExitCode {
    env_logger::Builder::from_env(env_logger::Env::default().default_filter_or("off")).init();
    let result = match Cli::parse().command {
        #[cfg(feature = "viewer")]
        Some(CliCommand::View(args)) => platform::window::run_editor(&args),
        #[cfg(feature = "viewer")]
        None => platform::window::run_editor(&view::ViewArgs::parse_from(["view"])),
        #[cfg(not(feature = "viewer"))]
        None => Err(args::UsageError("give a command; `motes --help` lists them".into()).into()),
        Some(CliCommand::Render(args)) => render::run(&args),
        Some(CliCommand::Bake(args)) => bake::run(&args),
        Some(CliCommand::BakeSdf(args)) => bake_sdf::run(&args),
        Some(CliCommand::Check(args)) => check::run(&args),
        Some(CliCommand::Convert(args)) => convert::run(&args),
        Some(CliCommand::Dump(args)) => dump::particles(&args),
        Some(CliCommand::Quads(args)) => dump::quads(&args),
        Some(CliCommand::Conform(args)) => conform::run(&args),
        Some(CliCommand::Bench(args)) => bench::run(&args),
        Some(CliCommand::Completions { shell }) => completions(shell),
    };
    result.map_or_else(|error| report_error(&error), |()| ExitCode::SUCCESS)
}

fn completions(shell: clap_complete::Shell) -> anyhow::Result<()> {
    // The script goes through a buffer, because the generator panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "motes", &mut script);
    Ok(std::io::stdout().write_all(&script)?)
}

fn report_error(error: &anyhow::Error) -> ExitCode {
    // A closed pipe is no failure: a reader such as `head` has all that it wants.
    if error.downcast_ref::<std::io::Error>().is_some_and(|e| e.kind() == ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    output::print_error(error);
    match error.downcast_ref() {
        Some(motes::Error::NoAdapter(_)) => ExitCode::from(3),
        _ if error.is::<args::UsageError>() => ExitCode::from(2),
        _ => ExitCode::FAILURE,
    }
}
