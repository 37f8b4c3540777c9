//! `motes bake-sdf`: writes the signed distance field of a mesh.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use motes::effect::{Surface, VolumeGrid};
use motes::limits::BAKED_CELLS;

use crate::files::{self, InputFiles};
use crate::output;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  motes bake-sdf statue.glb -o statue.sdf --resolution 96")]
pub struct BakeSdfArgs {
    /// A .gltf, .glb, .obj or .mesh file
    mesh: PathBuf,
    /// The .sdf file to write
    #[arg(short, long, value_name = "OUT.sdf")]
    output: PathBuf,
    /// Cells along the mesh's longest side
    #[arg(long, value_name = "N", default_value_t = VolumeGrid::USUAL_RESOLUTION,
        value_parser = clap::value_parser!(u32).range(i64::from(*BAKED_CELLS.start())..=i64::from(*BAKED_CELLS.end())))]
    resolution: u32,
}

pub fn run(BakeSdfArgs { mesh, output: out, resolution }: &BakeSdfArgs) -> Result<()> {
    files::expect_extension(out, "sdf")?;
    let inputs = RefCell::new(InputFiles::default());
    let read = |path: &Path| {
        inputs.borrow_mut().0.push(path.into());
        std::fs::read(path)
    };
    let in_mesh = || mesh.display().to_string();
    let bytes = read(mesh).with_context(|| format!("cannot read {}", mesh.display()))?;
    let surface = Surface::decode(mesh, &bytes, |name| read(&mesh.with_file_name(name)))
        .with_context(in_mesh)?;
    files::write(out, &inputs.into_inner(), |file| {
        let grid = VolumeGrid::bake(&surface, *resolution).with_context(in_mesh)?;
        let text = grid
            .to_sdf()
            .context("the mesh is too far from its origin for its size")
            .with_context(in_mesh)?;
        Ok(file.write_all(text.as_bytes())?)
    })?;
    output::print_message(format!("wrote {}", out.display()));
    Ok(())
}
