//! `motes convert`: writes any script as a `.ron` effect.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use motes::Loaded;

use crate::args::{LoadArgs, UsageError};
use crate::files::{self, InputFiles};
use crate::{output, relocate::relocate};

const EXAMPLES: &str = "\
Examples:
  motes convert fire.pu -o fire.ron
  motes convert Examples.particle --system Examples/Smoke --resources media/ -o smoke.ron";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct ConvertArgs {
    /// A .particle, .pu or .ron file, or a folder of them
    file: PathBuf,
    /// The .ron file to write
    #[arg(short, long, value_name = "OUT.ron")]
    output: PathBuf,
    /// Replace the output if it exists. An input is never replaced
    #[arg(long)]
    force: bool,
    /// Which system; optional when there is only one
    #[arg(long, value_name = "NAME")]
    system: Option<String>,
    #[command(flatten)]
    loading: LoadArgs,
}

pub fn run(args: &ConvertArgs) -> Result<()> {
    let out = &args.output;
    files::expect_extension(out, "ron")?;
    let library = args.loading.open(Some(&args.file))?;
    let Loaded { mut effect, diagnostics, .. } = library.load(args.system.as_deref())?;
    output::diagnostics(&diagnostics);

    // A folder's other effects were opened only to learn their names. One of them may be the last run's output.
    let mut inputs = InputFiles::of(&library, Some(&args.file));
    let is_effect = |file: &Path| {
        files::has_extension(file, "ron")
            && std::fs::read_to_string(file).is_ok_and(|text| library.load_ron(file, &text).is_ok())
    };
    let source = library.path_of(&effect.name);
    inputs.0.retain(|file| {
        Some(file.as_path()) == source || !(files::is_same_path(file, out) && is_effect(file))
    });
    files::check_output(out, &inputs)?;
    if !args.force && out.symlink_metadata().is_ok() {
        return Err(
            UsageError(format!("{} exists already; --force replaces it", out.display())).into()
        );
    }

    relocate(&mut effect, out).with_context(|| format!("cannot write {}", out.display()))?;
    let text = effect.to_ron()?;
    files::write(out, &inputs, |file| Ok(file.write_all(text.as_bytes())?))?;
    output::print_message(format!("wrote {}", out.display()));
    Ok(())
}
