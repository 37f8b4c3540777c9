//! `motes convert`: writes any script as a `.ron` effect.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use motes::{Effect, Loaded, effect::Shape};

use crate::args::{LoadArgs, UsageError};
use crate::files::{self, InputFiles};
use crate::output;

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

/// Renames images, meshes, volumes, clouds and code to their paths relative to `file`, so that the effect needs no --resources
/// there.
pub fn relocate(effect: &mut Effect, file: &Path) -> std::io::Result<()> {
    let folder = files::folder_of(file).canonicalize()?;
    let rename = |name: &mut String, path: &Option<PathBuf>| {
        let file = path.as_deref().and_then(canonical);
        if let Some(path) = file.and_then(|file| pathdiff::diff_paths(file, &folder)) {
            *name = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        }
    };
    effect
        .materials_mut()
        .flat_map(motes::effect::Material::textures_mut)
        .for_each(|texture| rename(&mut texture.name, &texture.path));
    for pass in effect.passes_mut() {
        pass.shader.iter_mut().for_each(|shader| rename(&mut shader.code.name, &shader.code.path));
    }
    for emitter in &mut effect.emitters {
        match &mut emitter.shape {
            Shape::Image { texture, .. } => rename(&mut texture.name, &texture.path),
            Shape::Cloud { points, .. } => rename(&mut points.name, &points.path),
            _ => {}
        }
    }
    effect.volumes_mut().for_each(|volume| rename(&mut volume.name, &volume.path));
    effect.meshes_mut().for_each(|mesh| rename(&mut mesh.name, &mesh.path));
    effect.customs_mut().for_each(|custom| rename(&mut custom.code.name, &custom.code.path));
    Ok(())
}

/// Like `Path::canonicalize`, but `path` may lead into an archive.
fn canonical(path: &Path) -> Option<PathBuf> {
    let on_disk = path.ancestors().find(|ancestor| ancestor.is_file())?;
    let mut canonical = on_disk.canonicalize().ok()?;
    canonical.extend(path.strip_prefix(on_disk).ok()?);
    Some(canonical)
}
