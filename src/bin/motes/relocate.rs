//! Renames the files that an effect uses, for a copy of it in another folder.

use std::path::{Path, PathBuf};

use motes::{Effect, effect::Shape};

use crate::{files, platform::disk};

/// Renames images, meshes, volumes, clouds and code to their paths relative to `file`, so that the effect needs no --resources
/// there.
pub fn relocate(effect: &mut Effect, file: &Path) -> std::io::Result<()> {
    let folder = disk::canonicalize(&files::folder_of(file))?;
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
    let on_disk = path.ancestors().find(|ancestor| disk::is_file(ancestor))?;
    let mut canonical = disk::canonicalize(on_disk).ok()?;
    canonical.extend(path.strip_prefix(on_disk).ok()?);
    Some(canonical)
}
