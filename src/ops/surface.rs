//! Finds the triangles of a mesh that an emitter or a renderer names.

use std::sync::Arc;

use glam::Vec3;

use super::{CompileError, at_most, in_range};
use crate::diagnostics::suggestion;
use crate::effect::{Mesh, Surface};
use crate::formats::assets;
use crate::limits;

/// A mesh's own triangles, or the built-in ones that it names.
pub(crate) fn of(mesh: &Mesh) -> Result<Arc<Surface>, CompileError> {
    let name = &mesh.name;
    let surface = mesh.surface.clone().or_else(|| assets::builtin_mesh(name)).ok_or_else(|| {
        let hint = suggestion(name, assets::builtin_mesh_names());
        format!("the mesh `{name}` has no triangles, and is not built in{hint}")
    })?;
    at_most("the number of triangles", surface.triangles().len(), limits::TRIANGLES)?;
    in_range(surface.bounds().iter().flat_map(Vec3::to_array))?;
    Ok(surface)
}
