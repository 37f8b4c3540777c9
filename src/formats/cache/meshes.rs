//! Finds the meshes that effects name.

use std::path::Path;
use std::sync::Arc;

use super::AssetCache;
use crate::diagnostics::suggestion;
use crate::effect::{Mesh, Surface};
use crate::formats::assets::{self, MESH_EXTENSIONS};
use crate::formats::report::Report;
use crate::formats::source::Word;
use crate::limits;

impl AssetCache {
    /// Loads a mesh's triangles, unless it is built in. `word` is where a file names the mesh.
    pub fn load_mesh(&self, mesh: &mut Mesh, word: &Word, report: &Report) {
        if assets::builtin_mesh(&mesh.name).is_some() {
            return;
        }
        let name = Path::new(&mesh.name);
        let readable = name.extension().is_some_and(|extension| {
            MESH_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
        });
        let names = if readable {
            vec![name.to_owned()]
        } else {
            MESH_EXTENSIONS.map(|extension| name.with_extension(extension)).into()
        };
        mesh.path =
            names.iter().find_map(|name| self.locate(&name.to_string_lossy(), &word.file.path));
        let surface = match &mesh.path {
            Some(path) => self
                .surface(path)
                .map_err(|why| format!("cannot use the mesh {}: {why}", path.display())),
            None if mesh.name.starts_with("motes:") => Err(format!(
                "{word} is not one of {}",
                assets::builtin_mesh_names().collect::<Vec<_>>().join(", ")
            )),
            None if readable => Err(format!("cannot find the mesh {word}")),
            None => Err(format!("there is no .glb, .gltf or .obj file with the name of {word}")),
        };
        let placeholder = |why: String| {
            let hint = suggestion(
                &mesh.name,
                assets::builtin_mesh_names()
                    .chain(self.index.names())
                    .filter(|_| mesh.path.is_none()),
            );
            report.warn(word, format!("{why}, so a sphere stands in{hint}"));
            assets::placeholder_surface()
        };
        mesh.surface = surface.map_or_else(placeholder, Some);
    }

    fn surface(&self, path: &Path) -> Result<Arc<Surface>, String> {
        let read = |path: &Path| {
            self.index.read(path, limits::MESH_BYTES).map_err(|error| error.to_string())
        };
        let sibling = |name: &str| {
            read(&self.index.find_relative(name, path).ok_or(format!("cannot find `{name}`"))?)
        };
        self.surfaces
            .get(path.to_owned(), || assets::decode_mesh(path, &read(path)?, sibling).map(Arc::new))
    }
}
