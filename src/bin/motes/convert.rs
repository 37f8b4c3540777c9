//! `motes convert`: any script to the native format.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use motes::Effect;

use crate::args::{Loading, Usage};
use crate::output;

const EXAMPLES: &str = "\
Examples:
  motes convert fire.pu -o fire.ron
  motes convert Examples.particle --system Examples/Smoke --resources media/ -o smoke.ron";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A .particle, .pu or .ron file, or a folder of them
    file: PathBuf,
    /// The .ron file to write
    #[arg(short, long, value_name = "OUT.ron")]
    output: PathBuf,
    /// Which system; optional when there is only one
    #[arg(long, value_name = "NAME")]
    system: Option<String>,
    #[command(flatten)]
    loading: Loading,
}

pub fn run(args: &Args) -> Result<()> {
    let out = &args.output;
    output::expect_extension(out, "ron")?;
    if output::is_same_file(out, &args.file) {
        let why = "this is the input, and writing it again would drop its comments";
        return Err(Usage(format!("{}: {why}", out.display())).into());
    }
    let mut effect = args.loading.effect(Some(&args.file), args.system.as_deref())?;
    relocate(&mut effect, out).with_context(|| format!("cannot write {}", out.display()))?;
    let text = effect.to_ron()?;
    output::write_file(out, |file| Ok(file.write_all(text.as_bytes())?))?;
    output::say(format!("wrote {}", out.display()));
    Ok(())
}

/// Names images, meshes and code by their paths from `file`, so that an effect there needs no --resources.
pub fn relocate(effect: &mut Effect, file: &Path) -> std::io::Result<()> {
    let folder = output::folder_of(file).canonicalize()?;
    let rename = |name: &mut String, path: &Option<PathBuf>| {
        let file = path.as_ref().and_then(|path| path.canonicalize().ok());
        if let Some(path) = file.and_then(|file| pathdiff::diff_paths(file, &folder)) {
            *name = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        }
    };
    for pass in effect.passes_mut() {
        let textures = pass.layers.iter_mut().flat_map(|layer| &mut layer.frames);
        textures.for_each(|texture| rename(&mut texture.name, &texture.path));
        pass.shader.iter_mut().for_each(|shader| rename(&mut shader.code.name, &shader.code.path));
    }
    effect.meshes_mut().for_each(|mesh| rename(&mut mesh.name, &mesh.path));
    effect.customs_mut().for_each(|custom| rename(&mut custom.code.name, &custom.code.path));
    Ok(())
}
