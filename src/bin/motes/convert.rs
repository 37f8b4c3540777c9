//! `motes convert`: any script to the native format.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::args::{self, Loading, Usage};
use crate::output;

#[derive(clap::Args)]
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
    let refuse = |why: &str| Err(Usage(format!("{}: {why}", out.display())).into());
    if !out.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ron")) {
        return refuse("the output must be a .ron");
    } else if out.canonicalize().is_ok_and(|out| args.file.canonicalize().is_ok_and(|f| f == out)) {
        return refuse("this is the input, and writing it again would drop its comments");
    }
    let mut effect = args::load(&args.loading.open(Some(&args.file))?, args.system.as_deref())?;

    // Images, meshes and code are named by their paths from the new file, so that it needs no --resources.
    let folder = Path::new(".").join(out.parent().unwrap_or(Path::new(""))).canonicalize();
    let folder = folder.with_context(|| format!("cannot write {}", out.display()))?;
    let rename = |name: &mut String, path: &Option<PathBuf>| {
        let file = path.as_ref().and_then(|path| path.canonicalize().ok());
        if let Some(path) = file.and_then(|file| pathdiff::diff_paths(file, &folder)) {
            *name = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        }
    };
    let layers = effect.passes_mut().flat_map(|pass| &mut pass.layers);
    layers
        .flat_map(|layer| &mut layer.frames)
        .for_each(|texture| rename(&mut texture.name, &texture.path));
    effect.meshes_mut().for_each(|mesh| rename(&mut mesh.name, &mesh.path));

    effect.customs_mut().for_each(|custom| rename(&mut custom.code.name, &custom.code.path));
    for shader in effect.passes_mut().flat_map(|pass| &mut pass.shader) {
        rename(&mut shader.code.name, &shader.code.path);
    }
    let text = effect.to_ron()?;
    output::write_file(out, |file| Ok(file.write_all(text.as_bytes())?))?;
    output::say(format!("wrote {}", out.display()));
    Ok(())
}
